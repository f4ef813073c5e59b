/** The reducer that applies one observation of the newest lines to what is known about a task's output. */
import { getTotal, isStepCount, type TrackedCount, updateBareCounts } from './bare-counts.ts'
import { GENERIC_COUNT, LEADING_COUNT } from './counters.ts'
import { type Display, observeEta, type ObservedEta, updateDisplay } from './display.ts'
import { combineLevels, describeLevels, type Level, updateLevels } from './levels.ts'
import type { ParsedLine, Reading } from './reading.ts'
import { extendSeries, type Series } from './series.ts'
import { isMarkedEta } from './times.ts'
import type { Totals } from './totals.ts'
import { type CandidateState, selectDisplay, updateCandidates } from './view.ts'

/** Enough for displays that alternate, such as training and validation. */
const MAX_DISPLAYS = 4

interface Nested {
  readonly key: string
  readonly series: Series
  readonly isWholeRun: boolean
}

export interface OutputState {
  readonly totals: Totals
  readonly bareCounts: ReadonlyArray<TrackedCount>
  /** An ETA that is printed beside a counter or a bare count, with no display. */
  readonly looseEta?: ObservedEta
  readonly levels: ReadonlyArray<Level>
  readonly candidates: ReadonlyArray<CandidateState>
  /** Most recently seen first. */
  readonly displays: ReadonlyArray<Display>
  /** The key of the current one among `displays`. */
  readonly currentKey?: string
  /** The counters that enclose the current display, as text. Absent if none does. */
  readonly enclosing?: string
  /** The levels combined with the current display. */
  readonly nested?: Nested
}

export const EMPTY_OUTPUT_STATE: OutputState = { totals: {}, bareCounts: [], levels: [], candidates: [], displays: [] }

export const getCurrentDisplay = ({ displays, currentKey }: OutputState): Display | undefined =>
  displays.find(({ reading }) => reading.key === currentKey)

/** Applying the same `lines` again changes nothing. */
export function observeParsedLines(previous: OutputState, lines: ReadonlyArray<ParsedLine>, now: number): OutputState {
  const bareCounts = updateBareCounts(
    previous.bareCounts,
    lines.flatMap((line) => line.bareCounts),
    previous.totals,
  )
  const counted = { ...previous, bareCounts, looseEta: observeLooseEta(previous.looseEta, lines, now) }
  const nesting = updateLevels(previous.levels, lines)
  const innermost = nesting.levels.at(-1)
  const readings = lines.map(({ reading }, index) => reading && addLaterEta(reading, lines.slice(index + 1)))
  const announced = readAnnounced(counted, lines)
  // A level without a total adds nothing to a display, so it may as well be printed below one.
  const isPositional = innermost && innermost.name !== GENERIC_COUNT && (innermost.total || innermost.name === 'epoch')
  const start = isPositional ? nesting.start : 0
  const { display, isOutermost, isSuperseded, candidateFrames } = selectDisplay(readings, start)
  const candidates = updateCandidates(previous.candidates, candidateFrames)
  const allConfirmed = candidateFrames.flatMap((frames, index) =>
    candidates[index]?.increasesNeeded === 0 ? frames.slice(-1) : [],
  )
  const confirmed = allConfirmed.find(({ isOverall }) => isOverall) ?? allConfirmed[0]
  const hasBareCount = lines.slice(nesting.start).some((line) => line.bareCounts.some(isStepCount))
  const hasInner = innermost && (innermost.hasInner || (hasBareCount && innermost.name !== GENERIC_COUNT))
  const reading = announced ?? (isSuperseded && !hasInner ? undefined : display) ?? confirmed

  const hasLevelAdvanced = nesting.levels.some(({ name, index }) =>
    previous.levels.some((level) => level.name === name && level.index < index),
  )
  const known = previous.displays.find((other) => other.reading.key === reading?.key)
  const history = [
    ...previous.displays.map((other) => other.reading),
    ...readings.filter((other) => other !== undefined),
  ]
  const above = readings[readings.lastIndexOf(reading) - 1]
  const followsSibling = reading?.kind === 'candidate' && above?.kind === 'candidate' && above.percent === 100
  const current = reading && updateDisplay(known, reading, { history, hasLevelAdvanced, followsSibling }, now)
  const isDisproved = candidateFrames.some(([frame]) => frame?.key === previous.currentKey)
  const state = current
    ? { ...counted, candidates, ...promoteDisplay(previous, current) }
    : { ...counted, candidates, ...markMissing(previous, isSuperseded || isDisproved, now) }

  const shown = getCurrentDisplay(state)
  const isIndependent =
    isOutermost || (shown?.spansLevels && !isLevel(shown.reading, nesting.levels)) || isAnnounced(state)
  if (isIndependent) return { ...state, levels: nesting.levels, enclosing: undefined, nested: undefined }
  const isInsideIteration = readings.indexOf(reading) < 0 || readings.lastIndexOf(reading) >= nesting.start
  const next = nestDisplay(state, nesting.levels, isInsideIteration ? current : undefined, hasBareCount, now)
  // The last iteration has ended, and other work has begun.
  const hasEnded =
    next.nested?.isWholeRun &&
    next.nested.series.latest.percent === 100 &&
    !nesting.isInView &&
    reading?.percent !== 100
  if (!hasEnded) return next
  return observeParsedLines({ ...previous, levels: [], enclosing: undefined, nested: undefined }, lines, now)
}

const getLabelledEta = ({ eta }: ParsedLine) => (eta && 'form' in eta && eta.form === 'labelled' ? eta : undefined)

