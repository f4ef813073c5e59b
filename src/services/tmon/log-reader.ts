import * as Effect from 'effect/Effect'
import * as Fiber from 'effect/Fiber'
import * as Option from 'effect/Option'
import * as Semaphore from 'effect/Semaphore'
import * as Stream from 'effect/Stream'
import { appendLines, clearScrollback, createScrollback, readLines } from '../../domain/output/scrollback.ts'
import { GAP_MARK } from '../../domain/output/transcript.ts'
import type { Ending } from '../../domain/shared/ending.ts'
import { addCheckpoint, createCheckpointIndex, replayLines } from '../../domain/tmon/checkpoints.ts'
import { groupEvents, type StatusEvent, toOutputChunk } from '../../domain/tmon/events.ts'
import { TMON_SCREEN, type TmonTask } from '../../domain/tmon/task.ts'
import type { OutputBuffer } from '../output/output-buffer.ts'
import { createOutputView } from '../output/output-view.ts'
import { ScrollbackBudget } from '../output/scrollback-budget.ts'
import type { SteadyClock } from '../platform/steady-clock.ts'
import { TmonStreams } from './streams.ts'

/** A caller that pages into the past usually continues with the adjacent pages. */
const LINES_AROUND_PAGE = 500
/** A subscriber that takes no read for this long no longer delays the others. */
const STALLED_READER_MS = 5000
/** Resets the terminal and erases its scrollback. */
const RESET = { text: '\x1bc\x1b[3J', channel: 'stdout' } as const

interface ReaderOptions {
  readonly clock: SteadyClock
  /** Receives each read after the view has. */
  readonly buffer: OutputBuffer
  readonly onStatus: (event: StatusEvent) => void
  readonly onGrowth: () => void
}

/** Reads one task's `stream.jsonl` once, into its view and its source, and renders old lines again on demand. */
export const createLogReader = Effect.fnUntraced(function* (
  { id, startedAt }: TmonTask,
  { clock, buffer, onStatus, onGrowth }: ReaderOptions,
) {
  const streams = yield* TmonStreams
  const budget = yield* ScrollbackBudget
  const scope = yield* Effect.scope
  const withLock = (yield* Semaphore.make(1)).withPermits(1)
  const { view, applyRead, transcript } = yield* createOutputView({
    clock,
    size: TMON_SCREEN,
    startedAt: Math.min(startedAt, clock.toWall(clock.now())),
  })
  const replayed = createScrollback()
  let index = createCheckpointIndex(transcript)
  let offset = 0
  let lastRead = { at: clock.now(), drift: clock.toWall(0) }
  budget.join(replayed)
  yield* Effect.addFinalizer(() => Effect.sync(() => budget.leave(replayed)))

  /** Converts one of tmon's times to steady time. If the wall clock was set since the last read, it is only bounded. */
  function toSteadyTime(wallTime: number): number {
    const earliest = clock.toWall(0) === lastRead.drift ? transcript.timeline.startAt : lastRead.at
    return Math.min(clock.now(), Math.max(earliest, clock.fromWall(wallTime)))
  }

  const readNewEvents = Effect.gen(function* () {
    const size = yield* streams.getSize(id)
    const { erasures } = transcript
    if (size < offset) {
      offset = 0
      applyRead({ chunks: [RESET], offset })
      index = createCheckpointIndex(transcript)
    }
    for (let batch; (batch = yield* streams.readBatch(id, offset, size)).next > offset;) {
      for (const { at, chunks, reports } of groupEvents(batch.events, clock.now(), toSteadyTime)) {
        const read = { chunks, reports, offset: batch.next, writtenAt: at === undefined ? at : clock.toWall(at) }
        applyRead(read)
        buffer.publish(read)
        yield* buffer.isFull() ? buffer.awaitCapacity(STALLED_READER_MS) : Effect.yieldNow
      }
      for (const event of batch.events) if (event.type === 'status') onStatus(event)
      offset = batch.next
      addCheckpoint(index, transcript, offset)
      onGrowth()
    }
    if (transcript.erasures !== erasures) clearScrollback(replayed)
    lastRead = { at: clock.now(), drift: clock.toWall(0) }
  })

  const readChunks = (start: number) =>
    Stream.paginate(start, (position) =>
      Effect.map(streams.readBatch(id, position, offset), ({ events, next }) => [
        events.flatMap((event) => (event.type === 'damaged' ? GAP_MARK : (toOutputChunk(event) ?? []))),
        next > position ? Option.some(next) : Option.none(),
      ]),
    )

  const getOlderLines = Effect.fnUntraced(function* (from: number, to: number) {
    if (replayed.first <= from && to <= replayed.end) return readLines(replayed, from, to)
    const range = {
      from: Math.max(0, from - LINES_AROUND_PAGE),
      to: Math.min(to + LINES_AROUND_PAGE, transcript.scrollback.end),
    }
    const lines = yield* replayLines(index, transcript, readChunks, range)
    clearScrollback(replayed, range.from)
    appendLines(replayed, lines)
    budget.enforce()
    return lines.slice(from - range.from, to - range.from)
  })

  const getLines = Effect.fnUntraced(function* (...[from, to, options]: Parameters<typeof view.lines>) {
    const held = yield* view.lines(from, to, options)
    const end = Math.min(to, held.first)
    const older = end > from ? yield* getOlderLines(from, end) : []
    const styles = held.styles && [...older.map(() => []), ...held.styles]
    return { first: from, lines: [...older, ...held.lines], ...(styles && { styles }) }
  }, withLock)

  return {
    view,
    transcript,
    getLines,
    toSteadyTime,
    getIndex: () => index,
    getOffset: () => offset,
    // A caller that gives up must not leave half a batch applied, so the read runs in a fiber of its own.
    readNewEvents: Effect.flatMap(Effect.forkIn(withLock(readNewEvents), scope), Fiber.join),
    closeView: (ending: Ending, endedAt: number) =>
      applyRead({ chunks: [], offset, ending, writtenAt: clock.toWall(endedAt) }),
  }
})
