/** Derives the reported progress from the tracked state. It leaves out whatever it would have to guess. */
import type { Display, ObservedEta } from './display.ts'
import { getCurrentDisplay, type OutputState } from './observation.ts'
import type { Progress } from './progress.ts'
import { getRate, getStallTimeoutMs, isStalled, type Series } from './series.ts'

/** A display that has scrolled out of view is still reported for this long beyond its stall timeout. */
const OUT_OF_VIEW_MS = 60_000
/** Until a step has been timed, a printed ETA holds for this share of its own length. */
const UNTIMED_ETA_SHARE = 0.25
const MAX_UNTIMED_ETA_AGE_MS = 30 * 60_000
/** An unlabelled clock, or a finish time in an unknown time zone, must be within this factor of the estimate. */
const MAX_ETA_FACTOR = 1.5
const NEARLY_DONE_PERCENT = 90

export interface Instant {
  /** On the clock of the observations. */
  readonly now: number
  /** Epoch ms. */
  readonly wallNow: number
}

/** A measured percentage, with its scope. */
export interface Measure {
  readonly series: Series
  readonly isWholeRun: boolean
}

type Eta = { readonly ms: number; readonly source: NonNullable<Progress['etaSource']> }

/** `reported` is what the task or a monitor's pattern stated, and it takes precedence over the output. */
export function estimateProgress(state: OutputState, reported: Measure | undefined, instant: Instant): Progress {
  const { now } = instant
  const display = selectVisibleDisplay(state, now)
  const isDisplayWholeRun = state.enclosing === undefined && !display?.hasRestarted && !display?.reading.isStage
  const shown = state.nested ?? (display && { series: display.series, isWholeRun: isDisplayWholeRun })
  const measure = reported && (reported.isWholeRun || !shown?.isWholeRun) ? reported : shown
  const stage = measure === shown && (state.enclosing ?? display?.reading.label)
  if (!measure) {
    const eta =
      state.bareCounts.some(({ increasesNeeded }) => increasesNeeded === 0) &&
      !state.enclosing &&
      getPrintedEta(state.looseEta, undefined, undefined, instant)
    return eta ? { etaMs: eta.ms, etaSource: eta.source } : {}
  }

  const { series, isWholeRun } = measure
  // Rounded down, so that 100 means finished.
  const percent = Math.floor(series.latest.percent * 10 + 1e-9) / 10
  const progress = { [isWholeRun ? 'percent' : 'stagePercent']: percent, ...(stage && { stage }) }
  if (percent === 100 && isWholeRun) return progress

  // The combined percentage rests during validation, while the inner display still moves.
  const isActive =
    !isStalled(series, now) || (measure === state.nested && display !== undefined && !isStalled(display.series, now))
  const rate = isActive ? getRate(series) : undefined
  const estimated =
    rate && createEta((100 - series.latest.percent) / rate - Math.max(0, now - series.latest.at), 'estimate')
  const printed = display
    ? getPrintedEta(display.eta, display, estimated || undefined, instant)
    : getPrintedEta(state.looseEta, { series, isCountingDown: false }, estimated || undefined, instant)
  // Without a display, an ETA is the run's if nothing is nested in the counter, or if its length fits the run.
  const fitsRun = !state.levels.at(-1)?.hasInner || (estimated && printed && printed.ms > estimated.ms / MAX_ETA_FACTOR)
  const printedScope = (display ? isDisplayWholeRun : isWholeRun && fitsRun) ? 'run' : display?.etaScope
  const runEta = (printedScope === 'run' && printed) || (isWholeRun && estimated)
  const stageEta = !isWholeRun && ((printedScope === 'stage' && !state.nested && printed) || estimated)
  const eta = runEta || stageEta
  return {
    ...progress,
    ...(rate && isWholeRun && { percentPerMinute: Number((rate * 60_000).toPrecision(3)) }),
    ...(eta && { [runEta ? 'etaMs' : 'stageEtaMs']: eta.ms, etaSource: eta.source }),
  }
}

function selectVisibleDisplay(state: OutputState, now: number): Display | undefined {
  const current = getCurrentDisplay(state)
  if (!current || now - (current.missingSince ?? now) > OUT_OF_VIEW_MS + getStallTimeoutMs(current.series))
    return undefined
  if (state.enclosing !== undefined || current.reading.kind !== 'bar') return current
  // A bar that appears while an older display is unfinished and live is a part of that work.
  const outer = state.displays.findLast(
    ({ reading, series, hasRestarted }) =>
      !hasRestarted &&
      reading.fraction?.total !== (current.reading.fraction?.total ?? Number.NaN) &&
      series.startedAt < current.series.startedAt &&
      series.latest.percent < NEARLY_DONE_PERCENT &&
      getRate(series) !== undefined &&
      !isStalled(series, now),
  )
  return outer ?? current
}

function createEta(ms: number, source: Eta['source']): Eta | undefined {
  return ms >= 1 && Number.isSafeInteger(Math.round(ms)) ? { ms: Math.round(ms), source } : undefined
}

function getPrintedEta(
  eta: ObservedEta | undefined,
  display: Pick<Display, 'series' | 'isCountingDown'> | undefined,
  estimated: Eta | undefined,
  { now, wallNow }: Instant,
): Eta | undefined {
  if (!eta) return undefined
  const { printed, at } = eta
  const series = display?.series
  const remainingMs = 'finishAt' in printed ? printed.finishAt - wallNow : printed.remainingMs - Math.max(0, now - at)
  const ratio = remainingMs / (estimated?.ms ?? Number.NaN)
  const isPlausible = ratio <= MAX_ETA_FACTOR && ratio >= 1 / MAX_ETA_FACTOR
  if ('finishAt' in printed) return isPlausible ? createEta(remainingMs, 'program') : undefined
  if (printed.form === 'unlabelled' && !(isPlausible && display?.isCountingDown)) return undefined
  const timeoutMs = series?.changeCount
    ? getStallTimeoutMs(series)
    : Math.min(
        MAX_UNTIMED_ETA_AGE_MS,
        Math.max(UNTIMED_ETA_SHARE * printed.remainingMs, series ? getStallTimeoutMs(series) : 0),
      )
  const isLive = now - (series?.latest.at ?? at) <= timeoutMs
  return isLive ? createEta(remainingMs, 'program') : undefined
}
