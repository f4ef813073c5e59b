/** What escape sequences do to the grid. Where terminals differ, this follows xterm.js. */
import {
  getAddressedRow,
  advanceRow,
  getCursorRow,
  eraseScrollback,
  type Grid,
  moveTo,
  moveVertically,
  resetAll,
  resetModes,
  restoreCursor,
  saveCursor,
  scrollRegion,
  cancelPendingWrap,
  setAlternateScreen,
  moveToTabStop,
} from './grid.ts'
import { getParameter, type Parser } from './parser.ts'
import { insertCells, printText } from './print.ts'
import { getCharacterBefore, clearRow, spliceCells, truncateRow } from './row.ts'

export function applyEscape(grid: Grid, final: string, marker: string): void {
  if (marker === '(') grid.isLineDrawing = final === '0'
  if (marker !== '') return
  switch (final) {
    case '7':
      return saveCursor(grid)
    case '8':
      return restoreCursor(grid)
    case 'D':
    case 'E':
      advanceRow(grid)
      return moveTo(grid, final === 'E' ? 0 : grid.x, grid.y)
    case 'M':
      if (grid.y !== grid.buffer.top) return moveTo(grid, grid.x, grid.y - 1)
      cancelPendingWrap(grid)
      return scrollRegion(grid, grid.y, -1)
    case 'H':
      if (grid.x >= grid.columns || grid.tabStops.includes(grid.x)) return
      grid.tabStops = [...grid.tabStops, grid.x].sort((a, b) => a - b)
      return
    case 'c':
      return resetAll(grid)
  }
}

export function applyCsi(grid: Grid, final: string, sequence: Parser): void {
  const { marker } = sequence
  const first = getParameter(sequence, 0)
  if (final === 'h' || final === 'l') {
    for (let index = 0; index < sequence.count; index++)
      setMode(grid, marker, getParameter(sequence, index), final === 'h')
  } else if (marker === '' || (marker === '?' && (final === 'J' || final === 'K'))) {
    applyPlain(grid, final, first, getParameter(sequence, 1))
  } else if (marker === '!' && final === 'p') resetModes(grid)
}

function applyPlain(grid: Grid, final: string, first: number, second: number): void {
  const count = first || 1
  switch (final) {
    case 'K':
      return eraseInLine(grid, first)
    case 'A':
      return moveVertically(grid, -count)
    case 'B':
      return moveVertically(grid, count)
    case 'G':
    case '`':
      return moveTo(grid, count - 1, grid.y)
    case 'H':
    case 'f':
      return moveTo(grid, (second || 1) - 1, getAddressedRow(grid, count - 1))
    case 'J':
      return eraseInDisplay(grid, first)
    case 'C':
    case 'a':
    case 'D':
      cancelPendingWrap(grid)
      return moveTo(grid, grid.x + (final === 'D' ? -count : count), grid.y)
    case 'E':
    case 'F':
      grid.x = 0
      return moveVertically(grid, final === 'E' ? count : -count)
    case 'd':
      return moveTo(grid, grid.x, getAddressedRow(grid, count - 1))
    case 'e':
      return moveTo(grid, grid.x, grid.y + count)
    case 'I':
    case 'Z':
      return moveToTabStop(grid, final === 'I' ? count : -count)
    case 'g':
      if (first === 0 || first === 3) grid.tabStops = grid.tabStops.filter((stop) => first === 0 && stop !== grid.x)
      return
    case '@':
      cancelPendingWrap(grid)
      return insertCells(grid, count)
    case 'P':
    case 'X':
      cancelPendingWrap(grid)
      return spliceCells(getCursorRow(grid), grid.x, count, final === 'X' ? count : 0)
    case 'L':
    case 'M':
      cancelPendingWrap(grid)
      if (grid.y < grid.buffer.top || grid.y > grid.buffer.bottom) return
      grid.x = 0
      return scrollRegion(grid, grid.y, final === 'M' ? count : -count)
    case 'S':
    case 'T':
      return scrollRegion(grid, grid.buffer.top, final === 'S' ? count : -count)
    case 'b':
      return repeatCharacter(grid, count)
    case 'r':
      return setScrollRegion(grid, count - 1, Math.min(second || Infinity, grid.buffer.rows.length) - 1)
    case 's':
      return saveCursor(grid)
    case 'u':
      return restoreCursor(grid)
  }
}

const TO_END = 0
const FROM_START = 1
const ALL = 2
const SCROLLBACK = 3

function eraseInLine(grid: Grid, part: number): void {
  const { x } = grid
  const row = getCursorRow(grid)
  if (part === ALL || (part === TO_END && x === 0)) clearRow(row)
  else if (part === FROM_START) spliceCells(row, 0, x + 1, x + 1)
  else if (part === TO_END) {
    truncateRow(row, x)
    row.overflow = Math.min(row.overflow, Math.max(0, x - grid.columns))
  }
}

function eraseInDisplay(grid: Grid, part: number): void {
  const { rows } = grid.buffer
  if (part === SCROLLBACK) eraseScrollback(grid)
  else if (part === ALL) rows.forEach(clearRow)
  else if (part === TO_END) {
    eraseInLine(grid, part)
    rows.slice(grid.y + 1).forEach(clearRow)
  } else if (part === FROM_START) {
    eraseInLine(grid, part)
    rows.slice(0, grid.y).forEach(clearRow)
    for (const row of rows.slice(grid.y, grid.y + (grid.x + 1 >= grid.columns ? 2 : 1))) row.isWrapped = false
  }
}

/** At most one row's worth, which is all that curses asks for, so that a few bytes cannot print pages. */
function repeatCharacter(grid: Grid, count: number): void {
  const text = getCharacterBefore(getCursorRow(grid), grid.x).repeat(Math.min(count, grid.columns))
  printText(grid, text, 0)
}

function setScrollRegion(grid: Grid, top: number, bottom: number): void {
  if (bottom <= top) return
  grid.buffer.top = top
  grid.buffer.bottom = bottom
  moveTo(grid, 0, 0)
}

const INSERT = 4
const ORIGIN = 6
const AUTO_WRAP = 7
const ALTERNATE = 47
const CLEARED_ALTERNATE = 1047
const SAVED_CURSOR = 1048
const ALTERNATE_WITH_SAVED_CURSOR = 1049

function setMode(grid: Grid, marker: string, mode: number, isOn: boolean): void {
  if (marker === '' && mode === INSERT) grid.isInsertMode = isOn
  if (marker !== '?') return
  if (mode === AUTO_WRAP) grid.isAutoWrap = isOn
  if (mode === ORIGIN) {
    grid.isOriginMode = isOn
    moveTo(grid, 0, 0)
  }
  const savesCursor = mode === SAVED_CURSOR || mode === ALTERNATE_WITH_SAVED_CURSOR
  if (savesCursor && isOn) saveCursor(grid)
  if (mode === ALTERNATE || mode === CLEARED_ALTERNATE || mode === ALTERNATE_WITH_SAVED_CURSOR)
    setAlternateScreen(grid, isOn)
  if (savesCursor && !isOn) restoreCursor(grid)
}
