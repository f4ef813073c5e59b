/** Folds samples of a job's process tree into how long it has been stalled: idle, with no new content. */
import type { Activity, TreeSample, Wait } from '../task/activity.ts'
import { diagnoseWait } from './diagnosis.ts'
import type { OutputPhase } from './output-phase.ts'
import type { ProcessDetail } from './process-detail.ts'

export interface IdleState {
  readonly lastContentAt?: number | undefined
  /** The newest sample since the last new content. */
  readonly sample?: TreeSample
  /** The first sample of the current idle period. */
  readonly baseline?: TreeSample
  readonly sockets?: string
  readonly activity?: Activity
  /** Absent while the job works, prints new content or is in an expected wait. In the samples' time. */
  readonly stalledSince?: number
  /** It was seen to use the CPU or do I/O without output. */
  readonly hasWorked: boolean
}

export interface Observation {
  readonly lastContentAt: number | undefined
  readonly phase: OutputPhase
  /** Absent when the job was not sampled, or cannot be. */
  readonly sample?: TreeSample
  /** Since the previous sample. */
  readonly activity?: Activity
  /** Given when `activity` is idle. */
  readonly details?: ReadonlyArray<ProcessDetail>
}

/** Whether a wait is the job's purpose, so that time in it is not a stall. */
export type WaitPolicy = (wait: Wait | undefined, phase: OutputPhase) => boolean

/** The timer of a job that redraws a spinner is the spinner's. */
export const isSleeping: WaitPolicy = (wait, { isAnimated, printsClockLines = false }) =>
  wait?.kind === 'timer' && (!isAnimated || printsClockLines)

export const INITIAL_IDLE_STATE: IdleState = { hasWorked: false }

export const getStalledMs = ({ sample, stalledSince }: IdleState): number =>
  sample && stalledSince !== undefined ? sample.at - stalledSince : 0

const listPids = ({ processes }: TreeSample) => processes.map(({ pid }) => pid).join()

export function reduceIdleState(state: IdleState, observation: Observation, isExpected: WaitPolicy): IdleState {
  const { lastContentAt, phase, sample, activity, details = [] } = observation
  const { sample: previous, baseline = previous } = state
  const hasWorked = state.hasWorked || activity?.state === 'working'
  if (!sample || !previous || !baseline || activity?.state !== 'idle' || lastContentAt !== state.lastContentAt)
    return { lastContentAt, hasWorked, ...(sample && { sample }) }

  const wait = diagnoseWait(baseline, sample, details, phase)
  const sockets = details.flatMap((detail) => [...detail.sockets.values()].map(({ local }) => local)).join()
  const next = { lastContentAt, hasWorked, sample, baseline, sockets, activity: { ...activity, ...(wait && { wait }) } }
  if (isExpected(wait, phase)) return next
  // A new process or connection is the next step of a script, unless it only draws the spinner.
  const hasAdvanced =
    (!phase.isAnimated && listPids(sample) !== listPids(previous)) || sockets !== (state.sockets ?? sockets)
  const wasExpected = state.activity !== undefined && state.stalledSince === undefined
  return { ...next, stalledSince: hasAdvanced || wasExpected ? sample.at : (state.stalledSince ?? previous.at) }
}

const MAX_SAMPLE_INTERVAL_MS = 10_000
const MIN_SAMPLE_INTERVAL_MS = 500
const SAMPLES_PER_THRESHOLD = 12
/** A server may be idle for days. */
const LONG_IDLE_INTERVAL_FACTOR = 3

/** The delay before the next sample, for a caller that acts once the job has stalled for `thresholdMs`. */
export function getSampleDelayMs(state: IdleState, thresholdMs: number): number {
  const intervalMs = Math.min(
    MAX_SAMPLE_INTERVAL_MS,
    Math.max(MIN_SAMPLE_INTERVAL_MS, thresholdMs / SAMPLES_PER_THRESHOLD),
  )
  const idleMs = state.sample && state.baseline ? state.sample.at - state.baseline.at : 0
  const isNearingThreshold = state.stalledSince !== undefined && getStalledMs(state) < thresholdMs
  return idleMs > thresholdMs && !isNearingThreshold ? intervalMs * LONG_IDLE_INTERVAL_FACTOR : intervalMs
}
