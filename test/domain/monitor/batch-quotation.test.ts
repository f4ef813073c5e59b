import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { quoteAtEachLevel, quoteBatch } from '../../../src/domain/monitor/batch-quotation.ts'
import { createEvent, formatLine, quoteEvent } from '../../../src/domain/monitor/event.ts'

const lineText = fc
  .tuple(fc.constantFrom('a', 'a b', '错', '😀'), fc.integer({ min: 1, max: 600 }))
  .map(([unit, count]) => unit.repeat(count))
const matchedLine = fc.tuple(lineText, fc.nat()).map(([text, seed]) => ({ text, column: seed % text.length }))

describe('a match without context', () => {
  it('is formatted as it is for a member, without the prefix', () =>
    fc.assert(
      fc.property(matchedLine, (line) => {
        expect(`[a] ${formatLine(line, undefined)}`).toBe(formatLine(line, 'a'))
      }),
      { numRuns: 500 },
    ))

  it('is quoted as any other event', () =>
    fc.assert(
      fc.property(matchedLine, fc.constantFrom(undefined, 'a'), fc.boolean(), (line, member, isTrace) => {
        const event = createEvent([line], { member, isTrace })
        expect([event.matchedLines, quoteAtEachLevel(event, 4096)]).toEqual([[line], [quoteEvent(event)]])
      }),
    ))

  it('is truncated in a batch as if each context level were tried', () => {
    const texts = fc.array(lineText, { maxLength: 12 })
    const maxBytes = fc.integer({ min: 256, max: 8192 })
    return fc.assert(
      fc.property(texts, texts, fc.nat(2), maxBytes, (newTexts, variantTexts, omittedCount, maxBytes) => {
        const quoteWithLevels = (levelCount) => {
          const toEvent = (text, sequence) => ({ sequence, quotations: Array(levelCount).fill([text]) })
          const [newEvents, variants] = [newTexts.map(toEvent), variantTexts.map(toEvent)]
          const omitted = { newEvents: omittedCount, variants: 0 }
          return quoteBatch({ newEvents, variants, repeats: [], omitted }, maxBytes)
        }
        expect(quoteWithLevels(1)).toEqual(quoteWithLevels(3))
      }),
    )
  })
})
