/** Groups matching lines with their context into events. Time is an argument, and the state is changed in place. */
import { findLineEnd, findLineStart, type LineBlock, MAX_STREAMS } from '../terminal/line-assembler.ts'
import { copyString } from '../shared/unicode.ts'
import { createEvent, type EventLine, type MatchEvent } from './event.ts'
import type { LineMatch } from './pattern.ts'
import {
  extendTrace,
  findLeadingLines,
  findSection,
  getSectionTitle,
  predictContinuation,
  startTrace,
  type TraceState,
} from './trace-syntax.ts'

/** An unfinished line that matches is reported after this pause, and at the latest after `MAX_OPEN_MS`. */
export const UNFINISHED_LINE_PAUSE_MS = 500
const CONTINUATION_PAUSE_MS = { certain: 1000, likely: 150, unlikely: 0 }
const MAX_OPEN_MS = 2000
const MAX_EVENT_LINES = 4000
/** Earlier output that is kept to find the start of an event: for one stream, and for all of them. */
const MAX_HISTORY_CHARS = 128 * 1024
const MAX_TOTAL_HISTORY_CHARS = 4 * 1024 * 1024

export interface MatchedBlock extends LineBlock {
  readonly matches: ReadonlyArray<LineMatch>
}

interface MatchedLine {
  readonly line: EventLine
  readonly matchedAt: number
  readonly isRedraw: boolean
  /** The source's offset before the read that had the line. */
  readonly offset: number
}

interface OpenEvent extends MatchedLine {
  readonly lines: Array<EventLine>
  /** Absent when `context` fixes the number of lines. */
  readonly trace: TraceState | undefined
  remainingLineCount: number
}

interface StreamState {
  readonly key: string
  readonly member: string | undefined
  /** Complete lines since the last event, oldest block first. */
  history: Array<string>
  historyChars: number
  /** The output before a run of test summary lines, each of which refers to a part of it. */
  testReport?: string | undefined
  lastOutputAt: number
  endsInReturn: boolean
  event?: OpenEvent | undefined
  /** The stream's unfinished line, if it matches. */
  unfinished?: MatchedLine | undefined
}

export interface EventCollector {
  readonly contextLineCount: number | undefined
  readonly pauseMs: number
  readonly streams: Map<string, StreamState>
  /** The streams that have an open event or an unfinished match. */
  readonly openStreams: Set<StreamState>
  /** By stream key: the unfinished line that was reported, so that its completion is not. */
  readonly reportedPrefixes: Map<string, string>
}

export const createEventCollector = (
  contextLineCount: number | undefined,
  pauseMs: number,
  reportedPrefixes: Readonly<Record<string, string>> = {},
): EventCollector => ({
  contextLineCount,
  pauseMs,
  streams: new Map(),
  openStreams: new Set(),
  reportedPrefixes: new Map(Object.entries(reportedPrefixes)),
})

/** Returns the events that `block` completes. */
export function collectBlock(
  state: EventCollector,
  block: MatchedBlock,
  offset: number,
  now: number,
): Array<MatchEvent> {
  const { text, completeLength } = block
  const stream = getStream(state, block)
  const events: Array<MatchEvent> = []
  const unfinishedSince = completeLength === 0 ? stream.unfinished?.matchedAt : undefined
  stream.unfinished = undefined
  stream.lastOutputAt = now
  /** Text before this index is part of an event. */
  let cursor = 0

  function consumeLines(limit: number): void {
    while (stream.event && cursor < limit) {
      const end = findLineEnd(text, cursor)
      const line = text.slice(cursor, end)
      if (isOverwritten(text, end) || !acceptLine(stream.event, line)) closeEvent(stream, events)
      else {
        stream.event.lines.push({ text: line })
        cursor = skipLineBreak(text, end)
      }
    }
    if (cursor < limit) appendHistory(state, stream, text.slice(cursor, limit))
    cursor = limit
  }

  for (const { start, end, matchIndex } of removeReportedLine(state, block)) {
    consumeLines(start)
    const line = { text: copyString(text.slice(start, end)), column: matchIndex - start }
    if (start < completeLength) {
      addMatch(state, stream, { line, matchedAt: now, isRedraw: isOverwritten(text, end), offset }, events)
      cursor = skipLineBreak(text, end)
    } else {
      const isRedraw = end < text.length || (start > 0 ? text[start - 1] === '\r' : stream.endsInReturn)
      stream.unfinished = { line, matchedAt: unfinishedSince ?? now, isRedraw, offset }
    }
  }
  consumeLines(completeLength)
  if (completeLength > 0) stream.endsInReturn = text[completeLength - 1] === '\r'
  state.openStreams[stream.event || stream.unfinished ? 'add' : 'delete'](stream)
  return events
}

/** When `closeDueEvents` has work, or Infinity. */
export function getCollectorDueAt(state: EventCollector): number {
  let dueAt = Infinity
  for (const stream of state.openStreams) dueAt = Math.min(dueAt, getStreamDueAt(state, stream))
  return dueAt
}

/** With `now` at Infinity it closes every event. */
export function closeDueEvents(state: EventCollector, now: number): Array<MatchEvent> {
  const events: Array<MatchEvent> = []
  for (const stream of state.openStreams) {
    if (getStreamDueAt(state, stream) > now) continue
    if (stream.unfinished && (!stream.event || getUnfinishedDueAt(stream, stream.unfinished) <= now)) {
      state.reportedPrefixes.set(stream.key, stream.unfinished.line.text)
      addMatch(state, stream, stream.unfinished, events)
      stream.unfinished = undefined
    }
    closeEvent(stream, events)
    if (!stream.unfinished) state.openStreams.delete(stream)
  }
  return events
}

