import * as Effect from 'effect/Effect'
import * as FiberSet from 'effect/FiberSet'
import * as Option from 'effect/Option'
import * as Schema from 'effect/Schema'
import type * as Scope from 'effect/Scope'
import { type OperationError, ValidationError } from '../../domain/shared/errors.ts'
import { truncateText } from '../../domain/shared/format.ts'
import { SessionId } from '../../domain/shared/session.ts'
import { createDecoder } from './decode.ts'
import { type Cordis, withHostService } from './context.ts'
import { coerceArguments } from './coerce.ts'
import { toParameterSchema, toResultSchema } from './json-schema.ts'

const MAX_TITLE_CHARS = 120

export interface Tool<Args, Result, R> {
  readonly name: string
  readonly description: string
  readonly parameters: Schema.Codec<Args, unknown>
  readonly result: Schema.Codec<Result, unknown>
  /** A failure reaches the model as a tool error. `session` is absent when no agent made the call. */
  readonly run: (args: Args, session: SessionId | undefined) => Effect.Effect<Result, OperationError, R>
  /** The text that the model reads. */
  readonly render: (result: Result) => string
  /** The title of the call in the chat, such as "Monitor server errors". */
  readonly getCallTitle?: (args: Args) => string
  /** Replaces that title once the call has succeeded. `text` is what `render` returned. */
  readonly getResultTitle?: (args: Args, text: string) => string | undefined
}

interface PresentedResult {
  readonly content: ReadonlyArray<{ readonly text?: string }>
  readonly isError: boolean
}

interface Execution {
  readonly agent?: { readonly id: string }
  readonly signal?: AbortSignal
}

export const registerTool = Effect.fnUntraced(function* <Args, Result, R>(
  tool: Tool<Args, Result, R>,
): Effect.fn.Return<void, never, R | Cordis | Scope.Scope> {
  const run = yield* FiberSet.makeRuntimePromise<R>()
  const parameters = toParameterSchema(tool.parameters)
  const parameterList = Object.keys(parameters.properties ?? {}).join(', ') || 'no arguments'
  const decode = createDecoder(tool.parameters, 'arguments')
  /** DSH also presents invalid calls, and those in old logs. They keep its default title. */
  function present(args: unknown, getTitle: (args: Args) => string | undefined) {
    const decoded = Schema.decodeUnknownOption(tool.parameters)(coerceArguments(args, parameters))
    const title = Option.getOrUndefined(Option.map(decoded, getTitle))
    return title ? { card: 'generic', title: truncateText(title, MAX_TITLE_CHARS) } : undefined
  }
  const definition = {
    name: tool.name,
    description: tool.description,
    parameters,
    output: {
      schema: toResultSchema(tool.result),
      render: (_args: unknown, result: Result) => [{ type: 'text', text: tool.render(result) }],
    },
    presentCall: (args: unknown) => present(args, (decoded) => tool.getCallTitle?.(decoded)),
    presentResult: (args: unknown, { content, isError }: PresentedResult) =>
      isError ? undefined : present(args, (decoded) => tool.getResultTitle?.(decoded, content[0]?.text ?? '')),
    execute: (args: unknown, { agent, signal }: Execution): Promise<unknown> =>
      run(
        decode(coerceArguments(args, parameters)).pipe(
          Effect.mapError(({ message }) => new ValidationError(`${message}. ${tool.name} takes ${parameterList}.`)),
          Effect.flatMap((decoded) => tool.run(decoded, agent && SessionId(agent.id))),
          // DSH fails a call whose result holds `undefined` or a class instance.
          Effect.map((result) => JSON.parse(JSON.stringify(result))),
        ),
        { signal },
      ).catch((error: unknown) => {
        // The model reads this in its next turn, and Effect's own message names fibers.
        throw signal?.aborted ? new Error(`This ${tool.name} call was cancelled before it returned.`) : error
      }),
  }
  yield* withHostService<{ register(tool: object): () => void }>('tools', (tools) => tools.register(definition))
})
