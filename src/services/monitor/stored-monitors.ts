import * as Effect from 'effect/Effect'
import * as FiberHandle from 'effect/FiberHandle'
import type * as Scope from 'effect/Scope'
import * as Semaphore from 'effect/Semaphore'
import { describeEnd, describeMonitorLimit, formatMonitorName } from '../../domain/monitor/messages.ts'
import type { MonitorSettings } from '../../domain/monitor/monitor.ts'
import { ValidationError } from '../../domain/shared/errors.ts'
import { SessionId } from '../../domain/shared/session.ts'
import { HostJobs } from '../host/jobs.ts'
import { Sessions } from '../host/sessions.ts'
import { NotificationQueue } from '../notice/notification-queue.ts'
import { Leases } from '../storage/leases.ts'
import { openFileTarget } from './file-target.ts'
import type { MonitorStorage } from './monitor-options.ts'
import { createMonitorRecords, type MonitorRecord } from './monitor-records.ts'
import type { MonitorTable } from './monitor-table.ts'
import { createMonitor, type Monitor } from './running-monitor.ts'
import { openUrlTarget } from './url-target.ts'

const MAX_STORED_MONITORS = 200
const SAVE_DELAY_MS = 10_000
const LEASE_CHECK_INTERVAL_MS = 60_000

const getOwnerSession = ({ session, heir }: MonitorRecord): SessionId => SessionId(heir ?? session)

