import * as Context from 'effect/Context'
import type * as Effect from 'effect/Effect'
import type * as Scope from 'effect/Scope'
import type { OperationError } from '../../domain/shared/errors.ts'
import type { SessionId } from '../../domain/shared/session.ts'

export interface Step {
  readonly session: SessionId
  readonly turn: number
  /** A person's message enters the conversation with this step. */
  readonly fromUser: boolean
}

export interface AgentMessage {
  readonly text: string
  /** The one line that the chat shows. */
  readonly summary: string
  /** Called once the message is in the session's log. A turn that is cut short may drop it before that. */
  readonly onRecorded?: (messageId: string) => void
}

/** Why the end of a turn is no time to wait: DSH would exit, or a goal would start its next round. */
export type HoldMode = 'headless' | 'goal'

/** The host's ways into a conversation. Only the notification queue uses them. */
export class Agents extends Context.Service<
  Agents,
  {
    /** DSH exits when its one session becomes idle. */
    readonly isHeadless: boolean
    readonly isLoaded: (session: SessionId) => Effect.Effect<boolean>
    /** In a turn that is not held, or about to start one for a message of ours. */
    readonly isBusy: (session: SessionId) => Effect.Effect<boolean>
    /** Loads a stored session with its own preset, tools and model. */
    readonly load: (session: SessionId) => Effect.Effect<void, OperationError>
    /** Continues the turn instead, if it is held. */
    readonly startTurn: (session: SessionId, message: AgentMessage) => Effect.Effect<void, OperationError>
    readonly joinSteps: (
      getMessages: (step: Step) => Effect.Effect<ReadonlyArray<AgentMessage>>,
    ) => Effect.Effect<void, never, Scope.Scope>
    /** Keeps a turn open at its end while `hold` runs. Stop, any new message or a change of the goal interrupts it. */
    readonly holdTurns: (
      hold: (session: SessionId, mode: HoldMode) => Effect.Effect<void>,
    ) => Effect.Effect<void, never, Scope.Scope>
  }
>()('longrun/Agents') {}
