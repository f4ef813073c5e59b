import * as Context from 'effect/Context'
import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import type * as Scope from 'effect/Scope'
import type { MonitorSettings, MonitorSpec } from '../../domain/monitor/monitor.ts'
import type { StartResult } from '../../domain/monitor/start-message.ts'
import type { OperationError } from '../../domain/shared/errors.ts'
import type { SessionId } from '../../domain/shared/session.ts'
import { Sessions } from '../host/sessions.ts'
import { Ids } from '../platform/ids.ts'
import { MonitorTasks } from './monitor-handle.ts'
import type { MonitorStorage } from './monitor-options.ts'
import { createMonitorTable } from './monitor-table.ts'
import { createMonitor, type Monitor } from './running-monitor.ts'
import { createStoredMonitors } from './stored-monitors.ts'
import { openTaskTarget } from './task-target.ts'

export type TargetRequest =
  | { readonly taskId: string }
  | { readonly path: string; readonly encoding: string | undefined }
  | { readonly url: string }

/** A monitor on a task ends with the host, as the task does. */
const NO_STORAGE: MonitorStorage = {
  survivesRestart: false,
  saved: {},
  save: () => Effect.void,
  saveLater: () => Effect.void,
  remove: Effect.void,
}

/** A match in a file may be from an earlier run, so it does not satisfy `once`. */
const isMonitorNeeded = ({ target, spec, earlierBatch }: Monitor): boolean =>
  !target.output.earlier.ending && !(spec.once && earlierBatch !== undefined && target.kind !== 'file')

const createMonitors = Effect.fnUntraced(function* (settings: MonitorSettings) {
  const sessions = yield* Sessions
  const { generateId } = yield* Ids
  const table = yield* createMonitorTable
  const storedMonitors = yield* createStoredMonitors(table, settings)

  /** `attach` gives the monitor its job. */
  const openMonitor = Effect.fnUntraced(function* (session: SessionId, request: TargetRequest, spec: MonitorSpec) {
    const key = generateId().slice(0, 8)
    if ('taskId' in request) {
      const target = yield* openTaskTarget(session, request.taskId)
      const monitor = yield* createMonitor({ key, session, spec, settings, target, storage: NO_STORAGE })
      return { monitor, attach: monitor.handle.attachJob }
    }
    const record = { ...request, session, spec, directory: yield* sessions.getWorkingDirectory(session) }
    const monitor = yield* storedMonitors.open(key, record)
    return { monitor, attach: storedMonitors.store(monitor, record) }
  })
  const services = yield* Effect.context<Exclude<Effect.Services<ReturnType<typeof openMonitor>>, Scope.Scope>>()

  const start = Effect.fnUntraced(function* (session: SessionId, request: TargetRequest, spec: MonitorSpec) {
    const replacedIds: Array<string> = []
    const prepare = Effect.map(openMonitor(session, request, spec), ({ monitor, attach }) => ({
      monitor,
      confirm: Effect.gen(function* () {
        if (!isMonitorNeeded(monitor)) return false
        // Only now, so that an invalid call replaces nothing, and before `attach`, which needs a free job slot.
        for (const duplicate of table.findDuplicates(monitor)) {
          replacedIds.push(duplicate.handle.getId())
          yield* duplicate.stop({ type: 'replaced' })
        }
        return yield* Effect.as(attach, true)
      }),
    }))
    const { monitor, isRunning } = yield* table.launch(prepare)
    const { target, earlierBatch, hasGrepAlternation } = monitor
    const { earlier } = target.output
    return {
      id: isRunning ? monitor.handle.getId() : undefined,
      targetKind: target.kind,
      targetName: target.name,
      command: (yield* target.getFacts).label,
      replacedIds,
      hasGrepAlternation,
      earlier,
      earlierBatch,
      lastLines: monitor.getLastLines(),
    } satisfies StartResult
  }, Effect.provide(services))

  return Monitors.of({ start, restoreAll: storedMonitors.restoreAll })
})

export class Monitors extends Context.Service<
  Monitors,
  {
    readonly start: (
      session: SessionId,
      target: TargetRequest,
      spec: MonitorSpec,
    ) => Effect.Effect<StartResult, OperationError>
    /** Starts the stored monitors of sessions that are not loaded too. */
    readonly restoreAll: Effect.Effect<void>
  }
>()('longrun/Monitors') {
  static readonly layer = (settings: MonitorSettings) =>
    Layer.provide(Layer.effect(Monitors, createMonitors(settings)), MonitorTasks.layer)
}
