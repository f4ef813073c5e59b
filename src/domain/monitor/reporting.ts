/** A monitor's state machine: reads and time in, reports out. The state is changed in place. */
import type { Notice, NoticeCause } from '../notice/notice.ts'
import type { ModelRead, OutputChunk, OutputRead, ResumePosition } from '../shared/chunk.ts'
import { formatCount, joinParts } from '../shared/format.ts'
import {
  addEvent,
  type Batch,
  createBatcher,
  getBatchDueAt,
  getPauseMs,
  markRead,
  resetDeduplication,
  takeBatch,
} from './batcher.ts'
import { omitSharedMember } from './batch-quotation.ts'
import {
  closeDueEvents,
  collectBlock,
  createEventCollector,
  getCollectorDueAt,
  type MatchedBlock,
} from './event-collector.ts'
import { formatLine, type MatchEvent } from './event.ts'
import { describeBatch, describeEnd, describeLoss, describeReadError } from './messages.ts'
import type { MonitorEnd, MonitorSettings, MonitorSpec } from './monitor.ts'
import { extendTail, getLastLines } from './tail.ts'

const MAX_REMARKS = 4
/** A loss is reported at once, the next one no sooner than this, and so on at growing intervals. */
const FIRST_LOSS_INTERVAL_MS = 600_000
const LOSS_INTERVAL_GROWTH = 4
/** A due batch waits this long for an event that is still being printed. */
const MAX_OPEN_EVENT_DELAY_MS = 200
/** A log that grows as fast as it is read has no end of backlog. */
const MAX_BACKLOG_MS = 60_000

export interface MatchedRead {
  readonly read: OutputRead
  readonly blocks: ReadonlyArray<MatchedBlock>
}

/** A notice without its sender. `summary` completes the headline. */
export interface MonitorReport extends Pick<Notice, 'urgency' | 'wake' | 'quoted' | 'remarks'> {
  readonly cause: NoticeCause
  readonly summary: string
}

/** What a restart needs, taken when everything up to `resume` has been reported. */
export interface Checkpoint {
  readonly resume?: ResumePosition | undefined
  readonly matches?: number | undefined
  readonly reportedPrefixes?: Readonly<Record<string, string>> | undefined
}

export type ReportingInput =
  | ({ readonly type: 'read' } & MatchedRead)
  | { readonly type: 'modelRead'; readonly modelRead: ModelRead }
  | { readonly type: 'silence'; readonly summary: string }
  /** `flush` reports what is pending before it is due. `userSpoke` also resets deduplication. */
  | { readonly type: 'tick' | 'flush' | 'userSpoke' }

export interface ReportingOutput {
  /** For the monitor's own `job_output`. */
  readonly matchedLines: Array<string>
  readonly reports: Array<MonitorReport>
  /** The monitor's work is over, and `finishReporting` gives its last reports. */
  end?: MonitorEnd
}

type WarningKind = 'output-lost' | 'outage' | 'silence'

export type ReportingState = ReturnType<typeof createReporting>

/** `deadlineAt` is when the monitor times out, on the same clock as every `now`. */
export const createReporting = (
  spec: MonitorSpec,
  settings: MonitorSettings,
  deadlineAt: number,
  checkpoint: Checkpoint = {},
) => ({
  spec,
  deadlineAt,
  collector: createEventCollector(spec.context, getPauseMs(settings.batchWindowMs), checkpoint.reportedPrefixes),
  batcher: createBatcher(settings.batchWindowMs, settings.maxBatchBytes, checkpoint.matches),
  tail: [] as Array<OutputChunk>,
  offset: 0,
  resume: checkpoint.resume,
  lastOutputAt: -Infinity,
  backlogSince: undefined as number | undefined,
  modelRead: undefined as ModelRead | undefined,
  hasMatched: false,
  heldBackCount: 0,
  remarks: new Set<string>(),
  warning: undefined as { readonly kind: WarningKind; readonly dueAt: number } | undefined,
  reportedWarnings: new Set<WarningKind>(),
  loss: { count: 0, notBefore: -Infinity, intervalMs: FIRST_LOSS_INTERVAL_MS },
})

/** When the next `tick` has work, or Infinity. */
export function getReportingDueAt(state: ReportingState): number {
  if (state.backlogSince !== undefined) return state.backlogSince + MAX_BACKLOG_MS
  return Math.min(state.deadlineAt, getCollectorDueAt(state.collector), getReportDueAt(state))
}

