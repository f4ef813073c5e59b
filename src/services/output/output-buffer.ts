import * as Effect from 'effect/Effect'
import * as Latch from 'effect/Latch'
import * as Semaphore from 'effect/Semaphore'
import * as Stream from 'effect/Stream'
import { advanceCursor, type PositionedRead, readFrom } from '../../domain/output/cursor.ts'
import type { OutputChunk, OutputRead } from '../../domain/shared/chunk.ts'
import type { Ending } from '../../domain/shared/ending.ts'
import type { OperationError } from '../../domain/shared/errors.ts'
import type { OutputSource } from './output-source.ts'

/** Kept for future readers. */
const HISTORY_CHARS = 256 * 1024
const HISTORY_CHARS_AFTER_END = 64 * 1024
/** Limits the history's entries, which cost memory however short they are. */
const MIN_CHARS_PER_ENTRY = 64
/** A reader that lags by more than this loses output, and sees a gap. */
const MAX_LAG_CHARS = 8 * 1024 * 1024
const MAX_LAG_ENTRIES = 256 * 1024
const READ_CHARS = 64 * 1024
/** Above this lag a producer that can wait does so, until the lag has halved. */
const HIGH_WATER_CHARS = 512 * 1024
/** The producer keeps waiting for a reader that takes this much in each timeout. */
const MIN_PROGRESS_CHARS = 128 * 1024

/** The producer's side is plain functions, because hosts call it from their own stream handlers. */
export interface OutputBuffer {
  readonly source: OutputSource
  /** `offset` defaults to the number of characters so far. */
  readonly publish: (read: Partial<OutputRead>) => void
  readonly append: (chunk: OutputChunk) => void
  /** Publishes a `readError`. Later readers get it too, until more output arrives. */
  readonly report: (readError: string) => void
  readonly end: (ending: Ending) => void
  /** Fails each reader once it has read the rest. */
  readonly fail: (error: OperationError) => void
  /** Whether the producer should wait for the slowest reader. */
  readonly isFull: () => boolean
  /** Waits until the readers have caught up or one stalls. Then `isFull` is false until the slowest reader moves. */
  readonly awaitCapacity: (timeoutMs: number) => Effect.Effect<void>
  /** Waits until a reader has opened the source. */
  readonly awaitFirstReader: Effect.Effect<void>
  /** The number of characters so far. */
  readonly getLength: () => number
  /** Replaces the default size of the history. Later readers see a gap before it. */
  readonly setHistoryLimit: (maxChars: number) => void
}

/**
 * An appended chunk's text is stored apart from its read, so that `trim` can release it. V8 pretenures entries, and
 * a dead one in the old generation would otherwise get its text promoted too: in a flood, hundreds of megabytes.
 */
interface Entry extends PositionedRead {
  text: string
}

const toPositionedRead = ({ at, read, text }: Entry): PositionedRead =>
  text === '' ? { at, read } : { at, read: { ...read, chunks: [{ ...read.chunks[0]!, text }] } }

interface Reader {
  /** The sequence number of the next entry to take. */
  sequence: number
  /** Its last read was large. More output is likely by its next turn, so it need not suspend for that as well. */
  isInBurst: boolean
  readonly hasInput: Latch.Latch
  /** Open while the consumer has handled every entry. */
  readonly isIdle: Latch.Latch
}

