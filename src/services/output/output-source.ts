import type * as Effect from 'effect/Effect'
import type * as Scope from 'effect/Scope'
import type * as Stream from 'effect/Stream'
import type { ModelRead, OutputRead } from '../../domain/shared/chunk.ts'
import type { OperationError } from '../../domain/shared/errors.ts'

/** A task's output. Each reader has a subscription of its own, and takes nothing away from any other. */
export interface OutputSource {
  readonly open: Effect.Effect<OutputSubscription, OperationError, Scope.Scope>
  /** For a DSH job: each later `job_output` result, also after the job has ended. */
  readonly modelReads?: Stream.Stream<ModelRead>
}

export interface OutputSubscription {
  /** The newest output from before `open`, with `ending` if there will be no more. */
  readonly earlier: OutputRead
  /**
   * All later output, to be run once. It completes after the read that has `ending`, or at once if `earlier` has it.
   * Each read is small enough to be handled in a few milliseconds.
   */
  readonly reads: Stream.Stream<OutputRead, OperationError>
  /** For a source that is polled: polls at once, and waits until the consumer of `reads` has handled the result. */
  readonly catchUp?: Effect.Effect<void>
}