function getReportDueAt({ batcher, collector, lastOutputAt, warning }: ReportingState): number {
  const delayMs = collector.openStreams.size > 0 ? MAX_OPEN_EVENT_DELAY_MS : 0
  return Math.min(getBatchDueAt(batcher, lastOutputAt) + delayMs, warning?.dueAt ?? Infinity)
}

/** Undefined while a match is pending, which a restart must read again. */
export const getCheckpoint = ({ batcher, collector, resume }: ReportingState): Checkpoint | undefined =>
  batcher.pending.matchCount > 0 || collector.openStreams.size > 0
    ? undefined
    : { resume, matches: batcher.matchCount, reportedPrefixes: Object.fromEntries(collector.reportedPrefixes) }

export function reduceReporting(state: ReportingState, input: ReportingInput, now: number): ReportingOutput {
  const output: ReportingOutput = { matchedLines: [], reports: [] }
  switch (input.type) {
    case 'read':
      applyRead(state, input, now, output)
      break
    case 'modelRead':
      state.modelRead = input.modelRead
      markRead(state.batcher, input.modelRead)
      break
    case 'silence':
      output.reports.push(createReport(state, now, input.summary, { ...classifyWarning(state, 'silence'), wake: true }))
      break
    case 'tick':
      if (now < getReportingDueAt(state)) break
      state.backlogSince = undefined
      addEvents(state, closeDueEvents(state.collector, now >= state.deadlineAt ? Infinity : now), output)
      if (now >= state.deadlineAt) output.end ??= { type: 'timedOut' }
      if (now >= getReportDueAt(state)) reportPending(state, now, output)
      break
    default:
      addEvents(state, closeDueEvents(state.collector, Infinity), output)
      reportPending(state, now, output)
      if (input.type === 'userSpoke') resetDeduplication(state.batcher)
  }
  return output
}

/**
 * Handles the output from before the monitor started. Its matches go into the tool's result, so they are returned and
 * not counted. Its unfinished line and its context carry over to later reads.
 */
export function searchEarlierOutput(
  state: ReportingState,
  { read, blocks }: MatchedRead,
  now: number,
): Batch | undefined {
  const { collector, batcher } = state
  const reportedPrefixes = [...collector.reportedPrefixes]
  const earlier = createBatcher(batcher.windowMs, batcher.maxBytes)
  for (const block of blocks) for (const event of collectBlock(collector, block, 0, now)) addEvent(earlier, event)
  for (const event of closeDueEvents(collector, Infinity)) addEvent(earlier, event)
  // After a restart, the lines that these refer to come after the earlier output.
  for (const [streamKey, prefix] of reportedPrefixes) collector.reportedPrefixes.set(streamKey, prefix)
  advancePosition(state, read, now)
  return takeBatch(earlier, now)
}

/** `isEndReported`: another monitor has already reported the same end of the same target. */
export function finishReporting(
  state: ReportingState,
  end: MonitorEnd,
  now: number,
  isEndReported: boolean,
): ReportingOutput {
  const output: ReportingOutput = { matchedLines: [], reports: [] }
  addEvents(state, closeDueEvents(state.collector, Infinity), output)
  output.end = end
  if (['killed', 'replaced', 'tornDown'].includes(end.type)) return output
  const batch = takeCountedBatch(state, now)
  const { matchCount } = state.batcher
  const hasUnreadNews = batch !== undefined && batch.urgency !== 'repeat' && !batch.isRead
  // Whoever cancelled the target knows of its end, and a row that closes must not start a turn.
  const isKnown = end.type === 'targetEnded' ? isEndReported || end.ending.wasAskedFor === true : end.type === 'matched'
  const wake = end.type !== 'closed' && (hasUnreadNews || !isKnown)
  const cause = batch ? 'match' : end.type === 'timedOut' ? 'timeout' : 'ended'
  const details = { urgency: 'ending', cause, wake } as const
  const ending = isEndReported
    ? []
    : [describeEnd(end, state.spec), `${formatCount(matchCount, 'match', 'matches')} in all`]
  const summary = joinParts([batch && describeBatch(batch), ...ending], '; ')
  if (summary !== '') output.reports.push(createReport(state, now, summary, { ...details, quoted: batch?.quoted }))
  // Why a target failed, or never printed what was awaited, is usually in its last lines.
  const needsTail =
    end.type === 'targetEnded'
      ? !isEndReported && !end.ending.wasAskedFor && (end.ending.outcome !== 'succeeded' || matchCount === 0)
      : end.type === 'timedOut'
  const quoted = needsTail ? getLastLines(state.tail) : []
  const shownLines = new Set(batch?.quoted.map((line) => typeof line === 'string' && line.trim()))
  if (quoted.some((line) => typeof line !== 'string' || !shownLines.has(line.trim())))
    output.reports.push(createReport(state, now, "the target's last lines", { ...details, quoted }))
  return output
}

