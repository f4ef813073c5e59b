import * as Channel from 'effect/Channel'
import * as Effect from 'effect/Effect'
import * as ChildProcess from 'effect/process/ChildProcess'
import { ChildProcessSpawner } from 'effect/process/ChildProcessSpawner'
import * as Pull from 'effect/Pull'
import * as Queue from 'effect/Queue'
import * as Scope from 'effect/Scope'
import * as Stream from 'effect/Stream'
import type { MatchResult, Pattern } from '../../domain/monitor/pattern.ts'
import { ExternalError } from '../../domain/shared/errors.ts'
import { Environment } from '../platform/environment.ts'

const START_TIMEOUT_MS = 10_000

/** One call at a time. */
export type MatchInChild = (pattern: Pattern, text: string) => Effect.Effect<MatchResult, ExternalError>

/** The child is killed when the Scope closes. */
export const startMatcherProcess = Effect.fnUntraced(
  function* (script: string) {
    const { executablePath, variables } = yield* Environment
    const requests = yield* Queue.unbounded<Uint8Array>()
    const child = yield* (yield* ChildProcessSpawner).spawn(
      ChildProcess.make(executablePath, [], {
        stdin: Stream.fromQueue(requests),
        stderr: 'ignore',
        killSignal: 'SIGKILL',
        detached: false,
        windowsHide: true,
        extendEnv: false,
        env: {
          SystemRoot: variables.SystemRoot,
          ELECTRON_RUN_AS_NODE: '1',
          NODE_OPTIONS: `--require ${JSON.stringify(script)}`,
        },
      }),
    )
    const lines = Stream.splitLines(Stream.decodeText(child.stdout))
    const replies = yield* Channel.toPullScoped(Stream.toChannel(lines), yield* Scope.Scope)
    const readReply = replies.pipe(
      Pull.catchDone(() => Effect.fail(new ExternalError('it exited'))),
      Effect.mapError(({ message }) => new ExternalError(message)),
      Effect.flatMap(([line]) =>
        Effect.try({ try: (): MatchResult => JSON.parse(line), catch: () => new ExternalError('it is not a matcher') }),
      ),
    )
    yield* Effect.timeoutOrElse(readReply, {
      duration: START_TIMEOUT_MS,
      orElse: () => Effect.fail(new ExternalError('it did not answer')),
    })
    const match: MatchInChild = ({ source, flags }, text) => {
      const body = Buffer.from(text)
      const header = Buffer.from(`${JSON.stringify([source, flags, body.length])}\n`)
      return Effect.andThen(Queue.offer(requests, Buffer.concat([header, body])), readReply)
    }
    return match
  },
  Effect.mapError(
    ({ message }) =>
      new ExternalError(
        `the process that runs such a pattern could not start (${message}). Plain words joined by | need none.`,
      ),
  ),
)