const getUnfinishedDueAt = ({ lastOutputAt }: StreamState, { matchedAt }: MatchedLine): number =>
  Math.min(lastOutputAt + UNFINISHED_LINE_PAUSE_MS, matchedAt + MAX_OPEN_MS)

function getStreamDueAt(state: EventCollector, stream: StreamState): number {
  const { event, unfinished, lastOutputAt } = stream
  if (!event) return getUnfinishedDueAt(stream, unfinished!)
  const continuation = event.trace ? predictContinuation(event.trace) : 'likely'
  const pauseMs = Math.max(state.pauseMs, CONTINUATION_PAUSE_MS[continuation])
  return Math.min(lastOutputAt + pauseMs, event.matchedAt + Math.max(state.pauseMs, MAX_OPEN_MS))
}

function getStream(state: EventCollector, { streamKey: key, member }: LineBlock): StreamState {
  let stream = state.streams.get(key)
  if (stream) return stream
  if (state.streams.size >= MAX_STREAMS) state.streams.delete(state.streams.keys().next().value!)
  stream = { key, member, history: [], historyChars: 0, lastOutputAt: 0, endsInReturn: false }
  state.streams.set(key, stream)
  return stream
}

function removeReportedLine(state: EventCollector, block: MatchedBlock): ReadonlyArray<LineMatch> {
  const { streamKey, text, completeLength, matches } = block
  const prefix = state.reportedPrefixes.get(streamKey)
  if (prefix === undefined) return matches
  const isReported = text.startsWith(prefix)
  if (completeLength > 0 || !isReported) state.reportedPrefixes.delete(streamKey)
  return isReported && matches[0]?.start === 0 ? matches.slice(1) : matches
}

function addMatch(state: EventCollector, stream: StreamState, match: MatchedLine, events: Array<MatchEvent>): void {
  const { contextLineCount } = state
  const { line, isRedraw } = match
  if (stream.event?.trace && !isRedraw && acceptLine(stream.event, line.text)) return void stream.event.lines.push(line)
  closeEvent(stream, events)
  const context = isRedraw ? [] : findContextBefore(stream, line.text, contextLineCount)
  const lines: Array<EventLine> = context.length > 0 ? [...context.map((text) => ({ text })), line] : [line]
  let trace = contextLineCount === undefined ? startTrace(lines[0]!.text) : undefined
  for (let index = 1; trace && index < lines.length; index++) {
    if (!extendTrace(trace, lines[index]!.text)) trace = startTrace(lines[index]!.text)
  }
  stream.event = {
    line,
    isRedraw,
    matchedAt: match.matchedAt,
    offset: match.offset,
    lines,
    trace,
    remainingLineCount: contextLineCount ?? 0,
  }
  stream.history = []
  stream.historyChars = 0
  if (isRedraw || contextLineCount === 0) closeEvent(stream, events)
}

function findContextBefore(stream: StreamState, line: string, contextLineCount: number | undefined): Array<string> {
  const precedingLines = iterateBackwards(stream.history)
  if (contextLineCount !== undefined) return precedingLines.take(contextLineCount).toArray().reverse()
  const title = getSectionTitle(line)
  if (title === undefined || stream.history.length > 0) stream.testReport = title && stream.history.join('')
  return title === undefined ? findLeadingLines(line, precedingLines) : findSection(title, stream.testReport ?? '')
}

const acceptLine = (event: OpenEvent, line: string): boolean =>
  event.trace ? event.lines.length < MAX_EVENT_LINES && extendTrace(event.trace, line) : event.remainingLineCount-- > 0

function closeEvent(stream: StreamState, events: Array<MatchEvent>): void {
  if (!stream.event) return
  const { lines, trace, isRedraw, offset, matchedAt } = stream.event
  events.push(createEvent(lines, { member: stream.member, isTrace: trace !== undefined, isRedraw, offset, matchedAt }))
  stream.event = undefined
}

function appendHistory(state: EventCollector, stream: StreamState, text: string): void {
  const maxChars = Math.min(MAX_HISTORY_CHARS, MAX_TOTAL_HISTORY_CHARS / state.streams.size)
  const { history } = stream
  // A slice alone would retain the whole block.
  const retained =
    text.length > 2 * maxChars ? copyString(text.slice(text.indexOf('\n', text.length - maxChars) + 1)) : text
  history.push(retained)
  stream.historyChars += retained.length
  while (stream.historyChars - history[0]!.length >= maxChars || history.length > MAX_EVENT_LINES) {
    stream.historyChars -= history.shift()!.length
  }
}

/** Yields lines, newest first, up to one that was overwritten. */
function* iterateBackwards(history: ReadonlyArray<string>): Generator<string> {
  for (let index = history.length - 1; index >= 0; index--) {
    const text = history[index]!
    for (let next = text.length; next > 0;) {
      if (text[next - 1] !== '\n') return
      let end = next - 1
      while (text[end - 1] === '\r') end--
      next = findLineStart(text, end)
      yield text.slice(next, end)
    }
  }
}

function skipLineBreak(text: string, lineEnd: number): number {
  let index = lineEnd
  // A pty turns CRLF into CRCRLF.
  while (text[index] === '\r' && index < lineEnd + 2) index++
  return text[index] === '\n' ? index + 1 : lineEnd + 1
}

const isOverwritten = (text: string, lineEnd: number): boolean => text[skipLineBreak(text, lineEnd) - 1] === '\r'
