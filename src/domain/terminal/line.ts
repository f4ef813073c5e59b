/** A line as the reader gets it: wrapped rows joined, trimmed, and cut to length. */
import { type Row, getRowText } from './row.ts'
import { countCharacters, copyString } from '../shared/unicode.ts'

export const MAX_LINE_CHARACTERS = 500

/** Enough UTF-16 units for the longest line, and to see whether its last character goes on. */
export const KEPT_LINE_UNITS = 2 * MAX_LINE_CHARACTERS + 24

export interface Line {
  text: string
  /** Characters after `text` that were only counted, up to the last visible one. */
  overflowCount: number
  /** Blanks after those, which count only if something visible follows. */
  trailingBlankCount: number
}

export const createLine = (): Line => ({ text: '', overflowCount: 0, trailingBlankCount: 0 })

/** Joins `row` to the line. A row that is not wrapped begins the next line, and the last one goes to `finished`. */
export function addRow(line: Line, row: Row, finished: string[]): void {
  const text = getRowText(row)
  if (!row.isWrapped) {
    finishLine(line, finished)
    line.text = text
    line.overflowCount = row.overflow
    line.trailingBlankCount = 0
  } else if (line.text.length < KEPT_LINE_UNITS) line.text += text
  else {
    const visible = text.trimEnd()
    if (visible !== '') {
      line.overflowCount += line.trailingBlankCount + countCharacters(visible)
      line.trailingBlankCount = 0
    }
    line.trailingBlankCount += text.length - visible.length
  }
}

export function finishLine({ text, overflowCount }: Line, finished: string[]): void {
  if (text === '' && overflowCount === 0) return
  // Trimming a joined string copies it, which also detaches the line from its chunk.
  const trimmed = overflowCount === 0 ? `${text} `.trimEnd() : text
  if (trimmed.length > MAX_LINE_CHARACTERS || overflowCount > 0) finished.push(truncateLine(trimmed, overflowCount))
  else if (trimmed !== '') finished.push(trimmed)
}

function truncateLine(text: string, overflowCount: number): string {
  const end = findTruncationIndex(text)
  const omittedCount = countCharacters(text.slice(end)) + overflowCount
  return omittedCount === 0 ? text : copyString(`${text.slice(0, end)}… [+${omittedCount} characters]`)
}

let graphemes: Intl.Segmenter | undefined

function findTruncationIndex(text: string): number {
  if (!/[^\0-\u02ff]/.test(text)) return MAX_LINE_CHARACTERS
  let end = 0
  for (let count = 0; count < MAX_LINE_CHARACTERS; count++) end += (text.codePointAt(end) ?? 0) > 0xffff ? 2 : 1
  // An accent, a flag or a joined emoji is one character to the reader.
  graphemes ??= new Intl.Segmenter()
  return graphemes.segment(text).containing(end)?.index || end
}
