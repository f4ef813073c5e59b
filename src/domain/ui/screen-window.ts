import type { LineRange } from '../output/scrollback.ts'
import type { TaskRecord } from '../task/record.ts'
import type { TaskDetail } from './protocol.ts'

export const MAX_SCREEN_LINES = 2000
/** A program can redraw the lines that are still on its screen, so these are sent again with every change. */
const REDRAWABLE_LINES = 100

/** Changes whenever the task's screen may have. */
export const getScreenStamp = ({ lineCount = 0, lastOutputAt = 0, endedAt = 0 }: TaskRecord): string =>
  `${lineCount}.${lastOutputAt}.${endedAt}`

/** The lines to send to a reader whose copy has the stamp `seen`. `whole` means that they replace all it has. */
export function selectLinesToSend(lineCount: number, seen: string | undefined): { from: number; whole: boolean } {
  const oldest = Math.max(0, lineCount - MAX_SCREEN_LINES)
  const seenCount = Number.parseInt(seen ?? '', 10)
  const from = seenCount <= lineCount ? Math.max(oldest, seenCount - REDRAWABLE_LINES) : oldest
  return { from, whole: from === oldest }
}

export interface ScreenCopy extends LineRange {
  /** Absent when the copy lacks lines that the host has, so that the next request asks for them all. */
  readonly stamp?: string
}

export function mergeScreen(copy: ScreenCopy | undefined, update: NonNullable<TaskDetail['screen']>): ScreenCopy {
  const { first, lines, styles, stamp, whole } = update
  if (whole) return { first, lines, styles, stamp }
  // A screen that was cleared and filled again has other text under the same numbers.
  if (!copy || copy.lines[first - copy.first] !== lines[0]) return { first, lines, styles }
  const keptCount = first - copy.first
  const droppedCount = Math.max(0, keptCount + lines.length - MAX_SCREEN_LINES)
  const join = <A>(older: ReadonlyArray<A>, newer: ReadonlyArray<A>) =>
    [...older.slice(0, keptCount), ...newer].slice(droppedCount)
  return {
    first: copy.first + droppedCount,
    lines: join(copy.lines, lines),
    styles: (copy.styles ?? styles) && join(copy.styles ?? copy.lines.map(() => []), styles ?? lines.map(() => [])),
    stamp,
  }
}
