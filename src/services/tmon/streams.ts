import * as Context from 'effect/Context'
import * as Effect from 'effect/Effect'
import * as FileSystem from 'effect/FileSystem'
import * as Layer from 'effect/Layer'
import * as Path from 'effect/Path'
import type { PlatformError } from 'effect/PlatformError'
import * as Semaphore from 'effect/Semaphore'
import { type OperationError, StorageError, ValidationError } from '../../domain/shared/errors.ts'
import { DAMAGED, type TmonEvent, parseEvents } from '../../domain/tmon/events.ts'
import { isTmonId } from '../../domain/tmon/task.ts'
import { isNotFound } from '../storage/file-lock.ts'
import { TmonDirectory } from './api.ts'

/** Small enough to be rendered in a few milliseconds. */
export const BATCH_BYTES = 96 * 1024
/** tmon's own events stay far below this. A longer line is skipped as damaged. */
export const MAX_EVENT_BYTES = 4 * 1024 * 1024
/** Reads that finish together are rendered in one turn of the event loop, so few may be in flight. */
const MAX_CONCURRENT_READS = 2
const NEWLINE = 0x0a

export interface EventBatch {
  readonly events: ReadonlyArray<TmonEvent>
  /** The byte after the last of them. It has not moved if no whole line follows yet. */
  readonly next: number
}

/** The `stream.jsonl` of each task, read by byte offset. */
export class TmonStreams extends Context.Service<
  TmonStreams,
  {
    /** 0 until the task's first event. */
    readonly getSize: (id: string) => Effect.Effect<number, OperationError>
    /** The next whole lines between `offset` and `end`. An incomplete last line is left for a later read. */
    readonly readBatch: (id: string, offset: number, end: number) => Effect.Effect<EventBatch, OperationError>
  }
>()('longrun/TmonStreams') {
  static readonly layer = Layer.effect(
    TmonStreams,
    Effect.gen(function* () {
      const fs = yield* FileSystem.FileSystem
      const paths = yield* Path.Path
      const directory = yield* TmonDirectory
      const readers = yield* Semaphore.make(MAX_CONCURRENT_READS)
      const utf8 = new TextDecoder()

      const withFile = <A>(id: string, use: (path: string) => Effect.Effect<A, PlatformError>) =>
        isTmonId(id)
          ? Effect.mapError(
              use(paths.join(directory, 'tasks', id, 'stream.jsonl')),
              ({ message }) => new StorageError(message),
            )
          : Effect.fail(new ValidationError(`${JSON.stringify(id)} is not a tmon id.`))

      const readWholeLines = Effect.fnUntraced(
        function* (path: string, offset: number, end: number) {
          const file = yield* fs.open(path)
          for (let length = BATCH_BYTES; ; length = Math.min(4 * length, MAX_EVENT_BYTES)) {
            const bytes = new Uint8Array(Math.min(length, end - offset))
            const bytesRead = yield* file.read(bytes, { position: BigInt(offset) })
            const wholeLength = bytes.lastIndexOf(NEWLINE) + 1
            if (wholeLength > 0)
              return { events: parseEvents(utf8.decode(bytes.subarray(0, wholeLength))), next: offset + wholeLength }
            if (bytesRead < length) return { events: [], next: offset }
            if (length === MAX_EVENT_BYTES) return { events: [DAMAGED], next: offset + length }
          }
        },
        Effect.scoped,
        readers.withPermits(1),
      )

      return {
        getSize: (id) =>
          withFile(id, (path) =>
            fs.stat(path).pipe(
              Effect.map(({ size }) => Number(size)),
              Effect.catchIf(isNotFound, () => Effect.succeed(0)),
            ),
          ),
        readBatch: (id, offset, end) =>
          offset < end
            ? withFile(id, (path) => readWholeLines(path, offset, end))
            : Effect.succeed({ events: [], next: offset }),
      }
    }),
  )
}
