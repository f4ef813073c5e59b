import { formatElapsed } from '../shared/duration.ts'
import { appendParenthetical, joinParts, quoteText } from '../shared/format.ts'
import type { TaskRecord } from '../task/record.ts'
import { describeSchedule } from '../task/watch-facts.ts'
import { type Poll, isProviderAbsent } from './apply-poll.ts'
import { type Job, hasEnded, isUnlisted } from './ledger.ts'
import { formatJobCounts, describeBlock, describeEnd, formatId, describeMemberFailures } from './messages.ts'
import { listClusterResults } from './poll-provider.ts'
import { isFailure } from './status.ts'

/** The result's `jobs` has them all, but the model reads only this many lines. */
const MAX_JOBS_LISTED = 50

/** Formats a time in the reader's time zone. */
type FormatTime = (epochMs: number) => string

function describeEndOrEta(job: Job, record: TaskRecord, now: number, formatTime: FormatTime): string {
  const { ending, progress, watch } = record
  if (ending) return job.seenAt === undefined ? describeEnd(job, ending) : `finished: ${describeEnd(job, ending)}`
  if (job.doubt !== undefined) return `${job.seenAt === undefined ? 'not found' : 'state unknown'}: ${job.doubt}`
  if (watch?.phase === 'blocked') return describeBlock(job)
  if (watch?.phase === 'accounting') return 'has left the queue, and accounting has no outcome yet'
  if (progress?.etaMs !== undefined) {
    return `expected at ${formatTime(now + progress.etaMs)}, ETA ${formatElapsed(progress.etaMs)} from its log`
  }
  const endAt = watch?.expectedEndAt
  if (endAt === undefined) return job.etaMinutes ? `expected to run for ${job.etaMinutes} min` : 'no ETA'
  if (endAt < now) return `overdue by ${formatElapsed(now - endAt)}`
  const isPastLimit = endAt > (watch?.timeLimitAt ?? Infinity)
  return `expected at ${formatTime(endAt)}, in ${Math.ceil((endAt - now) / 60_000)} min${isPastLimit ? ', which is after its time limit' : ''}`
}

function describeJob(job: Job, record: TaskRecord, now: number, formatTime: FormatTime): string {
  const { jobId, provider, stat, reason, name, stale } = job
  const state = job.state === 'running' ? (isUnlisted(job) ? 'not listed yet' : (record.phase ?? job.state)) : job.state
  const heading = appendParenthetical(`${formatId(jobId)} [${provider}] ${state}`, [stat, reason])
  return joinParts(
    [
      joinParts([heading, name && quoteText(name, 80)], ' '),
      record.watch?.members,
      ...describeMemberFailures(job),
      describeEndOrEta(job, record, now, formatTime),
      ...(record.ending ? [] : describeSchedule(record.watch!, now)),
      job.detail && quoteText(job.detail, 200),
      stale && `STALE for ${formatElapsed(now - stale.since)}: ${quoteText(stale.error, 200)}`,
      job.note && `note: ${job.note}`,
    ],
    '; ',
  )
}

/** One line for each error in `polls`. */
export const describePollErrors = (polls: ReadonlyArray<Poll>): Array<string> => [
  ...new Set(
    polls
      .filter((poll) => !isProviderAbsent(poll))
      .flatMap(({ provider, result }) =>
        listClusterResults(result).flatMap(({ error, warning, cause }) => {
          const pause =
            cause === 'login' ? ' Polling has stopped until the user restores the login and you refresh.' : ''
          return (error ?? warning) ? `${provider.id}: ${error ?? warning}${pause}` : []
        }),
      ),
  ),
]

const getRank = (job: Job): number =>
  job.acked ? 4 : isFailure(job.outcome) ? 0 : job.state === 'unknown' ? 1 : hasEnded(job) ? 3 : 2

/** Splits `jobs` into those that get a line, which need attention most, and the rest. */
export function selectListedJobs(jobs: ReadonlyArray<Job>) {
  // Integer keys are listed in ascending order.
  const sorted = Object.values(Object.groupBy(jobs, getRank)).flat() as Array<Job>
  return { listed: sorted.slice(0, MAX_JOBS_LISTED), omitted: sorted.slice(MAX_JOBS_LISTED) }
}

export function reportJobs(
  records: ReadonlyMap<Job, TaskRecord>,
  omitted: ReadonlyArray<Job>,
  now: number,
  formatTime: FormatTime,
): Array<string> {
  const lines = [...records].map(([job, record]) => describeJob(job, record, now, formatTime))
  if (omitted.length > 0)
    lines.push(`And ${omitted.length} more: ${formatJobCounts(omitted)}. jobIds selects among them.`)
  const lacksEta = ([job, { progress }]: [Job, TaskRecord]) =>
    job.state === 'running' && job.etaMinutes === undefined && progress?.etaMs === undefined
  if (records.entries().some(lacksEta)) {
    lines.push("For an ETA, measure the progress in the job's log, and register it again with etaMinutes.")
  }
  return lines
}
