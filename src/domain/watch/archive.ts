import { type Job, type Ledger, getJobKey, hasEnded } from './ledger.ts'
import { isFailure } from './status.ts'

/** The ledger is rewritten at each poll, so ended jobs beyond this weight move to the archive. */
const MAX_ENDED_WEIGHT = 200
/** The weight that is left after a move, so that moves are rare. */
const RETAINED_WEIGHT = 150
/** The archive is this many files, each of which is small enough to be parsed in a few milliseconds. */
export const SHARD_COUNT = 128
const MAX_JOBS_PER_SHARD = 400

/** Approximates a job's stored size, in plain jobs. */
const getWeight = ({ memberLogs = [], memberRuns = '', lastLines = [] }: Job): number =>
  1 + (memberLogs.length + lastLines.length) / 20 + memberRuns.length / 2000

const getPriority = (job: Job): number => (job.acked ? 0 : isFailure(job.outcome) ? 2 : 1)

/** Unseen failures first, then other unseen endings, and the newest first among each. */
const compareByRetention = (a: Job, b: Job): number =>
  getPriority(b) - getPriority(a) || (b.endedAt ?? b.startedAt) - (a.endedAt ?? a.startedAt)

/** The ended jobs that are to move from `ledger` to the archive. */
export function selectJobsToArchive(ledger: Ledger): Array<Job> {
  const ended = [...ledger.jobs.values()].filter(hasEnded)
  if (ended.reduce((total, job) => total + getWeight(job), 0) <= MAX_ENDED_WEIGHT) return []
  let weight = 0
  return ended
    .sort(compareByRetention)
    .filter((job, index) => (weight += getWeight(job)) > RETAINED_WEIGHT && index > 0)
}

/** The FNV-1a hash of `key`. It is part of the stored format. */
export function getShardIndex(key: string): number {
  let hash = 0x81_1c_9d_c5
  for (let index = 0; index < key.length; index++) hash = Math.imul(hash ^ key.charCodeAt(index), 0x01_00_01_93)
  return (hash >>> 0) % SHARD_COUNT
}

export function addToShard(shard: Ledger, added: ReadonlyArray<Job>): Ledger {
  const jobs = new Map([...shard.jobs, ...added.map((job) => [getJobKey(job), job] as const)])
  const excess = jobs.size > MAX_JOBS_PER_SHARD ? [...jobs.values()].sort(compareByRetention) : []
  for (const job of excess.slice(MAX_JOBS_PER_SHARD)) jobs.delete(getJobKey(job))
  return { ...shard, jobs }
}
