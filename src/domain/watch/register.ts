import * as Result from 'effect/Result'
import { ValidationError } from '../shared/errors.ts'
import { truncateText } from '../shared/format.ts'
import { MAX_ID_CHARS, type WatchRequest } from './job-ids.ts'
import { type Job, type Ledger, hasEnded, isTentative, getJobKey, mapJobs } from './ledger.ts'
import { type Provider, UNRESOLVED_PROVIDER } from './provider.ts'
import { isActive } from './status.ts'
import type { PollResult } from './poll-provider.ts'

/** Ended jobs do not count. */
export const MAX_JOBS = 20_000
const MAX_NOTE_CHARS = 300

/** What the jobs of one call have in common. */
export interface Registration extends Pick<Job, 'sessionId' | 'note' | 'etaMinutes' | 'adopted'> {
  readonly batch: string
  readonly host: number
  readonly wake: boolean
}

/** Whether the job came from that call, in whatever group. */
export const isInBatch = (job: Job, batch: string): boolean => job.batch?.startsWith(batch) === true

function createJob({ jobId, providers, group }: WatchRequest, registration: Registration, now: number): Job {
  const { sessionId, batch, host, wake, note, etaMinutes = 0, adopted } = registration
  const only = providers.length === 1 && !adopted ? providers[0] : undefined
  return {
    jobId: only?.lister.canonicalizeId(jobId) ?? jobId,
    provider: only?.id ?? UNRESOLVED_PROVIDER,
    candidates: only ? undefined : providers.map(({ id }) => id),
    sessionId,
    batch: group === undefined ? batch : `${batch}/${group}`,
    host,
    wake,
    adopted,
    note: note?.trim() ? truncateText(note.trim(), MAX_NOTE_CHARS) : undefined,
    etaMinutes: etaMinutes > 0 ? etaMinutes : undefined,
    state: 'running',
    registeredAt: now,
    startedAt: now,
    acked: false,
  }
}

/** A job that still runs moves to the new registration and keeps its history. Any other is replaced. */
export function mergeRegistration(earlier: Job | undefined, job: Job): Job {
  if (earlier?.state !== 'running' || isTentative(earlier)) return job
  const { sessionId, batch, host, wake, registeredAt, candidates, givenId } = job
  const isSameSession = sessionId === earlier.sessionId
  return {
    ...earlier,
    sessionId,
    batch,
    host,
    wake,
    registeredAt,
    candidates,
    givenId,
    adopted: undefined,
    note: job.note ?? (isSameSession ? earlier.note : undefined),
    etaMinutes: job.etaMinutes ?? earlier.etaMinutes,
    wakes: undefined,
    told: isSameSession ? earlier.told : undefined,
  }
}

export function registerJobs(
  ledger: Ledger,
  requests: ReadonlyArray<WatchRequest>,
  registration: Registration,
  now: number,
): Result.Result<Ledger, ValidationError> {
  if (requests.length === 0) return Result.succeed(ledger)
  const jobs = new Map(ledger.jobs)
  for (const { jobId, providers, group } of requests) {
    const isHolder = ({ id, lister }: Provider) =>
      jobs.get(getJobKey({ provider: id, jobId: lister.canonicalizeId(jobId) ?? jobId }))?.state === 'running'
    const holders = providers.length > 1 || registration.adopted ? providers.filter(isHolder) : []
    const unresolvedKey = getJobKey({ provider: UNRESOLVED_PROVIDER, jobId })
    if (registration.adopted && (holders.length > 0 || jobs.has(unresolvedKey))) continue
    const job = createJob({ jobId, providers: holders.length === 1 ? holders : providers, group }, registration, now)
    const key = getJobKey(job)
    const earlier = jobs.get(key)
    jobs.delete(unresolvedKey)
    jobs.set(key, mergeRegistration(earlier, job))
  }
  const unfinishedCount = jobs.values().reduce((count, job) => count + Number(!hasEnded(job)), 0)
  if (unfinishedCount <= MAX_JOBS) return Result.succeed({ ...ledger, jobs })
  const message = `That would make ${unfinishedCount} unfinished watched jobs, and the limit is ${MAX_JOBS}. Clear some first.`
  return Result.fail(new ValidationError(message))
}

/** The unfinished jobs in a listing that nobody watches. */
export function listUnclaimedJobs(ledger: Ledger, provider: Provider, { queue }: PollResult): Array<WatchRequest> {
  const providers = [provider]
  const requests: Array<WatchRequest> = []
  queue.forEach((rows, jobId) => {
    const key = getJobKey({ provider: provider.id, jobId })
    const known = ledger.jobs.get(key)
    if ((known && !hasEnded(known)) || jobId.length > MAX_ID_CHARS || !rows.some(isActive)) return
    // What is listed without a state is a session or a process, which need never end.
    requests.push({ jobId, providers, group: rows[0]?.stat === undefined ? key : provider.id })
  })
  return requests
}

/** Records that the user has seen how the selected jobs ended. */
export const acknowledgeJobs = (ledger: Ledger, isSelected: (job: Job) => boolean, now: number): Ledger =>
  mapJobs(ledger, (job) =>
    hasEnded(job) && !job.acked && isSelected(job) ? { ...job, acked: true, ackedAt: now } : job,
  )

export const removeJobs = (ledger: Ledger, isSelected: (job: Job) => boolean): Ledger =>
  mapJobs(ledger, (job) => (isSelected(job) ? undefined : job))

export const pruneJobs = (ledger: Ledger, now: number, pruneMs: number): Ledger =>
  removeJobs(ledger, (job) => (job.acked || isTentative(job)) && now - (job.ackedAt ?? job.registeredAt) >= pruneMs)

/** The jobs whose session was promised a notice, and which `after` has given to another session. */
export function listTakenOverJobs(before: Ledger, after: Ledger): Array<Job> {
  if (before.jobs === after.jobs) return []
  const isTakenOver = (job: Job, key: string) => {
    if (after.jobs.get(key)?.sessionId === job.sessionId) return false
    if (job.batch === undefined || isTentative(job) || job.told?.includes('end')) return false
    const keys = [key, ...(job.candidates ?? []).map((provider) => getJobKey({ provider, jobId: job.jobId }))]
    const successors = keys.flatMap((candidateKey) => after.jobs.get(candidateKey) ?? [])
    return successors.length > 0 && successors.every(({ sessionId }) => sessionId !== job.sessionId)
  }
  const takenOver: Array<Job> = []
  before.jobs.forEach((job, key) => isTakenOver(job, key) && takenOver.push(job))
  return takenOver
}
