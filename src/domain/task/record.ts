import type { OutputFacts } from '../output/facts.ts'
import type { SessionId } from '../shared/session.ts'
import type { Ending } from '../shared/ending.ts'
import type { Activity, ProcessIdentity } from './activity.ts'
import type { Attention } from './attention.ts'
import type { MonitorFacts } from './monitor-facts.ts'
import type { WatchFacts } from './watch-facts.ts'

export type TaskKind = 'job' | 'monitor' | 'tmon' | 'watch'

/** The facts of one task, for tools and the browser alike. What was not observed is left out. Times are epoch ms. */
export interface TaskRecord extends OutputFacts {
  readonly id: string
  readonly kind: TaskKind
  readonly session?: SessionId
  /** The command, or the task's name in its provider. */
  readonly label: string
  /** The description that the model gave the task. */
  readonly description?: string
  readonly startedAt: number
  readonly endedAt?: number
  /** Absent while the task runs. */
  readonly ending?: Ending
  /** Set while the task is not running yet: it is queued, or its provider has never listed it. */
  readonly phase?: 'pending' | 'unlisted'
  /** A shell call is still waiting for it. */
  readonly foreground?: boolean
  /** DSH shut down, or unloaded the session, while it ran. */
  readonly interrupted?: boolean
  /** Processes that were still running when its shell, or DSH, had exited. */
  readonly survivors?: ReadonlyArray<ProcessIdentity>
  /** For a failed task, or one whose pipeline hid a failure behind exit code 0: the line that reads as the error. */
  readonly errorLine?: string
  readonly attention?: Attention
  /** It prints into a pipe, where many programs hold their output back. */
  readonly piped?: boolean
  readonly activity?: Activity
  /** The source has stopped answering, and the rest is its last answer. */
  readonly stale?: { readonly since: number; readonly error: string }
  readonly monitor?: MonitorFacts
  readonly watch?: WatchFacts
}
