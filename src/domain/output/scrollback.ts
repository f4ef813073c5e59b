import type { StyleSpan } from '../terminal/style.ts'

export const SCROLLBACK_LINES = 2000
/** Small blocks keep the cost of a page, and of dropping old lines, independent of how the output arrived. */
const BLOCK_LINES = 50
/** What V8 spends on a block besides its text. */
const BLOCK_OVERHEAD_BYTES = 80

interface Block {
  readonly text: string
  readonly count: number
}

/** The newest lines of some output. Lines are numbered from the start of the output. */
export interface Scrollback {
  readonly blocks: Array<Block>
  /** The number of the oldest line held. */
  first: number
  /** The number of the next line to come. */
  end: number
  bytes: number
}

export interface LineRange {
  readonly first: number
  readonly lines: ReadonlyArray<string>
  /** On request, the spans of each line. Absent if no line has a style. */
  readonly styles?: ReadonlyArray<ReadonlyArray<StyleSpan>>
}

export const createScrollback = (first = 0): Scrollback => ({ blocks: [], first, end: first, bytes: 0 })

const getBlockBytes = (block: Block): number => BLOCK_OVERHEAD_BYTES + 2 * block.text.length

export function clearScrollback(scrollback: Scrollback, first = 0): void {
  scrollback.blocks.length = scrollback.bytes = 0
  scrollback.first = scrollback.end = first
}

export function appendLines(scrollback: Scrollback, lines: ReadonlyArray<string>): void {
  const skipped = Math.max(0, lines.length - SCROLLBACK_LINES)
  if (skipped > 0) clearScrollback(scrollback, scrollback.end + skipped)
  for (let start = skipped; start < lines.length; start += BLOCK_LINES) {
    const group = lines.slice(start, start + BLOCK_LINES)
    const count = group.length
    // Joining copies, so that no line keeps alive the chunk that it was cut from.
    group.push('')
    const block = { text: group.join('\n'), count }
    scrollback.blocks.push(block)
    scrollback.bytes += getBlockBytes(block)
    scrollback.end += count
  }
  while (scrollback.end - scrollback.first - (scrollback.blocks[0]?.count ?? 0) >= SCROLLBACK_LINES) {
    dropOldestBlock(scrollback)
  }
}

function dropOldestBlock(scrollback: Scrollback): void {
  const block = scrollback.blocks.shift()
  if (block === undefined) return
  scrollback.first += block.count
  scrollback.bytes -= getBlockBytes(block)
}

/** The held lines among `from` up to `to`. */
export function readLines(scrollback: Scrollback, from: number, to: number): Array<string> {
  const groups: Array<Array<string>> = []
  let end = scrollback.end
  for (let index = scrollback.blocks.length - 1; index >= 0 && end > from; index--) {
    const { text, count } = scrollback.blocks[index]!
    const start = end - count
    if (start < to) groups.push(text.split('\n', Math.min(count, to - start)).slice(Math.max(0, from - start)))
    end = start
  }
  return groups.reverse().flat()
}

/** Takes the oldest lines from the largest holders until all fit, so that one flood cannot erase the others. */
export function fitScrollbacks(scrollbacks: ReadonlySet<Scrollback>, maxBytes: number): void {
  for (;;) {
    let total = 0
    let largest: Scrollback | undefined
    for (const scrollback of scrollbacks) {
      total += scrollback.bytes
      if (scrollback.bytes > (largest?.bytes ?? 0)) largest = scrollback
    }
    if (total <= maxBytes || largest === undefined) return
    const target = largest.bytes - Math.min(total - maxBytes, largest.bytes / 8)
    while (largest.bytes > target) dropOldestBlock(largest)
  }
}
