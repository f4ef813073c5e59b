/** Converts successive captures of a tmux pane into terminal text. Capturing changes no state in tmux. */
import { isPromptLine } from '../../task/prompt.ts'
import { PIPE_ROWS } from '../../terminal/grid.ts'
import { type OutputQuery, type OutputRequest, type OutputUpdate, joinShellWords, splitSections } from '../lister.ts'
import { SHELL_NAMES } from './tmux-prompt.ts'

/** How many history rows a capture requests: normally, and when the last position is not among those. */
const SHALLOW_ROW_COUNT = 200
const DEEP_ROW_COUNT = 10_000
/** The number of immutable lines that locate the last position in the next capture. */
const ANCHOR_LINE_COUNT = 20

const HEADER_FORMAT =
  '@#{pane_pid} #{history_size} #{history_limit} #{pane_height} #{cursor_x} #{pane_dead} #{window_activity} #{pane_current_command}'
const ESCAPE_SEQUENCE = /\x1b\[[\d;:]*m|\x1b\]8;[^\x1b]*\x1b\\|[\x0e\x0f]/g
const SHELL_NAME = new RegExp(`^-?(?:${SHELL_NAMES})$`)

interface ScreenCursor {
  readonly pid?: number
  /** The last lines that were emitted, with their colours. The output cursor is at the end of the last one. */
  readonly tail: ReadonlyArray<string>
  /** How many leading lines of `tail` were in the history, where they cannot change. */
  readonly anchorCount: number
  /** The row of `tail[0]`, counted from the start of the history. Wrapped lines make it approximate. */
  readonly tailRow: number
  /** `tail` starts at the pane's first line. */
  readonly isWholePane: boolean
  readonly command?: string
  readonly needsDeepCapture?: boolean
}

type Request = OutputRequest<ScreenCursor>

const INITIAL_CURSOR: ScreenCursor = { tail: [], anchorCount: 0, tailRow: 0, isWholePane: true, needsDeepCapture: true }

/** Without -u, tmux replaces Chinese text with underscores in the C locale. */
export const buildTmuxCall = (args: ReadonlyArray<string>): string => joinShellWords(['tmux', '-u', ...args])

const getCaptureDepth = ({ cursor = INITIAL_CURSOR }: Request): number =>
  cursor.needsDeepCapture ? DEEP_ROW_COUNT : SHALLOW_ROW_COUNT

/** Panes are selected by pid, because a session name as a target also matches by prefix. */
function buildCommand(requests: ReadonlyArray<Request>, args: ReadonlyArray<string>): string {
  const tmux = buildTmuxCall(args)
  const cases = requests.map((request) => `${request.pid}) depth=${getCaptureDepth(request)};;`).join(' ')
  return [
    'exec 2>/dev/null',
    `${tmux} list-panes -a -F '#{pane_pid} #{pane_id}' | while read -r pid pane`,
    `do case $pid in ${cases} *) continue;; esac`,
    `${tmux} display -p -t $pane '${HEADER_FORMAT}' ';' capture-pane -p -e -J -S -$depth -t $pane | sed '1!s/^/ /'`,
    'done',
  ].join('; ')
}

const stripEscapes = (line: string): string => line.replace(ESCAPE_SEQUENCE, '').trimEnd()

/** Removes the blank rows below the output. A final empty line means that the last line is terminated. */
function trimCapture(rows: ReadonlyArray<string>, isTerminated: boolean, isDead: boolean): Array<string> {
  const isContent = (row: string) =>
    stripEscapes(row) !== '' && !(isDead && stripEscapes(row).startsWith('Pane is dead'))
  const lines = rows.slice(0, rows.findLastIndex(isContent) + 1)
  return isTerminated || isDead ? [...lines, ''] : lines
}

/** Returns the index of `cursor.tail[0]` in `lines`. Of several matches, the nearest to `expectedIndex` wins. */
function findAnchor(lines: ReadonlyArray<string>, cursor: ScreenCursor, expectedIndex: number): number | undefined {
  const anchor = cursor.tail.slice(0, cursor.anchorCount).map(stripEscapes)
  const matchesAt = (start: number) =>
    start >= 0 &&
    anchor.every((line, offset) => start + offset < lines.length && stripEscapes(lines[start + offset]!) === line)
  if (cursor.isWholePane) return matchesAt(0) ? 0 : undefined
  const origin = Math.min(Math.max(expectedIndex, 0), lines.length)
  for (let distance = 0; distance <= lines.length; distance++) {
    const start = [origin - distance, origin + distance].find(matchesAt)
    if (start !== undefined) return start
  }
  return undefined
}