/** A status block of several lines prints its ETA anywhere before the next block. */
function addLaterEta(reading: Reading, later: ReadonlyArray<ParsedLine>): Reading {
  if (isMarkedEta(reading.eta)) return reading
  const line = later.find(
    (other) => getLabelledEta(other) ?? (other.reading && !(reading.isOverall && other.reading.key !== reading.key)),
  )
  return line && !line.reading ? { ...reading, eta: line.eta } : reading
}

function observeLooseEta(known: ObservedEta | undefined, lines: ReadonlyArray<ParsedLine>, now: number) {
  const line = lines.findLast(
    ({ reading, eta, counters, bareCounts }) => reading ?? (eta && (bareCounts[0] ?? counters[0])),
  )
  if (!line) return known
  return line.reading ? undefined : observeEta(known, getLabelledEta(line), now)
}

const ANNOUNCED_KEY = 'announced'

/** An announced total covers the whole run, unless the count restarts. */
function isAnnounced(state: OutputState): boolean {
  const display = getCurrentDisplay(state)
  const isAnnouncedTotal = display?.reading.fraction?.total === (state.totals['step'] ?? Number.NaN)
  return (display?.reading.key === ANNOUNCED_KEY || isAnnouncedTotal) && !display?.hasRestarted
}

/** Pairs a confirmed bare count with its announced total. Steps take precedence over any other count. */
function readAnnounced({ bareCounts, totals }: OutputState, lines: ReadonlyArray<ParsedLine>): Reading | undefined {
  const paired = bareCounts.filter(
    (count) => count.increasesNeeded === 0 && ![undefined, count.rejectedTotal].includes(getTotal(count, totals)),
  )
  const count = paired.find(isStepCount) ?? paired[0]
  const total = count && getTotal(count, totals)
  const index = lines.findLastIndex((line) => line.bareCounts.some(({ unit }) => unit === count?.unit))
  if (!total || index < 0) return undefined
  const hasOwnDisplay = isStepCount(count)
    ? lines.slice(index).some(({ reading }) => reading?.fraction?.total === total)
    : lines.some(({ reading }) => reading && reading.kind !== 'candidate')
  if (hasOwnDisplay) return undefined
  const fraction = { done: count.value, total, isCount: true }
  return { kind: 'counter', key: ANNOUNCED_KEY, percent: (100 * count.value) / total, fraction, eta: lines[index]?.eta }
}

function promoteDisplay({ displays }: OutputState, current: Display) {
  const { key } = current.reading
  return {
    currentKey: key,
    displays: [current, ...displays.filter(({ reading }) => reading.key !== key)].slice(0, MAX_DISPLAYS),
  }
}

/** An unfinished display that has scrolled out of view stays current. */
function markMissing(state: OutputState, isObsolete: boolean, now: number) {
  const current = getCurrentDisplay(state)
  if (!current || isObsolete || current.reading.percent === 100) return { currentKey: undefined }
  return promoteDisplay(state, { ...current, missingSince: current.missingSince ?? now })
}

/** A count such as `Fold 2/5` is parsed both as a counter and as a display. */
const isLevel = ({ kind, fraction }: Reading, levels: ReadonlyArray<Level>): boolean =>
  kind !== 'bar' && levels.some(({ index, total }) => fraction?.done === index && fraction.total === total)

function nestDisplay(
  state: OutputState,
  allLevels: ReadonlyArray<Level>,
  current: Display | undefined,
  hasBareCount: boolean,
  now: number,
): OutputState {
  const innermost = allLevels.at(-1)
  const { fraction } = current?.reading ?? {}
  const inner = current && isLevel(current.reading, allLevels) ? undefined : current
  const isGeneric = innermost?.name === GENERIC_COUNT
  // Of two plain counts, either could be the outer one. A finished count encloses nothing new.
  const isEnclosed =
    !isGeneric ||
    (innermost.index !== innermost.total &&
      (!fraction?.isCount ||
        ((inner?.reading.kind === 'bar' || Boolean(inner?.hasRestarted)) && fraction.total !== innermost.total)))
  const hasInner = isEnclosed && (inner !== undefined || (hasBareCount && !isGeneric))
  const levels = allLevels.map((level) => ({ ...level, hasInner: level.hasInner || hasInner || level !== innermost }))
  // A level with nothing inside it is an ordinary display, and is subject to the same confirmation.
  const enclosing = levels.filter(
    ({ name, total, hasInner, hasAdvanced }) =>
      hasInner || name === 'epoch' || name === LEADING_COUNT || (total === undefined && hasAdvanced),
  )
  if (enclosing.length === 0) return { ...state, levels, enclosing: undefined, nested: undefined }
  const innerPercent = (enclosing.length < levels.length ? current : inner)?.reading.percent
  const isConfirmed = !isGeneric || (innermost.hasAdvanced && state.displays.some(({ hasRestarted }) => hasRestarted))
  const combined = isConfirmed ? combineLevels(enclosing, state.totals, innerPercent) : undefined
  const series = state.nested?.key === combined?.key ? state.nested?.series : undefined
  // Validation starts a second bar inside the same epoch, which is no step back for the run.
  const percent = Math.max(series?.latest.percent ?? 0, combined?.percent ?? 0)
  const nested = combined && {
    key: combined.key,
    isWholeRun: combined.isWholeRun,
    series: extendSeries(series, percent, now),
  }
  return { ...state, levels, enclosing: describeLevels(enclosing), nested }
}
