import type { Conflict } from './apply-poll.ts'
import {
  type Job,
  type Ledger,
  type OutboxEntry,
  type Topic,
  UNKNOWN_STATE_TOPIC,
  hasEnded,
  isUnreachable,
  listVisibleJobs,
  mapJobs,
} from './ledger.ts'
import { type OutboxItem, composeMessage } from './outbox-message.ts'
import { isFailure } from './status.ts'

const MAX_WAKES_PER_BATCH = 2
/** In order of priority. */
const TOPICS = ['end', 'failure', 'limit', 'blocked', UNKNOWN_STATE_TOPIC, 'outage', 'moved', 'adopted'] as const

export interface OutboxInput {
  readonly conflicts: ReadonlyArray<Conflict>
  /** Jobs that another session has registered, as they were before. */
  readonly takenOver: ReadonlyArray<Job>
  readonly listArchivedJobs: () => ReadonlyArray<Job>
  /** Makes the entries' ids unique. */
  readonly idPrefix: string
  readonly now: number
}

const isUnreported = (job: Job, topic: Topic): boolean => !job.told?.includes(topic)

/** Returns the highest-priority `Topic` for `job` that counts against its batch's wakes. */
function getTopic(job: Job): Topic | undefined {
  if (hasEnded(job)) return 'end'
  if (job.doubt !== undefined) return UNKNOWN_STATE_TOPIC
  if (job.phase === 'blocked') return 'blocked'
  return job.members?.some(({ phase }) => isFailure(phase) || phase === 'blocked') ? 'failure' : undefined
}

/** The job has not ended, and is neither blocked nor in an unknown state. */
export const isExpectedToEnd = (job: Job): boolean => (getTopic(job) ?? 'failure') === 'failure'

/** It was reported as blocked or unknown, and has run to an end after all. */
const hasRecovered = (job: Job): boolean =>
  hasEnded(job) &&
  job.outcome !== 'cancelled' &&
  !(isUnreported(job, UNKNOWN_STATE_TOPIC) && isUnreported(job, 'blocked'))

/**
 * The jobs of one call wake twice at most: at the first problem, and when none is expected to end. Where that second
 * wake proves to have been early, the first job to recover has one more, and so has the true end.
 */
function listBatchItems(batch: ReadonlyArray<Job>): Array<OutboxItem> {
  const events = batch.flatMap((job) => {
    const topic = getTopic(job)
    return topic && isUnreported(job, topic) ? [{ job, topic }] : []
  })
  const wakeCount = batch.reduce((most, job) => Math.max(most, job.wakes ?? 0), 0)
  const isFirstProblem = wakeCount === 0 && events.some(({ job, topic }) => topic !== 'end' || isFailure(job.outcome))
  if (isFirstProblem || !batch.some(isExpectedToEnd)) {
    const isRecovery = events.some(({ job }) => hasRecovered(job))
    const mayWake = wakeCount < MAX_WAKES_PER_BATCH + Number(isRecovery) || (isRecovery && batch.every(hasEnded))
    return events.map((event) => ({ ...event, wake: event.job.wake === true && mayWake }))
  }
  return events
    .filter(({ topic }) => topic === UNKNOWN_STATE_TOPIC || topic === 'blocked')
    .map((it) => ({ ...it, wake: false }))
}

/** The events that are reported whatever the state of the job's batch. */
function listJobItems(ledger: Ledger, job: Job): Array<OutboxItem> {
  const items: Array<OutboxItem> = []
  const wake = job.wake === true
  if (job.adopted && isUnreported(job, 'adopted')) items.push({ job, topic: 'adopted', wake: false })
  if (isUnreachable(ledger, job) && isUnreported(job, 'outage')) items.push({ job, topic: 'outage', wake })
  const isOverrun = job.overrunEndAt !== undefined && job.timeLimit
  if (isOverrun && isUnreported(job, 'limit')) items.push({ job, topic: 'limit', wake })
  return items
}

/**
 * Adds one outbox entry for each session that has unreported events. Each job records its reported topics in the same
 * write, so no event is reported twice or lost.
 */
export function createOutboxEntries(ledger: Ledger, input: OutboxInput): Ledger {
  const jobs = listVisibleJobs(ledger).filter((job) => job.batch !== undefined)
  const batchItems = [...Map.groupBy(jobs, (job) => job.batch).values()].flatMap(listBatchItems)
  const items = [...batchItems, ...jobs.flatMap((job) => listJobItems(ledger, job))]
  const conflictItems = input.conflicts.map(({ job, providers }): OutboxItem => {
    const doubt = `${providers.join(' and ')} both list it, so it is not watched. Register it again with a provider`
    return { job: { ...job, doubt }, topic: UNKNOWN_STATE_TOPIC, wake: job.wake === true }
  })
  if (items.length + conflictItems.length === 0) return ledger
  const next = addEntries(ledger, [...items, ...conflictItems], input)

  const itemsByJob = Map.groupBy(items, ({ job }) => job)
  const wokenBatches = new Set(batchItems.filter((item) => item.wake).map(({ job }) => job.batch))
  return mapJobs(next, (job) => {
    const topics = itemsByJob.get(job)?.map(({ topic }) => topic as Topic) ?? []
    const hasWoken = wokenBatches.has(job.batch)
    if (topics.length === 0 && !hasWoken) return job
    return { ...job, told: [...(job.told ?? []), ...topics], wakes: (job.wakes ?? 0) + Number(hasWoken) }
  })
}

/** Notifies each session of its jobs that another session has registered, or of their unreported endings. */
export const addTakeoverEntries = (ledger: Ledger, input: OutboxInput): Ledger =>
  addEntries(
    ledger,
    input.takenOver.map((job) => ({ job, topic: hasEnded(job) ? 'end' : 'moved', wake: job.wake === true })),
    { ...input, idPrefix: `${input.idPrefix}-moved` },
  )

function addEntries(ledger: Ledger, items: ReadonlyArray<OutboxItem>, input: OutboxInput): Ledger {
  if (items.length === 0) return ledger
  const entries = [...Map.groupBy(items, ({ job }) => job.sessionId)].map(([sessionId, own], index): OutboxEntry => {
    const topic = TOPICS.find((candidate) => own.some((item) => item.topic === candidate))
    return {
      id: `${input.idPrefix}-${index}`,
      sessionId,
      urgency: topic === 'end' ? 'ending' : 'news',
      wake: own.some((item) => item.wake),
      ...composeMessage(ledger, own, input.listArchivedJobs(), input.now),
      topic,
      writtenAt: input.now,
      host: own[0]?.job.host,
    }
  })
  return { ...ledger, outbox: [...ledger.outbox, ...entries] }
}