/** Returns the text that turns `before` into `after` on a terminal. It does not repeat an unchanged line. */
function renderDifference(before: ReadonlyArray<string>, after: ReadonlyArray<string>): string {
  const isUnchanged = (index: number) =>
    index < before.length && index < after.length && stripEscapes(before[index]!) === stripEscapes(after[index]!)
  const lastIndex = before.length - 1
  if (lastIndex < 0) return after.join('\n')
  let start = Math.max(0, before.length - PIPE_ROWS)
  while (start < lastIndex && start < after.length - 1 && isUnchanged(start)) start++
  const changedLines = after.slice(start)
  if (start === lastIndex && changedLines.length > 0) {
    if (isUnchanged(start)) return changedLines.with(0, '').join('\n')
    if (changedLines[0]!.startsWith(before[start]!)) return changedLines.join('\n').slice(before[start]!.length)
  }
  const moveUp = start < lastIndex ? `\x1b[${lastIndex - start}A` : ''
  const redrawn = changedLines.map((line, offset) =>
    isUnchanged(start + offset) && offset < changedLines.length - 1 ? '' : `\x1b[K${line}`,
  )
  return `\r${moveUp}${redrawn.join('\n')}${after.length < before.length ? '\x1b[J' : ''}`
}

function parseCapture(stdout: string, request: Request): OutputUpdate<ScreenCursor> {
  const { pid, cursor = INITIAL_CURSOR } = request
  const section = splitSections(stdout).find(({ header }) => header[0] === `${pid}`)
  if (!section) return { cursor, text: '', needsPoll: true }
  const [, historySize = 0, historyLimit = 0, height = 0, cursorColumn, dead, activityAt = 0] =
    section.header.map(Number)
  const command = section.header.slice(7).join(' ')
  const rows = section.lines.map((line) => line.slice(1).trimEnd())
  const lines = trimCapture(rows, cursorColumn === 0, dead === 1)
  const firstRow = historySize + height - rows.length
  const reachesStart = historySize <= getCaptureDepth(request)

  const isSamePane = (cursor.pid ?? pid) === pid
  const expectedIndex = cursor.tailRow - firstRow
  // Repeated lines would match the anchor in a capture that starts after it.
  const mayContainAnchor = reachesStart || (!cursor.isWholePane && (expectedIndex >= 0 || cursor.needsDeepCapture))
  const anchorIndex = isSamePane && mayContainAnchor ? findAnchor(lines, cursor, expectedIndex) : undefined
  if (anchorIndex === undefined && !reachesStart && !cursor.needsDeepCapture) {
    return { cursor: { ...cursor, needsDeepCapture: true }, text: '', needsReread: true }
  }
  const text =
    anchorIndex === undefined
      ? `${cursor.tail.at(-1) ? '\n' : ''}${lines.join('\n')}`
      : renderDifference(cursor.tail, lines.slice(anchorIndex))
  // At its limit tmux drops the oldest tenth of the history.
  const isHistoryTruncated = !reachesStart || historySize >= historyLimit * 0.9

  const tailIndex = Math.max(0, lines.length - height - ANCHOR_LINE_COUNT)
  const tail = lines.slice(tailIndex)
  const lastLine = stripEscapes(lines.at(-1) ?? '')
  const mayBeAtPrompt = SHELL_NAME.test(command) && lastLine !== '' && (text !== '' || command !== cursor.command)
  return {
    cursor: {
      pid,
      tail,
      anchorCount: Math.max(0, tail.length - height),
      tailRow: firstRow + tailIndex,
      isWholePane: tailIndex === 0 && reachesStart,
      command,
    },
    text,
    gapBefore: isHistoryTruncated && (anchorIndex === undefined || (cursor.isWholePane && cursor.anchorCount === 0)),
    writtenAt: request.cursor || !(activityAt > 0) ? undefined : activityAt * 1000,
    prompt: isPromptLine(lastLine) ? lastLine : undefined,
    needsPoll: dead === 1 || mayBeAtPrompt,
  }
}

export const tmuxScreen: OutputQuery<ScreenCursor> = {
  isBatched: true,
  isReadable: ({ pid }) => pid !== undefined,
  buildCommand,
  parse: parseCapture,
}
