import { formatElapsed } from '../shared/duration.ts'
import { describeEnding, type Ending } from '../shared/ending.ts'
import { formatCount, truncateText, joinParts, quoteText } from '../shared/format.ts'
import { encodeStatus } from '../task/status.ts'
import type { Batch } from './batcher.ts'
import type { MonitorEnd, MonitorSpec } from './monitor.ts'

const MAX_NAMED_MEMBERS = 5

export const formatMonitorName = (id: string, { description }: MonitorSpec, target: string): string =>
  joinParts([id, quoteText(description, 80), 'on', truncateText(target, 200)], ' ')

export function describeBatch({ matchCount, hasDistinctLines, members }: Batch): string {
  if (!hasDistinctLines) return `${formatCount(matchCount, 'repeat')} of lines already told`
  const names = members.slice(0, MAX_NAMED_MEMBERS).map((member) => truncateText(member, 80))
  const others = members.length > names.length && `and ${members.length - names.length} more`
  return joinParts(
    [formatCount(matchCount, 'matching line'), names.length > 0 && `in ${names.join(', ')}`, others],
    ' ',
  )
}

export const describeLoss = (lossCount: number): string =>
  `Output was lost ${lossCount === 1 ? 'once' : `${lossCount} times`} before it could be read. Matches in it were not seen.`

export const describeReadError = (readError: string): string => `Reading the target: ${readError}.`

export function describeEnd(end: MonitorEnd, spec: MonitorSpec): string {
  switch (end.type) {
    case 'targetEnded':
      return `the target ${describeEnding(end.ending)}`
    case 'failed':
      return `the monitor failed, and the target was left alone: ${end.reason}`
    case 'matched':
      return 'it ended at its first match'
    case 'timedOut':
      return `the monitor timed out after ${formatElapsed(spec.timeoutMs ?? 0)}, and the target was left alone`
    case 'killed':
      return 'it was stopped'
    case 'replaced':
      return 'it was replaced by a monitor with the same target and description'
    case 'tornDown':
      return 'it ended when DSH closed its session'
    case 'closed':
      return 'the monitor ended because dsh-longrun was reloaded or turned off, and the target was left alone'
  }
}

const END_ENCODINGS = {
  failed: { outcome: 'failed', reason: 'monitor-failed' },
  matched: { outcome: 'succeeded', reason: 'matched' },
  timedOut: { outcome: 'cancelled', reason: 'timeout' },
  killed: { outcome: 'cancelled', reason: 'stopped' },
  replaced: { outcome: 'cancelled', reason: 'replaced' },
  tornDown: { outcome: 'cancelled', reason: 'interrupted' },
  closed: { outcome: 'cancelled', reason: 'closed' },
} as const

/** The ending of the monitor's own record. */
export const toEnding = (end: MonitorEnd, spec: MonitorSpec): Ending => ({
  ...(end.type === 'targetEnded' ? { outcome: end.ending.outcome, reason: 'target-ended' } : END_ENCODINGS[end.type]),
  detail: describeEnd(end, spec),
})

/** The status of the monitor's own job. A cancelled target completes it, and an unknown outcome must not look like a success. */
export function toJobStatus(end: MonitorEnd): 'completed' | 'failed' | 'killed' {
  if (end.type !== 'targetEnded') return encodeStatus(END_ENCODINGS[end.type].outcome, 'hostJob')
  return ['failed', 'unknown'].includes(end.ending.outcome) ? 'failed' : 'completed'
}

/** The limit is for the whole host, so the calling session may have nothing to end. */
export const describeMonitorLimit = (limit: number, ownCount: number): string =>
  `DSH has ${limit} monitors on files and URLs across all sessions, which is the limit. ${
    ownCount > 0
      ? `This session has ${ownCount}: end one with job_kill, or use one glob for several files.`
      : "None is this session's. Monitor a job by job_id instead, or ask the user to stop some in other sessions."
  }`
