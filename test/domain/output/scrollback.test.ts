import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { appendLines, fitScrollbacks, createScrollback, readLines } from '../../../src/domain/output/scrollback.ts'
import { addToTimeline, createTimeline } from '../../../src/domain/output/timeline.ts'

const createNumberedLines = (from: number, to: number) =>
  Array.from({ length: to - from }, (_, index) => `line ${from + index}`)

describe('a scrollback', () => {
  it('holds the newest 2,000 lines and little more, however they arrive', () =>
    fc.assert(
      fc.property(fc.array(fc.nat(2500), { maxLength: 8 }), fc.nat(), fc.nat(300), (batches, start, length) => {
        const scrollback = createScrollback()
        let total = 0
        for (const size of batches) appendLines(scrollback, createNumberedLines(total, (total += size)))
        expect(scrollback.end).toBe(total)
        expect(total - scrollback.first).toBeGreaterThanOrEqual(Math.min(total, 2000))
        expect(total - scrollback.first).toBeLessThan(2050)
        const from = scrollback.first + (start % (total - scrollback.first + 1))
        expect(readLines(scrollback, from, from + length)).toEqual(
          createNumberedLines(from, Math.min(total, from + length)),
        )
      }),
    ))

  it('drops lines for the shared cap before a smaller one does', () => {
    const [flood, quiet] = [createScrollback(), createScrollback()]
    appendLines(flood, createNumberedLines(0, 2000))
    appendLines(quiet, createNumberedLines(0, 100))
    fitScrollbacks(new Set([quiet, flood]), 10_000)
    expect(flood.bytes + quiet.bytes).toBeLessThanOrEqual(10_000)
    expect(quiet.first).toBe(0)
    expect(readLines(flood, 1999, 2000)).toEqual(['line 1999'])
  })
})

describe('a timeline', () => {
  it('records every amount at its time, in at most 120 spans', () =>
    fc.assert(
      fc.property(fc.array(fc.tuple(fc.nat(7 * 86_400_000), fc.nat(1000))), (prints) => {
        const timeline = createTimeline(0)
        for (const [at, amount] of prints) addToTimeline(timeline, at, amount)
        const expected = timeline.amounts.map(() => 0)
        for (const [at, amount] of prints) expected[Math.floor(at / timeline.spanMs)]! += amount
        expect(timeline.amounts).toEqual(expected)
        expect(timeline.amounts.length).toBeLessThanOrEqual(120)
      }),
    ))
})
