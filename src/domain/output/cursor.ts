import * as Stream from 'effect/Stream'
import type { Report } from '../progress/report.ts'
import type { OutputChunk, OutputRead } from '../shared/chunk.ts'

/** A read and the index of its first character in the whole output, counted in UTF-16 units. */
export interface PositionedRead {
  readonly at: number
  readonly read: OutputRead
}

export const GAP: OutputChunk = { text: '', channel: 'stdout', gapBefore: true }

/**
 * Moves a cursor at `offset` over a non-empty `batch`, and joins that into one read. Text before the cursor is left
 * out, and text that the cursor never saw is marked as a gap.
 */
export function advanceCursor(offset: number, batch: ReadonlyArray<PositionedRead>): readonly [number, OutputRead] {
  const chunks: Array<OutputChunk> = []
  const reports: Array<Report> = []
  let { readError, remark, resume } = batch[0]!.read
  let writtenAt: number | undefined
  for (let { at, read } of batch) {
    if (at > offset && read.chunks.length === 0) chunks.push(GAP)
    for (const chunk of read.chunks) {
      const end = at + chunk.text.length
      if (at >= offset) chunks.push(at > offset ? { ...chunk, gapBefore: true } : chunk)
      else if (end > offset) chunks.push({ ...chunk, text: chunk.text.slice(offset - at), gapBefore: false })
      offset = Math.max(offset, (at = end))
    }
    offset = Math.max(offset, at)
    readError = read.readError ?? readError
    remark = read.remark ?? remark
    resume = read.resume ?? resume
    if (read.chunks.length > 0) writtenAt = read.writtenAt
    if (read.reports) reports.push(...read.reports)
  }
  const { offset: readOffset, ending, isBacklog } = batch.at(-1)!.read
  const joined = { chunks, offset: readOffset, ending, isBacklog, readError, remark, resume, writtenAt }
  return [offset, reports.length > 0 ? { ...joined, reports } : joined]
}

/** The output after `offset`, each character once, from batches that may overlap or leave holes. */
export const readFrom =
  (offset: number) =>
  <E, R>(batches: Stream.Stream<ReadonlyArray<PositionedRead>, E, R>): Stream.Stream<OutputRead, E, R> =>
    Stream.mapAccum(
      batches,
      () => offset,
      (cursor, batch) => {
        const [next, read] = advanceCursor(cursor, batch)
        return [next, [read]]
      },
    )
