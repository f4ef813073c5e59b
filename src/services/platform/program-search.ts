import * as Context from 'effect/Context'
import * as Effect from 'effect/Effect'
import which from 'which'
import { Environment } from './environment.ts'

/** A PATH entry on a dead network mount must not hold up the host's boot. */
const DIRECTORY_TIMEOUT_MS = 2000

/** Whether `directory` has the executable `program`. Like Effect's Clock, it has a live default that a Layer can replace. */
export const ProgramSearch = Context.Reference<(program: string, directory: string) => Effect.Effect<boolean>>(
  'longrun/ProgramSearch',
  {
    defaultValue: () => (program, path) =>
      Effect.promise(async () => (await which(program, { path, nothrow: true })) !== null),
  },
)

export const isOnPath = Effect.fnUntraced(function* (program: string) {
  const search = yield* ProgramSearch
  const { variables, platform } = yield* Environment
  const directories = (variables.PATH ?? '').split(platform === 'win32' ? ';' : ':').filter(Boolean)
  const results = yield* Effect.forEach(
    directories,
    (directory) =>
      Effect.timeoutOrElse(search(program, directory), {
        duration: DIRECTORY_TIMEOUT_MS,
        orElse: () => Effect.succeed(false),
      }),
    { concurrency: 'unbounded' },
  )
  return results.includes(true)
})
