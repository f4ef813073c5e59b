import * as Stream from 'effect/Stream'
import { copyString } from '../shared/unicode.ts'
import type { Channel, OutputChunk, OutputRead } from '../shared/chunk.ts'
import type { Report } from '../progress/report.ts'
import { type Tracker, emptyTracker, getProgress, observeOutput, observeReport } from '../progress/tracker.ts'
import { type ContentState, INITIAL_CONTENT_STATE, getUsualGapMs, observeContent } from '../supervisor/content.ts'
import type { Size } from '../terminal/grid.ts'
import { type Screen, createScreen, getCursorLine, getScreenLines, writeScreen } from '../terminal/screen.ts'
import { type StyleLog, createStyleLog, getLineStyles, recordStyles, trimStyleLog } from '../terminal/style-screen.ts'
import type { OutputFacts } from './facts.ts'
import { GAP_LINE } from './gap-line.ts'
import {
  type LineRange,
  SCROLLBACK_LINES,
  type Scrollback,
  appendLines,
  clearScrollback,
  createScrollback,
  readLines,
} from './scrollback.ts'
import { type Timeline, addToTimeline, createTimeline } from './timeline.ts'

const OBSERVE_EVERY_MS = 250
const OBSERVED_LINES = 24
/** A chunk this long was cut by a buffer's size, and not where the program paused. */
const BURST_CHUNK_CHARS = 1024
const MAX_STYLE_CHARS_AFTER_END = 32 * 1024

/** Marks lost output. */
export const GAP_MARK: OutputChunk = { text: `${GAP_LINE}\r\n`, channel: 'stdout', gapBefore: true }

/** All that is kept of one task's output: its screen, its newest lines, when it printed, and its progress. */
export interface Transcript {
  screen: Screen
  /** `getScreenLines(screen)`, kept until the next write. */
  visible: ReadonlyArray<string> | undefined
  readonly scrollback: Scrollback
  /** How often the program has erased its scrollback, as `clear` does. Lines count from the last time. */
  erasures: number
  readonly styleLog: StyleLog
  /** The member of the last chunk, and the last member that was named. */
  member?: string | undefined
  lastNamedMember?: string | undefined
  /** The last chunk, if it was part of a burst. */
  burstChunk?: OutputChunk | undefined
  /** Each channel's unfinished line that another channel interrupted. It is written when its channel continues. */
  readonly interruptedLines: Map<Channel, string>
  readonly timeline: Timeline
  tracker: Tracker
  content: ContentState
  lastOutputAt: number | undefined
  /** The time of the newest output that has not been searched for progress. */
  unobservedAt: number | undefined
  observeNextAt: number
  readError?: string | undefined
  endedAt?: number
}

export const createTranscript = (startedAt: number, size?: Size): Transcript => ({
  screen: createScreen(size),
  visible: undefined,
  scrollback: createScrollback(),
  erasures: 0,
  styleLog: createStyleLog(size),
  interruptedLines: new Map(),
  timeline: createTimeline(startedAt),
  tracker: emptyTracker,
  content: INITIAL_CONTENT_STATE,
  lastOutputAt: undefined,
  unobservedAt: undefined,
  observeNextAt: startedAt,
})

export function writeOutput(transcript: Transcript, chunk: OutputChunk, at: number): void {
  if (chunk.text === '') return
  // Before the write, when the screen has been idle and is least likely to hold half a frame.
  if (at >= transcript.observeNextAt && transcript.unobservedAt !== undefined) {
    observeProgress(transcript)
    transcript.observeNextAt = at + OBSERVE_EVERY_MS
  }
  recordStyles(transcript.styleLog, chunk)
  const finished = writeScreen(transcript.screen, chunk)
  if (transcript.screen.erasedScrollback) {
    clearScrollback(transcript.scrollback)
    transcript.erasures++
  }
  appendLines(transcript.scrollback, finished)
  addToTimeline(transcript.timeline, at, chunk.text.length)
  transcript.visible = undefined
  transcript.lastOutputAt = transcript.unobservedAt = at
}

/** Keeps the lines of different members apart, and names each change of member as `tail` does. */
function switchMember(transcript: Transcript, { member, channel }: OutputChunk, at: number): void {
  const { lastNamedMember = member } = transcript
  const lineEnd = getCursorLine(transcript.screen) === '' ? '' : '\r\n'
  const header =
    member === undefined || member === lastNamedMember ? '' : `==> ${member.replace(/\p{Cc}/gu, '?')} <==\r\n`
  writeOutput(transcript, { text: lineEnd + header, channel }, at)
  transcript.member = member
  transcript.lastNamedMember = member ?? lastNamedMember
}

/** Keeps stdout and stderr from splitting each other's lines in a burst, which would garble and miscount them. */
function switchChannel(transcript: Transcript, { channel }: OutputChunk, at: number): void {
  const { burstChunk, interruptedLines } = transcript
  if (burstChunk && burstChunk.channel !== channel) {
    const text = burstChunk.text.slice(burstChunk.text.lastIndexOf('\n') + 1)
    if (text !== '' && text.trimEnd() === getCursorLine(transcript.screen).trimEnd()) {
      interruptedLines.set(burstChunk.channel, copyString(text))
      writeOutput(transcript, { text: '\r\x1b[2K', channel }, at)
    }
  }
  writeOutput(transcript, { text: interruptedLines.get(channel) ?? '', channel }, at)
  interruptedLines.delete(channel)
}

