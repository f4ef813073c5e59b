import { truncateText } from '../shared/format.ts'
import { applyJobTiming, getArrayTiming } from './job-timing.ts'
import { type Job, type JobDraft, hasEnded } from './ledger.ts'
import { foldMemberLogs, foldMemberRuns, foldMembers, selectRepresentativeRow } from './members.ts'
import { type PollResult, getRows, selectClusterResult } from './poll-provider.ts'
import type { Settings } from './settings.ts'
import { type Row, type Status, getOutcome, isFailure, isQueued, selectHighestPriority } from './status.ts'

const MAX_NAME_CHARS = 200
const MAX_DETAIL_CHARS = 400
const MAX_STAT_CHARS = 60
/** A job that ended this long before the shell call that submitted it is another job. It allows for clock skew. */
const MAX_ADOPTION_AGE_MS = 3_600_000

export interface TransitionRules extends Pick<Settings, 'graceMs' | 'missingMeans'> {
  /** The provider lists a job from its first moment, so one that it has never listed will not come. */
  readonly listsAtOnce?: boolean
}

/** The rows of `result` that belong to `job`, and not to an earlier or later job with its id. */
export function selectOwnRows(job: Job, result: PollResult, jobId = job.jobId) {
  const { queue, history } = selectClusterResult(result, jobId)
  const isSameJob = ({ identity = job.identity }: Row) => job.identity === undefined || identity === job.identity
  const isEarlierJob = ({ phase, submittedAt = Infinity, startAt = submittedAt, runMs = 0 }: Row) =>
    getOutcome(phase) !== undefined &&
    (job.submittedAt === undefined
      ? job.adopted === true && startAt + runMs < job.registeredAt - MAX_ADOPTION_AGE_MS
      : !job.members && submittedAt < job.submittedAt)
  return {
    queue: getRows(queue, jobId).filter(isSameJob),
    history: getRows(history, jobId).filter((row) => isSameJob(row) && !isEarlierJob(row)),
  }
}

/** One job's next state. An ending is final, and only a successful poll causes one. */
export function stepJob(previous: Job, pollResult: PollResult, now: number, rules: TransitionRules): Job {
  if (hasEnded(previous)) return previous
  const result = selectClusterResult(pollResult, previous.jobId)
  const job = adoptCurrentIdentity(previous, result)
  const { queue, history } = selectOwnRows(job, pollResult)
  const isListed = queue.length > 0 || history.length > 0
  if (!isListed && (result.absence === 'unproven' || result.absence === 'ambiguous')) {
    return applyOutage(job, result, now)
  }

  const draft: JobDraft = { ...job, stale: undefined, doubt: undefined }
  draft.told &&= draft.told.filter((topic) => topic !== 'outage')
  if (job.members || queue.some(isMember) || history.some(isMember)) {
    return stepArray(draft, queue, history, result, now, rules) ?? applyOutage(job, result, now)
  }
  const row = selectRepresentativeRow(queue) ?? selectRepresentativeRow(history)
  if (row) {
    applyRow(draft, row, now)
    applyJobTiming(draft, row, now)
    draft.missingSince = undefined
    return applyStatus(draft, row, now, rules)
  }
  if (job.seenAt === undefined) return applyNeverListed(draft, now, rules)
  draft.runMs = draft.timeLimit = undefined
  return applyDeparture(draft, job.statusIfGone ?? { phase: 'left' }, result, now, rules)
}

/** A registration means the job that has the id then, which may be a successor to the one that was last seen. */
function adoptCurrentIdentity(job: Job, { queue }: PollResult): Job {
  if (job.identity === undefined || (job.seenAt ?? Infinity) >= job.registeredAt) return job
  const { identity = job.identity } = getRows(queue, job.jobId)[0] ?? {}
  if (identity === job.identity) return job
  return { ...job, identity, startedAt: job.registeredAt, launchedAt: undefined, runStartedAt: undefined }
}

const isMember = (row: Row): boolean => row.indexes !== undefined

