import type { BigIntStats } from 'node:fs'
import { realpath, stat } from 'node:fs/promises'
import { homedir } from 'node:os'
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path'
import * as Effect from 'effect/Effect'
import { AccessError, type OperationError, StorageError } from '../../domain/shared/errors.ts'

/** Fails for a path that may not be read, also one that does not exist yet. */
export type AccessCheck = (path: string) => Effect.Effect<void, OperationError>

/** Runs a file system call. A file that does not exist gives undefined. */
export const callFileSystem = <A>(call: () => Promise<A>): Effect.Effect<A | undefined, StorageError> =>
  Effect.callback((resume) => {
    call().then(
      (value) => resume(Effect.succeed(value)),
      ({ code, message }: NodeJS.ErrnoException) =>
        resume(code === 'ENOENT' ? Effect.undefined : Effect.fail(new StorageError(message))),
    )
  })

export const statPath = (path: string): Effect.Effect<BigIntStats | undefined, StorageError> =>
  callFileSystem(() => stat(path, { bigint: true }))

export const resolvePath = (path: string, base = ''): string => resolve(base, path.replace(/^~(?=$|[\\/])/, homedir))

export function isInside(root: string, path: string): boolean {
  const below = relative(root, path)
  return below.split(sep)[0] !== '..' && !isAbsolute(below)
}

/** Resolves the links in the part of `path` that exists. */
export const resolveLinks = (path: string): Effect.Effect<string, StorageError> =>
  Effect.flatMap(
    callFileSystem(() => realpath(path)),
    (real) =>
      real !== undefined || dirname(path) === path
        ? Effect.succeed(real ?? path)
        : Effect.map(resolveLinks(dirname(path)), (directory) => join(directory, basename(path))),
  )

export const isInsideAny = Effect.fnUntraced(function* (roots: ReadonlyArray<string>, realPath: string) {
  for (const root of roots) {
    if (isInside(yield* Effect.orElseSucceed(resolveLinks(root), () => root), realPath)) return true
  }
  return false
})

export const createRootCheck = (getRoots: () => ReadonlyArray<string>): AccessCheck =>
  Effect.fnUntraced(function* (path: string) {
    const real = yield* resolveLinks(path)
    if (yield* isInsideAny(getRoots(), real)) return
    const subject = real === path ? path : `${path} leads to ${real}, which`
    return yield* new AccessError(
      `${subject} is outside the workspace and the temp directory. The user can add its directory to followRoots in the config of longrun-monitor.`,
    )
  })
