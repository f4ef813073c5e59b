import * as Context from 'effect/Context'
import * as Effect from 'effect/Effect'
import type * as FileSystem from 'effect/FileSystem'
import * as Layer from 'effect/Layer'
import type * as Path from 'effect/Path'
import * as Semaphore from 'effect/Semaphore'
import { type OperationError, StorageError } from '../../domain/shared/errors.ts'
import type { StoredFormat } from '../../domain/shared/stored.ts'
import type { Alerts } from '../ui/alerts.ts'
import { openStoredFile } from './stored-file.ts'
import { createWriteRetry, type WriteRetry } from './write-retry.ts'

/** Beyond this, unsaved changes become one that overwrites what other hosts wrote meanwhile. */
const MAX_UNSAVED_CHANGES = 1000

export interface StoreSpec<A> extends StoredFormat<A> {
  readonly path: string
  /** The value while there is no file. */
  readonly empty: A
}

export interface JsonStore<A> {
  readonly read: Effect.Effect<A, OperationError>
  /**
   * Reads, changes and writes under a lock that other processes respect. Returning the same value writes nothing.
   * `change` may run again. If the disk is full or read-only, this still succeeds: the value is kept in memory, the
   * user is told and the write is retried.
   */
  readonly update: (change: (current: A) => A) => Effect.Effect<A, OperationError>
  /** Names the file and the cause while changes are in memory only. */
  readonly getWriteError: Effect.Effect<string | undefined>
}

export type StorageServices = FileSystem.FileSystem | Path.Path | Alerts

/**
 * JSON files that survive a kill at any moment. A damaged one is quarantined, and the user is told. Its last good
 * value replaces it, if this process has seen one.
 */
export class JsonStores extends Context.Service<
  JsonStores,
  { readonly open: <A>(spec: StoreSpec<A>) => JsonStore<A> }
>()('longrun/JsonStores') {
  static readonly layer = Layer.effect(
    JsonStores,
    Effect.gen(function* () {
      const services = yield* Effect.context<StorageServices>()
      const retry = yield* createWriteRetry
      return { open: (spec) => openStore(spec, services, retry) }
    }),
  )
}

function openStore<A>(spec: StoreSpec<A>, services: Context.Context<StorageServices>, retry: WriteRetry): JsonStore<A> {
  type Change = (current: A) => A
  const { path, empty } = spec
  const { readFile, updateFile } = openStoredFile(path, spec)
  const withMutex = Semaphore.makeUnsafe(1).withPermits(1)
  /** `value` is `changes` applied to `base`. They are applied again if another host changes the file. */
  let unsaved: { readonly base: A; readonly changes: ReadonlyArray<Change>; readonly value: A } | undefined

  function applyUnsaved(base: A): A {
    if (unsaved && unsaved.base !== base)
      unsaved = { ...unsaved, base, value: unsaved.changes.reduce((value, change) => change(value), base) }
    return unsaved ? unsaved.value : base
  }

  const readBase = readFile.pipe(
    Effect.map((stored) => stored ?? empty),
    Effect.catchTag('PlatformError', (error) => new StorageError(`Cannot use ${path}: ${error.message}`)),
    Effect.provideContext(services),
  )

  const keepInMemory = Effect.fnUntraced(function* (change: Change) {
    const base = yield* readBase
    const current = applyUnsaved(base)
    const value = change(current)
    const changes = [...(unsaved?.changes ?? []), change]
    if (value !== current)
      unsaved = { base, value, changes: changes.length > MAX_UNSAVED_CHANGES ? [() => value] : changes }
    return value
  })

  const update = (change: Change): Effect.Effect<A, OperationError> =>
    updateFile((stored) => {
      const value = change(applyUnsaved(stored ?? empty))
      return value === (stored ?? empty) ? stored : value
    }).pipe(
      Effect.flatMap((saved) => {
        unsaved = undefined
        return Effect.as(retry.reportSuccess(path), saved ?? empty)
      }),
      Effect.catchTag('PlatformError', (error) =>
        Effect.tap(keepInMemory(change), () => (unsaved ? retry.reportFailure(path, error, save) : Effect.void)),
      ),
      Effect.provideContext(services),
      withMutex,
    )
  const save: Effect.Effect<unknown> = Effect.catch(
    update((value) => value),
    Effect.logError,
  )

  return {
    update,
    read: withMutex(Effect.map(readBase, applyUnsaved)),
    getWriteError: Effect.sync(() => retry.getWriteError(path)),
  }
}
