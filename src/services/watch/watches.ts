import * as Clock from 'effect/Clock'
import * as Context from 'effect/Context'
import * as Effect from 'effect/Effect'
import * as FiberSet from 'effect/FiberSet'
import * as Layer from 'effect/Layer'
import { SessionId } from '../../domain/shared/session.ts'
import { type Poll, diffLedgers, groupJobsByProvider } from '../../domain/watch/apply-poll.ts'
import type { WatchRequest } from '../../domain/watch/job-ids.ts'
import { type Job, getProviderIds, hasEnded } from '../../domain/watch/ledger.ts'
import type { Provider } from '../../domain/watch/provider.ts'
import { type Registration, acknowledgeJobs, isInBatch, removeJobs } from '../../domain/watch/register.ts'
import type { JobPredicate } from '../../domain/watch/state-machine.ts'
import { Sessions } from '../host/sessions.ts'
import { NotificationQueue } from '../notice/notification-queue.ts'
import { Ids } from '../platform/ids.ts'
import { WatchLedger, logFailure } from './ledger.ts'
import { type PollRound, Poller } from './poller.ts'
import { WatchSetup } from './setup.ts'

/** A caller waits this long for a provider that was polled too recently. */
const GAP_TIMEOUT_MS = 3000

type WatchOptions = Omit<Registration, 'batch' | 'host'>

interface Registered extends PollRound {
  readonly jobs: ReadonlyArray<Job>
}

/** Keeps the jobs that were submitted between `earlier` and a claim at `claimedAt`. */
function selectLateJobs(poll: Poll, earlier: Poll | undefined, claimedAt: number): Poll {
  const queue = poll.result.queue
    .entries()
    .filter(([id, [row]]) => !earlier?.result.queue.has(id) && (row?.submittedAt ?? 0) <= claimedAt)
  return { ...poll, result: { ...poll.result, queue: new Map(queue) } }
}

const createWatches = Effect.gen(function* () {
  const { host } = yield* WatchSetup
  const ledger = yield* WatchLedger
  const poller = yield* Poller
  const queue = yield* NotificationQueue
  const { generateId } = yield* Ids
  const fork = yield* FiberSet.makeRuntime()

  const createRegistration = (options: WatchOptions): Registration => ({
    ...options,
    batch: generateId().slice(0, 13),
    host,
  })
  const listBatchJobs = ({ batch }: Registration) =>
    [...ledger.current().jobs.values()].filter((job) => isInBatch(job, batch))

  const claimListed = Effect.fnUntraced(function* (polls: ReadonlyArray<Poll>, options: WatchOptions) {
    const registration = createRegistration(options)
    yield* Effect.ensuring(ledger.dispatch({ type: 'claimed', polls, registration }), poller.reschedule)
    return listBatchJobs(registration)
  })

  /** Claims, once the gap has passed, what the last poll was too early to list. A notice names those jobs. */
  const claimLater = Effect.fnUntraced(function* ({ polls, deferred }: PollRound, options: WatchOptions) {
    const claimedAt = yield* Clock.currentTimeMillis
    if (options.wake) yield* queue.expectWake(SessionId(options.sessionId), Effect.succeed(true))
    yield* Effect.sleep(Math.max(...deferred.map(({ delayMs }) => delayMs)))
    const round = yield* poller.poll(
      deferred.map(({ provider }) => provider.id),
      { timeoutMs: GAP_TIMEOUT_MS, mayShare: true },
    )
    const findEarlier = ({ provider }: Poll) => polls.find((poll) => poll.provider === provider)
    yield* claimListed(
      round.polls.map((poll) => selectLateJobs(poll, findEarlier(poll), claimedAt)),
      { ...options, adopted: true },
    )
  }, Effect.scoped)

  const countSelectedJobs = (isSelected: JobPredicate) =>
    Effect.map(ledger.listAllJobs, (jobs) => jobs.filter(isSelected).length)

  const watches = {
    /** The jobs are stored before any provider is polled. */
    register: Effect.fnUntraced(function* (requests: ReadonlyArray<WatchRequest>, options: WatchOptions) {
      const registration = createRegistration(options)
      yield* ledger.dispatch({ type: 'registered', requests, registration })
      const providerIds = [...new Set(listBatchJobs(registration).flatMap(getProviderIds))]
      const round = yield* poller.poll(providerIds, { timeoutMs: GAP_TIMEOUT_MS, callerBatch: registration.batch })
      const jobs = (yield* ledger.listAllJobs).filter((job) => isInBatch(job, registration.batch))
      return { ...round, jobs } satisfies Registered
    }),

    claim: Effect.fnUntraced(function* (providers: ReadonlyArray<Provider>, options: WatchOptions) {
      const round = yield* poller.poll(
        providers.map(({ id }) => id),
        { timeoutMs: GAP_TIMEOUT_MS },
      )
      if (round.deferred.length > 0) fork(logFailure(claimLater(round, options)))
      return { ...round, jobs: yield* claimListed(round.polls, options) } satisfies Registered
    }),

    /** Polls the providers that have unfinished jobs, or only those of them that are in `providerIds`. */
    refresh: Effect.fnUntraced(function* (providerIds?: ReadonlyArray<string>) {
      const before = yield* ledger.read
      const ids = [...groupJobsByProvider(before).keys()].filter((id) => providerIds?.includes(id) ?? true)
      const round = yield* poller.poll(ids, { timeoutMs: GAP_TIMEOUT_MS, mayShare: true })
      return { ...round, changes: diffLedgers(before, ledger.current()) }
    }),

    /** Returns the number of jobs that it changed. */
    acknowledge: Effect.fnUntraced(function* (isSelected: JobPredicate) {
      const count = yield* countSelectedJobs((job) => hasEnded(job) && !job.acked && isSelected(job))
      if (count === 0) return 0
      const now = yield* Clock.currentTimeMillis
      yield* ledger.dispatch({ type: 'acknowledged', isSelected })
      yield* ledger.updateArchive((shard) => acknowledgeJobs(shard, isSelected, now))
      return count
    }),

    /** Returns the number of jobs that it removed. */
    remove: Effect.fnUntraced(function* (isSelected: JobPredicate) {
      const count = yield* countSelectedJobs(isSelected)
      yield* ledger.dispatch({ type: 'removed', isSelected })
      yield* ledger.updateArchive((shard) => removeJobs(shard, isSelected))
      return count
    }),
  }

  yield* (yield* Sessions).subscribe(({ type, session }) =>
    type === 'userSpoke' ? logFailure(watches.acknowledge((job) => job.sessionId === session)) : Effect.void,
  )
  return watches
})

/** What the tool, the routes and the Tasks tab can do with watched jobs. */
export class Watches extends Context.Service<Watches, Effect.Success<typeof createWatches>>()('longrun/Watches') {
  static readonly layer = Layer.effect(Watches, createWatches)
}