/** A multi-reader source for pushed output. `pollProducer` makes a polled producer publish all that exists now. */
export function createOutputBuffer(pollProducer?: Effect.Effect<void>): OutputBuffer {
  const readers = new Set<Reader>()
  /** Entries from `baseSequence` on. Those before `firstSequence` are cleared, and removed in bulk. */
  let entries: Array<Entry | undefined> = []
  let baseSequence = 0
  let firstSequence = 0
  let nextSequence = 0
  let length = 0
  let historyLimit: number | undefined
  let latest: OutputRead = { chunks: [], offset: 0 }
  // What later readers get from reads before the latest one.
  const retained: { -readonly [Key in 'resume' | 'readError' | 'remark' | 'writtenAt']?: OutputRead[Key] } = {}
  let failure: OperationError | undefined
  let stalledSequence: number | undefined
  const hadReader = Latch.makeUnsafe()
  const hasCapacity = Latch.makeUnsafe(true)
  // Readers take turns, so that the host has its event loop back between any two reads.
  const awaitTurn = Semaphore.makeUnsafe(1).withPermits(1)(Effect.yieldNow)

  const getEntry = (sequence: number) => entries[sequence - baseSequence]!
  const getStart = (sequence: number) =>
    sequence < nextSequence ? getEntry(Math.max(sequence, firstSequence)).at : length

  function isHistory(sequence: number): boolean {
    const maxChars = historyLimit ?? (latest.ending ? HISTORY_CHARS_AFTER_END : HISTORY_CHARS)
    return getStart(sequence + 1) > length - maxChars && (nextSequence - sequence) * MIN_CHARS_PER_ENTRY <= maxChars
  }

  function getSlowestSequence(): number {
    let slowest = nextSequence
    for (const { sequence } of readers) if (sequence < slowest) slowest = sequence
    return slowest
  }

  function trim(): void {
    const slowest = getSlowestSequence()
    const neededFrom = Math.max(slowest, nextSequence - MAX_LAG_ENTRIES)
    for (; firstSequence < nextSequence - 1 && !isHistory(firstSequence); firstSequence++) {
      if (firstSequence >= neededFrom && getStart(firstSequence + 1) > length - MAX_LAG_CHARS) break
      getEntry(firstSequence).text = ''
      entries[firstSequence - baseSequence] = undefined
    }
    if (firstSequence - baseSequence > entries.length / 2) {
      entries = entries.slice(firstSequence - baseSequence)
      baseSequence = firstSequence
    }
    if (length - getStart(slowest) <= HIGH_WATER_CHARS / 2) hasCapacity.openUnsafe()
    else hasCapacity.closeUnsafe()
  }

  function takeBatch(reader: Reader): ReadonlyArray<PositionedRead> {
    reader.sequence = Math.max(reader.sequence, firstSequence)
    const batch = [toPositionedRead(getEntry(reader.sequence++))]
    const limit = batch[0]!.at + READ_CHARS
    while (reader.sequence < nextSequence && getStart(reader.sequence + 1) <= limit) {
      batch.push(toPositionedRead(getEntry(reader.sequence++)))
    }
    reader.isInBurst = getStart(reader.sequence) - batch[0]!.at >= READ_CHARS / 2
    trim()
    return batch
  }

  function awaitBatch(reader: Reader): Effect.Effect<ReadonlyArray<PositionedRead>, OperationError> {
    const hasEntries = () => reader.sequence < nextSequence
    const takeOrWait = Effect.suspend(() => (hasEntries() ? Effect.succeed(takeBatch(reader)) : awaitEntries))
    const awaitEntries: ReturnType<typeof awaitBatch> = Effect.suspend(() => {
      // Waiting for a turn also keeps readers out of the host's handlers.
      if (hasEntries() || reader.isInBurst) {
        reader.isInBurst = false
        return Effect.andThen(awaitTurn, takeOrWait)
      }
      if (failure) return Effect.fail(failure)
      // In this order, because opening a latch runs its waiters, and one of them may publish.
      reader.hasInput.closeUnsafe()
      reader.isIdle.openUnsafe()
      return Effect.andThen(reader.hasInput.await, awaitEntries)
    })
    return awaitEntries
  }

  /** Leaves out what only a lagging reader still needs, so that opening stays quick in a flood. */
  function readHistory(): OutputRead {
    const batch: Array<PositionedRead> = [{ at: length, read: { chunks: [], offset: 0 } }]
    for (let sequence = nextSequence - 1; sequence >= firstSequence && isHistory(sequence); sequence--) {
      batch.push(toPositionedRead(getEntry(sequence)))
    }
    const { chunks, reports } = advanceCursor(0, batch.reverse())[1]
    return { ...latest, ...retained, chunks, reports }
  }

  function publish({ chunks = [], offset, ...rest }: Partial<OutputRead>): void {
    addRead({ ...rest, chunks, offset: offset ?? chunks.reduce((sum, { text }) => sum + text.length, length) })
  }

  function addRead(read: OutputRead, text = ''): void {
    if (latest.ending) return
    entries.push({ at: length, read, text })
    length += text.length
    nextSequence++
    for (const chunk of read.chunks) length += chunk.text.length
    const { readError, remark, writtenAt } = read.chunks.length > 0 ? read : retained
    retained.resume = read.resume ?? retained.resume
    retained.readError = read.readError ?? readError
    retained.remark = read.remark ?? remark
    retained.writtenAt = writtenAt
    latest = read
    trim()
    wakeReaders()
  }

  function awaitCapacity(timeoutMs: number): Effect.Effect<void> {
    const offsetBefore = getStart(getSlowestSequence())
    const checkProgress = () => {
      const slowest = getSlowestSequence()
      if (getStart(slowest) - offsetBefore >= MIN_PROGRESS_CHARS) return awaitCapacity(timeoutMs)
      stalledSequence = slowest
      return Effect.void
    }
    return Effect.timeoutOrElse(hasCapacity.await, { duration: timeoutMs, orElse: checkProgress })
  }

  function wakeReaders(): void {
    for (const { hasInput, isIdle } of readers) {
      isIdle.closeUnsafe()
      hasInput.openUnsafe()
    }
  }

  const open: OutputSource['open'] = Effect.gen(function* () {
    if (failure) return yield* failure
    const earlier = readHistory()
    const reader = {
      sequence: nextSequence,
      isInBurst: false,
      hasInput: Latch.makeUnsafe(),
      isIdle: Latch.makeUnsafe(true),
    }
    const unsubscribe = Effect.sync(() => {
      readers.delete(reader)
      reader.isIdle.openUnsafe()
      trim()
    })
    readers.add(reader)
    yield* Effect.addFinalizer(() => unsubscribe)
    const reads = earlier.ending
      ? Stream.empty
      : Stream.fromEffectRepeat(awaitBatch(reader)).pipe(
          readFrom(length),
          Stream.takeUntil(({ ending }) => ending !== undefined),
          Stream.ensuring(unsubscribe),
        )
    hadReader.openUnsafe()
    return { earlier, reads, catchUp: pollProducer && Effect.andThen(pollProducer, reader.isIdle.await) }
  })

  return {
    source: { open },
    publish,
    append(chunk) {
      const { text } = chunk
      if (text !== '') addRead({ chunks: [{ ...chunk, text: '' }], offset: length + text.length }, text)
    },
    report: (readError) => publish({ readError }),
    end: (ending) => publish({ ending }),
    fail(error) {
      failure = error
      wakeReaders()
    },
    isFull() {
      const slowest = getSlowestSequence()
      return length - getStart(slowest) > HIGH_WATER_CHARS && slowest !== stalledSequence
    },
    awaitCapacity,
    awaitFirstReader: hadReader.await,
    getLength: () => length,
    setHistoryLimit(maxChars) {
      historyLimit = maxChars
      trim()
    },
  }
}
