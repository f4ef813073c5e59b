import type { Job, JobDraft } from './ledger.ts'
import { parseInteger } from './lister.ts'
import { type Row, getOutcome, isQueued } from './status.ts'

/** Providers round times to seconds, and a poll takes time. A smaller difference is no change. */
const JITTER_MS = 5000

const ignoreJitter = (previous: number | undefined, next: number): number =>
  previous !== undefined && Math.abs(next - previous) <= JITTER_MS ? previous : next

function getTimeLimit(job: Job, row: Row | undefined, now: number): Job['timeLimit'] {
  if (row?.phase !== 'running' || row.limitMs === undefined || row.runMs === undefined) return undefined
  const at = ignoreJitter(job.timeLimit?.at, now - row.runMs + row.limitMs)
  return { at, limitMs: row.limitMs, member: row.isHeterogeneous ? undefined : parseInteger(row.indexes) }
}

const getQueuedMs = (submittedAt: number | undefined, startAt: number | undefined): number | undefined =>
  submittedAt === undefined || startAt === undefined ? undefined : Math.max(0, startAt - submittedAt)

/** Sets the time fields of a plain job from its `row` at `now`. */
export function applyJobTiming(draft: JobDraft, row: Row, now: number): void {
  const { runMs, startAt, submittedAt = draft.submittedAt } = row
  const isWaitingToStart = isQueued(row) && !runMs
  const latestStartAt = runMs === undefined ? undefined : now - runMs
  // An ending may be found long after it happened.
  const endedRunStart = getOutcome(row.phase) && latestStartAt && Math.min(latestStartAt, startAt ?? Infinity)
  draft.runMs = runMs
  draft.submittedAt = submittedAt
  draft.timeLimit = getTimeLimit(draft, row, now)
  draft.expectedStartAt = isWaitingToStart ? startAt : undefined
  draft.runStartedAt = isWaitingToStart ? undefined : (draft.runStartedAt ?? (endedRunStart || latestStartAt))
  if (!isWaitingToStart) draft.queuedMs = getQueuedMs(submittedAt, startAt) ?? draft.queuedMs
}

/** The time fields of an array, which runs from the start of its first member to the end of its last. */
export function getArrayTiming(job: Job, queue: ReadonlyArray<Row>, history: ReadonlyArray<Row>, now: number) {
  let { runStartedAt, submittedAt } = job
  let runEndedAt = runStartedAt === undefined ? -Infinity : runStartedAt + (job.runMs ?? 0)
  let expectedStartAt: number | undefined
  let longestRunning: Row | undefined
  for (const row of [...queue, ...history]) {
    const { startAt, runMs = 0 } = row
    if (row.submittedAt !== undefined) submittedAt = Math.min(submittedAt ?? Infinity, row.submittedAt)
    if (startAt === undefined) continue
    if (isQueued(row)) expectedStartAt = Math.min(expectedStartAt ?? Infinity, startAt)
    else if (row.phase !== 'cancelled' || runMs > 0) {
      runStartedAt = Math.min(runStartedAt ?? Infinity, startAt)
      runEndedAt = Math.max(runEndedAt, startAt + runMs)
    }
  }
  for (const row of queue) {
    if (row.phase === 'running' && (row.runMs ?? 0) > (longestRunning?.runMs ?? -1)) longestRunning = row
  }
  return {
    submittedAt,
    runStartedAt,
    runMs: runStartedAt === undefined ? undefined : runEndedAt - runStartedAt,
    queuedMs: getQueuedMs(submittedAt, runStartedAt),
    expectedStartAt,
    timeLimit: getTimeLimit(job, longestRunning, now),
  } satisfies Partial<Job>
}

/** The interval that is shown as elapsed: the scheduler's run time where it gives one, else the time watched. */
export function getRunInterval(job: Job): { readonly startedAt: number; readonly endedAt?: number } {
  const { runMs, runStartedAt, seenAt = job.startedAt, endedAt = seenAt } = job
  if (job.outcome !== undefined) {
    if (runMs === undefined) return { startedAt: runStartedAt ?? job.startedAt, endedAt }
    const startedAt = runStartedAt ?? endedAt - runMs
    return { startedAt, endedAt: startedAt + runMs }
  }
  if (runStartedAt === undefined || runMs === undefined || job.members) {
    return { startedAt: runStartedAt ?? job.startedAt }
  }
  return { startedAt: ignoreJitter(runStartedAt, seenAt - runMs) }
}

/** The end that `etaMinutes` predicts. Queue time does not count where the provider reports run times. */
export function getExpectedEndAt(job: Job): number | undefined {
  const isWaitingToStart = isQueued(job) && job.runStartedAt === undefined && job.runMs !== undefined
  const startAt = isWaitingToStart ? job.expectedStartAt : (job.runStartedAt ?? job.startedAt)
  return job.etaMinutes === undefined || startAt === undefined ? undefined : startAt + job.etaMinutes * 60_000
}

/** An early ETA is noisy, so it must exceed the limit for this share of the limit, up to `MAX_CONFIRMATION_MS`. */
const CONFIRMATION_SHARE = 0.1
const MAX_CONFIRMATION_MS = 300_000

/** One check of a log's `etaMs` against the time limit. The state is the time since when it has exceeded the limit. */
export function stepOverrunCheck(
  exceededSince: number | undefined,
  { at, limitMs }: NonNullable<Job['timeLimit']>,
  etaMs: number | undefined,
  now: number,
): { readonly exceededSince?: number; readonly isConfirmed: boolean } {
  // A remote log has an ETA only shortly after each read.
  if (etaMs === undefined) return { exceededSince, isConfirmed: false }
  if (now + etaMs <= at) return { isConfirmed: false }
  const since = exceededSince ?? now
  const confirmationMs = Math.min(limitMs * CONFIRMATION_SHARE, MAX_CONFIRMATION_MS, (at - now) / 2)
  return { exceededSince: since, isConfirmed: now - since >= confirmationMs }
}
