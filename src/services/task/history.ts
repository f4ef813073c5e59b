import * as Context from 'effect/Context'
import * as Effect from 'effect/Effect'
import * as Fiber from 'effect/Fiber'
import * as Layer from 'effect/Layer'
import { SessionId } from '../../domain/shared/session.ts'
import { closeInterruptedEntry, createRestartNotice } from '../../domain/task/history.ts'
import { HostJobs } from '../host/jobs.ts'
import { Sessions } from '../host/sessions.ts'
import { NotificationQueue } from '../notice/notification-queue.ts'
import { ProcessTable } from '../platform/process-table.ts'
import { Leases } from '../storage/leases.ts'
import { recordHistory } from './history-recorder.ts'
import { openHistoryStore } from './history-store.ts'
import { TaskRegistry } from './task-registry.ts'

const MAINTENANCE_INTERVAL_MS = 3_600_000

const createHistory = Effect.gen(function* () {
  const registry = yield* TaskRegistry
  const sessions = yield* Sessions
  const jobs = yield* HostJobs
  const queue = yield* NotificationQueue
  const leases = yield* Leases
  const table = yield* ProcessTable
  const store = yield* openHistoryStore
  let isResident = false

  const reserveIds = Effect.suspend(() =>
    jobs.reserveIds(Array.from(store.headers.values(), ({ record }) => record.id)),
  )
  const loaded = Fiber.join(yield* Effect.forkScoped(Effect.all([store.load, store.removeExpired, reserveIds])))
  yield* recordHistory(store, { loaded: Effect.asVoid(loaded), isResident: () => isResident })

  const reportInterrupted = Effect.fnUntraced(function* (key: string, hostId: string) {
    if (yield* leases.isOtherLiveHost(hostId)) return
    const entry = yield* store.get(key)
    // After a reload of the row, the task may still run in this host.
    if (entry?.hostId === undefined || (yield* registry.get(entry.record.id))) return
    const closed = closeInterruptedEntry(entry, yield* table.findSurvivors(entry.processes ?? []))
    const notice = createRestartNotice(key, closed, entry.isWakePromised ?? false)
    // The notice first: its key makes a second post harmless.
    if (!notice || (yield* queue.post(notice))) yield* store.put(key, closed)
  })

  const removeSession = (session: SessionId) =>
    Effect.forEach([...store.headers], ([key, { record }]) =>
      record.session === session ? store.remove(key) : Effect.void,
    )

  yield* sessions.subscribe(({ type, session }) => {
    if (type === 'deleted') return Effect.asVoid(removeSession(session))
    if (type !== 'userSpoke') return Effect.void
    return Effect.catch(registry.acknowledge(session), ({ message }) => Effect.logError(message))
  })

  return {
    /** Reports the jobs that ended with an earlier host, and then maintains the history. It never completes. */
    runAsResident: Effect.gen(function* () {
      isResident = true
      yield* loaded
      const earlierHeaders = [...store.headers]
      while (true) {
        for (const [key, { hostId }] of earlierHeaders) if (hostId !== undefined) yield* reportInterrupted(key, hostId)
        // `getState` publishes `deleted` for a session that is gone.
        for (const session of new Set(store.headers.values().flatMap(({ record }) => [record.session ?? []].flat()))) {
          yield* sessions.getState(SessionId(session))
        }
        yield* Effect.sleep(MAINTENANCE_INTERVAL_MS)
        yield* store.removeExpired
      }
    }),
  }
})

/** Keeps each background task's record and last screen across restarts. */
export class TaskHistory extends Context.Service<TaskHistory, Effect.Success<typeof createHistory>>()(
  'longrun/TaskHistory',
) {
  static readonly layer = Layer.effect(TaskHistory, createHistory)
}