function advancePosition(state: ReportingState, { chunks, offset, resume, isBacklog }: OutputRead, now: number): void {
  extendTail(state.tail, chunks)
  state.offset = offset
  state.resume = resume ?? state.resume
  state.backlogSince = isBacklog ? (state.backlogSince ?? now) : undefined
  if (chunks.length > 0) state.lastOutputAt = now
}

function applyRead(state: ReportingState, { read, blocks }: MatchedRead, now: number, output: ReportingOutput): void {
  const { chunks, readError, remark, ending } = read
  for (const block of blocks) addEvents(state, collectBlock(state.collector, block, state.offset, now), output)
  advancePosition(state, read, now)
  for (const { gapBefore } of chunks) {
    if (gapBefore && ++state.loss.count === 1)
      scheduleWarning(state, 'output-lost', Math.max(now, state.loss.notBefore))
  }
  if (readError) scheduleWarning(state, 'outage', now)
  for (const text of [readError && describeReadError(readError), remark]) {
    if (text && state.remarks.size < MAX_REMARKS) state.remarks.add(text)
  }
  if (!ending) return
  addEvents(state, closeDueEvents(state.collector, Infinity), output)
  output.end = { type: 'targetEnded', ending }
}

function addEvents(state: ReportingState, events: ReadonlyArray<MatchEvent>, output: ReportingOutput): void {
  for (const event of events) {
    if (state.spec.once && state.hasMatched) return
    state.hasMatched = true
    if (state.spec.once) output.end = { type: 'matched' }
    addEvent(state.batcher, event, state.modelRead)
    for (const line of event.matchedLines)
      output.matchedLines.push(event.member === undefined ? line.text : formatLine(line, event.member))
  }
}

function scheduleWarning(state: ReportingState, kind: WarningKind, notBefore: number): void {
  const dueAt = notBefore + state.batcher.windowMs
  if (dueAt < (state.warning?.dueAt ?? Infinity)) state.warning = { kind, dueAt }
}

/** Only the first of a kind has priority, so that a source that keeps failing cannot use up the wake limit. */
function classifyWarning(state: ReportingState, kind: WarningKind): Pick<MonitorReport, 'urgency' | 'cause'> {
  const isFirst = !state.reportedWarnings.has(kind)
  state.reportedWarnings.add(kind)
  return { cause: kind, urgency: isFirst ? 'alert' : kind === 'silence' ? 'news' : 'repeat' }
}

function takeCountedBatch(state: ReportingState, now: number): Batch | undefined {
  const batch = takeBatch(state.batcher, now)
  for (const item of batch?.quoted ?? []) {
    if (typeof item !== 'string') state.heldBackCount += 'leftOut' in item ? item.leftOut : item.repeats
  }
  state.heldBackCount = Math.min(state.heldBackCount, state.batcher.matchCount)
  return batch && { ...batch, quoted: omitSharedMember(batch) }
}

function reportPending(state: ReportingState, now: number, output: ReportingOutput): void {
  if (output.end) return
  const batch = takeCountedBatch(state, now)
  const warning = state.warning && classifyWarning(state, state.warning.kind)
  if (batch) {
    const urgency = warning?.urgency === 'alert' ? 'alert' : batch.urgency
    const wake = !batch.isRead || warning !== undefined
    output.reports.push(
      createReport(state, now, describeBatch(batch), { urgency, cause: 'match', wake, quoted: batch.quoted }),
    )
  } else if (warning) output.reports.push(createReport(state, now, 'it may miss matches', { ...warning, wake: true }))
}

/** Every report carries the pending remarks, and so settles the pending warning. */
function createReport(
  state: ReportingState,
  now: number,
  summary: string,
  details: Omit<MonitorReport, 'summary' | 'remarks'>,
): MonitorReport {
  const { loss } = state
  const remarks = [...state.remarks, ...(loss.count > 0 ? [describeLoss(loss.count)] : [])]
  if (loss.count > 0 && now >= loss.notBefore) {
    loss.notBefore = now + loss.intervalMs
    loss.intervalMs *= LOSS_INTERVAL_GROWTH
  }
  loss.count = 0
  state.remarks.clear()
  state.warning = undefined
  return { ...details, summary, remarks, wake: details.wake && state.spec.wake }
}
