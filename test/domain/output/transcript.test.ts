import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { GAP_LINE } from '../../../src/domain/output/gap-line.ts'
import { applyRead, createTranscript, getOutputFacts, getStyledLines } from '../../../src/domain/output/transcript.ts'
import { chunkSizes, splitIntoChunks } from '../../support/chunking.ts'

function write(transcript, ...chunks) {
  for (const chunk of chunks) {
    applyRead(
      transcript,
      { chunks: [{ channel: 'stdout', ...(chunk.text === undefined ? { text: chunk } : chunk) }] },
      0,
    )
  }
  return transcript
}
const render = (...chunks) => getStyledLines(write(createTranscript(0), ...chunks), 0, Infinity)
const getStyledWords = ({ lines, styles }) =>
  lines.map((line, index) => styles[index].map(([start, end, style]) => [line.slice(start, end), style]))

describe('styles', () => {
  it('follow the text through colours, wide characters, marks and line ends, however it is cut', () =>
    fc.assert(
      fc.property(chunkSizes, (sizes) => {
        const text =
          '\x1b[1;31m错误 😀 e\u0301\x1b[22m: x\x1b[m plain 文\n\x1b[38;5;208;48;2;1;2;255mon\nover\x1b[39;49m \x1b[4;92mend\n'
        const colours = { fg: 208, bg: '#0102ff' }
        expect(getStyledWords(render(...splitIntoChunks(text, sizes)))).toEqual([
          [
            ['错误 😀 e\u0301', { bold: true, fg: 1 }],
            [': x', { fg: 1 }],
          ],
          [['on', colours]],
          [
            ['over', colours],
            ['end', { underline: true, fg: 10 }],
          ],
        ])
      }),
    ))

  it('are replaced with the cells that a redraw overwrites', () => {
    expect(getStyledWords(render('\x1b[31mfailing\n\x1b[A\x1b[32mpass\x1b[0m\n'))).toEqual([
      [
        ['pass', { fg: 2 }],
        ['ing', { fg: 1 }],
      ],
    ])
  })

  it('are absent from plain output, and present on the newest lines after a flood and after the end', () => {
    expect(render('plain\n')).toEqual({ first: 0, lines: ['plain'] })
    const lines = Array.from({ length: 20_000 }, (_, index) => `\x1b[3${index % 8}m${index}\x1b[0m done\n`)
    const transcript = write(createTranscript(0), lines.join(''))
    expect(getStyledWords(getStyledLines(transcript, 19_000, 19_001))).toEqual([[['19000', { fg: 0 }]]])
    write(transcript, '\x1b[7mlast')
    applyRead(transcript, { chunks: [], ending: { outcome: 'failed' } }, 0)
    expect(getStyledWords(getStyledLines(transcript, 19_999, 20_001))).toEqual([
      [['19999', { fg: 7 }]],
      [['last', { inverse: true }]],
    ])
  })
})

it('marks lost output, and keeps the lines of members apart', () => {
  const chunks = [{ text: 'a1', member: 'a' }, { text: 'b1\n', member: 'b' }, 'pipe\n', { text: 'b2', member: 'b' }]
  expect(render(...chunks, { text: 'rest\n', member: 'b', gapBefore: true }).lines).toEqual([
    'a1',
    '==> b <==',
    'b1',
    'pipe',
    'b2',
    GAP_LINE,
    'rest',
  ])
})

it.each([
  [['Connected\n'], {}],
  [['collected 2 items\n', 'test_api.py .'], { hasUnfinishedLine: true }],
  [['Waiting (1s)\n', 'Waiting (2s)\n'], { printsClockLines: true }],
  [['Waiting (1s)', '\rWaiting (2s)'], { hasUnfinishedLine: true }],
  [['Waiting (1s)\n', 'Waiting (2s)\n', 'Connected\n'], {}],
])('the facts of %j have %j', (texts, expected) => {
  const transcript = createTranscript(0)
  const allFacts = texts.map((text, index) => {
    applyRead(transcript, { chunks: [{ channel: 'stdout', text }] }, index * 1000)
    return getOutputFacts(transcript, index * 1000, (at) => at)
  })
  const { hasUnfinishedLine, printsClockLines } = allFacts.at(-1)
  expect({ hasUnfinishedLine, printsClockLines }).toEqual(expected)
})

it('keeps every line whole when bursts on stdout and stderr interleave', () =>
  fc.assert(
    fc.property(fc.integer({ min: 1024, max: 1100 }), (chunkChars) => {
      const createLines = (channel) => Array.from({ length: 600 }, (_, index) => `${channel} ${index}`)
      const transcript = createTranscript(0)
      for (let start = 0; start < 8000; start += chunkChars) {
        for (const channel of ['stdout', 'stderr']) {
          const text = `${createLines(channel).join('\n')}\n`.slice(start, start + chunkChars)
          write(transcript, { text, channel })
        }
      }
      expect(getStyledLines(transcript, 0, Infinity).lines.toSorted()).toEqual(
        ['stdout', 'stderr'].flatMap(createLines).toSorted(),
      )
    }),
  ))
