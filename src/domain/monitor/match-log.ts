/** A monitor's newest matching lines, for `job_inspect` and the page. */
import type { LineRange } from '../output/scrollback.ts'
import { truncateText } from '../shared/format.ts'
import { takePrefix } from '../shared/unicode.ts'

const MAX_LOGGED_LINES = 200
const MAX_LINE_CHARS = 500

export interface MatchLog {
  /** The index of `lines[0]` among all that were appended. */
  first: number
  readonly lines: Array<string>
}

/** `lines` must not be slices of a block, which they would retain. */
export function appendMatches(log: MatchLog, lines: ReadonlyArray<string>): void {
  const retained = lines.slice(-MAX_LOGGED_LINES)
  for (const line of retained) log.lines.push(takePrefix(line, MAX_LINE_CHARS + 1))
  log.first += lines.length - retained.length + log.lines.splice(0, log.lines.length - MAX_LOGGED_LINES).length
}

/** Formatted only when read, since a flood appends far more lines than anyone reads. */
export function readMatchLog(log: MatchLog, from: number, to = Infinity): LineRange {
  const { first, lines } = sliceRetainedLines(log, from, to)
  return { first, lines: lines.map((line) => truncateText(line, MAX_LINE_CHARS)) }
}

export const countLoggedLines = ({ first, lines }: MatchLog): number => first + lines.length

/** Lines `from` up to `to`, of which only those in `retained` are left. */
export function sliceRetainedLines(retained: LineRange, from: number, to: number): LineRange {
  const first = Math.max(from, retained.first)
  return { first, lines: retained.lines.slice(first - retained.first, Math.max(0, to - retained.first)) }
}
