import type { Quoted } from '../notice/notice.ts'

/** How many of a log's last lines `selectFinalLines` needs. */
export const SEARCHED_LINE_COUNT = 300
const TAIL_LINE_COUNT = 15
const TRACEBACK_HEAD_LINE_COUNT = 5
const MAX_TRACEBACK_LINES = 30

const TRACEBACK_START = /Traceback \(most recent call last\):$/
const FRAME = /(?:^|\s)File ".*", line \d+/

/** The last lines of a job's output. They reach back to the start of a Python traceback that ends among them. */
export function selectFinalLines(lines: ReadonlyArray<string>): {
  readonly quoted: ReadonlyArray<Quoted>
  readonly hasTraceback: boolean
} {
  const tailStart = Math.max(0, lines.length - TAIL_LINE_COUNT)
  const start = lines.findLastIndex((line) => TRACEBACK_START.test(line.trimEnd()))
  const lastFrame = lines.findLastIndex((line) => FRAME.test(line))
  const hasTraceback = start >= 0 && lines.length - Math.max(start, lastFrame) <= MAX_TRACEBACK_LINES
  const selected = lines.slice(hasTraceback ? Math.min(start, tailStart) : tailStart)
  const leftOut = selected.length - MAX_TRACEBACK_LINES - TRACEBACK_HEAD_LINE_COUNT
  if (leftOut <= 0) return { quoted: selected, hasTraceback }
  const head = selected.slice(0, TRACEBACK_HEAD_LINE_COUNT)
  return { quoted: [...head, { leftOut }, ...selected.slice(-MAX_TRACEBACK_LINES)], hasTraceback }
}
