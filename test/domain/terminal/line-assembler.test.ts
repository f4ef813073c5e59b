import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { findLineEnd, MAX_ASSEMBLED_LINE, PIECE_OVERLAP } from '../../../src/domain/terminal/line-assembler.ts'
import { chunkSizes, splitIntoChunks, terminalNoise } from '../../support/chunking.ts'
import { assembleText, createReadAssembler } from '../../support/monitor-simulation.ts'

const toStdout = (text) => ({ text, channel: 'stdout' })
const toStderr = (text) => ({ text, channel: 'stderr' })
const addGap = (chunk) => ({ ...chunk, gapBefore: true })
const assembleToLines = (...chunks) =>
  assembleText(chunks)
    .split(/[\r\n]/)
    .filter(Boolean)

describe('the line assembler', () => {
  it.each([
    ['colours', '\x1b[1;31merror\x1b[m\x1b[K: \x1b[38:5:1mno\x1b[0m\n', 'error: no\n'],
    ['CRLF', 'a\r\nb\r\n', 'a\nb\n'],
    ['a lone CR', 'a\rb\r', 'a\nb\n'],
    ['cursor moves', 'a\x1b[Hb\x1b[1;1Hc\x1b[Gd\x1b[2Ae\x1b8f', 'a\nb\nc\nd\ne\nf\n'],
    ['a move to the right', 'exit\x1b[1Ccode\n', 'exit code\n'],
    ['titles and links', '\x1b]0;title\x07a\x1b]8;;file:///x\x1b\\b\x1bPdata\x1b\\\n', 'ab\n'],
    ['modes and character sets', '\x1b[?25la\x1b(Bb\x1b[?1u\n', 'ab\n'],
    ['a string that never ends', 'a\x1b]junk\nerror\n', 'a\nerror\n'],
  ])('reads %s', (_, input, expected) => {
    expect(assembleText([toStdout(input)]).replaceAll(/\r\n?/g, '\n')).toBe(expected)
  })

  it('gives a coloured CRLF line once, split at any byte with stderr in between', () => {
    const bytes = new TextEncoder().encode('\x1b[31m错误 ERROR\x1b[0m\r\n')
    for (let at = 0; at <= bytes.length; at++) {
      const decoder = new TextDecoder()
      const head = decoder.decode(bytes.subarray(0, at), { stream: true })
      const lines = assembleToLines(toStdout(head), toStderr('noise\n'), toStdout(decoder.decode(bytes.subarray(at))))
      expect(lines.toSorted()).toEqual(['noise', '错误 ERROR'])
    }
  })

  it.each(['\r', '\x1b[H'])('keeps an error printed between frames that start with %j', (home) => {
    const frames = Array.from({ length: 10_000 }, (_, n) => home + (n === 5000 ? 'error: disk' : `${n / 100}%`))
    expect(assembleToLines(...frames.map(toStdout)).filter((line) => line.startsWith('error'))).toEqual(['error: disk'])
  })

  it('gives the same lines under any chunking', async () => {
    await fc.assert(
      fc.property(terminalNoise, chunkSizes, (text, sizes) => {
        expect(assembleText(splitIntoChunks(text, sizes).map(toStdout))).toBe(assembleText([toStdout(text)]))
      }),
      { numRuns: 500 },
    )
  })

  it('never joins fragments over a gap', async () => {
    const lines = Array.from({ length: 20 }, (_, n) => `line ${n} ends`)
    const text = lines.map((line) => `\x1b[32m${line}\x1b[0m\r\n`).join('')
    await fc.assert(
      fc.property(fc.nat(text.length), fc.nat(text.length), (from, lost) => {
        expect(lines).toEqual(
          expect.arrayContaining(
            assembleToLines(toStdout(text.slice(0, from)), addGap(toStdout(text.slice(from + lost)))),
          ),
        )
      }),
    )
  })

  it('drops the other channel’s line after a gap only if it was cut off', () => {
    expect(assembleToLines(toStderr('fa'), addGap(toStdout('x\nkept\n')), toStderr('tal\nnext\n'))).toEqual([
      'kept',
      'next',
    ])
    expect(assembleToLines(addGap(toStdout('x\n')), toStderr('fatal\n'))).toEqual(['fatal'])
  })

  it('breaks an endless line into bounded pieces that hide no match, however it is chunked', async () => {
    const needle = `<${'n'.repeat(PIECE_OVERLAP - 2)}>`
    await fc.assert(
      fc.property(fc.integer({ min: -600, max: 100 }), fc.integer({ min: 500, max: 40_000 }), (shift, size) => {
        const text = `short\n${'x'.repeat(MAX_ASSEMBLED_LINE + shift)}${needle}${'😀'.repeat(20_000)}`
        const lines = assembleToLines(...splitIntoChunks(text, [size]).map(toStdout))
        expect(lines).toEqual(assembleToLines(toStdout(text)))
        expect(lines.some((line) => line.includes(needle))).toBe(true)
        expect(lines.every((line) => line.length <= MAX_ASSEMBLED_LINE && line.isWellFormed())).toBe(true)
      }),
      { numRuns: 40 },
    )
  })

  it.each(['x', 'frame\r', '\x1b]0;', '\x1b[1;'])('holds little after 10 MB of %j', (unit) => {
    const assemble = createReadAssembler()
    const chunk = toStdout(unit.repeat(65_536 / unit.length))
    for (let index = 0; index < 160; index++) assemble({ chunks: [chunk] })
    expect(assemble({ chunks: [toStdout('')] })[0].text.length).toBeLessThanOrEqual(MAX_ASSEMBLED_LINE)
  })

  it('finds the line end that a character loop finds', () =>
    fc.assert(
      fc.property(fc.string({ unit: fc.constantFrom('a', '错', '\u2028', '\r', '\n') }), fc.nat(), (text, seed) => {
        const index = seed % (text.length + 1)
        let expected = index
        while (expected < text.length && !'\r\n'.includes(text[expected])) expected++
        expect(findLineEnd(text, index)).toBe(expected)
      }),
    ))

  it('assembles each member apart', () => {
    const chunks = [
      ['a', 'one '],
      ['b', 'two '],
      ['a', 'ends\n'],
      ['b', 'too\n'],
    ]
    expect(assembleToLines(...chunks.map(([member, text]) => ({ ...toStdout(text), member })))).toEqual([
      'one ends',
      'two too',
    ])
  })

  it('offers the unfinished line, and completes it at the ending', () => {
    const assemble = createReadAssembler()
    expect(assemble({ chunks: [toStdout('a'), toStdout('b\nc')] })).toMatchObject([
      { text: 'ab\nc', completeLength: 3 },
    ])
    expect(assemble({ chunks: [], ending: { outcome: 'succeeded' } })).toMatchObject([
      { text: 'c\n', completeLength: 2 },
    ])
  })
})
