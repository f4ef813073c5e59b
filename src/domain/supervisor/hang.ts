/** Decides when a stalled job is reported as hung. */
import type { Wait } from '../task/activity.ts'
import type { TaskRecord } from '../task/record.ts'
import { type IdleState, type WaitPolicy, getStalledMs, isSleeping } from './idleness.ts'
import type { OutputPhase } from './output-phase.ts'

const USUAL_GAP_FACTOR = 10
/** A healthy consumer or tunnel also waits like this, after one line of greeting. */
const AMBIGUOUS_WAITS: ReadonlySet<Wait['kind']> = new Set(['peer', 'event', 'child'])
/** Clients of work that runs in a daemon or on another machine, where we cannot measure it. */
const REMOTE_WORK_CLIENT = /^(?:docker(?:-compose|-buildx)?|podman|kubectl|srun|salloc|sbatch|qsub|bsub|bazel)$/
const FOLLOWING_COMMAND = /\b(?:tail|logs?|journalctl)\b[^|;&\n]{0,200} -\w*f\b|--(?:follow|watch)\b/i

export const isExpectedWait: WaitPolicy = (wait, phase) =>
  wait?.kind === 'listen' || wait?.kind === 'fileEvents' || isSleeping(wait, phase)

export interface HangInput {
  readonly idle: IdleState
  readonly record: TaskRecord
  readonly phase: OutputPhase
  readonly beganInForeground: boolean
}

function isHung({ idle, record, phase, beganInForeground }: HangInput, thresholdMs: number): boolean {
  if (getStalledMs(idle) < Math.max(thresholdMs, USUAL_GAP_FACTOR * (record.usualGapMs ?? 0))) return false
  const wait = idle.activity?.wait
  // Where the wait is unknown, only the output tells a hang from a watcher or a sleep.
  if (!wait || idle.sample?.processes.some(({ name }) => REMOTE_WORK_CLIENT.test(name)))
    return phase.isMidRun || (!wait && phase.isAnimated)
  if (FOLLOWING_COMMAND.test(record.label)) return phase.isMidRun
  // A greeting is a whole line. A test runner's `..` or `awaiting response... ` is an operation in progress.
  if (beganInForeground || phase.wasSteady || phase.isMidRun || record.hasUnfinishedLine) return true
  return !AMBIGUOUS_WAITS.has(wait.kind) && (idle.hasWorked || record.lastContentAt !== undefined)
}

export interface HangState {
  readonly isHung: boolean
  /** Identifies the last reported hang, so that a brief activity within it causes no second notice. */
  readonly reportedKey?: string
}

export const INITIAL_HANG_STATE: HangState = { isHung: false }

export type HangEvent = 'hung' | 'resumed'

export function reduceHangState(
  state: HangState,
  input: HangInput,
  thresholdMs: number,
): readonly [HangState, ReadonlyArray<HangEvent>] {
  if (state.isHung) return getStalledMs(input.idle) > 0 ? [state, []] : [{ ...state, isHung: false }, ['resumed']]
  const key = JSON.stringify([input.record.lastContentAt, input.idle.activity?.wait])
  return key !== state.reportedKey && isHung(input, thresholdMs)
    ? [{ isHung: true, reportedKey: key }, ['hung']]
    : [state, []]
}
