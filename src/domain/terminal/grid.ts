/** The addressable area of a terminal: its rows, cursor and modes, and how they move and scroll. */
import { addRow, KEPT_LINE_UNITS, type Line, createLine } from './line.ts'
import { clearRow, createRow, type Row } from './row.ts'
import { copyString } from '../shared/unicode.ts'

/** How far up a program that writes to a pipe can move its cursor. */
export const PIPE_ROWS = 50
const MAX_COLUMNS = 1000
const MAX_ROWS = 500
const TAB_WIDTH = 8

export interface Size {
  readonly columns: number
  readonly rows: number
}

/** What the normal and the alternate screen each have for themselves. */
interface ScreenBuffer {
  readonly rows: Row[]
  /** The first and last row of the scroll region. */
  top: number
  bottom: number
  savedX: number
  savedY: number
}

export interface Grid {
  readonly isPipe: boolean
  /** In a pipe, the columns that are kept. What goes past them is counted. */
  readonly columns: number
  buffer: ScreenBuffer
  /** The normal buffer, while the alternate one is active. */
  normalBuffer: ScreenBuffer | undefined
  /** Equals `columns` after the last cell was printed, until the next character wraps. */
  x: number
  y: number
  tabStops: ReadonlyArray<number>
  isAutoWrap: boolean
  isInsertMode: boolean
  /** Rows are addressed from the top of the scroll region. */
  isOriginMode: boolean
  isLineDrawing: boolean
  /** The newest line to have scrolled off. It waits here because the top row may be its continuation. */
  scrolledLine: Line
  /** The lines that the current write has finished. */
  finished: string[]
  /** The last write erased the scrollback: every line that earlier writes returned is gone from the terminal. */
  erasedScrollback: boolean
}

const clamp = (value: number, min: number, max: number): number => Math.max(min, Math.min(max, value))

const createScreenBuffer = (height: number, isPipe: boolean): ScreenBuffer => ({
  rows: Array.from({ length: height }, () => createRow(!isPipe)),
  top: 0,
  bottom: height - 1,
  savedX: 0,
  savedY: 0,
})

const REGULAR_TAB_STOPS = Array.from({ length: KEPT_LINE_UNITS / TAB_WIDTH }, (_, index) => index * TAB_WIDTH)

export function createGrid(size: Size | undefined): Grid {
  // Two columns at least, so that a wide character fits.
  const columns = size ? clamp(Math.trunc(size.columns) || 0, 2, MAX_COLUMNS) : KEPT_LINE_UNITS
  return {
    isPipe: size === undefined,
    columns,
    buffer: createScreenBuffer(size ? clamp(Math.trunc(size.rows) || 0, 1, MAX_ROWS) : PIPE_ROWS, !size),
    normalBuffer: undefined,
    x: 0,
    y: 0,
    tabStops: REGULAR_TAB_STOPS,
    isAutoWrap: true,
    isInsertMode: false,
    isOriginMode: false,
    isLineDrawing: false,
    scrolledLine: createLine(),
    finished: [],
    erasedScrollback: false,
  }
}

const cloneScreenBuffer = (buffer: ScreenBuffer): ScreenBuffer => ({
  ...buffer,
  rows: buffer.rows.map((row) => ({ ...row, text: copyString(row.text) })),
})

export const cloneGrid = (grid: Grid): Grid => ({
  ...grid,
  buffer: cloneScreenBuffer(grid.buffer),
  normalBuffer: grid.normalBuffer && cloneScreenBuffer(grid.normalBuffer),
  scrolledLine: { ...grid.scrolledLine, text: copyString(grid.scrolledLine.text) },
  finished: [],
})

/** Every move keeps the cursor on a row. */
export const getCursorRow = (grid: Grid): Row => grid.buffer.rows[grid.y] as Row

export function moveTo(grid: Grid, x: number, y: number): void {
  const { buffer, columns } = grid
  grid.x = clamp(x, 0, grid.isPipe ? Math.max(grid.x, columns - 1) : columns - 1)
  grid.y = grid.isOriginMode ? clamp(y, buffer.top, buffer.bottom) : clamp(y, 0, buffer.rows.length - 1)
}

