/** Compares an event with earlier ones: whether it is shown, and how soon it wakes. The state is changed in place. */
import { getIdentityText, type MatchEvent } from './event.ts'
import { computeFingerprint } from './fingerprint.ts'

export const MAX_REMEMBERED_LINES = 1000
const FIRST_REPEAT_DELAY_MS = 5000
const REPEAT_DELAY_GROWTH = 4
const MAX_REPEAT_DELAY_MS = 6 * 3_600_000
/** Batches in which one template may wake at once for a new identifier. Past this it behaves as a repeat. */
const MAX_IMMEDIATE_BATCHES = 8
/** Times that a line may wake at once because a number turned zero or non-zero, as in `0 failed`. */
const MAX_ZERO_CHANGES = 6
/** A number this many times the largest one reported is a new event. */
const OUTLIER_FACTOR = 100
const MIN_QUIET_MS = 30_000
const MAX_QUIET_MS = 1_800_000
const QUIET_GAP_FACTOR = 5
const GAP_SMOOTHING = 0.25

/** When something was seen, to detect its return after a quiet period. */
interface Recurrence {
  lastSeenAt: number
  meanGapMs: number
  minQuietMs: number
}

/** All lines that differ only in their numbers. They share one back-off. */
export interface TemplateState extends Recurrence {
  readonly id: number
  /** Its line when it has no identifier and no member, which needs no second lookup. */
  plainLine: LineState | undefined
  reportedAt: number
  repeatDelayMs: number
  immediateBatchCount: number
}

interface QuantityState {
  value: number
  /** The last non-zero difference. A number that changes by the same step twice in a row is a counter. */
  step: number
  max: number
  reportedMax: number
}

/** All lines that differ only in their quantities. */
export interface LineState extends Recurrence {
  readonly quantities: Array<QuantityState>
  zeroChangeCount: number
}

/** Two generations, so that forgetting the less recently used half is one assignment. */
interface Cache<A> {
  recent: Map<string, A>
  older: Map<string, A>
}

export interface Deduplication {
  readonly templates: Cache<TemplateState>
  readonly lines: Cache<LineState>
  /** The template of the last event, if that was a redraw. */
  redrawTemplate: string | undefined
  templateCount: number
}

export interface Classification {
  /** `new` wakes at once. `variant` is shown, but waits for the back-off. `repeat` and `redraw` are only counted. */
  readonly type: 'new' | 'outlier' | 'variant' | 'repeat' | 'redraw'
  readonly template: TemplateState
  readonly line: LineState
  readonly quantities: ReadonlyArray<number>
}

export const createDeduplication = (): Deduplication => ({
  templates: { recent: new Map(), older: new Map() },
  lines: { recent: new Map(), older: new Map() },
  redrawTemplate: undefined,
  templateCount: 0,
})

export function classifyEvent(state: Deduplication, event: MatchEvent): Classification {
  const now = event.matchedAt
  const fingerprint = computeFingerprint(getIdentityText(event))
  const { quantities } = fingerprint
  // Bars and spinners are drawn with symbols. A bar's last frame ends in LF like any other line.
  const words = event.isRedraw || state.redrawTemplate ? `\r${fingerprint.template.replace(/\P{L}+/gu, '')}` : undefined
  const isRedraw = event.isRedraw || (words !== undefined && words === state.redrawTemplate)
  state.redrawTemplate = event.isRedraw ? words : undefined
  const templateKey = isRedraw ? words! : fingerprint.template

  const template =
    getCached(state.templates, templateKey) ??
    setCached(state.templates, templateKey, createTemplate(state.templateCount++, now))
  if (observeRecurrence(template, now))
    Object.assign(template, { repeatDelayMs: FIRST_REPEAT_DELAY_MS, immediateBatchCount: 0 })
  const isPlain = event.member === undefined && fingerprint.identifiers === ''
  const lineKey = isPlain ? undefined : `${template.id} ${fingerprint.identifiers} ${event.member ?? ''}`
  const known = lineKey === undefined ? template.plainLine : getCached(state.lines, lineKey)
  const line = known ?? createLine(now)
  if (lineKey === undefined) template.plainLine = line
  else if (!known) setCached(state.lines, lineKey, line)
  const hasReturned = observeRecurrence(line, now)
  const change = observeQuantities(line, quantities, isRedraw)
  const distinctType = template.immediateBatchCount < MAX_IMMEDIATE_BATCHES ? 'new' : 'variant'
  const type = change === 'outlier' ? change : !known || hasReturned ? distinctType : change
  return { type, template, line, quantities }
}

