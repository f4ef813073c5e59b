/**
 * The styles of a screen's lines, computed only on request so that plain rendering stays fast. The output is rendered a
 * second time with each character replaced by one of the same width and length whose code is the index of its style.
 */
import type { OutputChunk } from '../shared/chunk.ts'
import { copyString } from '../shared/unicode.ts'
import type { Grid, Size } from './grid.ts'
import type { Handler } from './parser.ts'
import { printText } from './print.ts'
import { createScreen, getScreenLines, GRID_HANDLER, writeScreen } from './screen.ts'
import { applySgr, type StyleSpan, type TextStyle } from './style.ts'
import { getWidth } from './width.ts'

/** Output that no request has rendered yet. Lines before it have no styles. */
const MAX_PENDING_CHARS = 64 * 1024
const MAX_PENDING_CHUNKS = 2048
const MAX_LINES = 2000
const MAX_STYLES = 1024
/** The first code of each range of substitutes, by UTF-16 length and then width. Each is a multiple of MAX_STYLES. */
const SUBSTITUTE_BASES = [
  [0xe000, 0x5000],
  [0xf0000, 0x20000],
] as const
const VISIBLE = /[^\s\p{Cc}]/gu
const VISIBLE_ASCII_RUN = /[!-~]+/g
const NON_ASCII = /[^\0-\x7f]/

export interface StyleLog {
  readonly size: Size | undefined
  /** Empty until the first escape character. */
  readonly pending: Array<OutputChunk>
  pendingChars: number
  renderer?: ReturnType<typeof createRenderer> | undefined
}

export const createStyleLog = (size?: Size): StyleLog => ({ size, pending: [], pendingChars: 0 })

export function recordStyles(log: StyleLog, chunk: OutputChunk): void {
  if (log.pending.length === 0 && !log.renderer && !chunk.text.includes('\x1b')) return
  log.pending.push(chunk)
  log.pendingChars += chunk.text.length
  trimStyleLog(log, MAX_PENDING_CHARS)
}

export function trimStyleLog(log: StyleLog, maxChars: number): void {
  const { pending } = log
  while (log.pendingChars > maxChars || pending.length > MAX_PENDING_CHUNKS) {
    const oldest = pending.shift()!
    log.pendingChars -= oldest.text.length
    log.renderer = undefined
    if (log.pendingChars >= maxChars / 2 || oldest.text.length <= maxChars / 2) continue
    const text = copyString(oldest.text.slice(-maxChars / 2))
    pending.unshift({ ...oldest, text })
    log.pendingChars += text.length
  }
}

function createRenderer(size: Size | undefined) {
  const screen = createScreen(size)
  const styles: Array<TextStyle> = [{}]
  const indexes = new Map([['{}', 0]])
  let finished: Array<string> = []
  let style: TextStyle = {}
  let styleIndex = 0

  function substitute(character: string): string {
    const base = SUBSTITUTE_BASES[character.length - 1]![getWidth(character.codePointAt(0)!) - 1]
    return base === undefined ? character : String.fromCodePoint(base + styleIndex)
  }

  function encodeText(text: string): string {
    if (NON_ASCII.test(text)) return text.replace(VISIBLE, substitute)
    return styleIndex === 0 ? text : text.replace(VISIBLE_ASCII_RUN, (run) => substitute('x').repeat(run.length))
  }

  const handler: Handler<Grid> = {
    ...GRID_HANDLER,
    readsColours: true,
    text(grid, source, from) {
      const escapeAt = source.indexOf('\x1b', from)
      const end = escapeAt < 0 ? source.length : escapeAt
      printText(grid, encodeText(source.slice(from, end)), 0)
      return end
    },
    csi(grid, final, sequence) {
      if (final !== 'm' || sequence.marker !== '') return GRID_HANDLER.csi(grid, final, sequence)
      style = applySgr(style, sequence.parameters.slice(0, sequence.count))
      const key = JSON.stringify(style)
      if (!indexes.has(key) && styles.length < MAX_STYLES) indexes.set(key, styles.push(style) - 1)
      styleIndex = indexes.get(key) ?? 0
    },
  }

  /** A span goes on over spaces and combining marks up to the next character with its style. */
  function decodeSpans(line: string): Array<StyleSpan> {
    const spans: Array<[number, number, TextStyle]> = []
    let previous = 0
    for (let at = 0; at < line.length; at++) {
      const code = line.codePointAt(at)!
      if (code === 0x20) continue
      const index = code > 0x7f && getWidth(code) === 0 ? previous : code >= 0x5000 ? code % MAX_STYLES : 0
      const end = at + (code > 0xffff ? 2 : 1)
      if (index > 0 && index === previous) spans.at(-1)![1] = end
      else if (index > 0) spans.push([at, end, styles[index] ?? {}])
      previous = index
      at = end - 1
    }
    return spans
  }

  return {
    write(chunk: OutputChunk): void {
      const lines = writeScreen(screen, chunk, handler)
      if (screen.erasedScrollback) finished = []
      for (const line of lines) finished.push(line)
      if (finished.length > 2 * MAX_LINES) finished = finished.slice(-MAX_LINES)
    },
    getLines: () => [...finished, ...getScreenLines(screen)],
    decodeSpans,
  }
}

/** The spans of each of `lines`, after which the output has `laterLineCount` more. Undefined if there are none. */
export function getLineStyles(log: StyleLog, lines: ReadonlyArray<string>, laterLineCount: number) {
  if (log.pending.length === 0 && !log.renderer) return undefined
  const renderer = (log.renderer ??= createRenderer(log.size))
  for (const chunk of log.pending.splice(0)) renderer.write(chunk)
  log.pendingChars = 0
  const encoded = renderer.getLines()
  const first = encoded.length - laterLineCount - lines.length
  // A log that began in the middle of the output may disagree about its first lines.
  const styles = lines.map((line, index) =>
    encoded[first + index]?.length === line.length ? renderer.decodeSpans(encoded[first + index]!) : [],
  )
  return styles.some((spans) => spans.length > 0) ? styles : undefined
}
