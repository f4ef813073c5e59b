/** One progress display over time: its rate, whether it has restarted, and the ETA that the program prints for it. */
import type { Reading } from './reading.ts'
import { extendSeries, getRoughRate, type Series } from './series.ts'
import type { PrintedEta } from './times.ts'
import { getLabelPattern, MAX_REORDERING_PERCENT } from './view.ts'

/** A smaller decrease is a total that grew, or workers that report out of order. */
export const RESTART_DECREASE_PERCENT = 20
/** Before this, a program's ETA is still inflated by its start-up. */
const SETTLED_PERCENT = 20
/** An ETA above this multiple of the time that the display itself needs, plus the margin, covers later stages too. */
const RUN_ETA_FACTOR = 2
const RUN_ETA_MARGIN_MS = 5000

export interface Display {
  readonly reading: Reading
  readonly series: Series
  readonly hasRestarted: boolean
  /** It kept increasing while the counter beside it advanced, so that it is not inside that loop. */
  readonly spansLevels: boolean
  readonly eta?: ObservedEta
  /** The last change of `eta` was a decrease. */
  readonly isCountingDown: boolean
  /** What `eta` refers to if the display is a stage. Absent until that is known. */
  readonly etaScope?: 'run' | 'stage'
  /** The time of the first observation that no longer found it. */
  readonly missingSince?: number
}

export interface ObservedEta {
  readonly printed: PrintedEta
  readonly at: number
}

export const observeEta = (known: ObservedEta | undefined, printed: PrintedEta | undefined, at: number) =>
  printed && (JSON.stringify(printed) === JSON.stringify(known?.printed) ? known : { printed, at })

function isRestart(earlier: Reading, later: Reading): boolean {
  const hasCountIncreased = earlier.fraction && later.fraction && later.fraction.done > earlier.fraction.done
  const isRepeatedBar =
    earlier.kind === 'bar' && later.kind === 'bar' && getLabelPattern(earlier) === getLabelPattern(later)
  const isSameDisplay = earlier.key === later.key ? !hasCountIncreased && later.kind !== 'parallel' : isRepeatedBar
  return isSameDisplay && earlier.percent - later.percent >= RESTART_DECREASE_PERCENT
}

interface Context {
  /** A finished display of the same kind is listed directly above it. */
  readonly followsSibling: boolean
  /** Earlier readings of any display, which reveal a restart of a display that is new. */
  readonly history: ReadonlyArray<Reading>
  readonly hasLevelAdvanced: boolean
}

export function updateDisplay(known: Display | undefined, reading: Reading, context: Context, now: number): Display {
  const history = known ? [known.reading] : context.history
  const hasRestarted =
    Boolean(known?.hasRestarted) || context.followsSibling || history.some((earlier) => isRestart(earlier, reading))
  const hasIncreased = known !== undefined && reading.percent > known.reading.percent
  // An outer bar includes the share of an inner bar, which may close before the outer count advances.
  const isSameCount = reading.fraction && JSON.stringify(reading.fraction) === JSON.stringify(known?.reading.fraction)
  const highestPercent = known?.series.latest.percent ?? 0
  const isReordered =
    reading.fraction?.isCount &&
    reading.fraction.total === known?.reading.fraction?.total &&
    highestPercent - reading.percent <= MAX_REORDERING_PERCENT
  const minPercent = isSameCount || isReordered ? highestPercent : 0
  const series = extendSeries(known?.series, Math.min(100, Math.max(minPercent, reading.percent)), now)
  const [previousMs, remainingMs] = [getRemainingMs(known?.reading.eta), getRemainingMs(reading.eta)]
  return {
    reading,
    series,
    hasRestarted,
    isCountingDown: remainingMs === previousMs ? Boolean(known?.isCountingDown) : remainingMs < previousMs,
    spansLevels: !hasRestarted && (Boolean(known?.spansLevels) || (context.hasLevelAdvanced && hasIncreased)),
    // An ETA that is printed again with a new count is a new ETA.
    eta: observeEta(
      known?.reading.fraction?.done === reading.fraction?.done ? known?.eta : undefined,
      reading.eta,
      now,
    ),
    etaScope: classifyEta(reading.eta, series) ?? known?.etaScope,
  }
}

const getRemainingMs = (eta: PrintedEta | undefined): number => (eta && 'remainingMs' in eta ? eta.remainingMs : 0)

function classifyEta(eta: PrintedEta | undefined, series: Series): Display['etaScope'] {
  if (!eta || 'finishAt' in eta) return undefined
  if (eta.form !== 'labelled') return 'stage'
  const rate = getRoughRate(series)
  const { percent } = series.latest
  if (rate === undefined || percent < SETTLED_PERCENT) return undefined
  return eta.remainingMs > (RUN_ETA_FACTOR * (100 - percent)) / rate + RUN_ETA_MARGIN_MS ? 'run' : 'stage'
}
