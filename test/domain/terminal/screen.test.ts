import { readdirSync, readFileSync } from 'node:fs'
import * as Effect from 'effect/Effect'
import * as Stream from 'effect/Stream'
import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import type { OutputChunk } from '../../../src/domain/shared/chunk.ts'
import { PIPE_ROWS } from '../../../src/domain/terminal/grid.ts'
import { MAX_LINE_CHARACTERS } from '../../../src/domain/terminal/line.ts'
import {
  cloneScreen,
  getCursorLine,
  createScreen,
  renderLines,
  getScreenLines,
  writeScreen,
} from '../../../src/domain/terminal/screen.ts'
import { chunkSizes, splitIntoChunks, terminalNoise } from '../../support/chunking.ts'
import { pipeProgram, terminalPrograms, terminalSizes } from '../../support/terminal-programs.ts'
import { renderWithScreen, TMON_SIZE, renderWithXterm } from '../../support/terminals.ts'

const createChunk = (text: string): OutputChunk => ({ text, channel: 'stdout' })

function truncateLine(line: string): string {
  const characters = Array.from(line)
  const rest = characters.length - MAX_LINE_CHARACTERS
  return rest > 0 ? `${characters.slice(0, MAX_LINE_CHARACTERS).join('')}… [+${rest} characters]` : line
}

describe('recordings of real programs', () => {
  const directory = new URL('../../fixtures/terminal/', import.meta.url)
  const read = (file: string) => readFileSync(new URL(file, directory), 'utf8')

  it.each(readdirSync(directory).filter((file) => file.endsWith('.ansi')))('%s renders in any chunks', async (file) => {
    const text = read(file)
    const expected = read(file.replace('.ansi', '.txt')).split('\n').filter(Boolean).map(truncateLine)
    await fc.assert(
      fc.property(chunkSizes, (sizes) => {
        expect(renderWithScreen(splitIntoChunks(text, sizes), TMON_SIZE)).toEqual(expected)
      }),
      { numRuns: 12, examples: [[[1]], [[text.length]]] },
    )
  })
})

describe('generated output', () => {
  it.each(Object.entries(terminalPrograms))('shows what xterm shows for %s', async (_, program) => {
    await fc.assert(
      fc.property(program, terminalSizes, chunkSizes, async (text, size, sizes) => {
        expect(renderWithScreen(splitIntoChunks(text, sizes), size)).toEqual(
          (await renderWithXterm([text], size)).map(truncateLine),
        )
      }),
      { numRuns: 400 },
    )
  })

  it('shows in a pipe what a very wide xterm shows when LF implies CR', async () => {
    await fc.assert(
      fc.property(pipeProgram, async (text) => {
        const expected = await renderWithXterm([text], { columns: 1000, rows: PIPE_ROWS }, { convertEol: true })
        expect(renderWithScreen([text])).toEqual(expected.map(truncateLine))
      }),
    )
  })

  it('renders malformed output the same in any chunks', async () => {
    await fc.assert(
      fc.property(terminalNoise, fc.option(terminalSizes, { nil: undefined }), chunkSizes, (text, size, sizes) => {
        expect(renderWithScreen(splitIntoChunks(text, sizes), size)).toEqual(renderWithScreen([text], size))
      }),
      { numRuns: 500 },
    )
  })

  it('renders a clone independently of the original', async () => {
    await fc.assert(
      fc.property(terminalNoise, terminalNoise, terminalNoise, terminalSizes, (start, other, rest, size) => {
        const [original, untouched] = [createScreen(size), createScreen(size)]
        for (const screen of [original, untouched]) writeScreen(screen, createChunk(start))
        const clone = cloneScreen(original)
        writeScreen(original, createChunk(other))
        expect(writeScreen(clone, createChunk(rest))).toEqual(writeScreen(untouched, createChunk(rest)))
        expect(getScreenLines(clone)).toEqual(getScreenLines(untouched))
      }),
    )
  })
})