/** Monitors on files and URLs, which outlive the host. */
export const createStoredMonitors = Effect.fnUntraced(function* (table: MonitorTable, settings: MonitorSettings) {
  const sessions = yield* Sessions
  const queue = yield* NotificationQueue
  const leases = yield* Leases
  const records = yield* createMonitorRecords
  const restoreMutex = Semaphore.makeUnsafe(1)
  const startedKeys = new Set<string>()
  const unsavedChanges = new Map<string, Partial<MonitorRecord>>()

  const saveChanges = Effect.uninterruptible(
    Effect.suspend(() => {
      const changes = new Map(unsavedChanges)
      unsavedChanges.clear()
      return changes.size > 0 ? Effect.asVoid(records.update((key) => changes.get(key))) : Effect.void
    }),
  )
  // Added before any monitor starts, so it runs after all have stopped. Another host may then take them over.
  yield* Effect.addFinalizer(() =>
    Effect.suspend(() => {
      for (const key of startedKeys) addChanges(key, { hostId: undefined })
      return saveChanges
    }),
  )
  const saveTimer = yield* FiberHandle.make()
  const leaseTimer = yield* FiberHandle.make()
  const addChanges = (key: string, changes: Partial<MonitorRecord>) =>
    unsavedChanges.set(key, { ...unsavedChanges.get(key), ...changes })
  const saveAllLater = Effect.repeat(Effect.delay(saveChanges, SAVE_DELAY_MS), { while: () => unsavedChanges.size > 0 })

  const createStorage = (key: string, saved: MonitorRecord): MonitorStorage => ({
    survivesRestart: true,
    saved,
    save: (changes) => Effect.suspend(() => (addChanges(key, changes), saveChanges)),
    saveLater: (changes) =>
      Effect.suspend(
        () => (
          addChanges(key, changes),
          Effect.asVoid(FiberHandle.run(saveTimer, saveAllLater, { onlyIfMissing: true }))
        ),
      ),
    remove: Effect.andThen(
      records.remove(key),
      Effect.sync(() => void startedKeys.delete(key)),
    ),
  })

  const open = Effect.fnUntraced(function* (key: string, record: MonitorRecord) {
    const { path = '', url, spec } = record
    const target =
      url === undefined ? yield* openFileTarget(path, record) : yield* openUrlTarget(url, record, settings.urlHosts)
    return yield* createMonitor({
      key,
      session: getOwnerSession(record),
      spec,
      settings,
      target,
      storage: createStorage(key, record),
    })
  })
  const services = yield* Effect.context<Exclude<Effect.Services<ReturnType<typeof open>>, Scope.Scope>>()

  /** A session at its job limit gives the monitor no job for now. It runs all the same, and each step tries again. */
  const tryAttachJob = ({ handle }: Monitor) => Effect.catch(handle.attachJob, Effect.logDebug)

  /** A subagent that has finished can be neither woken nor asked to end a monitor, so its parent takes over. */
  const findOwnerSession = Effect.fnUntraced(function* (session: SessionId): Effect.fn.Return<SessionId> {
    const parent = (yield* sessions.getState(session)) === 'stored' ? yield* sessions.getParent(session) : undefined
    return parent ? yield* findOwnerSession(parent) : session
  })

  const transferToParent = Effect.fnUntraced(function* (monitor: Monitor) {
    const ownerSession = yield* findOwnerSession(monitor.handle.getSession())
    if (ownerSession === monitor.handle.getSession()) return
    yield* monitor.handle.transferTo(ownerSession)
    yield* tryAttachJob(monitor)
    yield* monitor.storage.save({ heir: ownerSession })
  })

  const restoreMonitor = Effect.fnUntraced(function* (key: string, record: MonitorRecord) {
    const session = getOwnerSession(record)
    const sessionState = yield* sessions.getState(session)
    if (sessionState === 'deleted') return yield* records.remove(key)
    startedKeys.add(key)
    const prepare = Effect.map(open(key, record), (monitor) => ({
      monitor,
      confirm: Effect.as(monitor.handle.register, true),
    }))
    yield* table.launch(prepare).pipe(
      Effect.flatMap(({ monitor }) => (sessionState === 'loaded' ? tryAttachJob(monitor) : transferToParent(monitor))),
      Effect.catch(({ message }) => {
        const { id = `monitor-${key}`, spec, path, url } = record
        const headline = `${formatMonitorName(id, spec, url ?? path ?? '')}: ${describeEnd({ type: 'failed', reason: message }, spec)}`
        const tasks = [{ id, name: spec.description }]
        const notice = {
          session,
          key: `${key}:end:0`,
          urgency: 'ending',
          cause: 'ended',
          wake: spec.wake,
          headline,
          tasks,
        } as const
        return Effect.andThen(queue.post(notice), createStorage(key, record).remove)
      }),
    )
  })

  /** Starts the stored monitors of one session, or of all. Returns whether another host runs any of them. */
  const claimAndRestore = Effect.fnUntraced(
    function* (session: SessionId | undefined) {
      const candidates = (yield* records.readAll).filter(
        ([key, record]) => !startedKeys.has(key) && (session === undefined || getOwnerSession(record) === session),
      )
      const unowned = new Map(
        yield* Effect.filter(candidates, ([, { hostId }]) =>
          Effect.map(leases.isOtherLiveHost(hostId), (isOwned) => !isOwned),
        ),
      )
      if (unowned.size === 0) return candidates.length > 0
      const hostId = yield* leases.acquireHostId
      // Compare and set, since another host may be claiming the same records.
      const claimed = yield* records.update((key, record) =>
        unowned.has(key) && unowned.get(key)!.hostId === record.hostId ? { hostId } : undefined,
      )
      for (const key of unowned.keys()) if (claimed[key]?.hostId === hostId) yield* restoreMonitor(key, claimed[key])
      return candidates.some(([key]) => claimed[key] !== undefined && claimed[key].hostId !== hostId)
    },
    restoreMutex.withPermits(1),
    Effect.provide(services),
  )

  const restoreAll = Effect.gen(function* () {
    if (!(yield* claimAndRestore(undefined))) return
    const retry = Effect.repeat(Effect.delay(claimAndRestore(undefined), LEASE_CHECK_INTERVAL_MS), {
      while: (hasForeign) => hasForeign,
    })
    yield* FiberHandle.run(leaseTimer, retry)
  })

  const listStored = (session: SessionId) => table.listInSession(session).filter(({ key }) => startedKeys.has(key))

  yield* (yield* HostJobs).reserveIds((yield* records.readAll).flatMap(([, { id }]) => id ?? []))
  const attachJobs = (session: SessionId) => Effect.suspend(() => Effect.forEach(listStored(session), tryAttachJob))
  // A restored monitor may wake its session while others are still restored, and `job_kill` must find it then.
  yield* queue.beforeStep(({ session }) => Effect.asVoid(attachJobs(session)))
  yield* sessions.subscribe(
    Effect.fnUntraced(function* ({ type, session }) {
      if (type === 'loaded') yield* Effect.andThen(claimAndRestore(session), attachJobs(session))
      if (type === 'unloaded') yield* Effect.forEach(listStored(session), transferToParent)
      if (type === 'deleted') yield* Effect.forEach(listStored(session), (monitor) => monitor.stop({ type: 'killed' }))
    }),
  )

  return {
    restoreAll,
    open,
    /** A monitor is confirmed only once it is stored. */
    store: Effect.fnUntraced(function* (monitor: Monitor, record: MonitorRecord) {
      const { key, session, storage } = monitor
      if (startedKeys.size >= MAX_STORED_MONITORS) {
        return yield* new ValidationError(describeMonitorLimit(MAX_STORED_MONITORS, listStored(session).length))
      }
      startedKeys.add(key)
      yield* Effect.flatMap(leases.acquireHostId, (hostId) =>
        records.add(key, { ...record, ...monitor.getSavedFields(), hostId }),
      ).pipe(
        Effect.andThen(monitor.handle.attachJob),
        Effect.onError(() => storage.remove),
      )
    }),
  }
})
