import { appendParenthetical, formatCount, quoteText, truncateText } from '../shared/format.ts'

export interface MonitorFacts {
  /** A task's id in the registry, a path or a URL. */
  readonly target: string
  /** Absent in a record from the history. */
  readonly targetKind?: 'task' | 'file' | 'url'
  /** The same as `target`, if that is a task. */
  readonly targetId?: string
  readonly pattern?: string
  /** The agent was promised a wake. */
  readonly wake?: boolean
  readonly matches: number
  /** Matching lines that were folded into counts or cut from a batch. */
  readonly heldBack: number
  /** The newest matching lines, oldest first. */
  readonly recentLines?: ReadonlyArray<string>
  /** `since` is in epoch ms. */
  readonly url?: { readonly state: 'up' | 'down' | 'unknown'; readonly status?: number; readonly since: number }
}

export function describeMonitor({ target, pattern, matches, heldBack, url }: MonitorFacts): string {
  const subject = `monitors ${truncateText(target, 60)}${pattern === undefined ? '' : ` for ${quoteText(pattern, 60)}`}`
  return appendParenthetical(
    subject,
    url
      ? [url.state, url.status !== undefined && `status ${url.status}`]
      : [formatCount(matches, 'match', 'matches'), heldBack > 0 && `${heldBack} held back`],
  )
}
