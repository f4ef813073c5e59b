import * as Effect from 'effect/Effect'
import * as FiberSet from 'effect/FiberSet'
import type * as Scope from 'effect/Scope'
import type { OperationError } from '../../domain/shared/errors.ts'
import { SessionId } from '../../domain/shared/session.ts'
import { type Cordis, withHostService } from './context.ts'

export interface Command<R> {
  /** Without the slash. */
  readonly name: string
  readonly description: string
  /** DSH passes arguments only to a command that has a hint. */
  readonly hint: string
  /** Returns the reply. A failure shows as the command's error. */
  readonly run: (input: string, session: SessionId) => Effect.Effect<string, OperationError, R>
}

export const registerCommand = Effect.fnUntraced(function* <R>({
  name,
  description,
  hint,
  run,
}: Command<R>): Effect.fn.Return<void, never, R | Cordis | Scope.Scope> {
  const runPromise = yield* FiberSet.makeRuntimePromise<R>()
  const handler = ({ agent, rawInput }: { agent: { id: string }; rawInput: string }) =>
    runPromise(
      Effect.match(run(rawInput, SessionId(agent.id)), {
        onSuccess: (text) => ({ kind: 'success', text }),
        onFailure: ({ message }) => ({ kind: 'error', text: message }),
      }),
    )
  yield* withHostService<{ register(command: object): () => void }>('commands', (commands) =>
    commands.register({ name, description, input: { hint }, handler }),
  )
})