/** When a variant or a repeat of `template` is reported. */
export const getRepeatDueAt = ({ reportedAt, repeatDelayMs }: TemplateState): number => reportedAt + repeatDelayMs

export function markTemplateReported(template: TemplateState, hadNewLine: boolean, now: number): void {
  if (hadNewLine) template.immediateBatchCount++
  else if (now >= getRepeatDueAt(template)) {
    template.repeatDelayMs = Math.min(template.repeatDelayMs * REPEAT_DELAY_GROWTH, MAX_REPEAT_DELAY_MS)
  }
  template.reportedAt = now
}

export function markLineReported(line: LineState): void {
  for (const quantity of line.quantities) quantity.reportedMax = quantity.max
}

const createLine = (now: number): LineState => ({
  lastSeenAt: now,
  meanGapMs: 0,
  minQuietMs: MIN_QUIET_MS,
  quantities: [],
  zeroChangeCount: 0,
})

const createTemplate = (id: number, now: number): TemplateState => ({
  id,
  plainLine: undefined,
  lastSeenAt: now,
  meanGapMs: 0,
  minQuietMs: MIN_QUIET_MS,
  reportedAt: now,
  repeatDelayMs: FIRST_REPEAT_DELAY_MS,
  immediateBatchCount: 0,
})

/** Returns whether this ends a quiet period. Each return needs a longer one, so periodic bursts stop counting. */
function observeRecurrence(state: Recurrence, now: number): boolean {
  const gapMs = Math.max(0, now - state.lastSeenAt)
  const hasReturned = gapMs >= Math.max(state.minQuietMs, QUIET_GAP_FACTOR * state.meanGapMs)
  if (hasReturned) state.minQuietMs = Math.min(2 * state.minQuietMs, MAX_QUIET_MS)
  state.meanGapMs += GAP_SMOOTHING * (gapMs - state.meanGapMs)
  state.lastSeenAt = now
  return hasReturned
}

function observeQuantities(line: LineState, values: ReadonlyArray<number>, isRedraw: boolean): Classification['type'] {
  let isOutlier = false
  let hasZeroChange = false
  let isDistinct = false
  // The first frames of a bar lack some of its numbers.
  if (line.quantities.length !== values.length) line.quantities.length = 0
  for (const [index, value] of values.entries()) {
    const quantity = (line.quantities[index] ??= { value, step: 0, max: value, reportedMax: value })
    const step = value - quantity.value
    if (step === 0) continue
    const isCounter =
      step === quantity.step || (isRedraw && Number.isInteger(value) && Number.isInteger(quantity.value))
    quantity.max = Math.max(quantity.max, value)
    if (!isCounter && quantity.reportedMax > 0 && value >= OUTLIER_FACTOR * quantity.reportedMax) {
      isOutlier = true
      quantity.reportedMax = quantity.max
    }
    hasZeroChange ||= value === 0 || quantity.value === 0
    isDistinct ||= !isCounter
    quantity.step = step
    quantity.value = value
  }
  if (isOutlier) return 'outlier'
  if (isRedraw) return 'redraw'
  if (hasZeroChange && line.zeroChangeCount++ < MAX_ZERO_CHANGES) return 'new'
  return isDistinct ? 'variant' : 'repeat'
}

function getCached<A>(cache: Cache<A>, key: string): A | undefined {
  const recent = cache.recent.get(key)
  if (recent) return recent
  const older = cache.older.get(key)
  return older && setCached(cache, key, older)
}

function setCached<A>(cache: Cache<A>, key: string, value: A): A {
  if (cache.recent.size >= MAX_REMEMBERED_LINES / 2) {
    cache.older = cache.recent
    cache.recent = new Map()
  }
  cache.recent.set(key, value)
  return value
}
