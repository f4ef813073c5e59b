import * as Effect from 'effect/Effect'
import type { LineRange } from '../../domain/output/scrollback.ts'
import type { Timeline } from '../../domain/output/timeline.ts'
import type { Report } from '../../domain/progress/report.ts'
import type { OperationError } from '../../domain/shared/errors.ts'
import type { ProcessIdentity } from '../../domain/task/activity.ts'
import type { TaskRecord } from '../../domain/task/record.ts'
import type { OutputSource } from '../output/output-source.ts'

/** What can be read from a task, and done to it. */
export interface Task {
  /** Current facts. This may sample the task's processes or read its log. */
  readonly record: Effect.Effect<TaskRecord>
  /** Rendered lines `from` (zero-based) up to `to`. `first` is above `from` when older lines were dropped. */
  readonly lines?: (
    from: number,
    to: number,
    options?: { readonly styled?: boolean },
  ) => Effect.Effect<LineRange, OperationError>
  readonly timeline?: Effect.Effect<Timeline>
  readonly output?: OutputSource
  readonly stop?: Effect.Effect<void, OperationError>
  readonly refresh?: Effect.Effect<void, OperationError>
  readonly dismiss?: Effect.Effect<void, OperationError>
  /** Undoes `dismiss`. */
  readonly restore?: Effect.Effect<void, OperationError>
  /** For a task that is resolved and not put, such as a member of an array. */
  readonly awaitEnd?: Effect.Effect<TaskRecord>
  readonly reportProgress?: (report: Report) => Effect.Effect<void>
}

/** A task as a provider gives it to the registry. */
export interface ProvidedTask extends Task {
  /** The facts without I/O or waiting. Once the task has ended, it is evaluated only by `put`. */
  readonly cachedRecord: Effect.Effect<TaskRecord>
  /** The same without `activity`, for a task whose `cachedRecord` starts sampling its processes in the background. */
  readonly unsampledRecord?: Effect.Effect<TaskRecord>
  /** Other names by which its own session may find it. */
  readonly aliases?: ReadonlyArray<string>
  /** The id under which it was put before. `awaitEnd` on that id follows it. */
  readonly previousId?: string
  /** It keeps running while DSH is down, and its provider puts it again under the same id. */
  readonly survivesRestart?: boolean
  /** For the history, which tells after a restart which of them still run. */
  readonly listProcesses?: Effect.Effect<ReadonlyArray<ProcessIdentity>>
  /** Frees the task's resources. The registry calls it when retention removes the ended task. */
  readonly release?: Effect.Effect<void>
  /** For a provider that stores the task itself: it sets `attention` in the record, and removes the task in time. */
  readonly acknowledge?: Effect.Effect<void, OperationError>
}

/** Returns up to `count` lines. A log that cannot be read has none, and `record.readError` names the cause. */
export const readLastLines = (
  task: Task,
  { lineCount = 0 }: TaskRecord,
  count: number,
): Effect.Effect<ReadonlyArray<string>> =>
  task.lines && lineCount > 0 && count > 0
    ? Effect.match(task.lines(Math.max(0, lineCount - count), lineCount), {
        onSuccess: ({ lines }) => lines,
        onFailure: () => [],
      })
    : Effect.succeed([])
