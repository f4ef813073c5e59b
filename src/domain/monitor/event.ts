import type { Quoted } from '../notice/notice.ts'
import { MAX_QUOTED_LINE_CHARS } from '../notice/quotation.ts'
import { copyString } from '../shared/unicode.ts'
import { findCharacterStart } from '../terminal/line-assembler.ts'

/** A long trace keeps this many context lines at each end. */
const CONTEXT_LINES_AT_EACH_END = 14
const MAX_CONTEXT_LINE_CHARS = 240
/** A match further into a long line is moved to the front, so that no later truncation removes it. */
const MAX_MATCH_COLUMN = 200
const LONG_LINE_CHARS = 400
const EXCERPT_MARGIN_CHARS = 70

export interface EventLine {
  readonly text: string
  /** Where the pattern matched. Absent in a context line, whose `text` is a slice that retains its whole block. */
  readonly column?: number
}

interface EventOrigin {
  readonly member: string | undefined
  /** Its context is a trace, which is part of its identity. Otherwise it is a fixed number of neighbouring lines. */
  readonly isTrace: boolean
  /** It is one frame of a line that is overwritten, such as a progress bar. */
  readonly isRedraw: boolean
  /** The source's offset before the read that had its first match. */
  readonly offset: number
  readonly matchedAt: number
}

/** One or more matching lines with their context. */
export interface MatchEvent extends EventOrigin {
  readonly lines: ReadonlyArray<EventLine>
  readonly matchedLines: ReadonlyArray<EventLine>
}

export function createEvent(allLines: ReadonlyArray<EventLine>, origin: EventOrigin): MatchEvent {
  const hasContext = allLines.length > 1
  const lines = hasContext ? allLines.filter((line) => isMatched(line) || line.text.trim() !== '') : allLines
  const matchedLines = hasContext ? lines.filter(isMatched) : lines
  const { member, isTrace, isRedraw, offset, matchedAt } = origin
  return { member, isTrace, isRedraw, offset, matchedAt, lines, matchedLines }
}

const isMatched = ({ column }: EventLine): boolean => column !== undefined

/** The text that tells this event from others. */
export const getIdentityText = ({ isTrace, lines, matchedLines }: MatchEvent): string =>
  lines.length === 1 ? lines[0]!.text : (isTrace ? lines : matchedLines).map(({ text }) => text).join('\n')

export function formatLine({ text, column }: EventLine, member: string | undefined): string {
  if (column !== undefined && member === undefined && text.length <= LONG_LINE_CHARS) return text
  const cut = (index: number) => findCharacterStart(text, index)
  const excerpt =
    column !== undefined && column > MAX_MATCH_COLUMN && text.length > LONG_LINE_CHARS
      ? `${text.slice(0, cut(EXCERPT_MARGIN_CHARS))} … ${text.slice(cut(column - EXCERPT_MARGIN_CHARS))}`
      : text
  const maxChars = column === undefined ? MAX_CONTEXT_LINE_CHARS : MAX_QUOTED_LINE_CHARS
  const shown = excerpt.length > maxChars ? `${excerpt.slice(0, findCharacterStart(excerpt, maxChars - 1))}…` : excerpt
  // A slice would retain its whole block for as long as the line is pending.
  return copyString(member === undefined ? shown : `[${member}] ${shown}`)
}

/** One line for a repeated event: its last match, and the exception if the pattern matched only `Traceback`. */
export function formatRepeat({ lines, matchedLines, member, isTrace }: MatchEvent): string {
  const [matched, last] = [matchedLines.at(-1)!, lines.at(-1)!]
  const hasException = isTrace && matched !== last && /^\S/.test(last.text)
  return formatLine(matched, member) + (hasException ? ` … ${formatLine(last, undefined)}` : '')
}

/** Every matching line, and both ends of a trace. `maxContextLines` is for each end. */
export function quoteEvent(
  { lines, member, isTrace }: MatchEvent,
  maxContextLines = isTrace ? CONTEXT_LINES_AT_EACH_END : Infinity,
): Array<Quoted> {
  const quoted: Array<Quoted> = []
  let omittedCount = 0
  for (const [index, line] of lines.entries()) {
    if (!isMatched(line) && index >= maxContextLines && index < lines.length - maxContextLines) omittedCount++
    else {
      if (omittedCount > 0 && maxContextLines > 0) quoted.push({ leftOut: omittedCount })
      omittedCount = 0
      quoted.push(formatLine(line, member))
    }
  }
  return quoted
}
