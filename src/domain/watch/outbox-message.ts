import { formatElapsed } from '../shared/duration.ts'
import { formatCount, truncateText } from '../shared/format.ts'
import { formatMemberId } from './indexes.ts'
import {
  type Job,
  type Ledger,
  type OutboxEntry,
  type Topic,
  UNKNOWN_STATE_TOPIC,
  getJobKey,
  getLoginError,
  getProviderIds,
  hasEnded,
  hasOwnLog,
  listVisibleJobs,
} from './ledger.ts'
import {
  describeBlock,
  describeEnd,
  describeMemberFailures,
  formatId,
  formatJobCounts,
  formatJobName,
  formatList,
  formatMemberCounts,
  toEnding,
} from './messages.ts'
import { isFailure } from './status.ts'

const MAX_JOBS_NAMED = 20

/** One event to report about a job. */
export interface OutboxItem {
  readonly job: Job
  readonly topic: Topic | 'moved'
  readonly wake: boolean
}

function describeOverrun({ jobId, timeLimit, overrunEndAt }: Job, now: number): string {
  const formatUntil = (at = now) => formatElapsed(at - now)
  const subject = timeLimit?.member === undefined ? 'its' : `member ${formatMemberId(jobId, timeLimit.member)}'s`
  return (
    `is not expected to finish within its time limit: ${subject} ETA is ${formatUntil(overrunEndAt)}, ` +
    `and the limit ends it in ${formatUntil(timeLimit?.at)}`
  )
}

function describeItem({ job, topic }: OutboxItem, now: number): string {
  const ending = toEnding(job)
  if (ending) return describeEnd(job, ending)
  if (topic === 'blocked') return describeBlock(job)
  if (topic === 'limit') return describeOverrun(job, now)
  if (topic === 'moved') return 'was registered by another session, so this session will not be told of its end'
  if (topic === UNKNOWN_STATE_TOPIC) return `is in an unknown state: ${job.doubt}`
  const problem = job.members?.some(({ phase }) => isFailure(phase)) ? 'failed' : 'blocked'
  return `has a ${problem} ${job.isHeterogeneous ? 'component' : 'member'}, and goes on`
}

const formatIds = (jobs: ReadonlyArray<Job>): string => formatList(jobs.map(({ jobId }) => formatId(jobId)))

export function composeMessage(
  ledger: Ledger,
  items: ReadonlyArray<OutboxItem>,
  archivedJobs: ReadonlyArray<Job>,
  now: number,
): Pick<OutboxEntry, 'headline' | 'quoted' | 'remarks' | 'logOf' | 'jobKeys'> {
  const listJobs = (topic: Topic) => items.filter((item) => item.topic === topic).map(({ job }) => job)
  const events = items
    .filter(({ topic }) => topic !== 'adopted' && topic !== 'outage')
    .sort((a, b) => Number(a.job.outcome === 'succeeded') - Number(b.job.outcome === 'succeeded'))
  const named = events.slice(0, MAX_JOBS_NAMED)
  const outages = [...Map.groupBy(listJobs('outage'), (job) => job.provider)]
  const adopted = listJobs('adopted').filter((job) => !hasEnded(job))
  const batches = new Set(events.map(({ job }) => job.batch))
  const siblings = [...listVisibleJobs(ledger), ...archivedJobs].filter(({ batch }) => batches.has(batch))
  const notes = new Set(named.flatMap(({ job }) => job.note ?? []))

  const [headline = `Now watching ${formatIds(listJobs('adopted'))}, which has ended.`, ...remarks] = [
    ...(events.length > 1
      ? [`News of ${formatCount(events.length, 'watched job')}: ${formatJobCounts(events.map(({ job }) => job))}.`]
      : []),
    ...named.flatMap((item) => [
      `Watched job ${formatJobName(item.job)} ${describeItem(item, now)}.`,
      ...(item.job.members ? [`${formatMemberCounts(item.job)}.`, ...describeMemberFailures(item.job)] : []),
    ]),
    ...(events.length > named.length
      ? [`job_watch with action "list" has the other ${events.length - named.length}.`]
      : []),
    ...(siblings.length > events.length ? [`All the jobs registered together: ${formatJobCounts(siblings)}.`] : []),
    ...[...notes].map((note) => `Your note: ${note}`),
    ...outages.map(([, jobs]) => describeOutage(ledger, jobs, now)),
    ...[...Map.groupBy(adopted, (job) => job.provider)].map(
      ([provider, jobs]) =>
        `Now watching ${formatIds(jobs)} on ${provider}. You will be told of the end, so do not poll.`,
    ),
  ]
  const withLogs = events.flatMap(({ job, topic }) => (topic !== 'moved' && mayHaveOutput(job) ? job : []))
  const logJob = withLogs.find((job) => isFailure(job.outcome)) ?? withLogs.find(hasOwnLog) ?? withLogs[0]
  const quoted = [
    ...named.flatMap(({ job }) => (job.detail ? `${formatId(job.jobId)}: ${job.detail}` : [])),
    ...outages.map(([provider, [job]]) => truncateText(`${provider}: ${job?.stale?.error}`, 500)),
  ]
  const jobKeys = [...new Set((events.length > 0 ? events : items).map(({ job }) => getJobKey(job)))]
  return { headline, quoted, remarks, logOf: logJob && getJobKey(logJob), jobKeys }
}

/** A job without files may have output from its preset, such as a tmux screen. */
const mayHaveOutput = (job: Job): boolean => (job.logs ? hasOwnLog(job) : hasEnded(job) && job.seenAt !== undefined)

function describeOutage(ledger: Ledger, jobs: ReadonlyArray<Job>, now: number): string {
  const job = jobs[0]!
  const source = getProviderIds(job).join(' or ')
  const consequence = `so nothing new is known of ${formatIds(jobs)}`
  return getLoginError(ledger, job)
    ? `The ssh login for ${source} was refused, ${consequence}. Polling has stopped: ask the user to restore the login, then refresh.`
    : `${source} has not answered for ${formatElapsed(now - (job.stale?.since ?? now))}, ${consequence}. Polling goes on.`
}
