import * as Effect from 'effect/Effect'
import * as FiberSet from 'effect/FiberSet'
import * as Schedule from 'effect/Schedule'
import { ExternalError } from '../../domain/shared/errors.ts'
import type { SessionId } from '../../domain/shared/session.ts'
import type { TaskRecord } from '../../domain/task/record.ts'
import { type TmonTask, isTmonId, toTaskRecord } from '../../domain/tmon/task.ts'
import { TaskRegistry } from '../task/task-registry.ts'
import { TmonApi } from './api.ts'
import type { TmonLog } from './follower.ts'
import { TmonLogs } from './logs.ts'
import { openOwnerStore } from './owners.ts'
import { reportPrompts } from './prompts.ts'
import { subscribeToStarts } from './starts.ts'

/** tmon prints its started line before its server knows the task. */
const CONFIRM_SCHEDULE = Schedule.exponential(100)
const CONFIRM_TIMEOUT_MS = 9000
const RESTORE_SCHEDULE = Schedule.spaced(60_000)
/** Text that only looks like started lines must not cause a flood of requests. */
const MAX_UNCONFIRMED = 64

/** Registers the tmon tasks that sessions started, and follows those that are running. */
export const provideTmonTasks = Effect.gen(function* () {
  const api = yield* TmonApi
  const logs = yield* TmonLogs
  const owners = yield* openOwnerStore
  const fork = yield* FiberSet.makeRuntime<Effect.Services<ReturnType<typeof reportPrompts>>>()
  const unconfirmedIds = new Set<string>()

  const resolve = Effect.fnUntraced(function* (id: string) {
    if (!isTmonId(id)) return undefined
    // Eight digits may also be a cluster job's id, so an outage is an error only for a task that is known to be tmon's.
    const response = yield* Effect.catch(api.findTask(id), ({ message }) =>
      owners.hasOwner(id) ? new ExternalError(`Cannot look up ${id}: ${message}`) : Effect.undefined,
    )
    if (!response?.value) return undefined
    const { task, followUntilEnded } = yield* logs.getLog(response.value)
    return { ...task, awaitEnd: Effect.andThen(followUntilEnded, task.record) }
  })
  const provider = yield* (yield* TaskRegistry).openProvider({ resolve })

  /** The log is looked up on each use, so that the cache may close an ended task's. */
  function putTask(status: TmonTask, session: SessionId, cachedRecord: Effect.Effect<TaskRecord>) {
    const withLog = <A, E, R>(use: (log: TmonLog) => Effect.Effect<A, E, R>) => Effect.flatMap(logs.getLog(status), use)
    const addSession = Effect.map((record: TaskRecord) => ({ ...record, session }))
    return provider.put({
      survivesRestart: true,
      cachedRecord: addSession(cachedRecord),
      record: withLog((log) =>
        addSession(status.status === 'running' ? Effect.andThen(log.refreshStatus, log.task.record) : log.task.record),
      ),
      lines: (...args) => withLog((log) => log.task.lines(...args)),
      timeline: withLog((log) => log.task.timeline),
      output: { open: withLog((log) => log.task.output.open) },
      reportProgress: (report) => withLog((log) => log.task.reportProgress(report)),
    })
  }

  const followTask = Effect.fnUntraced(function* (status: TmonTask, session: SessionId) {
    const log = yield* logs.getLog(status)
    yield* putTask(status, session, log.cachedRecord)
    yield* Effect.raceFirst(log.followUntilEnded, reportPrompts(status.id, session, log))
    yield* putTask(log.getStatus(), session, Effect.succeed(yield* log.cachedRecord))
  })

  const confirmTask = Effect.fnUntraced(function* (id: string, session: SessionId) {
    const status = yield* api.findTask(id).pipe(
      Effect.flatMap(({ value }) => Effect.fromNullishOr(value)),
      Effect.retry(CONFIRM_SCHEDULE),
      Effect.timeout(CONFIRM_TIMEOUT_MS),
      // The line may come from an old log that was printed, so a task that tmon does not have is expected.
      Effect.orElseSucceed(() => undefined),
    )
    if (status) yield* owners.addOwner(id, session)
    unconfirmedIds.delete(id)
    if (status) yield* followTask(status, session)
  })

  const claimTask = (id: string, session: SessionId) =>
    Effect.sync(() => {
      if (owners.hasOwner(id) || unconfirmedIds.has(id) || unconfirmedIds.size >= MAX_UNCONFIRMED) return
      unconfirmedIds.add(id)
      fork(confirmTask(id, session))
    })

  const restoreTasks = Effect.gen(function* () {
    const { value } = yield* Effect.retry(api.listTasks, RESTORE_SCHEDULE)
    const statuses = new Map(value.map((status) => [status.id, status]))
    for (const { id, session } of owners.stored) {
      const status = statuses.get(id)
      if (status?.status === 'running') fork(followTask(status, session))
      else if (status) yield* putTask(status, session, Effect.succeed(toTaskRecord(status)))
    }
  })

  if (owners.stored.length > 0) yield* Effect.forkScoped(restoreTasks)
  yield* subscribeToStarts(claimTask)
})
