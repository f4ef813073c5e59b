import assert from 'node:assert/strict'
import * as fc from 'fast-check'
import { createStyleLog, getLineStyles, recordStyles } from '../../src/domain/terminal/style-screen.ts'
import { MAX_LINE_CHARACTERS } from '../../src/domain/terminal/line.ts'
import { chunkSizes, splitIntoChunks, terminalNoise } from '../support/chunking.ts'
import { terminalPrograms, terminalSizes } from '../support/terminal-programs.ts'
import { renderWithScreen } from '../support/terminals.ts'

const binary = fc.uint8Array({ maxLength: 200, size: 'max' }).map((bytes) => new TextDecoder().decode(bytes))
const longRun = fc
  .tuple(fc.constantFrom('x', ' ', '错', '😀', '\u0301', 'e\u0301', '\t', '\b'), fc.nat(1200))
  .map(([unit, count]) => unit.repeat(count))
const output = fc
  .array(fc.oneof(terminalNoise, binary, longRun, ...Object.values(terminalPrograms)), { maxLength: 5 })
  .map((parts) => parts.join(''))

export default fc.property(
  output,
  fc.option(terminalSizes, { nil: undefined, freq: 2 }),
  chunkSizes,
  (text, size, sizes) => {
    const chunks = splitIntoChunks(text, sizes)
    const lines = renderWithScreen([text], size)
    assert.deepEqual(renderWithScreen(chunks, size), lines)
    for (const line of lines) {
      assert.ok(line.isWellFormed() && line.trim() !== '')
      assert.doesNotMatch(line, /\p{Cc}/u)
      assert.ok(Array.from(line.replace(/… \[\+\d+ characters\]$/, '')).length <= MAX_LINE_CHARACTERS)
    }
    const log = createStyleLog(size)
    for (const chunk of chunks) recordStyles(log, { text: chunk, channel: 'stdout' })
    for (const [index, spans] of (getLineStyles(log, lines, 0) ?? []).entries()) {
      const bounds = spans.flatMap(([start, end]) => [start, end])
      assert.ok(bounds.every((bound, at) => bound >= (bounds[at - 1] ?? 0) && bound <= lines[index]!.length))
    }
  },
)
