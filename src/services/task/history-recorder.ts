import * as Clock from 'effect/Clock'
import * as Effect from 'effect/Effect'
import * as FiberMap from 'effect/FiberMap'
import * as Semaphore from 'effect/Semaphore'
import * as Stream from 'effect/Stream'
import type { ProcessIdentity } from '../../domain/task/activity.ts'
import type { TaskChange } from '../../domain/task/change.ts'
import { MAX_STORED_LINES, createHistoryEntry } from '../../domain/task/history.ts'
import type { TaskRecord } from '../../domain/task/record.ts'
import { Ids } from '../platform/ids.ts'
import { Leases } from '../storage/leases.ts'
import type { HistoryStore } from './history-store.ts'
import { TaskRegistry } from './task-registry.ts'
import { type ProvidedTask, readLastLines } from './task.ts'

/** After SIGKILL, the stored screen is at most this old. */
const SAVE_INTERVAL_MS = 2000
/** A silent task is saved this often, for its run time and its processes. */
const HEARTBEAT_MS = 30_000
/** A foreground command is stored only if it runs this long. */
const FOREGROUND_DELAY_MS = 10_000
/** A host that still runs this long after it tore a job down has only unloaded a session. */
const SHUTDOWN_TIMEOUT_MS = 30_000

interface Recording {
  readonly key: string
  task: ProvidedTask
  /** From the latest change. */
  record: TaskRecord
  /** Identifies what was last saved. */
  stamp?: string
  isWakePromised?: boolean
  processes?: ReadonlyArray<ProcessIdentity>
  processesListedAt?: number
}

/** A monitor on a file or a URL may wait for any job of its session, and never fires once that job is gone. */
const promisesWake = ({ monitor, ending, session }: TaskRecord, job: TaskRecord): boolean =>
  !ending &&
  monitor?.wake === true &&
  (monitor.target === job.id || (session === job.session && ['file', 'url'].includes(monitor.targetKind ?? '')))

/** Writes the registry's tasks to `store` as they change. `isResident` is false in a headless run. */
export const recordHistory = Effect.fnUntraced(function* (
  store: HistoryStore,
  options: { readonly loaded: Effect.Effect<void>; readonly isResident: () => boolean },
) {
  const registry = yield* TaskRegistry
  const leases = yield* Leases
  const { generateId } = yield* Ids
  const recordings = new Map<string, Recording>()
  const withMutex = Semaphore.makeUnsafe(1).withPermits(1)

  const save = Effect.fnUntraced(
    function* (recording: Recording) {
      const { key, task, isWakePromised, processes } = recording
      const current = recording.record.ending ? undefined : yield* task.unsampledRecord ?? task.cachedRecord
      const record = { ...recording.record, ...current }
      const { survivesRestart } = task
      if (survivesRestart && !record.ending && !record.attention) return yield* store.remove(key)
      const savedAt = yield* Clock.currentTimeMillis
      const { lineCount, lastOutputAt, endedAt, attention, session } = record
      const heartbeat = record.ending ? 0 : Math.floor(savedAt / HEARTBEAT_MS)
      const stamp = String([lineCount, lastOutputAt, endedAt, attention?.at, session, isWakePromised, heartbeat])
      if (stamp === recording.stamp && store.headers.has(key)) return
      recording.stamp = stamp
      const isUnreported = !survivesRestart && (!record.ending || record.interrupted)
      const restartFields = isUnreported && { hostId: yield* leases.acquireHostId, isWakePromised, processes }
      const lines = yield* readLastLines(task, record, MAX_STORED_LINES)
      yield* store.put(key, createHistoryEntry({ record, lines, savedAt, survivesRestart, ...restartFields }))
    },
    Effect.uninterruptible,
    withMutex,
  )

  /** Saves a running task with its latest processes and promise. */
  const refresh = Effect.fnUntraced(function* (recording: Recording) {
    const now = yield* Clock.currentTimeMillis
    // A job starts its workers soon after it starts itself.
    const isNew = now - recording.record.startedAt < 5 * SAVE_INTERVAL_MS
    if (recording.task.listProcesses && (isNew || now - (recording.processesListedAt ?? 0) >= HEARTBEAT_MS)) {
      const processes = yield* recording.task.listProcesses
      if (processes.length !== (recording.processes?.length ?? 0)) delete recording.stamp
      Object.assign(recording, { processes, processesListedAt: now })
    }
    recording.isWakePromised =
      options.isResident() && recordings.values().some(({ record }) => promisesWake(record, recording.record))
    yield* save(recording)
  })

  yield* Effect.addFinalizer(() =>
    Effect.forEach([...recordings.values()], (recording) =>
      recording.stamp === undefined || recording.task.survivesRestart ? Effect.void : save(recording),
    ),
  )
  const savers = yield* FiberMap.make<string>()

  /** A task that is put again after a restart or a reload continues in its file. */
  const startRecording = Effect.fnUntraced(function* (task: ProvidedTask, record: TaskRecord) {
    if (!record.foreground) yield* options.loaded
    const isSameTask = (stored: { id: string; startedAt: number }) =>
      stored.id === record.id && (task.survivesRestart || Math.abs(stored.startedAt - record.startedAt) <= 1000)
    const [key = generateId(), header] = record.foreground
      ? []
      : (store.headers.entries().find(([, { record }]) => isSameTask(record)) ?? [])
    const recording: Recording = { key, task, record }
    recordings.set(record.id, recording)
    if (header?.record.attention) yield* registry.raiseAttention(record.id, header.record.attention.cause)
    return recording
  })

  const applyChange = Effect.fnUntraced(function* ({ type, record }: TaskChange) {
    const { id } = record
    let recording = recordings.get(id)
    if (type === 'archived') return
    if (type === 'removed') {
      recordings.delete(id)
      if (!record.interrupted) yield* FiberMap.remove(savers, id)
      return yield* recording && record.foreground && !record.interrupted ? store.remove(recording.key) : Effect.void
    }
    const task = (yield* registry.get(id)) ?? recording?.task
    if (!task || task.acknowledge) return
    recording = Object.assign(recording ?? (yield* startRecording(task, record)), { task, record })
    if (type === 'added' && (record.ending || task.survivesRestart)) return
    if (!record.ending && !task.survivesRestart) {
      const saver = Effect.forever(Effect.andThen(refresh(recording), Effect.sleep(SAVE_INTERVAL_MS)))
      yield* FiberMap.run(savers, id, Effect.delay(saver, record.foreground ? FOREGROUND_DELAY_MS : 0))
      const target = record.monitor && recordings.get(record.monitor.target)
      return yield* type === 'added' && target?.stamp ? refresh(target) : Effect.void
    }
    yield* FiberMap.remove(savers, id)
    if (record.foreground && !(record.interrupted && recording.stamp)) return
    yield* save(recording)
    if (type !== 'ended') return
    yield* store.removeExpired
    const markReported = store.update(recording.key, (entry) => ({ ...entry, hostId: undefined }))
    if (record.interrupted) yield* FiberMap.run(savers, id, Effect.delay(markReported, SHUTDOWN_TIMEOUT_MS))
  })

  const changes = yield* registry.subscribe
  yield* Effect.forkScoped(
    Stream.runForEach(changes, (change) => Effect.catchDefect(applyChange(change), Effect.logError)),
  )
})
