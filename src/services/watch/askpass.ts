import * as Effect from 'effect/Effect'
import * as FileSystem from 'effect/FileSystem'
import * as Path from 'effect/Path'
import { ASKPASS_SCRIPT } from '../../domain/watch/remote.ts'
import { Home } from '../host/home.ts'
import { Environment } from '../platform/environment.ts'

/** Writes the `SSH_ASKPASS` script and returns its path, or undefined if it cannot be used. */
export const installAskpass = Effect.gen(function* () {
  if ((yield* Environment).platform === 'win32') return undefined
  const fs = yield* FileSystem.FileSystem
  const path = (yield* Home).path('longrun', 'askpass.sh')
  if ((yield* Effect.orElseSucceed(fs.readFileString(path), () => '')) === ASKPASS_SCRIPT) return path
  yield* fs.makeDirectory((yield* Path.Path).dirname(path), { recursive: true })
  yield* fs.writeFileString(path, ASKPASS_SCRIPT, { mode: 0o700 })
  return path
}).pipe(
  Effect.catch(({ message }) =>
    Effect.as(Effect.logWarning(`The SSH_ASKPASS script was not written: ${message}`), undefined),
  ),
)
