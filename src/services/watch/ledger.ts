import * as Clock from 'effect/Clock'
import * as Context from 'effect/Context'
import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import * as Option from 'effect/Option'
import * as Semaphore from 'effect/Semaphore'
import * as Stream from 'effect/Stream'
import * as SubscriptionRef from 'effect/SubscriptionRef'
import type { OperationError } from '../../domain/shared/errors.ts'
import { markOrphans } from '../../domain/watch/apply-poll.ts'
import { selectJobsToArchive } from '../../domain/watch/archive.ts'
import {
  EMPTY_LEDGER,
  type Job,
  LEDGER_VERSION,
  Ledger,
  getJobKey,
  listVisibleJobs,
} from '../../domain/watch/ledger.ts'
import { pruneJobs, removeJobs } from '../../domain/watch/register.ts'
import { type WatchEvent, runWatchEvent } from '../../domain/watch/state-machine.ts'
import { Ids } from '../platform/ids.ts'
import { JsonStores } from '../storage/json-store.ts'
import { Alerts } from '../ui/alerts.ts'
import { createArchive } from './archive.ts'
import { WatchSetup } from './setup.ts'

const ALERT_KEY = 'watch-ledger'
const ARCHIVE_PRUNE_INTERVAL_MS = 3_600_000

/** For background work, which must outlive a defect. The ledger has raised an alert for a storage error already. */
export const logFailure = <A, R>(effect: Effect.Effect<A, OperationError, R>): Effect.Effect<void, never, R> =>
  Effect.asVoid(effect).pipe(
    Effect.catch(({ message }) => Effect.logWarning(`job_watch: ${message}`)),
    Effect.catchDefect(Effect.logError),
  )

const createWatchLedger = Effect.gen(function* () {
  const { ledgerPath, providers, settings } = yield* WatchSetup
  const alerts = yield* Alerts
  const { generateId } = yield* Ids
  const spec = { path: ledgerPath, version: LEDGER_VERSION, schema: Ledger, empty: EMPTY_LEDGER }
  const store = (yield* JsonStores).open(spec)
  const archive = yield* createArchive(ledgerPath)
  const state = yield* SubscriptionRef.make(EMPTY_LEDGER)
  const current = () => SubscriptionRef.getUnsafe(state)
  // Without it, a slow read could replace a newer ledger with an older one.
  const withLock = Semaphore.makeUnsafe(1).withPermits(1)
  const withArchiveLock = Semaphore.makeUnsafe(1).withPermits(1)
  let stored = EMPTY_LEDGER
  let loadedRevision: number | undefined
  let archivePrunedAt = -Infinity

  const publish = (access: Effect.Effect<Ledger, OperationError>) =>
    access.pipe(
      Effect.tap((ledger) =>
        ledger === stored ? Effect.void : SubscriptionRef.set(state, markOrphans((stored = ledger), providers)),
      ),
      Effect.tapError(({ message }) => alerts.raise({ key: ALERT_KEY, message })),
    )

  /** Takes the file lock only for a change. */
  const transact = Effect.fnUntraced(function* (change: (ledger: Ledger) => Ledger) {
    const before = yield* publish(store.read)
    const after = change(before)
    if (after === before) return
    yield* publish(store.update((ledger) => (ledger === before ? after : change(ledger))))
    yield* alerts.clear(ALERT_KEY)
  }, withLock)

  const listArchivedJobs = () => archive.listJobs(current())

  const dispatch = Effect.fnUntraced(function* (event: WatchEvent) {
    const now = yield* Clock.currentTimeMillis
    return yield* runWatchEvent(event, { now, idPrefix: generateId(), settings, listArchivedJobs }, transact)
  })

  const loadArchive = Effect.gen(function* () {
    const { archiveRevision } = current()
    if (archiveRevision !== loadedRevision) yield* archive.load
    loadedRevision = archiveRevision
  })

  const commitArchive = Effect.fnUntraced(function* (jobs: ReadonlyArray<Job>) {
    const { before, ledger } = yield* dispatch({ type: 'archived', jobs })
    if (before.archiveRevision === loadedRevision) loadedRevision = ledger.archiveRevision
  })

  const updateArchive = Effect.fnUntraced(function* (change: (shard: Ledger) => Ledger) {
    yield* loadArchive
    if (yield* archive.update(change)) yield* commitArchive([])
  })

  const maintainArchive = Effect.gen(function* () {
    yield* loadArchive
    const moved = yield* archive.add(selectJobsToArchive(current()))
    if (moved.length > 0) yield* commitArchive(moved)
    const isSuperseded = (job: Job) => (current().jobs.get(getJobKey(job)) ?? job).startedAt !== job.startedAt
    const superseded = new Set(
      [...current().jobs.keys()].flatMap((key) => archive.getJob(key) ?? []).filter(isSuperseded),
    )
    const now = yield* Clock.currentTimeMillis
    if (superseded.size === 0 && Math.abs(now - archivePrunedAt) < ARCHIVE_PRUNE_INTERVAL_MS) return
    archivePrunedAt = now
    yield* updateArchive((shard) =>
      pruneJobs(
        removeJobs(shard, (job) => superseded.has(job)),
        now,
        settings.pruneMs,
      ),
    )
  })

  /** Runs `react` now and after changes. Changes during one run cause one more. */
  const follow = <R>(react: Effect.Effect<void, never, R>) =>
    SubscriptionRef.changes(state).pipe(
      Stream.runForEachArray(() => Effect.catchDefect(react, Effect.logError)),
      Effect.forkScoped,
      Effect.asVoid,
    )

  yield* Effect.addFinalizer(() => alerts.clear(ALERT_KEY))
  yield* logFailure(publish(store.read))
  yield* follow(logFailure(withArchiveLock(maintainArchive)))

  const read = Effect.map(withLock(publish(store.read)), current)
  return {
    /** The ledger as it was last read or written here. */
    current,
    read,
    /** Runs one event through the state machine. The result is on disk when this returns, unless `getWriteError`. */
    dispatch,
    getWriteError: store.getWriteError,
    follow,
    /** Waits until `select` returns a value for the current ledger. */
    awaitValue: <A>(select: (ledger: Ledger) => A | undefined): Effect.Effect<A> =>
      SubscriptionRef.changes(state).pipe(
        Stream.map(() => select(current())),
        Stream.filter((value) => value !== undefined),
        Stream.runHead,
        Effect.map(Option.getOrThrow),
      ),
    getArchivedJob: archive.getJob,
    /** The visible jobs of the ledger and of the archive. */
    listAllJobs: Effect.andThen(read, withArchiveLock(loadArchive)).pipe(
      Effect.map(() => [...listArchivedJobs(), ...listVisibleJobs(current())]),
      Effect.tap(Effect.yieldNow),
    ),
    updateArchive: (change: (shard: Ledger) => Ledger) => withArchiveLock(updateArchive(change)),
  }
})

/** The watched jobs. The file is authoritative, since another host may share it. */
export class WatchLedger extends Context.Service<WatchLedger, Effect.Success<typeof createWatchLedger>>()(
  'longrun/WatchLedger',
) {
  static readonly layer = Layer.effect(WatchLedger, createWatchLedger)
}
