import * as fc from 'fast-check'

const count = fc.oneof(fc.constant(''), fc.nat(6).map(String), fc.nat(24).map(String))
const createCsi = (finals: string) =>
  fc.tuple(count, fc.constantFrom(...Array.from(finals))).map(([n, final]) => `\x1b[${n}${final}`)
const createCsiWithPair = (finals: string) =>
  fc.tuple(count, count, fc.constantFrom(...Array.from(finals))).map(([a, b, final]) => `\x1b[${a};${b}${final}`)
const createWord = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), minLength: 1, maxLength: 25 })

const narrowText = createWord('a', 'b', 'q', 'X', '7', ' ', '█', 'é', 'e\u0301', '𝐀')
const wideText = createWord('a', ' ', '错', '误', '😀', 'e\u0301', '漢\u0301', '𠀀')
const controls = fc.constantFrom('\r', '\n', '\r\n', '\r\n', '\b', '\t', '\v', '\x07', '\0')
const invisible = fc.constantFrom(
  '\x1b[1;31m',
  '\x1b[38:5:9m',
  '\x1b[m',
  '\x1b[?25l',
  '\x1b[6n',
  '\x1b[>4;2m',
  '\x1b[2 q',
  '\x1b=',
  '\x1b[3\x18',
  '\x1b]0;标题\x07',
  '\x1b]8;;file:///a\x1b\\',
  '\x1bP1$r\x07x\x1b\\',
  '\x1b_note\x1b\\',
)
const moves = fc.oneof(
  createCsi('ABCDEFG`adeIZ'),
  createCsiWithPair('Hf'),
  fc.constantFrom('\x1bD', '\x1bE', '\x1b7', '\x1b8'),
)
// xterm.js keeps a stale saved cursor when it erases the scrollback or reopens the alternate screen, so both save anew.
const erasures = fc.constantFrom('\x1b[K', '\x1b[1K', '\x1b[2K', '\x1b[J', '\x1b[2J', '\x1b[3J\x1b7', '\x1b[?K')
const pageEdits = fc.oneof(
  createCsi('LMST'),
  createCsiWithPair('r'),
  fc.constantFrom('\x1bM', '\x1b[s', '\x1b[u', '\x1b[2;3H\x1b[1J'),
)
const modes = fc.constantFrom(
  '\x1b[4h',
  '\x1b[4l',
  '\x1b[?7l',
  '\x1b[?7h',
  '\x1b[!p',
  '\x1bc',
  '\x1b(0lqkx\x1b(B',
  '=\x1b[3b',
  '\x1b[?1049h\x1b7',
  '\x1b[r\x1b[?1049l',
  '\x1b[r\x1b[?47l',
)

const createProgram = (...parts: Array<fc.Arbitrary<string>>) =>
  fc.array(fc.oneof(...parts), { maxLength: 60, size: 'max' }).map((pieces) => pieces.join(''))

/** Well-formed output of the kinds on which terminals agree. */
export const terminalPrograms = {
  'every sequence over narrow text': createProgram(
    narrowText,
    narrowText,
    narrowText,
    controls,
    controls,
    invisible,
    moves,
    erasures,
    createCsi('@PX'),
    pageEdits,
    modes,
  ),
  'wide text that is moved over, erased and overwritten': createProgram(
    wideText,
    wideText,
    wideText,
    controls,
    controls,
    invisible,
    moves,
    erasures,
    createCsi('X'),
    pageEdits,
  ),
}

export const terminalSizes = fc.record({
  columns: fc.integer({ min: 4, max: 24 }),
  rows: fc.integer({ min: 3, max: 8 }),
})

/** Redraws as programs write them into a pipe: relative to the cursor, and within a few rows. */
export const pipeProgram = createProgram(
  wideText,
  narrowText,
  controls,
  controls,
  invisible,
  createCsi('ACDFG'),
  fc.constantFrom('\x1b[K', '\x1b[1K', '\x1b[2K', '\x1b[J'),
)
