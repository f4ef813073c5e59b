/** What text and control characters do to the grid. */
import { advanceRow, getCursorRow, type Grid, moveTo, cancelPendingWrap, moveToTabStop } from './grid.ts'
import { appendCombining, overwriteCells, spliceCells, truncateRow } from './row.ts'
import { countCharacters } from '../shared/unicode.ts'
import { fitText, getWidth } from './width.ts'

/** What the characters from 0x60 to 0x7e stand for in the DEC line-drawing set. */
const LINE_DRAWING = '◆▒␉␌␍␊°±␤␋┘┐┌└┼⎺⎻─⎼⎽├┤┴┬│≤≥π≠£·'

/** ASCII, and the lines and blocks that bars are drawn with: one unit and one cell each. */
const NARROW_RUN = /[ -~\u2500-\u259f]*/y
/** A regular expression is slower to start than a loop and much faster once it runs, so it takes only long runs. */
const UNITS_BEFORE_REGEXP = 16

/** Prints up to the next ESC, each run of visible characters in one step. Returns where it stopped. */
export function printText(grid: Grid, source: string, from: number): number {
  let at = from
  while (at < source.length) {
    const code = source.charCodeAt(at)
    if (code === 0x1b) break
    if (isControl(code)) {
      applyControl(grid, code)
      at++
    } else if (code < 0x7f || isDrawing(code)) {
      const end = findNarrowRunEnd(source, at + 1)
      printRun(grid, source.slice(at, end), end - at, true)
      at = end
    } else at = printOtherRun(grid, source, at)
  }
  return at
}

const isControl = (code: number): boolean => code < 0x20 || (code >= 0x7f && code < 0xa0)
const isDrawing = (code: number): boolean => code >= 0x2500 && code <= 0x259f

function findNarrowRunEnd(source: string, from: number): number {
  const limit = Math.min(source.length, from + UNITS_BEFORE_REGEXP)
  for (let at = from; at < limit; at++) {
    const code = source.charCodeAt(at)
    if (code < 0x20 || (code >= 0x7f && !isDrawing(code))) return at
  }
  NARROW_RUN.lastIndex = limit
  NARROW_RUN.test(source)
  return NARROW_RUN.lastIndex
}

/** Prints one mark, or any characters up to the next mark or control. Returns where it stopped. */
function printOtherRun(grid: Grid, source: string, from: number): number {
  let at = from
  let runWidth = 0
  let isNarrow = true
  while (at < source.length) {
    let code = source.charCodeAt(at)
    if (isControl(code)) break
    if (code >= 0xd800) code = source.codePointAt(at) ?? 0
    const width = code < 0x7f ? 1 : getWidth(code)
    if (width === 0) {
      if (at > from) break
      const mark = String.fromCodePoint(code)
      if (grid.x <= grid.columns) appendCombining(getCursorRow(grid), grid.x, mark)
      return at + mark.length
    }
    if (width === 2 || code > 0xffff) isNarrow = false
    runWidth += width
    at += code > 0xffff ? 2 : 1
  }
  printRun(grid, source.slice(from, at), runWidth, isNarrow)
  return at
}

function applyControl(grid: Grid, code: number): void {
  if (code === 0x0d) grid.x = 0
  else if (code >= 0x0a && code <= 0x0c) {
    if (advanceRow(grid)) getCursorRow(grid).isWrapped = false
    if (grid.isPipe) grid.x = 0
    else cancelPendingWrap(grid)
  } else if (code === 0x09) moveToTabStop(grid, 1)
  else if (code === 0x08) {
    cancelPendingWrap(grid)
    moveTo(grid, grid.x - 1, grid.y)
  }
}

function printRun(grid: Grid, run: string, width: number, isNarrow: boolean): void {
  const text = grid.isLineDrawing ? run.replace(/[`-~]/g, (key) => LINE_DRAWING.charAt(key.charCodeAt(0) - 0x60)) : run
  if (grid.x + width <= grid.columns) writeCells(grid, text, width, isNarrow)
  else printPastEdge(grid, text, isNarrow)
}

function writeCells(grid: Grid, text: string, width: number, isNarrow: boolean): void {
  const row = getCursorRow(grid)
  if (grid.isInsertMode) insertCells(grid, width)
  overwriteCells(row, grid.x, text, width, isNarrow)
  grid.x += width
}

export function insertCells(grid: Grid, count: number): void {
  const row = getCursorRow(grid)
  spliceCells(row, grid.x, 0, Math.min(count, grid.columns))
  truncateRow(row, grid.columns)
}

function printPastEdge(grid: Grid, text: string, isNarrow: boolean): void {
  for (let at = 0; ;) {
    const freeColumns = Math.max(0, grid.columns - grid.x)
    const narrowWidth = Math.min(freeColumns, text.length - at)
    const { end, width } = isNarrow ? { end: at + narrowWidth, width: narrowWidth } : fitText(text, at, freeColumns)
    if (width > 0) writeCells(grid, text.slice(at, end), width, isNarrow)
    at = end
    if (at === text.length) return
    if (grid.isPipe) return countOverflow(grid, text.slice(at))
    if (grid.isAutoWrap) {
      truncateRow(getCursorRow(grid), grid.x)
      advanceRow(grid)
      getCursorRow(grid).isWrapped = true
      grid.x = 0
    } else {
      // Each further character lands on the last cell, where a wide one has no room.
      grid.x = grid.columns - 1
      const codePoint = text.codePointAt(at) ?? 0
      if (getWidth(codePoint) === 2) at += codePoint > 0xffff ? 2 : 1
    }
  }
}

/** Past the kept columns of a pipe, `x` goes up by one for each character. */
function countOverflow(grid: Grid, text: string): void {
  const row = getCursorRow(grid)
  const start = Math.max(grid.x, grid.columns)
  const visible = text.trimEnd()
  const count = countCharacters(visible)
  if (count > 0) row.overflow = Math.max(row.overflow, start - grid.columns + count)
  grid.x = start + count + text.length - visible.length
}