export function applyRead(transcript: Transcript, read: OutputRead, at: number): void {
  for (const chunk of read.chunks) {
    if (chunk.member !== transcript.member) switchMember(transcript, chunk, at)
    if (chunk.member === undefined) switchChannel(transcript, chunk, at)
    if (chunk.gapBefore) writeOutput(transcript, GAP_MARK, at)
    writeOutput(transcript, chunk, at)
    transcript.burstChunk = chunk.text.length >= BURST_CHUNK_CHARS ? chunk : undefined
  }
  for (const report of read.reports ?? []) reportProgress(transcript, report, at)
  if (read.readError !== undefined || read.chunks.length > 0) transcript.readError = read.readError
  if (!read.ending || transcript.endedAt !== undefined) return
  for (const [channel, text] of transcript.interruptedLines)
    writeOutput(transcript, { text: `\r\n${text}`, channel }, at)
  transcript.burstChunk = undefined
  transcript.endedAt = at
  closeTranscript(transcript)
}

/** Folds `reads` into `transcript`, and emits it after each. `getTime` gives the time of a read. */
export const renderTranscript = <E, R>(
  reads: Stream.Stream<OutputRead, E, R>,
  transcript: Transcript,
  getTime: (read: OutputRead) => number,
): Stream.Stream<Transcript, E, R> =>
  Stream.mapAccum(
    reads,
    () => transcript,
    (state, read) => {
      applyRead(state, read, getTime(read))
      return [state, [state]]
    },
  )

export function reportProgress(transcript: Transcript, report: Report, at: number): void {
  transcript.tracker = observeReport(transcript.tracker, report, at)
  transcript.lastOutputAt = at
}

/** Moves the screen's lines to the scrollback, where they count towards its byte cap. */
export function closeTranscript(transcript: Transcript): void {
  observeProgress(transcript)
  appendLines(transcript.scrollback, getVisibleLines(transcript))
  trimStyleLog(transcript.styleLog, MAX_STYLE_CHARS_AFTER_END)
  transcript.screen = createScreen()
  transcript.visible = []
}

const getVisibleLines = (transcript: Transcript) => (transcript.visible ??= getScreenLines(transcript.screen))

export const getLineCount = (transcript: Transcript): number =>
  transcript.scrollback.end + getVisibleLines(transcript).length

/** The held lines among `from` up to `to`. `first` is above `from` when older ones were dropped. */
export function getTranscriptLines(transcript: Transcript, from: number, to: number): LineRange {
  const { scrollback } = transcript
  const first = Math.max(from, scrollback.first, getLineCount(transcript) - SCROLLBACK_LINES)
  const onScreen = (line: number) => Math.max(0, line - scrollback.end)
  return {
    first,
    lines: [...readLines(scrollback, first, to), ...getVisibleLines(transcript).slice(onScreen(first), onScreen(to))],
  }
}

export function getStyledLines(transcript: Transcript, from: number, to: number): LineRange {
  const { first, lines } = getTranscriptLines(transcript, from, to)
  const styles = getLineStyles(transcript.styleLog, lines, getLineCount(transcript) - first - lines.length)
  return { first, lines, ...(styles && { styles }) }
}

function getNewestLines(transcript: Transcript, count: number): ReadonlyArray<string> {
  const total = getLineCount(transcript)
  return getTranscriptLines(transcript, total - count, total).lines
}

function observeProgress(transcript: Transcript): void {
  if (transcript.unobservedAt === undefined) return
  const { tracker, content, unobservedAt } = transcript
  const lineCount = getLineCount(transcript)
  const getLines = (from: number, to: number) => getTranscriptLines(transcript, from, to).lines
  transcript.tracker = observeOutput(tracker, { lineCount, getLines }, unobservedAt)
  transcript.content = observeContent(content, getNewestLines(transcript, OBSERVED_LINES), lineCount, unobservedAt)
  transcript.unobservedAt = undefined
}

/** `toWall` converts the transcript's own time to the record's. */
export function getOutputFacts(transcript: Transcript, now: number, toWall: (at: number) => number): OutputFacts {
  observeProgress(transcript)
  const [lastLine] = getNewestLines(transcript, 1)
  const progress = getProgress(transcript.tracker, now, toWall(now))
  const { lastContentAt, printsClockLines } = transcript.content
  const usualGapMs = getUsualGapMs(transcript.content)
  return {
    lineCount: getLineCount(transcript),
    ...(lastLine !== undefined && { lastLine }),
    ...(transcript.lastOutputAt !== undefined && { lastOutputAt: toWall(transcript.lastOutputAt) }),
    ...(lastContentAt !== undefined && { lastContentAt: toWall(lastContentAt) }),
    ...(usualGapMs !== undefined && { usualGapMs }),
    ...(printsClockLines && { printsClockLines }),
    ...(getCursorLine(transcript.screen) !== '' && { hasUnfinishedLine: true }),
    ...(transcript.readError !== undefined && { readError: transcript.readError }),
    ...(progress && { progress }),
  }
}

/** A copy of the timeline that runs up to `until`. */
export function getTimeline({ timeline }: Transcript, until: number, toWall: (at: number) => number): Timeline {
  addToTimeline(timeline, until, 0)
  return {
    startAt: toWall(timeline.startAt),
    spanMs: timeline.spanMs,
    amounts: [...timeline.amounts],
    ...(timeline.observedFrom !== undefined && { observedFrom: toWall(timeline.observedFrom) }),
  }
}
