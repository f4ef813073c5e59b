/** An index into a task's `stream.jsonl`, from which lines that have left the scrollback are rendered again. */
import * as Stream from 'effect/Stream'
import type { Transcript } from '../output/transcript.ts'
import type { OutputChunk } from '../shared/chunk.ts'
import { copyString } from '../shared/unicode.ts'
import { type Screen, cloneScreen, renderLines } from '../terminal/screen.ts'

const MAX_CHECKPOINTS = 128
const INITIAL_STRIDE_BYTES = 128 * 1024

/** The terminal's state at a byte offset of the file. */
export interface Checkpoint {
  readonly offset: number
  readonly line: number
  readonly erasures: number
  readonly screen: Screen
}

/** Its size does not depend on the file's. */
export interface CheckpointIndex {
  /** Oldest first. The first is at offset 0. */
  checkpoints: Array<Checkpoint>
  strideBytes: number
}

const createCheckpoint = ({ screen, scrollback, erasures }: Transcript, offset: number): Checkpoint => ({
  offset,
  line: scrollback.end,
  erasures,
  screen: cloneScreen(screen),
})

export const createCheckpointIndex = (transcript: Transcript): CheckpointIndex => ({
  checkpoints: [createCheckpoint(transcript, 0)],
  strideBytes: INITIAL_STRIDE_BYTES,
})

/** Adds a checkpoint if one is due. `transcript` holds the file up to `offset`. */
export function addCheckpoint(index: CheckpointIndex, transcript: Transcript, offset: number): void {
  if (offset - index.checkpoints.at(-1)!.offset < index.strideBytes) return
  index.checkpoints.push(createCheckpoint(transcript, offset))
  if (index.checkpoints.length > MAX_CHECKPOINTS) halveCheckpoints(index)
}

/** Halves the memory that checkpoints take, and doubles the time to reach an old page. */
export function halveCheckpoints(index: CheckpointIndex): void {
  index.checkpoints = index.checkpoints.filter((_, position) => position % 2 === 0)
  index.strideBytes *= 2
}

/** Renders lines `from` up to `to` of `transcript` again. `readChunks` gives the output after a byte offset. */
export function replayLines<E, R>(
  { checkpoints }: CheckpointIndex,
  transcript: Transcript,
  readChunks: (offset: number) => Stream.Stream<OutputChunk, E, R>,
  { from, to }: { readonly from: number; readonly to: number },
) {
  const checkpoint = checkpoints.findLast(({ erasures, line }) => erasures < transcript.erasures || line <= from)!
  const erasures = transcript.erasures - checkpoint.erasures
  return renderLines(readChunks(checkpoint.offset), () => cloneScreen(checkpoint.screen)).pipe(
    Stream.mapAccum(
      () => erasures,
      (pending, { erasedScrollback, lines }) => {
        const remaining = erasedScrollback ? pending - 1 : pending
        return [remaining, remaining > 0 ? [] : lines]
      },
    ),
    Stream.drop(from - (erasures > 0 ? 0 : checkpoint.line)),
    Stream.take(to - from),
    Stream.map(copyString),
    Stream.runCollect,
  )
}