/** Returns undefined when the array's outcome depends on members that this poll could not query. */
function stepArray(
  job: Job,
  queue: ReadonlyArray<Row>,
  history: ReadonlyArray<Row>,
  result: PollResult,
  now: number,
  rules: TransitionRules,
): Job | undefined {
  const { groups, hasLostMember } = foldMembers(job.members ?? [], queue, history, result.absence !== 'unproven')
  // The queue's rows count too: one may stand for the whole array, or for members that were cut from its list.
  // So does a failure of the whole in the history, which may have forgotten how each member ended.
  const failures = history.filter((row) => !isMember(row) && isFailure(row.phase))
  const status = selectHighestPriority<Status>([...groups, ...queue, ...failures]) ??
    selectRepresentativeRow(history) ?? { phase: 'left' }
  const rows = [...queue, ...history]
  // `logs` is one member's: the first to fail, else one that runs.
  const rowsWithLogs = rows.filter((row) => row.logs)
  const row = rowsWithLogs.find(({ phase }) => isFailure(phase)) ?? selectHighestPriority(rowsWithLogs) ?? rows[0]
  const keepsLogs = job.logs && job.members?.some((group) => isFailure(group.phase))
  const next: JobDraft = {
    ...job,
    ...getArrayTiming(job, queue, history, now),
    members: groups,
    memberLogs: foldMemberLogs(job.memberLogs, queue),
    memberRuns: foldMemberRuns(job.memberRuns, [...history, ...queue]),
    isHeterogeneous: job.isHeterogeneous ?? row?.isHeterogeneous,
    missingSince: hasLostMember ? now : job.missingSince,
  }
  if (row) applyRow(next, row, now)
  if (keepsLogs) next.logs = job.logs
  const isRunning = rows.some(({ phase }) => !getOutcome(phase)) && !getOutcome(status.phase)
  const isAccountedFor = groups.every(({ phase }) => phase !== 'left' && getOutcome(phase))
  if (isRunning || (isAccountedFor && (job.members || result.absence !== 'unproven'))) {
    return applyStatus(next, status, now, rules)
  }
  return result.absence === 'unproven' ? undefined : applyDeparture(next, status, result, now, rules)
}

function applyRow(draft: JobDraft, row: Row, now: number): void {
  draft.seenAt = now
  if (row.name) draft.name = truncateText(row.name, MAX_NAME_CHARS)
  draft.detail = row.detail && truncateText(row.detail, MAX_DETAIL_CHARS)
  draft.statusIfGone = row.statusIfGone
  draft.identity = row.identity
  if (row.pid !== undefined) draft.pid = row.pid
  if (row.logs) draft.logs = row.logs
}

/** A raw state or reason goes into our own sentences, so it keeps only the characters that such a name needs. */
export const normalizeStat = (stat: string): string =>
  stat.replace(/[^\p{L}\p{N}_+:,. -]/gu, '?').slice(0, MAX_STAT_CHARS)

function applyStatus(draft: JobDraft, status: Status, now: number, rules: TransitionRules): Job {
  const { phase } = status
  const outcome = getOutcome(phase)
  if (phase === 'running' && isQueued(draft)) draft.launchedAt = now
  draft.phase = phase
  draft.stat = status.stat && normalizeStat(status.stat)
  draft.reason = status.reason && normalizeStat(status.reason)
  draft.state = phase === 'odd' ? 'unknown' : phase === 'left' ? rules.missingMeans : outcome ? 'done' : 'running'
  if (phase === 'odd') draft.doubt = `its state ${draft.stat} is not a known one`
  if (!outcome) return draft
  draft.outcome = outcome
  draft.exitCode = status.exitCode
  draft.failedStep = status.failedStep
  draft.endedAt = Math.max(now, draft.startedAt)
  draft.timeLimit = undefined
  if (phase === 'left') draft.runMs = undefined
  return draft
}

/** Accounting has the grace period to report the outcome of a job that the queue has dropped. */
function applyDeparture(job: JobDraft, status: Status, result: PollResult, now: number, rules: TransitionRules): Job {
  const missingSince = Math.min(job.missingSince ?? now, now)
  const isAwaited = result.absence === 'lagging' && now - missingSince < rules.graceMs
  return isAwaited ? { ...job, state: 'running', missingSince } : applyStatus(job, status, now, rules)
}

export function applyNeverListed(job: Job, now: number, rules: TransitionRules): Job {
  if (rules.listsAtOnce) return applyStatus({ ...job }, { phase: 'left' }, now, { ...rules, missingMeans: 'unknown' })
  if (now - job.registeredAt < rules.graceMs) return { ...job, state: 'running' }
  return { ...job, state: 'unknown', doubt: 'it has never been listed: check the id and the provider' }
}

export function applyOutage(job: Job, result: Pick<PollResult, 'absence' | 'error' | 'isLong'>, now: number): Job {
  const { absence, error = 'no answer', isLong = false } = result
  if (absence === 'ambiguous') return { ...job, state: 'unknown', doubt: error, stale: undefined }
  if (job.stale?.error === error && job.stale.isLong === isLong) return job
  return { ...job, stale: { since: Math.min(job.stale?.since ?? now, now), error, isLong } }
}
