import type { OutputFacts } from '../output/facts.ts'
import { SessionId } from '../shared/session.ts'
import { findErrorLine } from '../task/error-line.ts'
import type { TaskRecord } from '../task/record.ts'
import { encodeStatus } from '../task/status.ts'
import type { WatchFacts } from '../task/watch-facts.ts'
import { formatMemberId } from './indexes.ts'
import { getExpectedEndAt, getRunInterval } from './job-timing.ts'
import { type Job, getJobKey, hasEnded, isTentative, isUnlisted } from './ledger.ts'
import { formatMemberCounts, toEnding } from './messages.ts'
import { isFailure } from './status.ts'

export const COLORS = { failed: '#ef4444', running: '#ec4899', unknown: '#f59e0b', done: '#22c55e' }
const MARK_PRECEDENCE = ['failed', 'running', 'unknown', 'done'] as const

const getDocumentedState = (job: Job): Job['state'] => (isUnlisted(job) ? encodeStatus('unlisted', 'watch') : job.state)

/** A job as the tool and the routes give it. */
export function summarizeJob(job: Job) {
  const { jobId, provider, outcome, stat, reason, exitCode, name, stale } = job
  return {
    jobId,
    provider,
    state: getDocumentedState(job),
    listed: job.seenAt === undefined ? false : undefined,
    outcome,
    stat,
    reason,
    exitCode,
    name,
    members: formatMemberCounts(job),
    stale: stale && { since: stale.since, error: stale.error },
  }
}

/** Each session that has an unacknowledged job, with the highest-priority state among those jobs. */
export function computeSessionMarks(jobs: ReadonlyArray<Job>) {
  const unacknowledged = jobs.filter((job) => !job.acked && !isTentative(job))
  return Object.fromEntries(
    [...Map.groupBy(unacknowledged, (job) => job.sessionId)].map(([sessionId, own]) => {
      const states = new Set(own.map((job) => (isFailure(job.outcome) ? 'failed' : getDocumentedState(job))))
      return [sessionId, { state: MARK_PRECEDENCE.find((state) => states.has(state)), jobs: own.map(summarizeJob) }]
    }),
  )
}

function getPhase(job: Job): NonNullable<WatchFacts['phase']> {
  if (hasEnded(job)) return 'ended'
  if (isUnlisted(job)) return 'unlisted'
  if (job.state === 'unknown') return 'unknown'
  if (job.missingSince !== undefined && !job.members) return 'accounting'
  return job.phase === 'waiting' ? 'pending' : job.phase === 'blocked' ? 'blocked' : 'running'
}

function getUnknownReason({ phase, doubt, seenAt, outcome }: Job): WatchFacts['unknownReason'] {
  if (phase === 'left') return seenAt === undefined ? 'never-listed' : 'no-longer-listed'
  if (doubt === undefined) return seenAt === undefined && outcome === undefined ? 'not-listed-yet' : undefined
  return phase === 'odd' ? 'unrecognised-state' : seenAt === undefined ? 'never-listed' : 'ambiguous-listing'
}

/** The facts of a watched job that are not in the ledger. */
export interface LiveFacts extends Pick<WatchFacts, 'lastPollAt' | 'nextPollAt' | 'log' | 'isProcess' | 'localPid'> {
  readonly output?: OutputFacts & Pick<TaskRecord, 'activity'>
}

export function toTaskRecord(job: Job, live: LiveFacts = {}): TaskRecord {
  const { output, log, lastPollAt, nextPollAt, isProcess, localPid } = live
  const { jobId, provider, state, members, stale } = summarizeJob(job)
  const id = getJobKey(job)
  const phase = getPhase(job)
  const record: TaskRecord = {
    id,
    kind: 'watch',
    session: SessionId(job.sessionId),
    label: job.name ?? jobId,
    ...getRunInterval(job),
    ending: toEnding(job),
    phase: phase === 'unlisted' ? phase : phase === 'pending' || phase === 'blocked' ? 'pending' : undefined,
    stale,
    errorLine: job.outcome === 'succeeded' ? undefined : findErrorLine(job.lastLines ?? []),
    ...output,
    watch: {
      provider,
      jobId,
      state,
      phase,
      rawState: job.stat,
      reason: job.reason,
      unknownReason: getUnknownReason(job),
      failedStep: job.failedStep,
      note: job.note,
      members,
      memberGroups: job.members,
      memberIdTemplate: job.memberLogs && getJobKey({ provider, jobId: formatMemberId(jobId, '{}') }),
      queuedMs: job.queuedMs,
      expectedStartAt: job.expectedStartAt,
      expectedEndAt: output?.progress?.etaMs === undefined ? getExpectedEndAt(job) : undefined,
      timeLimitAt: job.timeLimit?.at,
      acknowledged: job.acked,
      log,
      lastPollAt,
      nextPollAt,
      isProcess,
      localPid,
    },
  }
  if (job.acked || !record.ending) return record
  // The user waits for a watched job however briefly it runs, so every ending needs attention.
  const cause = record.ending.outcome === 'cancelled' ? 'failed' : record.ending.outcome
  return { ...record, attention: { cause, at: job.endedAt ?? job.startedAt } }
}
