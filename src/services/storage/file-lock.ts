import * as Effect from 'effect/Effect'
import * as FileSystem from 'effect/FileSystem'
import * as Path from 'effect/Path'
import { type PlatformError, isPlatformError } from 'effect/PlatformError'
import * as Random from 'effect/Random'
import * as Schedule from 'effect/Schedule'
import { Environment } from '../platform/environment.ts'
import { Ids } from '../platform/ids.ts'
import { Signals } from '../platform/signals.ts'

/** A lock file that has blocked a writer for this long is removed. */
const LOCK_TIMEOUT_MS = 3000
const MAX_BACKOFF_MS = 40
const MAX_LOCK_RETRIES = 5
/** From 10 ms, doubling: 2.55 s in all. */
const MAX_RENAME_RETRIES = 8
/** What Windows reports while a scanner, an indexer or a reader has either file open. */
const SHARING_VIOLATIONS = new Set(['EPERM', 'EACCES', 'EBUSY'])
const LOCK_INFIX = '.lock-'

export type ReplaceFile = (text: string) => Effect.Effect<void, PlatformError, FileSystem.FileSystem>

export const isNotFound = (error: PlatformError): boolean => error.reason._tag === 'NotFound'

export const getErrorCode = (error: PlatformError): string | undefined =>
  (error.reason.cause as NodeJS.ErrnoException | undefined)?.code

export const renameFile = Effect.fnUntraced(function* (from: string, to: string) {
  const { platform } = yield* Environment
  yield* Effect.retry((yield* FileSystem.FileSystem).rename(from, to), {
    schedule: Schedule.exponential(10),
    times: MAX_RENAME_RETRIES,
    while: (error) => platform === 'win32' && SHARING_VIOLATIONS.has(getErrorCode(error) ?? ''),
  })
})

/** The pid of the process that created the lock file `name`, or undefined for any other file. */
export function parseLockOwner(name: string): number | undefined {
  const index = name.lastIndexOf(LOCK_INFIX)
  return index < 0 ? undefined : Number.parseInt(name.slice(index + LOCK_INFIX.length))
}

/**
 * Runs `use` as the only writer of `path`, across processes.
 *
 * A writer creates a lock file beside the target, and holds the lock if it then sees no other. The lock file also
 * takes the new text, so one rename both commits and unlocks. That makes it safe to remove a stale lock file: if its
 * owner was only slow, the rename fails and the owner starts again.
 */
export const withFileLock = Effect.fnUntraced(function* <A, E, R>(
  path: string,
  use: (replaceFile: ReplaceFile) => Effect.Effect<A, E, R>,
) {
  const fs = yield* FileSystem.FileSystem
  const paths = yield* Path.Path
  const { isAlive } = yield* Signals
  const target = yield* fs.realPath(path).pipe(Effect.catchIf(isNotFound, () => Effect.succeed(path)))
  const directory = paths.dirname(target)
  const prefix = paths.basename(target) + LOCK_INFIX
  const ownName = `${prefix}${(yield* Environment).pid}-${(yield* Ids).generateId()}`
  const lockPath = paths.join(directory, ownName)
  const removeLock = (name: string) => fs.remove(paths.join(directory, name), { force: true })

  const acquireLock = Effect.gen(function* () {
    const waitedMs = new Map<string, number>()
    yield* fs.makeDirectory(directory, { recursive: true, mode: 0o700 })
    while (true) {
      yield* fs.writeFileString(lockPath, '', { mode: 0o600 })
      const others = (yield* fs.readDirectory(directory)).filter((name) => name.startsWith(prefix) && name !== ownName)
      const stale = others.filter(
        (name) => !isAlive(parseLockOwner(name)!) || (waitedMs.get(name) ?? 0) >= LOCK_TIMEOUT_MS,
      )
      yield* Effect.forEach(stale, removeLock)
      if (stale.length === others.length) return
      yield* removeLock(ownName)
      const delayMs = yield* Random.nextBetween(1, MAX_BACKOFF_MS)
      for (const name of others) waitedMs.set(name, (waitedMs.get(name) ?? 0) + delayMs)
      yield* Effect.sleep(delayMs)
    }
  })

  const replaceFile: ReplaceFile = (text) =>
    fs.open(lockPath, { flag: 'r+' }).pipe(
      Effect.flatMap((file) => Effect.andThen(file.writeAll(new TextEncoder().encode(text)), file.sync)),
      Effect.scoped,
      Effect.andThen(renameFile(lockPath, target)),
    )

  return yield* Effect.andThen(acquireLock, use(replaceFile)).pipe(
    // A lock file that cannot be removed expires.
    Effect.ensuring(Effect.ignore(removeLock(ownName))),
    Effect.retry({ times: MAX_LOCK_RETRIES, while: (error) => isPlatformError(error) && isNotFound(error) }),
  )
})
