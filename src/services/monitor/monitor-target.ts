import type * as Effect from 'effect/Effect'
import type { MonitorReport } from '../../domain/monitor/reporting.ts'
import type { OutputFacts } from '../../domain/output/facts.ts'
import type { MonitorFacts } from '../../domain/task/monitor-facts.ts'
import type { TaskRecord } from '../../domain/task/record.ts'
import type { OutputSource, OutputSubscription } from '../output/output-source.ts'
import type { Task } from '../task/task.ts'

/** What a monitor observes: a task, a file or a URL. */
export interface MonitorTarget extends Pick<OutputSource, 'modelReads'>, Pick<Task, 'reportProgress'> {
  readonly kind: NonNullable<MonitorFacts['targetKind']>
  /** The task's id, the path as it was given, or the URL. */
  readonly name: string
  /** Equal for two spellings of one target. */
  readonly identity: string
  readonly output: Pick<OutputSubscription, 'earlier' | 'reads' | 'catchUp'>
  /** Replaces the pattern of the spec, for a target that writes its own lines. */
  readonly pattern?: string
  /** Without I/O or waiting. */
  readonly getFacts: Effect.Effect<Partial<TaskRecord> & OutputFacts>
  /** The same, after sampling the target's processes. */
  readonly measureFacts: MonitorTarget['getFacts']
  /** Whether it is expected to end by itself. */
  readonly isFinite: Effect.Effect<boolean>
  /** What the monitor's task shows in place of its matches, for a target that is no task itself. */
  readonly screen?: Required<Pick<Task, 'lines' | 'timeline'>>
  readonly getUrlFacts?: () => NonNullable<MonitorFacts['url']>
  readonly adaptReport?: (report: MonitorReport) => MonitorReport
}
