/** Collects a monitor's events into batches, and decides when each is due. The state is changed in place. */
import type { Urgency } from '../notice/notice.ts'
import { MAX_QUOTED_LINE_CHARS } from '../notice/quotation.ts'
import type { ModelRead } from '../shared/chunk.ts'
import { takePrefix } from '../shared/unicode.ts'
import {
  MAX_EVENTS_AT_EACH_END,
  type QuotedEvent,
  quoteAtEachLevel,
  quoteBatch,
  type RepeatCount,
} from './batch-quotation.ts'
import {
  type Classification,
  classifyEvent,
  createDeduplication,
  type Deduplication,
  getRepeatDueAt,
  type LineState,
  markLineReported,
  markTemplateReported,
  MAX_REMEMBERED_LINES,
  type TemplateState,
} from './deduplication.ts'
import { formatRepeat, getIdentityText, type MatchEvent } from './event.ts'
import { getSeverity, SEVERITY } from './severity.ts'

/** A batch closes when the output pauses for this share of the window. */
const PAUSE_SHARE = 0.4
/** New lines that are closer together than this form a burst. Each further batch of a burst has a longer window. */
const BURST_GAP_MS = 400
const BURST_WINDOW_UNIT_MS = 200
const BURST_WINDOW_GROWTH = 4
const MAX_BURST_WINDOW_MS = 300_000
/** A new line is an alert if fewer than `MAX_RECENT_ALERTS` of the recent batches were as severe. */
const RECENT_BATCH_COUNT = 8
const MAX_RECENT_ALERTS = 2
const MAX_SEVERITY_CHARS = 4000

/** `isRead`: the model has seen the line in a `job_output` result. */
type Pending<A> = A & { readonly matchedText: string; isRead: boolean }

interface PendingBatch {
  readonly newEvents: Array<Pending<QuotedEvent>>
  readonly variants: Array<Pending<QuotedEvent>>
  readonly repeats: Map<LineState, Pending<RepeatCount>>
  /** The quantities that this batch shows of each line. */
  readonly shownQuantities: Map<LineState, Array<ReadonlyArray<number>>>
  /** Whether each template has a new line in this batch. */
  readonly templates: Map<TemplateState, boolean>
  matchCount: number
  omitted: { newEvents: number; variants: number }
  firstNewAt: number | undefined
  severity: number
  repeatDueAt: number
}

export interface Batcher {
  readonly windowMs: number
  readonly maxBytes: number
  deduplication: Deduplication
  pending: PendingBatch
  /** Matching lines in all. Redraws of one line count once in a batch. */
  matchCount: number
  lastNewAt: number
  burstLevel: number
  recentSeverities: Array<number>
}

export interface Batch extends ReturnType<typeof quoteBatch> {
  readonly urgency: Exclude<Urgency, 'ending'>
  readonly matchCount: number
  /** It shows at least one line, and not only counts of repeats. */
  readonly hasDistinctLines: boolean
  readonly isRead: boolean
}

const createPendingBatch = (): PendingBatch => ({
  newEvents: [],
  variants: [],
  repeats: new Map(),
  shownQuantities: new Map(),
  templates: new Map(),
  matchCount: 0,
  omitted: { newEvents: 0, variants: 0 },
  firstNewAt: undefined,
  severity: SEVERITY.warning,
  repeatDueAt: Infinity,
})

export const createBatcher = (windowMs: number, maxBytes: number, matchCount = 0): Batcher => ({
  windowMs,
  maxBytes,
  deduplication: createDeduplication(),
  pending: createPendingBatch(),
  matchCount,
  lastNewAt: -Infinity,
  burstLevel: 0,
  recentSeverities: [],
})

export const getPauseMs = (windowMs: number): number => Math.ceil(windowMs * PAUSE_SHARE)

/** `modelRead` is the latest `job_output` result, which may be ahead of the monitor. */
export function addEvent(state: Batcher, event: MatchEvent, modelRead?: ModelRead): void {
  const { pending } = state
  const classification = classifyEvent(state.deduplication, event)
  const { type, template, line } = classification
  const isNew = type === 'new' || type === 'outlier'
  const isSameLine = type === 'redraw' && (pending.shownQuantities.has(line) || pending.repeats.has(line))
  if (isSameLine && !pending.repeats.has(line)) return
  const isFirstInBatch = (isNew || type === 'variant') && markShown(pending, classification)
  const count = isSameLine ? 0 : event.matchedLines.length
  const matchedText = takePrefix(event.matchedLines.at(-1)!.text, MAX_QUOTED_LINE_CHARS)
  const isRead = modelRead !== undefined && event.offset < modelRead.offset && modelRead.text.includes(matchedText)

  if (isNew || isFirstInBatch) {
    const quotations = quoteAtEachLevel(event, state.maxBytes)
    const { member, matchedLines } = event
    const quoted = {
      sequence: pending.matchCount,
      member,
      matchCount: matchedLines.length,
      quotations,
      matchedText,
      isRead,
    }
    const list = isNew ? 'newEvents' : 'variants'
    if (pending[list].push(quoted) > 2 * MAX_EVENTS_AT_EACH_END) {
      pending.omitted[list] += pending[list].splice(MAX_EVENTS_AT_EACH_END, 1)[0]!.matchCount
    }
  } else if (pending.repeats.size < MAX_REMEMBERED_LINES || pending.repeats.has(line)) {
    const repeats = (pending.repeats.get(line)?.repeats ?? 0) + count
    pending.repeats.set(line, { repeats, latest: formatRepeat(event), matchedText, isRead })
  } else pending.omitted.variants += count
  pending.matchCount += count
  state.matchCount += count

  if (pending.templates.size < MAX_REMEMBERED_LINES && (isNew || !pending.templates.has(template))) {
    pending.templates.set(template, isNew)
  }
  if (isNew) scheduleNewEvent(state, event, type === 'outlier')
  else {
    const dueAt = Math.max(getRepeatDueAt(template), event.matchedAt + state.windowMs)
    pending.repeatDueAt = Math.min(pending.repeatDueAt, dueAt)
  }
}

