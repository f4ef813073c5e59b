import * as Effect from 'effect/Effect'
import * as Fiber from 'effect/Fiber'
import type * as Scope from 'effect/Scope'
import * as Stream from 'effect/Stream'
import type { Channel, OutputRead } from '../../domain/shared/chunk.ts'
import type { Ending } from '../../domain/shared/ending.ts'
import type { OperationError } from '../../domain/shared/errors.ts'
import { createOutputBuffer, type OutputBuffer } from './output-buffer.ts'
import type { OutputSource } from './output-source.ts'

/** A reader that takes no read for this long no longer delays the others. */
const STALLED_READER_MS = 5000

const publishWithBackpressure = (buffer: OutputBuffer, read: Partial<OutputRead>): Effect.Effect<void> =>
  Effect.suspend(() => {
    buffer.publish(read)
    return buffer.isFull() ? buffer.awaitCapacity(STALLED_READER_MS) : Effect.void
  })

/** Copies `source` into `buffer` until the scope closes. Returns its `catchUp`. */
export const pipeSource = Effect.fnUntraced(function* (
  source: OutputSource,
  buffer: OutputBuffer,
  mapRead: (read: OutputRead) => Partial<OutputRead>,
  onError: (error: OperationError) => void,
) {
  const { earlier, reads, catchUp = Effect.void } = yield* source.open
  const first = mapRead(earlier)
  buffer.publish(first)
  const copier = yield* (first.isBacklog ? buffer.awaitFirstReader : Effect.void).pipe(
    Effect.andThen(Stream.runForEach(reads, (read) => publishWithBackpressure(buffer, mapRead(read)))),
    Effect.catch((error) => Effect.sync(() => onError(error))),
    Effect.forkScoped,
  )
  return Effect.raceFirst(catchUp, Effect.asVoid(Fiber.await(copier)))
})

/** A source that any number of readers may open. */
export interface SharedSource extends OutputSource {
  /** Makes the producer publish all that exists now. */
  readonly poll: Effect.Effect<void>
  /** Publishes all that exists now, and then `ending`. */
  readonly end: (ending: Ending) => Effect.Effect<void>
}

const toSharedSource = (buffer: OutputBuffer, poll: Effect.Effect<void>): SharedSource => ({
  ...buffer.source,
  poll,
  end: (ending) => Effect.map(poll, () => buffer.end(ending)),
})

/** Opens `source` once, until the scope closes. */
export const openSharedSource = Effect.fnUntraced(function* (source: OutputSource) {
  const buffer = createOutputBuffer(Effect.suspend(() => poll))
  const poll: Effect.Effect<void> = yield* pipeSource(source, buffer, (read) => read, buffer.fail)
  return toSharedSource(buffer, poll)
})

export interface MergeInput {
  readonly source: OutputSource
  readonly member?: string | undefined
  readonly channel?: Channel
}

interface MergeOptions {
  /** Adds the inputs that are due. It runs before the inputs are polled. */
  readonly pollInputs?: Effect.Effect<void>
  /** The fields that describe the whole source, after a member's read or failure. */
  readonly getProgress?: (member: string, read: OutputRead | undefined) => Partial<OutputRead>
}

/** Joins several logs into one source. An input's failure becomes a `readError`, and its ending is ignored. */
export function createMergedSource({ pollInputs = Effect.void, getProgress }: MergeOptions = {}) {
  const catchUps = new Set<Effect.Effect<void>>()
  const poll = Effect.andThen(pollInputs, () => Effect.all([...catchUps], { concurrency: 'unbounded', discard: true }))
  const buffer = createOutputBuffer(poll)

  /** Follows an input, from its earlier output on, until the scope closes. */
  const add = ({ source, ...tags }: MergeInput): Effect.Effect<void, never, Scope.Scope> => {
    const { member = '' } = tags
    const prefix = member && `${member}: `
    const reportError = ({ message }: OperationError) =>
      buffer.publish({ readError: prefix + message, ...getProgress?.(member, undefined) })
    const mapRead = (read: OutputRead) => ({
      chunks: read.chunks.map((chunk) => ({ ...chunk, ...tags, member: chunk.member ?? tags.member })),
      readError: read.readError && prefix + read.readError,
      remark: read.remark && prefix + read.remark,
      writtenAt: read.writtenAt,
      ...getProgress?.(member, read),
    })
    return pipeSource(source, buffer, mapRead, reportError).pipe(
      Effect.tap((catchUp) => Effect.addFinalizer(() => Effect.sync(() => catchUps.delete(catchUp)))),
      Effect.match({ onSuccess: (catchUp) => void catchUps.add(catchUp), onFailure: reportError }),
    )
  }

  const source = toSharedSource(buffer, poll)
  return { source, add, publish: buffer.publish, end: source.end }
}