describe.each([
  ['a pipe', undefined],
  ['a terminal', TMON_SIZE],
])('%s', (_, size) => {
  it.each(['\r', '\x1b[H'])('shows 10,000 frames that start with %j as one line', (home) => {
    const frames = Array.from({ length: 10_000 }, (_, n) => `${home}copying ${Math.floor(n / 100)}%`)
    expect(renderWithScreen(frames, size)).toEqual(['copying 99%'])
  })

  it('gives no blank lines when a Windows console clears the screen', () => {
    expect(renderWithScreen(['\x1b[K\r\n'.repeat(29), '\x1b[H', 'ready\r\n'], size)).toEqual(['ready'])
  })

  it.each(['x', '错', '😀'])('cuts a line of %s at 500 characters and counts the rest', (unit) => {
    for (const length of [500, 501, 1025, 20_000]) {
      const line = unit.repeat(length)
      expect(renderWithScreen([line, ' '.repeat(2000), '\r\nnext'], size)).toEqual([truncateLine(line), 'next'])
    }
  })

  it.each(['e\u0301', '👩‍💻', '🇨🇳'])('does not cut inside %s', (character) => {
    const [line] = renderWithScreen([`${'x'.repeat(499)}${character}tail`], size)
    expect(line).toBe(`${'x'.repeat(499)}… [+${Array.from(character).length + 4} characters]`)
  })

  it.each([
    ['no line end', '', 'x'],
    ['only CR', '', 'frame\r'],
    ['combining marks', 'e', '\u0301'],
    ['one title', '\x1b]0;', 'x'],
    ['one parameter', '\x1b[', '9'],
    ['parameters', '\x1b[', '1;'],
  ])('stays small after 10 MB of %s', (_, start, unit) => {
    const screen = createScreen(size)
    const chunk = createChunk(unit.repeat(65_536 / Buffer.byteLength(unit)))
    writeScreen(screen, createChunk(start))
    for (let n = 0; n < 160; n++) expect(writeScreen(screen, chunk)).toEqual([])
    expect(JSON.stringify(screen).length).toBeLessThan(20_000)
  })

  it('stays small under huge counts', () => {
    const screen = createScreen(size)
    for (const final of '@ABCDEFGHILMPSTXZabder')
      writeScreen(screen, createChunk(`x\x1b[99999999999;99999999999${final}y`))
    expect(JSON.stringify(screen).length).toBeLessThan(40_000)
  })

  it('returns the unfinished line under the cursor', () => {
    const screen = createScreen(size)
    const lineAfter = (text: string) => (writeScreen(screen, createChunk(text)), getCursorLine(screen))
    expect(lineAfter('Cloning\r\nUsername: ')).toBe('Username:')
    expect(lineAfter('\r\n')).toBe('')
    expect(lineAfter(`${'x'.repeat(200)}? `)).toBe(`${'x'.repeat(200)}?`)
  })

  it('starts a new line after lost output', () => {
    const screen = createScreen(size)
    writeScreen(screen, createChunk('0 err\x1b]0;cut'))
    writeScreen(screen, { ...createChunk('ors ahead'), gapBefore: true })
    expect(getScreenLines(screen)).toEqual(['0 err', 'ors ahead'])
  })
})

describe('the screen', () => {
  it('keeps a sequence on stdout whole when stderr comes in between', () => {
    const screen = createScreen()
    for (const chunk of [
      createChunk('\x1b[3'),
      { text: 'warning\n', channel: 'stderr' } as const,
      createChunk('1mred\n'),
    ]) {
      writeScreen(screen, chunk)
    }
    expect(getScreenLines(screen)).toEqual(['warning', 'red'])
  })

  it('addresses rows from the scroll region in origin mode', () => {
    expect(renderWithScreen(['a\r\nb\r\nc\x1b[2;3r\x1b[?6hB\x1b[9;1HC'], TMON_SIZE)).toEqual(['a', 'B', 'C'])
  })

  it('keeps the tab stops that a program sets', () => {
    expect(renderWithScreen(['\x1b[3g\x1b[4G\x1bH\x1b[6G\x1bH\x1b[g\ra\tb\tc'], { columns: 8, rows: 2 })).toEqual([
      'a  b   c',
    ])
  })

  it('empties the other half of a wide character that an insertion or deletion splits', () => {
    expect(renderWithScreen(['错误x\x1b[2G\x1b[P\r\n错误x\x1b[2G\x1b[@'], TMON_SIZE)).toEqual([' 误x', '   误x'])
  })

  it('runs as a stream that says when the scrollback was erased', () => {
    const chunks = Stream.make(createChunk('a\r\nb\r\nc\r\n'), createChunk('\x1b[2J\x1b[3J\x1b[Hd'))
    expect(
      Effect.runSync(Stream.runCollect(renderLines(chunks, () => createScreen({ columns: 10, rows: 2 })))),
    ).toEqual([
      { erasedScrollback: false, lines: ['a'] },
      { erasedScrollback: true, lines: [] },
      { erasedScrollback: false, lines: ['d'] },
    ])
  })
})
