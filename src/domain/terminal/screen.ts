/**
 * Output as a person sees it. The screen keeps no scrollback: a task's whole output is the lines that `writeScreen`
 * returned since `erasedScrollback` was last set, followed by `getScreenLines`.
 */
import * as Stream from 'effect/Stream'
import type { OutputChunk } from '../shared/chunk.ts'
import { cloneGrid, getCursorRow, type Grid, createGrid, type Size } from './grid.ts'
import { addRow, finishLine, type Line, createLine } from './line.ts'
import { cloneParser, type Handler, createParser, parseText, type Parser } from './parser.ts'
import { printText } from './print.ts'
import type { Row } from './row.ts'
import { applyCsi, applyEscape } from './sequences.ts'
import { copyString } from '../shared/unicode.ts'

/** Rows are slices of the chunks they came from. After a chunk this long they are copied, so that it can be freed. */
const MAX_PINNED_CHUNK = 16_384

export interface Screen {
  readonly grid: Grid
  stdout: Parser
  stderr: Parser
  /** The last write erased the scrollback, as `clear` does: the lines that earlier writes returned are gone. */
  erasedScrollback: boolean
}

export const GRID_HANDLER: Handler<Grid> = { text: printText, escape: applyEscape, csi: applyCsi }

/** Without a size it is a pipe: nothing wraps, and LF implies CR. */
export const createScreen = (size?: Size): Screen => ({
  grid: createGrid(size),
  stdout: createParser(),
  stderr: createParser(),
  erasedScrollback: false,
})

export const cloneScreen = (screen: Screen): Screen => ({
  grid: cloneGrid(screen.grid),
  stdout: cloneParser(screen.stdout),
  stderr: cloneParser(screen.stderr),
  erasedScrollback: screen.erasedScrollback,
})

/** Returns the lines that can no longer change: joined, cut to length, and none of them blank. */
export function writeScreen(screen: Screen, chunk: OutputChunk, handler = GRID_HANDLER): string[] {
  const { grid } = screen
  const finished: string[] = []
  grid.finished = finished
  grid.erasedScrollback = false
  if (chunk.gapBefore) resumeAfterGap(screen)
  parseText(chunk.channel === 'stdout' ? screen.stdout : screen.stderr, chunk.text, handler, grid)
  screen.erasedScrollback = grid.erasedScrollback
  if (chunk.text.length > MAX_PINNED_CHUNK) {
    for (const kept of [grid.scrolledLine, ...grid.buffer.rows, ...(grid.normalBuffer?.rows ?? [])])
      kept.text = copyString(kept.text)
  }
  return finished
}

/** The lines that `writeScreen` has not returned yet. */
export const getScreenLines = ({ grid }: Screen): string[] => joinRows({ ...grid.scrolledLine }, grid.buffer.rows)

/** The line under the cursor; '' after a newline. */
export function getCursorLine({ grid }: Screen): string {
  const { rows } = grid.buffer
  let first = grid.y
  let last = grid.y
  while (first >= 0 && rows[first]?.isWrapped) first--
  while (rows[last + 1]?.isWrapped) last++
  return (
    joinRows(first < 0 ? { ...grid.scrolledLine } : createLine(), rows.slice(Math.max(0, first), last + 1))[0] ?? ''
  )
}

export interface Rendered {
  /** The lines of all earlier elements were erased. */
  readonly erasedScrollback: boolean
  readonly lines: ReadonlyArray<string>
}

/** Finished lines as they leave the screen, and at the end the lines still on it. */
export const renderLines = <E, R>(chunks: Stream.Stream<OutputChunk, E, R>, start: () => Screen = createScreen) =>
  Stream.mapAccum(
    chunks,
    start,
    (screen, chunk): [Screen, Rendered[]] => {
      const lines = writeScreen(screen, chunk)
      const { erasedScrollback } = screen
      return [screen, erasedScrollback || lines.length > 0 ? [{ erasedScrollback, lines }] : []]
    },
    { onHalt: (screen) => [{ erasedScrollback: false, lines: getScreenLines(screen) }] },
  )

/** What follows lost output goes on a line of its own, so that two fragments never read as one line. */
function resumeAfterGap(screen: Screen): void {
  screen.stdout = createParser()
  screen.stderr = createParser()
  if (getCursorRow(screen.grid).width > 0) printText(screen.grid, '\r\n', 0)
}

function joinRows(line: Line, rows: ReadonlyArray<Row>): string[] {
  const lines: string[] = []
  for (const row of rows) addRow(line, row, lines)
  finishLine(line, lines)
  return lines
}