/** Returns whether the batch did not have a line with these quantities yet. */
function markShown({ shownQuantities }: PendingBatch, { line, quantities }: Classification): boolean {
  if (shownQuantities.size >= MAX_REMEMBERED_LINES) return true
  const shown = shownQuantities.get(line)
  if (shown?.some((other) => other.every((value, index) => value === quantities[index]))) return false
  if (!shown) shownQuantities.set(line, [quantities])
  else if (shown.length < MAX_EVENTS_AT_EACH_END) shown.push(quantities)
  return true
}

function scheduleNewEvent(state: Batcher, event: MatchEvent, isOutlier: boolean): void {
  const { pending } = state
  if (pending.firstNewAt === undefined) {
    pending.firstNewAt = event.matchedAt
    state.burstLevel = event.matchedAt - state.lastNewAt < BURST_GAP_MS ? state.burstLevel + 1 : 0
  }
  state.lastNewAt = event.matchedAt
  if (pending.severity === SEVERITY.fatal) return
  const severity = isOutlier ? SEVERITY.fatal : getSeverity(getIdentityText(event).slice(0, MAX_SEVERITY_CHARS))
  pending.severity = Math.max(pending.severity, severity)
}

const isAlert = ({ pending: { severity }, recentSeverities }: Batcher): boolean =>
  recentSeverities.length === 0 ||
  (severity > SEVERITY.warning && recentSeverities.filter((recent) => recent >= severity).length < MAX_RECENT_ALERTS)

/** Infinity if nothing is pending. `lastOutputAt` is when the target last printed anything. */
export function getBatchDueAt(state: Batcher, lastOutputAt: number): number {
  const { windowMs, burstLevel, lastNewAt } = state
  const { firstNewAt, repeatDueAt } = state.pending
  if (firstNewAt === undefined) return repeatDueAt
  const pauseMs = getPauseMs(windowMs)
  if (burstLevel === 0 || isAlert(state)) return Math.min(firstNewAt + windowMs, lastOutputAt + pauseMs)
  const burstWindowMs = Math.min(BURST_WINDOW_UNIT_MS * BURST_WINDOW_GROWTH ** burstLevel, MAX_BURST_WINDOW_MS)
  return Math.min(firstNewAt + Math.max(windowMs, burstWindowMs), lastNewAt + Math.max(pauseMs, BURST_GAP_MS))
}

export function markRead({ pending }: Batcher, { text }: ModelRead): void {
  for (const item of [...pending.newEvents, ...pending.variants, ...pending.repeats.values()]) {
    item.isRead ||= text.includes(item.matchedText)
  }
}

/** Takes everything that is pending, whether or not it is due. */
export function takeBatch(state: Batcher, now: number): Batch | undefined {
  const { newEvents, variants, omitted, matchCount, severity, templates, shownQuantities } = state.pending
  if (matchCount === 0) return undefined
  const repeats = [...state.pending.repeats.values()]
  const hasNewEvents = newEvents.length > 0
  const urgency = hasNewEvents ? (isAlert(state) ? 'alert' : 'news') : 'repeat'
  if (hasNewEvents) state.recentSeverities = [...state.recentSeverities, severity].slice(-RECENT_BATCH_COUNT)
  for (const [template, isNew] of templates) markTemplateReported(template, isNew && state.burstLevel === 0, now)
  for (const line of [...shownQuantities.keys(), ...state.pending.repeats.keys()]) markLineReported(line)
  state.pending = createPendingBatch()
  return {
    urgency,
    matchCount,
    hasDistinctLines: hasNewEvents || variants.length > 0,
    isRead: omitted.newEvents === 0 && [...newEvents, ...variants, ...repeats].every(({ isRead }) => isRead),
    ...quoteBatch({ newEvents, variants, repeats, omitted }, state.maxBytes),
  }
}

/** After a user message, a line that comes again is new. */
export function resetDeduplication(state: Batcher): void {
  state.deduplication = createDeduplication()
  state.recentSeverities = []
  state.lastNewAt = -Infinity
}

export const hasReportedError = ({ recentSeverities }: Batcher): boolean =>
  recentSeverities.some((severity) => severity >= SEVERITY.error)
