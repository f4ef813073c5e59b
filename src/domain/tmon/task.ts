import * as Schema from 'effect/Schema'
import type { Ending } from '../shared/ending.ts'
import type { TaskRecord } from '../task/record.ts'
import { STATUSES, type Status } from '../task/status.ts'

export const TMON_SCREEN = { columns: 120, rows: 30 }

export const isTmonId = (id: string): boolean => /^[0-9a-f]{8}$/.test(id)

export const ExitCode = Schema.optionalKey(Schema.NullOr(Schema.Int))

/** A task as tmon's API describes it. `pid` is that of tmon's wrapper, whose child is the command. */
export const TmonTask = Schema.Struct({
  id: Schema.String,
  cmd: Schema.String,
  status: Schema.Literals(STATUSES),
  startedAt: Schema.Finite,
  endedAt: Schema.optionalKey(Schema.NullOr(Schema.Finite)),
  exitCode: ExitCode,
  pid: Schema.optionalKey(Schema.NullOr(Schema.Int)),
})
export type TmonTask = typeof TmonTask.Type

export const FORGOTTEN_ENDING: Ending = {
  outcome: 'unknown',
  reason: 'tmonForgotten',
  detail: 'tmon no longer has this task',
}

export function toEnding(task: { readonly status: Status; readonly exitCode?: number | null }): Ending | undefined {
  const code = typeof task.exitCode === 'number' ? { exitCode: task.exitCode } : {}
  switch (task.status) {
    case 'running':
      return undefined
    case 'success':
      return { outcome: 'succeeded', ...code }
    case 'failed':
      return { outcome: 'failed', ...code }
    // tmon records exit code 0 here, and does not distinguish a request to stop from a crash.
    case 'killed':
      return { outcome: 'cancelled', reason: 'tmonKilled', detail: 'by request, or by a signal such as a crash' }
    case 'error':
      return 'exitCode' in code
        ? { outcome: 'unknown', reason: 'tmonError', detail: 'tmon reported an error', ...code }
        : {
            outcome: 'unknown',
            reason: 'tmonLostContact',
            detail: 'tmon lost contact with it, so it may have finished or may still run',
          }
  }
}

/** The record that the API alone gives, without reading the log. */
export function toTaskRecord(task: TmonTask): TaskRecord {
  const ending = toEnding(task)
  return {
    id: task.id,
    kind: 'tmon',
    label: task.cmd,
    startedAt: task.startedAt,
    ...(ending && { ending }),
    ...(ending && typeof task.endedAt === 'number' && { endedAt: task.endedAt }),
  }
}
