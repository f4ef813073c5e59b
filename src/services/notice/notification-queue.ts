import * as Context from 'effect/Context'
import type * as Effect from 'effect/Effect'
import type * as Scope from 'effect/Scope'
import type { Notice } from '../../domain/notice/notice.ts'
import type { DeliveredMessage, WakeView } from '../../domain/notice/views.ts'
import type { OperationError } from '../../domain/shared/errors.ts'
import type { SessionId } from '../../domain/shared/session.ts'
import type { Step } from '../host/agents.ts'

export type { Step }

/** Sent unchanged, in the step's own request. */
export interface Reminder {
  readonly text: string
  readonly summary: string
}

export type StepHook = (step: Step) => Effect.Effect<Reminder | void>

/** The only way to send a message to an agent. */
export class NotificationQueue extends Context.Service<
  NotificationQueue,
  {
    /**
     * Queues `notice`, and returns true once it is on disk. False means that it is in memory only: it is still
     * delivered, and the write is retried.
     */
    readonly post: (notice: Notice) => Effect.Effect<boolean>
    /** Removes the waiting notices of `source`. */
    readonly withdraw: (source: string) => Effect.Effect<void>
    /** Drops the `ended` notices of tasks whose ending a tool result has reported, also if posted within a minute. */
    readonly suppressEndings: (session: SessionId, taskIds: ReadonlyArray<string>) => Effect.Effect<void>
    /**
     * Runs `hook` before each model request. What it posts or returns joins that request at no cost in wakes. All
     * hooks run concurrently under one deadline, after which the request goes ahead and they continue.
     */
    readonly beforeStep: (hook: StepHook) => Effect.Effect<void, never, Scope.Scope>
    /**
     * Declares, until the scope closes, that the agent of `session` was promised a wake. A headless run or a goal then
     * keeps its turn open. `isFinite` is evaluated each time that the limit for open-ended waits passes.
     * Post the last notice before the scope closes.
     */
    readonly expectWake: (
      session: SessionId,
      isFinite: Effect.Effect<boolean>,
    ) => Effect.Effect<void, never, Scope.Scope>
    /** In a headless run, how long an open-ended wait keeps DSH from exiting. Undefined in a host that stays up. */
    readonly getHeadlessLimitMs: Effect.Effect<number | undefined>
    /** Completes when a notice that would wake an idle agent is waiting, other than an ending of `ignoredTaskIds`. */
    readonly awaitWakingNotice: (session: SessionId, ignoredTaskIds?: ReadonlyArray<string>) => Effect.Effect<void>
    readonly limitWakes: (maxConsecutiveWakes: number) => Effect.Effect<void, never, Scope.Scope>
    /** Persists across restarts. */
    readonly setPaused: (session: SessionId, paused: boolean) => Effect.Effect<void, OperationError>
    readonly statuses: Effect.Effect<ReadonlyArray<WakeView>>
    /** The latest messages that `session` received from us, oldest first. They persist across restarts. */
    readonly getDelivered: (session: SessionId) => Effect.Effect<ReadonlyArray<DeliveredMessage>>
  }
>()('longrun/NotificationQueue') {}
