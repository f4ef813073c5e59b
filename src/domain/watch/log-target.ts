import type { Ending } from '../shared/ending.ts'
import { type Job, type Ledger, findCurrentJob, hasEnded } from './ledger.ts'
import { getMemberJobs } from './members.ts'
import { toEnding } from './messages.ts'

/** An array's progress and silence come from at most this many running members. */
const MAX_SAMPLED_MEMBERS = 32
const NO_LONGER_WATCHED: Ending = { outcome: 'unknown', detail: 'no longer watched', reason: 'no-longer-watched' }

/** A job as it once was, and optionally the index of one of its members. */
export interface LogTarget {
  readonly job: Job
  readonly index?: number
}

/** The current state of `target`. An ended job stays what it was after it has left the ledger. */
export function findTargetJob(ledger: Ledger, { job, index }: LogTarget): Job | undefined {
  const current = findCurrentJob(ledger, job) ?? (hasEnded(job) ? job : undefined)
  return current && index !== undefined ? getMemberJobs(current).get(index) : current
}

/** Undefined while `target` has not ended, and is still watched by the same session. */
export function getTargetEnding(ledger: Ledger, target: LogTarget): Ending | undefined {
  const job = findTargetJob(ledger, target)
  return job?.sessionId === target.job.sessionId ? toEnding(job) : NO_LONGER_WATCHED
}

/** The running members whose logs describe the array `job`. The one that is nearest its time limit comes first. */
export function listSampledMembers(job: Job): Array<LogTarget> {
  if (!job.memberLogs) return []
  const running = [...getMemberJobs(job)].filter(([, { phase, logs }]) => phase === 'running' && logs)
  running.sort(([, a], [, b]) => Number(b.timeLimit !== undefined) - Number(a.timeLimit !== undefined))
  return running.slice(0, MAX_SAMPLED_MEMBERS).map(([index]) => ({ job, index }))
}
