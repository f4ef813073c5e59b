/** Tells new content from output that only shows that a program is still there: a spinner or a ticking clock. */

/** Enough frames for one cycle of any common spinner. */
const MAX_FRAMES = 64
const MAX_GAPS = 16
const MAX_LINE_CHARS = 400
/** Output that arrives closer together than this is one burst. */
const MIN_GAP_MS = 200

const SPINNER = /[\u2800-\u28ff◐-◓◴-◷◜-◡✢-✽]|(?<!\S)[|/\\-](?!\S)/g
/** `01:05`, `35s` and `2.1it/s`, which all change while a program stalls. */
const CLOCK =
  /(?<![\w.:])(?:\d+(?::\d\d)+(?:[.,]\d+)?(?!\d)|(?:[\d.]+ ?(?:ms|s|secs?|seconds?|m|mins?|minutes?|h|秒|分钟?) ?){1,3}(?![a-z/])|[\d.]+ ?[a-zA-Z]*\/(?:s|it)\b)/g
/** A countdown is content: the program is waiting on purpose. */
const COUNTDOWN = /\bin \d|\b(?:next|sleeping|countdown)\b|^[^%]*(?:remaining|left\b|剩余|倒计时|秒后)[^%]*$/i
/** What is left of a clock that is printed as a new line: `date`, punctuation, or words about waiting. */
const CLOCK_LABEL = /wait|elapsed|still|等待|^[^\p{L}\d]*$|^(?:\w{3} \w{3} \d+ \w+ \d{4}|\d{4}-\d\d-\d\d)$/iu

export interface ContentState {
  /** The time of the last new content. */
  readonly lastContentAt?: number
  /** The newest gaps between bursts of new content. */
  readonly gapsMs: ReadonlyArray<number>
  /** A spinner may erase its line between frames, which lowers the count for a moment. */
  readonly maxLineCount: number
  readonly lastLine: string
  /** Hashes of the frames that were drawn since a line was last added. */
  readonly frames: ReadonlyArray<number>
  /** Since the last new content, a clock was printed as a line of its own. */
  readonly printsClockLines?: boolean
}

export const INITIAL_CONTENT_STATE: ContentState = { gapsMs: [], maxLineCount: 0, lastLine: '', frames: [] }

function removeAnimation(line: string): string {
  const text = line.slice(0, MAX_LINE_CHARS).replace(SPINNER, '')
  return (COUNTDOWN.test(text) ? text : text.replace(CLOCK, '')).replace(/\s+/g, ' ').trim()
}

function hashLines(lines: ReadonlyArray<string>): number {
  const text = lines.map(removeAnimation).join('\n')
  let hash = 0
  for (let index = 0; index < text.length; index++) hash = (Math.imul(hash, 31) + text.charCodeAt(index)) | 0
  return hash
}

/** A bare clock or `Still waiting (35s)`, printed again. A repeated heartbeat or log line is content. */
function isClockTick(line: string, previous: string): boolean {
  const rest = removeAnimation(line)
  return line !== previous && rest === removeAnimation(previous) && CLOCK_LABEL.test(rest)
}

/**
 * Folds one view of the output into `state`. `newestLines` are the last rendered lines of `lineCount` in all, and `at`
 * is when they were last written. Call it a few times a second at most, not for each chunk.
 */
export function observeContent(
  state: ContentState,
  newestLines: ReadonlyArray<string>,
  lineCount: number,
  at: number,
): ContentState {
  const addedCount = lineCount - state.maxLineCount
  const lastLine = newestLines.at(-1) ?? ''
  const frame = hashLines(newestLines)
  const isNew =
    addedCount > 0
      ? state.maxLineCount === 0 || !newestLines.slice(-addedCount).every((line) => isClockTick(line, state.lastLine))
      : !state.frames.includes(frame)
  const earlierFrames = addedCount > 0 ? [] : state.frames.filter((earlier) => earlier !== frame)
  const seen = {
    maxLineCount: Math.max(lineCount, state.maxLineCount),
    lastLine,
    frames: [...earlierFrames.slice(1 - MAX_FRAMES), frame],
  }
  if (!isNew) return { ...state, ...seen, ...(addedCount > 0 && { printsClockLines: true }) }
  const gapMs = at - (state.lastContentAt ?? at)
  const gapsMs = gapMs >= MIN_GAP_MS ? [...state.gapsMs.slice(1 - MAX_GAPS), gapMs] : state.gapsMs
  return { ...seen, lastContentAt: at, gapsMs }
}

/**
 * The usual gap between bursts of new content, once there have been two. It is the second longest of the recent ones:
 * a job's regular long pause counts, and a single slow start does not.
 */
export const getUsualGapMs = ({ gapsMs }: ContentState): number | undefined => gapsMs.toSorted((a, b) => b - a)[1]
