import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { type Page, planPage } from '../../../src/domain/task/pager.ts'

describe('the pager', () => {
  it('covers every line once, with only the oldest page short', () =>
    fc.assert(
      fc.property(fc.integer({ min: 101, max: 3000 }), fc.integer({ min: 1, max: 200 }), (total, tail) => {
        const { pageCount } = planPage(total, { tail }) as Page
        let end = total
        for (let offset = 1; offset <= pageCount; offset++) {
          const { from, to } = planPage(total, { tail, offset }) as Page
          if (to !== end || to - from !== Math.min(tail, end)) return false
          end = from
        }
        return end === 0
      }),
    ))

  it('gives up to 100 lines whole, whatever was asked', () =>
    fc.assert(
      fc.property(fc.nat(100), fc.integer({ min: 1 }), fc.double(), (total, tail, offset) => {
        const whole = { from: 0, to: total, page: 1, pageCount: 1, whole: true, truncated: false }
        expect(planPage(total, { tail, offset })).toEqual(whole)
      }),
    ))

  it('gives 20 lines by default and 200 at most', () => {
    expect(planPage(1000, {})).toMatchObject({ from: 980, to: 1000, page: 1, pageCount: 50, whole: false })
    expect(planPage(1000, { tail: 999 })).toMatchObject({ from: 800, pageCount: 5 })
  })

  it.each([5, 5000])('gives no lines of %i for a tail of 0', (total) => {
    expect(planPage(total, { tail: 0 })).toMatchObject({ from: total, to: total, whole: false })
  })

  it('gives the newest 2,000 lines for -1, and says when there are more', () => {
    expect(planPage(2000, { offset: -1 })).toMatchObject({ from: 0, whole: true, truncated: false })
    expect(planPage(2001, { offset: -1 })).toMatchObject({ from: 1, to: 2001, whole: false, truncated: true })
  })

  it.each([0, -2, 1.5, 12])('answers page %d with the valid range', (offset) => {
    expect(planPage(205, { offset })).toEqual({ reason: expect.stringMatching(/1 \(newest\) to 11 \(oldest\)/) })
  })
})