/** Takes the cursor back onto the last cell if a wrap is pending. */
export function cancelPendingWrap(grid: Grid): void {
  if (grid.x >= grid.columns && !grid.isPipe) grid.x = grid.columns - 1
}

/** Stops at the edge of the scroll region that lies ahead. */
export function moveVertically(grid: Grid, by: number): void {
  const { y, buffer } = grid
  moveTo(
    grid,
    grid.x,
    clamp(y + by, y >= buffer.top ? buffer.top : 0, y <= buffer.bottom ? buffer.bottom : buffer.rows.length),
  )
}

export const getAddressedRow = (grid: Grid, row: number): number => (grid.isOriginMode ? grid.buffer.top + row : row)

/** Goes one row down, scrolling at the end of the region. False if the cursor is stuck on the last row below it. */
export function advanceRow(grid: Grid): boolean {
  const { buffer } = grid
  if (grid.y !== buffer.bottom) {
    if (grid.y === buffer.rows.length - 1) return false
    grid.y++
    return true
  }
  if (buffer.top === 0 && !grid.normalBuffer) {
    addRow(grid.scrolledLine, buffer.rows[0] as Row, grid.finished)
    if (buffer.savedY > 0) buffer.savedY--
  }
  const isWholeScreen = buffer.top === 0 && buffer.bottom === buffer.rows.length - 1
  if (!isWholeScreen) scrollRegion(grid, buffer.top, 1)
  else {
    const row = buffer.rows.shift() as Row
    clearRow(row)
    buffer.rows.push(row)
  }
  return true
}

/** Moves the rows from `top` to the end of the region up, or down for a negative count. What is pushed out is lost. */
export function scrollRegion({ buffer: { rows, bottom } }: Grid, top: number, by: number): void {
  const count = Math.min(Math.abs(by), bottom - top + 1)
  const upper = top
  const lower = bottom + 1 - count
  const recycled = rows.splice(by > 0 ? upper : lower, count)
  recycled.forEach(clearRow)
  rows.splice(by > 0 ? lower : upper, 0, ...recycled)
}

export function moveToTabStop(grid: Grid, count: number): void {
  const { x, columns, tabStops } = grid
  if (x >= columns) {
    if (grid.isPipe && count > 0) grid.x++
    return
  }
  const nextStopIndex = tabStops.findIndex((stop) => (count > 0 ? stop > x : stop >= x))
  const index = (nextStopIndex < 0 ? tabStops.length : nextStopIndex) + (count > 0 ? count - 1 : count)
  grid.x = index < 0 ? 0 : Math.min(tabStops[index] ?? columns, columns - 1)
}

export function saveCursor(grid: Grid): void {
  grid.buffer.savedX = grid.x
  grid.buffer.savedY = grid.y
}

export const restoreCursor = (grid: Grid): void => moveTo(grid, grid.buffer.savedX, grid.buffer.savedY)

export function setAlternateScreen(grid: Grid, isShown: boolean): void {
  if (isShown === (grid.normalBuffer !== undefined)) return
  const { buffer, normalBuffer } = grid
  grid.buffer = normalBuffer ?? createScreenBuffer(buffer.rows.length, grid.isPipe)
  grid.normalBuffer = normalBuffer ? undefined : buffer
}

export function eraseScrollback(grid: Grid): void {
  if (grid.normalBuffer) return
  grid.scrolledLine = createLine()
  grid.finished.length = 0
  grid.erasedScrollback = true
}

export function resetModes(grid: Grid): void {
  const { buffer } = grid
  buffer.top = buffer.savedX = buffer.savedY = 0
  buffer.bottom = buffer.rows.length - 1
  grid.isAutoWrap = true
  grid.isInsertMode = grid.isOriginMode = grid.isLineDrawing = false
}

export function resetAll(grid: Grid): void {
  setAlternateScreen(grid, false)
  resetModes(grid)
  eraseScrollback(grid)
  grid.buffer.rows.forEach(clearRow)
  grid.x = grid.y = 0
  grid.tabStops = REGULAR_TAB_STOPS
}
