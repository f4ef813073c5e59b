import * as Context from 'effect/Context'
import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import * as ChildProcess from 'effect/process/ChildProcess'
import { ChildProcessSpawner } from 'effect/process/ChildProcessSpawner'
import * as Stream from 'effect/Stream'
import { formatElapsed } from '../../domain/shared/duration.ts'
import { ExternalError } from '../../domain/shared/errors.ts'
import type { CommandResult, Invocation } from '../../domain/watch/remote.ts'
import { Environment } from './environment.ts'

const MAX_OUTPUT_CHARS = 32 * 1024 * 1024
const KILL_GRACE_MS = 1000
/** The names that DSH keeps from its own children. */
const PRIVATE_VARIABLE = /^DSH_|KEY|PASSWORD|SECRET|TOKEN/i

export interface ShellRequest extends Invocation {
  readonly timeoutMs: number
}

/** Runs our own and the user's configured commands: never the model's, and without API keys. */
export class Shell extends Context.Service<
  Shell,
  { readonly run: (request: ShellRequest) => Effect.Effect<CommandResult> }
>()('longrun/Shell') {
  static readonly layer = Layer.effect(
    Shell,
    Effect.map(ChildProcessSpawner, (spawner) => ({ run: (request) => runCommand(spawner, request) })),
  )
}

const runCommand = Effect.fnUntraced(function* (spawner: ChildProcessSpawner['Service'], request: ShellRequest) {
  const { command, timeoutMs } = request
  const [program, ...args] = typeof command === 'string' ? [command] : command
  const inherited = Object.entries((yield* Environment).variables).filter(([name]) => !PRIVATE_VARIABLE.test(name))
  const output = { stdout: '', stderr: '' }

  const collectOutput = <E>(stream: Stream.Stream<Uint8Array, E>, name: keyof typeof output) =>
    Stream.runForEach(Stream.decodeText(stream), (text) => {
      output[name] += text
      return output[name].length > MAX_OUTPUT_CHARS
        ? Effect.fail(new ExternalError(`printed more than ${MAX_OUTPUT_CHARS} characters`))
        : Effect.void
    })

  const end = yield* Effect.gen(function* () {
    const child = yield* spawner.spawn(
      ChildProcess.make(program, args, {
        shell: typeof command === 'string',
        env: { ...Object.fromEntries(inherited), ...request.env },
        extendEnv: false,
        stdin: 'ignore',
        windowsHide: true,
        forceKillAfter: KILL_GRACE_MS,
      }),
    )
    yield* Effect.all([collectOutput(child.stdout, 'stdout'), collectOutput(child.stderr, 'stderr')], {
      concurrency: 2,
    })
    const status = yield* child.exitStatus
    return status._tag === 'Exited' ? { exitCode: status.code } : { failure: `was killed by ${status.signal}` }
  }).pipe(
    Effect.scoped,
    Effect.timeoutOrElse({
      duration: timeoutMs,
      orElse: () => Effect.succeed({ failure: `timed out after ${formatElapsed(timeoutMs)}` }),
    }),
    Effect.catch((error) =>
      Effect.succeed({
        failure:
          error._tag === 'PlatformError' && error.reason._tag === 'NotFound' ? `${program}: not found` : error.message,
      }),
    ),
  )
  return { ...output, ...end } satisfies CommandResult
})
