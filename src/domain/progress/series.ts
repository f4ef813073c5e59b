/** One percentage over time, and the rate that follows from it. */

/** The rate is taken over this share of the time observed, so that a long job's window spans its periodic pauses. */
const RATE_WINDOW_SHARE = 0.5
const MIN_RATE_WINDOW_MS = 60_000
/** The window divided by this is the spacing of samples, which bounds their number. */
const SAMPLES_PER_WINDOW = 30
/** Two steps, over long enough that a burst of buffered output is not taken for speed. */
const MIN_SAMPLES = 3
const MIN_SPAN_MS = 2000
/** Work has stalled when it is this many step intervals late, and at least this long. */
const STALL_INTERVALS = 3
const MIN_STALL_MS = 10_000
const STALL_SHARE_OF_RUN = 0.01
/** How much of a long interval between steps is remembered after each later step. */
const INTERVAL_DECAY = 0.9

interface Sample {
  readonly at: number
  readonly percent: number
}

export interface Series {
  readonly startedAt: number
  /** When the percentage took its current value. */
  readonly latest: Sample
  readonly earlier: ReadonlyArray<Sample>
  readonly changeCount: number
  /** A decaying maximum of the time between changes. */
  readonly intervalMs: number
}

/** A decrease of `percent` or `at` starts a new series, since the old rate no longer applies. */
export function extendSeries(series: Series | undefined, percent: number, at: number): Series {
  const latest = { at, percent }
  if (!series || percent < series.latest.percent || at < series.latest.at) {
    return { startedAt: at, latest, earlier: [], changeCount: 0, intervalMs: 0 }
  }
  if (percent === series.latest.percent) return series
  const windowMs = Math.max(MIN_RATE_WINDOW_MS, RATE_WINDOW_SHARE * (at - series.startedAt))
  const isSpaced = series.latest.at - (series.earlier.at(-1)?.at ?? -Infinity) >= windowMs / SAMPLES_PER_WINDOW
  const earlier = isSpaced ? [...series.earlier, series.latest] : series.earlier
  return {
    startedAt: series.startedAt,
    latest,
    earlier: earlier.filter((sample, index) => at - sample.at <= windowMs || earlier.length - index < MIN_SAMPLES),
    changeCount: series.changeCount + 1,
    intervalMs: Math.max(at - series.latest.at, INTERVAL_DECAY * series.intervalMs),
  }
}

/** Returns how long after its latest change `series` counts as stalled. */
export const getStallTimeoutMs = ({ startedAt, latest, intervalMs }: Series): number =>
  Math.max(MIN_STALL_MS, STALL_INTERVALS * intervalMs, STALL_SHARE_OF_RUN * (latest.at - startedAt))

export const isStalled = (series: Series, now: number): boolean => now - series.latest.at > getStallTimeoutMs(series)

/** Returns the rate in percent per ms from any two samples, which is enough for an order of magnitude. */
export function getRoughRate({ latest, earlier: [oldest] }: Series): number | undefined {
  return oldest && latest.at > oldest.at ? (latest.percent - oldest.percent) / (latest.at - oldest.at) : undefined
}

/** Returns the rate in percent per ms, once there is enough evidence for one. */
export const getRate = (series: Series): number | undefined =>
  series.changeCount + 1 >= MIN_SAMPLES && series.latest.at - series.startedAt >= MIN_SPAN_MS
    ? getRoughRate(series)
    : undefined
