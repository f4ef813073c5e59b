import * as Context from 'effect/Context'
import type * as Effect from 'effect/Effect'
import type * as Scope from 'effect/Scope'
import type * as Stream from 'effect/Stream'
import type { ModelRead } from '../../domain/shared/chunk.ts'
import type { OperationError } from '../../domain/shared/errors.ts'
import type { SessionId } from '../../domain/shared/session.ts'
import type { Ending } from '../../domain/shared/ending.ts'
import type { NamedRedirect } from '../output/named-redirects.ts'
import type { OutputBuffer } from '../output/output-buffer.ts'
import type { OutputSource } from '../output/output-source.ts'

/** One of DSH's own jobs. The fields of the same object change as the job goes on. */
export interface HostJob {
  readonly id: string
  /** `bash`, `pwsh`, `subagent`, our own `monitor`, or any other plugin's. */
  readonly kind: string
  readonly session: SessionId | undefined
  readonly label: string
  /** The `description` argument of the shell call that started it. */
  readonly description?: string | undefined
  /** A shell call is waiting on it. */
  readonly isForeground?: boolean
  readonly beganInForeground?: boolean
  /** It ended because DSH shut down or unloaded its session. */
  readonly wasTornDown?: boolean
  readonly startedAt: number
  readonly endedAt: number | undefined
  readonly ending: Ending | undefined
  /** The root of its process tree, where the host lets us see it. */
  readonly pid: number | undefined
  /** Absent for a job that does not stream, or that started before we loaded on a host that keeps no output. */
  readonly output: OutputSource | undefined
  /** Gives the buffer behind `output`, which does not end until the scope closes. */
  readonly extendOutput?: Effect.Effect<OutputBuffer, never, Scope.Scope> | undefined
  /** The files that its command names for its output. Known once its process has started. */
  readonly namedRedirects?: ReadonlyArray<NamedRedirect>
  /** The files that its output was found in, which `job_output` does not read. Their follower adds to it. */
  readonly outputPaths?: Set<string>
}

/**
 * Newer hosts make a job of every shell call, and remove it again when it ends in the foreground. A short
 * foreground command has no events, and is not in `all`.
 * `promoted`: the call returned, and the job continues in the background.
 */
export interface HostJobEvent {
  readonly type: 'started' | 'promoted' | 'ended' | 'removed'
  readonly job: HostJob
}

/** A job of our own in the host's registry. The host announces nothing about it. */
export interface OwnJob {
  readonly id: string
  /** Adds to what `job_output` gives. */
  readonly write: (text: string) => Effect.Effect<void>
  readonly finish: (status: 'completed' | 'failed' | 'killed', detail: string) => Effect.Effect<void>
  /** Each later `job_output` result of this job. */
  readonly modelReads: Stream.Stream<ModelRead>
  /** Waits until the host wants it gone: `kill` for `job_kill`, `teardown` when its session or the host closes. */
  readonly cancelled: Effect.Effect<'kill' | 'teardown'>
}

export interface OwnJobSpec {
  readonly kind: string
  readonly label: string
  readonly maxUnreadBytes: number
  /** An id from before a restart. The job gets a new one if the host cannot reuse it. */
  readonly id?: string | undefined
}

export class HostJobs extends Context.Service<
  HostJobs,
  {
    /** Every session's jobs, oldest first. */
    readonly all: Effect.Effect<ReadonlyArray<HostJob>>
    readonly subscribe: (
      handle: (event: HostJobEvent) => Effect.Effect<void>,
    ) => Effect.Effect<void, never, Scope.Scope>
    readonly start: (session: SessionId, spec: OwnJobSpec) => Effect.Effect<OwnJob, OperationError>
    /** Keeps the host from giving these ids to new jobs. */
    readonly reserveIds: (ids: ReadonlyArray<string>) => Effect.Effect<void>
    /** Until the scope closes, the host does not announce the job's end. */
    readonly suppressCompletionNotice: (id: string) => Effect.Effect<void, never, Scope.Scope>
    /** Whether the last sandboxed command had a /tmp of its own. Undefined before the first. */
    readonly hasPrivateTemp: Effect.Effect<boolean | undefined>
    readonly kill: (id: string) => Effect.Effect<void, OperationError>
  }
>()('longrun/HostJobs') {}
