import * as Effect from 'effect/Effect'
import * as Stream from 'effect/Stream'
import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { readFrom } from '../../../src/domain/output/cursor.ts'
import { addUnread, createUnread, takeUnread } from '../../../src/domain/output/unread.ts'

const LINES = Array.from({ length: 30 }, (_, index) => `<line ${index}>`)
const TEXT = `${LINES.join('\n')}\n`
const cuts = fc.uniqueArray(fc.nat(TEXT.length)).map((at) => [0, ...at.toSorted((a, b) => a - b), TEXT.length])
const createBatch = (at, text) => [{ at, read: { chunks: [{ text, channel: 'stdout' }] } }]
const sliceText = (at, end) => createBatch(at, TEXT.slice(at, end))
const collect = (stream) => Effect.runSync(Stream.runCollect(stream))

describe('the cursor', () => {
  it('gives each character after its offset once, however chunks are cut or overlap', () =>
    fc.assert(
      fc.property(cuts, fc.nat(TEXT.length), fc.nat(20), (ends, offset, overlap) => {
        const pieces = ends.slice(1).map((end, index) => sliceText(Math.max(0, ends[index] - overlap), end))
        const read = collect(readFrom(offset)(Stream.fromIterable(pieces))).flatMap(({ chunks }) => chunks)
        expect(read.map(({ text }) => text).join('')).toBe(TEXT.slice(offset))
        expect(read.some(({ gapBefore }) => gapBefore)).toBe(false)
      }),
    ))

  it('marks a gap exactly where output was lost', () =>
    fc.assert(
      fc.property(cuts, fc.func(fc.boolean()), (ends, isLost) => {
        const ranges = ends.slice(1).map((end, index) => [ends[index], end])
        const kept = ranges.filter(([at, end]) => at < end && !isLost(at))
        const reads = collect(readFrom(0)(Stream.fromIterable(kept.map(([at, end]) => sliceText(at, end)))))
        expect(reads.map(({ chunks }) => chunks[0].gapBefore === true)).toEqual(
          kept.map(([at], index) => at > (kept[index - 1]?.[1] ?? 0)),
        )
      }),
    ))
})

it('keeps the newest unread matches, and says how much was dropped', () => {
  const unread = createUnread()
  addUnread(unread, 'one\ntwo\n', 11)
  addUnread(unread, '错误\n', 11)
  expect(takeUnread(unread)).toBe('[4 bytes of older matches were dropped]\ntwo\n错误\n')
  expect(takeUnread(unread)).toBe('')
})
