import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { findInScreen, MAX_SEARCH_MATCHES } from '../../../src/domain/ui/find.ts'
import {
  selectLinesToSend,
  MAX_SCREEN_LINES,
  mergeScreen,
  type ScreenCopy,
} from '../../../src/domain/ui/screen-window.ts'

const getSpans = (line: string) => (line.endsWith('77') ? [[0, 1, { fg: line.length }]] : [])

function exchangeScreen(copy: ScreenCopy | undefined, output: ReadonlyArray<string>): ScreenCopy {
  const { from, whole } = selectLinesToSend(output.length, copy?.stamp)
  const lines = output.slice(from)
  const styles = lines.some((line) => getSpans(line).length > 0) ? lines.map(getSpans) : undefined
  return mergeScreen(copy, { first: from, lines, styles, stamp: `${output.length}.0`, whole })
}

describe("the page's copy of a screen", () => {
  it('has only true lines and styles after any printing, redrawing or clearing, and all of them one reply later', async () => {
    const edit = fc.record({
      erased: fc.oneof(fc.nat(30), fc.constant(Infinity)),
      printed: fc.oneof(fc.nat(60), fc.nat(2500)),
    })
    await fc.assert(
      fc.property(fc.array(edit), (edits) => {
        let output: Array<string> = []
        let copy: ScreenCopy | undefined
        edits.forEach(({ erased, printed }, round) => {
          const added = Array.from({ length: printed }, (_, index) => `${round}.${index}`)
          output = [...output.slice(0, Math.max(0, output.length - erased)), ...added]
          copy = exchangeScreen(copy, output)
          expect(copy.lines.join()).toBe(output.slice(copy.first).join())
          copy = exchangeScreen(copy, output)
          expect(copy.lines.join()).toBe(output.slice(-MAX_SCREEN_LINES).join())
          expect(JSON.stringify(copy.styles ?? copy.lines.map(() => []))).toBe(JSON.stringify(copy.lines.map(getSpans)))
        })
      }),
    )
  })

  it('costs a hundred lines more than what is new', () => {
    expect(selectLinesToSend(50_010, '50000.7.0')).toEqual({ from: 49_900, whole: false })
  })
})

describe('finding', () => {
  it('takes the query as plain text, in any letter case', () => {
    expect(findInScreen({ first: 7, lines: ['İ Loss=(NaN) loss=(nan)', 'loss=nan'] }, 'loss=(nan)')).toEqual([
      { line: 7, start: 2, end: 12 },
      { line: 7, start: 13, end: 23 },
    ])
  })

  it('keeps the newest matches when there are too many', () => {
    const found = findInScreen({ first: 0, lines: Array.from({ length: 2000 }, () => 'aaa') }, 'a')
    expect([found.length, found.at(-1)]).toEqual([MAX_SEARCH_MATCHES, { line: 1999, start: 2, end: 3 }])
  })
})
