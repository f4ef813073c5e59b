import { hash } from 'node:crypto'
import * as Context from 'effect/Context'
import * as Effect from 'effect/Effect'
import * as FileSystem from 'effect/FileSystem'
import * as Layer from 'effect/Layer'
import * as Path from 'effect/Path'
import * as Semaphore from 'effect/Semaphore'
import type { StoredFormat } from '../../domain/shared/stored.ts'
import { Signals } from '../platform/signals.ts'
import { isNotFound, parseLockOwner } from './file-lock.ts'
import type { StorageServices } from './json-store.ts'
import { openStoredFile } from './stored-file.ts'
import { createWriteRetry, type WriteRetry } from './write-retry.ts'

const EXTENSION = '.json'
const READ_CONCURRENCY = 8

/**
 * One small file per record, readable by the owner only. A key is a file name: letters, digits, `-` and `_`.
 * Nothing fails: a change that cannot be written is kept in memory, reported to the user and retried.
 */
export interface RecordDirectory<A> {
  /** Returns whether `value` is on disk. */
  readonly put: (key: string, value: A) => Effect.Effect<boolean>
  /** Changes one record under a lock that other processes respect. Returning the argument writes nothing. */
  readonly update: (
    key: string,
    change: (current: A | undefined) => A | undefined,
  ) => Effect.Effect<{ readonly value: A | undefined; readonly isStored: boolean }>
  readonly remove: (key: string) => Effect.Effect<void>
  readonly get: (key: string) => Effect.Effect<A | undefined>
  readonly listKeys: Effect.Effect<ReadonlyArray<string>>
  readonly readAll: Effect.Effect<ReadonlyMap<string, A>>
}

/** A valid key for any `text`. */
export const hashKey = (text: string): string => hash('sha256', text).slice(0, 32)

export interface DirectorySpec<A> extends StoredFormat<A> {
  readonly path: string
}

export class RecordDirectories extends Context.Service<
  RecordDirectories,
  { readonly open: <A>(spec: DirectorySpec<A>) => RecordDirectory<A> }
>()('longrun/RecordDirectories') {
  static readonly layer = Layer.effect(
    RecordDirectories,
    Effect.gen(function* () {
      const services = yield* Effect.context<StorageServices>()
      const retry = yield* createWriteRetry
      return { open: (spec) => openDirectory(spec, services, retry) }
    }),
  )
}

function openDirectory<A>(
  spec: DirectorySpec<A>,
  services: Context.Context<StorageServices>,
  retry: WriteRetry,
): RecordDirectory<A> {
  const { path } = spec
  const fs = Context.get(services, FileSystem.FileSystem)
  const paths = Context.get(services, Path.Path)
  const withMutex = Semaphore.makeUnsafe(1).withPermits(1)
  /** Undefined stands for a removal. The caps of the callers bound it. */
  const unsaved = new Map<string, A | undefined>()
  const getPath = (key: string) => paths.join(path, key + EXTENSION)
  const openRecord = (key: string) => openStoredFile(getPath(key), spec)

  const get = (key: string): Effect.Effect<A | undefined> =>
    Effect.suspend(() => (unsaved.has(key) ? Effect.succeed(unsaved.get(key)) : openRecord(key).readFile)).pipe(
      Effect.catch((error) => Effect.as(Effect.logError(error.message), undefined)),
      Effect.provideContext(services),
    )

  /** Runs `write`, or keeps `fallback` as the record's value if the disk refuses it. */
  const tryWrite = (
    key: string,
    write: ReturnType<ReturnType<typeof openRecord>['updateFile']>,
    fallback: Effect.Effect<A | undefined>,
  ): ReturnType<RecordDirectory<A>['update']> =>
    write.pipe(
      Effect.flatMap((value) => {
        unsaved.delete(key)
        return Effect.as(unsaved.size === 0 ? retry.reportSuccess(path) : Effect.void, { value, isStored: true })
      }),
      Effect.catch(
        Effect.fnUntraced(function* (error) {
          const value = yield* fallback
          if (error._tag === 'StorageError') yield* Effect.logError(error.message)
          else {
            unsaved.set(key, value)
            yield* retry.reportFailure(path, error, saveAll)
          }
          return { value, isStored: false }
        }),
      ),
      Effect.provideContext(services),
    )

  const writeRecord = (key: string, value: A | undefined) =>
    tryWrite(
      key,
      value === undefined
        ? Effect.as(fs.remove(getPath(key), { force: true }), undefined)
        : openRecord(key).updateFile(() => value),
      Effect.succeed(value),
    )

  const saveAll: Effect.Effect<void> = Effect.gen(function* () {
    for (const [key, value] of unsaved) if (!(yield* writeRecord(key, value)).isStored) return
  }).pipe(withMutex)

  const listKeys = Effect.gen(function* () {
    const { isAlive } = yield* Signals
    const names = yield* Effect.catch(fs.readDirectory(path), (error) =>
      Effect.as(isNotFound(error) ? Effect.void : Effect.logError(error.message), []),
    )
    const keys = new Set(unsaved.keys())
    for (const name of names) {
      const lockOwner = parseLockOwner(name)
      if (name.endsWith(EXTENSION)) keys.add(name.slice(0, -EXTENSION.length))
      // A killed writer's lock file. If it cannot be removed now, the next listing tries again.
      else if (lockOwner !== undefined && !isAlive(lockOwner)) yield* Effect.ignore(fs.remove(paths.join(path, name)))
    }
    return [...keys].filter((key) => !unsaved.has(key) || unsaved.get(key) !== undefined)
  })

  return {
    get,
    listKeys,
    put: (key, value) => Effect.map(withMutex(writeRecord(key, value)), ({ isStored }) => isStored),
    remove: (key) => Effect.asVoid(withMutex(writeRecord(key, undefined))),
    update: (key, change) =>
      Effect.suspend(() =>
        unsaved.has(key)
          ? writeRecord(key, change(unsaved.get(key)))
          : tryWrite(key, openRecord(key).updateFile(change), Effect.map(get(key), change)),
      ).pipe(withMutex),
    readAll: Effect.gen(function* () {
      const keys = yield* listKeys
      const values = yield* Effect.forEach(keys, get, { concurrency: READ_CONCURRENCY })
      return new Map(keys.flatMap((key, index) => (values[index] === undefined ? [] : [[key, values[index]]])))
    }),
  }
}
