/** A task's progress, from its output and from explicit reports. */
import { copyString } from '../shared/unicode.ts'
import { RESTART_DECREASE_PERCENT } from './display.ts'
import { estimateProgress, type Measure } from './estimate.ts'
import { findTotals, getFirstNeededIndex, getWindow, selectReplayPoints } from './history.ts'
import { EMPTY_OUTPUT_STATE, observeParsedLines, type OutputState } from './observation.ts'
import type { Progress } from './progress.ts'
import { type ParsedLine, parseLine } from './reading.ts'
import type { Report } from './report.ts'
import { extendSeries, getRate, type Series } from './series.ts'

const MAX_REPORT_CHARS = 200
/** Earlier output arrives in the first few batches. A flood must not pay for the search in every batch. */
const MAX_REPLAY_ATTEMPTS = 4
const MIN_REPLAYED_LINES = 3
/** Timestamps that span less than this beyond the time since the last observation show live output, not history. */
const MIN_REPLAYED_SPAN_MS = 2000

export interface Tracker {
  readonly output: OutputState
  readonly lineCount: number
  readonly observedAt?: number
  readonly replayAttempts: number
  readonly reported?: Measure
  readonly reportedTotal?: number
  readonly stage?: string
  readonly message?: string
}

export const emptyTracker: Tracker = { output: EMPTY_OUTPUT_STATE, lineCount: 0, replayAttempts: 0 }

/** Read access to a task's rendered lines. */
export interface LineSource {
  readonly lineCount: number
  /** Returns the retained lines among `from` up to `to`. */
  readonly getLines: (from: number, to: number) => ReadonlyArray<string>
}

/** Applies the lines that are new since the last call, and the newest few, which may have been redrawn. */
export function observeOutput(tracker: Tracker, { lineCount, getLines }: LineSource, now: number): Tracker {
  const firstNewIndex = lineCount < tracker.lineCount ? 0 : tracker.lineCount
  const lines = getLines(getFirstNeededIndex(firstNewIndex, lineCount), lineCount)
  // The last line of the previous call may have been incomplete.
  const newLines = lines.slice(firstNewIndex - lineCount - 1)
  const parsedLines = new Map<string, ParsedLine>()
  const parseWindow = (end: number) =>
    getWindow(lines, end).map((line) => {
      const parsed = parsedLines.get(line) ?? parseLine(line)
      parsedLines.set(line, parsed)
      return parsed
    })

  let output: OutputState = { ...tracker.output, totals: { ...tracker.output.totals, ...findTotals(newLines) } }
  const shouldReplay =
    tracker.replayAttempts < MAX_REPLAY_ATTEMPTS &&
    newLines.length >= MIN_REPLAYED_LINES &&
    output.displays.every(({ series }) => getRate(series) === undefined)
  const { points, stride } = selectReplayPoints(shouldReplay ? newLines : [])
  if ((points[0]?.ageMs ?? 0) > now - (tracker.observedAt ?? now) + MIN_REPLAYED_SPAN_MS) {
    const offset = lines.length - newLines.length
    for (const { end, ageMs } of points) output = observeParsedLines(output, parseWindow(offset + end), now - ageMs)
    output = divideIntervals(output, stride)
  }
  return {
    ...tracker,
    output: observeParsedLines(output, parseWindow(lines.length), now),
    lineCount,
    observedAt: now,
    replayAttempts: tracker.replayAttempts + Number(shouldReplay),
  }
}

/** A replay observes only every `stride`th step, which overstates the interval between steps. */
function divideIntervals(output: OutputState, stride: number): OutputState {
  const divide = <A extends { readonly series: Series }>(owner: A): A => ({
    ...owner,
    series: { ...owner.series, intervalMs: owner.series.intervalMs / stride },
  })
  return { ...output, displays: output.displays.map(divide), nested: output.nested && divide(output.nested) }
}

export function observeReport(tracker: Tracker, report: Report, now: number): Tracker {
  const { current = Number.NaN, total = tracker.reportedTotal, stage, message } = report
  const percent = report.percent ?? (100 * current) / (total ?? Number.NaN)
  return {
    ...tracker,
    reported: Number.isFinite(percent) ? extendReported(tracker.reported, percent, report, now) : tracker.reported,
    reportedTotal: total,
    stage: stage === undefined ? tracker.stage : truncateReport(stage),
    message: message === undefined ? tracker.message : truncateReport(message),
  }
}

/** A count that restarts is a stage's. A reported percentage always describes the whole run. */
function extendReported(known: Measure | undefined, percent: number, { current }: Report, now: number): Measure {
  const isRestart = current !== undefined && (known?.series.latest.percent ?? 0) - percent >= RESTART_DECREASE_PERCENT
  return {
    series: extendSeries(known?.series, Math.max(0, Math.min(100, percent)), now),
    isWholeRun: (known?.isWholeRun ?? true) && !isRestart,
  }
}

const truncateReport = (text: string): string => copyString(text.slice(0, MAX_REPORT_CHARS)).toWellFormed()

/** `now` is on the clock of the observations, and `wallNow` is the same instant in epoch ms. */
export function getProgress(
  { output, reported, stage, message }: Tracker,
  now: number,
  wallNow: number,
): Progress | undefined {
  const progress = {
    ...estimateProgress(output, reported, { now, wallNow }),
    ...(stage && { stage }),
    ...(message && { message }),
  }
  return Object.keys(progress).length > 0 ? progress : undefined
}
