/** A row of cells, held as one string: printing at its end or over all of it, as most output does, copies nothing. */
import { fitText, shrinkExtent, type TextExtent } from './width.ts'

/** A cell that was erased or never written. Unlike a space, it is no part of the text when it ends a wrapped row. */
const EMPTY = '\0'
const EMPTY_RUN = /\0+/y

/** `repeat` builds a tree of pieces that is slow to flatten, so runs are cut from one long string. */
function createRunGenerator(character: string): (count: number) => string {
  let longest = ''
  return (count) => {
    if (longest.length < count) longest = character.repeat(count)
    return longest.slice(0, count)
  }
}

const getSpaces = createRunGenerator(' ')
const getEmptyCells = createRunGenerator(EMPTY)

/** With the allowance below, this bounds a row under an endless run of combining marks. */
const MAX_UNITS_PER_CELL = 4
const SPARE_UNITS = 32

export interface Row {
  /** Where nothing wraps, a space serves as an empty cell and saves replacing it later. */
  readonly canWrap: boolean
  text: string
  width: number
  /** Every cell is one UTF-16 unit, so a column is an index. */
  isNarrow: boolean
  mayHaveEmptyCells: boolean
  /** It goes on from the row above, which ran out of columns. */
  isWrapped: boolean
  /** Characters past the last column that a pipe keeps. */
  overflow: number
  /** The text before the last edit of a row that is not narrow. The next is usually near, so measuring starts here. */
  cachedPrefix: TextExtent
}

const EMPTY_EXTENT: TextExtent = { end: 0, width: 0 }

export const createRow = (canWrap: boolean): Row => ({
  canWrap,
  text: '',
  width: 0,
  isNarrow: true,
  mayHaveEmptyCells: false,
  isWrapped: false,
  overflow: 0,
  cachedPrefix: EMPTY_EXTENT,
})

export function clearRow(row: Row): void {
  row.text = ''
  row.width = row.overflow = 0
  row.cachedPrefix = EMPTY_EXTENT
  row.isNarrow = true
  row.mayHaveEmptyCells = row.isWrapped = false
}

export function getRowText({ text, mayHaveEmptyCells }: Row): string {
  if (!mayHaveEmptyCells) return text
  let visibleText = ''
  let copiedTo = 0
  for (let start; (start = text.indexOf(EMPTY, copiedTo)) >= 0;) {
    visibleText += text.slice(copiedTo, start)
    EMPTY_RUN.lastIndex = start
    EMPTY_RUN.test(text)
    copiedTo = EMPTY_RUN.lastIndex
    if (copiedTo < text.length) visibleText += getSpaces(copiedTo - start)
  }
  return visibleText + text.slice(copiedTo)
}

export function overwriteCells(row: Row, column: number, text: string, width: number, isNarrow: boolean): void {
  if (column === 0 && width >= row.width) {
    row.text = text
    row.cachedPrefix = EMPTY_EXTENT
    row.isNarrow = isNarrow
    row.mayHaveEmptyCells = false
  } else {
    row.text =
      column === row.width ? row.text + text : getCellsBefore(row, column) + text + getCellsFrom(row, column + width)
    row.isNarrow &&= isNarrow
  }
  if (column + width > row.width) row.width = column + width
}

/** Adds a character without width to the cell on the left of `column`. */
export function appendCombining(row: Row, column: number, mark: string): void {
  if (column === 0 || column > row.width || row.text.length > row.width * MAX_UNITS_PER_CELL + SPARE_UNITS) return
  if (column === row.width) row.text += mark
  else {
    row.cachedPrefix = measurePrefix(row, column)
    const { end } = row.cachedPrefix
    row.text = row.text.slice(0, end) + mark + row.text.slice(end)
  }
  row.isNarrow = false
}

/** The character that ends just before `column`, with its marks. */
export function getCharacterBefore(row: Row, column: number): string {
  if (column === 0 || column > row.width) return ''
  return row.text.slice(measurePrefix(row, column - 1).end, measurePrefix(row, column).end)
}

export function truncateRow(row: Row, column: number): void {
  if (column >= row.width) return
  row.text = getCellsBefore(row, column)
  row.width = column
  if (column === 0) {
    row.isNarrow = true
    row.mayHaveEmptyCells = false
  }
}

/** Puts `inserted` empty cells in place of `removed` cells, and shifts the rest. */
export function spliceCells(row: Row, column: number, removed: number, inserted: number): void {
  if (column + removed >= row.width) return truncateRow(row, column)
  row.text = getCellsBefore(row, column) + createEmptyCells(row, inserted) + getCellsFrom(row, column + removed)
  row.width += inserted - removed
}

function createEmptyCells(row: Row, count: number): string {
  if (count === 0 || !row.canWrap) return getSpaces(count)
  row.mayHaveEmptyCells = true
  return getEmptyCells(count)
}

/** The longest start of the row that fits in `column` cells. */
function measurePrefix({ text, cachedPrefix }: Row, column: number): TextExtent {
  const start = 2 * column < cachedPrefix.width ? EMPTY_EXTENT : shrinkExtent(text, cachedPrefix, column)
  const { end, width } = fitText(text, start.end, column - start.width)
  return { end, width: start.width + width }
}

/** Exactly `column` cells. Half a wide character becomes an empty cell, here and in `getCellsFrom`. */
function getCellsBefore(row: Row, column: number): string {
  if (column === 0) {
    row.cachedPrefix = EMPTY_EXTENT
    return ''
  }
  if (column >= row.width) return row.text + createEmptyCells(row, column - row.width)
  if (row.isNarrow) return row.text.slice(0, column)
  row.cachedPrefix = measurePrefix(row, column)
  const { end, width } = row.cachedPrefix
  return row.text.slice(0, end) + createEmptyCells(row, column - width)
}

function getCellsFrom(row: Row, column: number): string {
  if (column >= row.width) return ''
  if (row.isNarrow) return row.text.slice(column)
  const { end, width } = measurePrefix(row, column)
  return width === column
    ? row.text.slice(end)
    : createEmptyCells(row, 1) + row.text.slice(fitText(row.text, end, 2).end)
}
