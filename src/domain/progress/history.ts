/** Extracts what is needed from lines that arrived between two observations, at a bounded cost. */
import { normalizeLine } from './reading.ts'
import { parseTimestamps } from './times.ts'
import { MAY_ANNOUNCE_TOTAL, parseTotals, type Totals } from './totals.ts'

const WINDOW_LINES = 24
const MAX_ANNOUNCEMENT_LINES = 100
const MAX_REPLAYED_WINDOWS = 12
const MAY_HAVE_COUNTER = /(?:\b(?:epoch|stage|phase|pass|fold|round|trial)\b|第)[^\d]{0,12}\d/i
const MAY_HAVE_PROGRESS = /\d ?(?:%|\/ *\d| of \d)|(?:step|iter|epoch)[^\d]{0,12}\d/i

export function findTotals(lines: ReadonlyArray<string>): Totals {
  const announcements = lines
    .values()
    .filter((line) => MAY_ANNOUNCE_TOTAL.test(line))
    .take(MAX_ANNOUNCEMENT_LINES)
    .map((line) => parseTotals(normalizeLine(line)))
  return Object.assign({}, ...announcements)
}

/** Returns the lines before index `end`, preceded by the first and the last counter line that scrolled past unseen. */
export function getWindow(lines: ReadonlyArray<string>, end: number): ReadonlyArray<string> {
  const start = Math.max(0, end - WINDOW_LINES)
  const skipped = lines.slice(0, start)
  const hasCounter = (line: string) => MAY_HAVE_COUNTER.test(line)
  const first = skipped.findIndex(hasCounter)
  const indexes = first < 0 ? [] : [...new Set([first, skipped.findLastIndex(hasCounter)])]
  // The empty line keeps a skipped bar from appearing stacked on the next one.
  return [...indexes.flatMap((index) => [skipped[index] ?? '', '']), ...lines.slice(start, end)]
}

/** The index of the first line to read, given the index of the first line that is new. */
export const getFirstNeededIndex = (firstNewIndex: number, lineCount: number): number =>
  Math.max(0, Math.min(firstNewIndex, lineCount - WINDOW_LINES))

export interface ReplayPoint {
  /** For `getWindow`. */
  readonly end: number
  /** By the log's own timestamps, how long before its last timestamped line this line was written. */
  readonly ageMs: number
}

/** Selects evenly spaced progress lines with timestamps, oldest first. `stride` is their spacing. */
export function selectReplayPoints(lines: ReadonlyArray<string>): {
  points: ReadonlyArray<ReplayPoint>
  stride: number
} {
  const times = parseTimestamps(lines)
  const lastTime = times.findLast((time) => time !== undefined) ?? 0
  let time: number | undefined
  const points = lines.flatMap((line, index) => {
    time = times[index] ?? time
    return time !== undefined && time <= lastTime && MAY_HAVE_PROGRESS.test(line)
      ? [{ end: index + 1, ageMs: lastTime - time }]
      : []
  })
  const stride = Math.ceil(points.length / MAX_REPLAYED_WINDOWS)
  return { points: points.filter((_, index) => (points.length - 1 - index) % stride === 0), stride }
}
