import * as Clock from 'effect/Clock'
import * as Effect from 'effect/Effect'
import * as Stream from 'effect/Stream'
import {
  INITIAL_IDLE_STATE,
  type IdleState,
  type Observation,
  type WaitPolicy,
  getSampleDelayMs,
  reduceIdleState,
} from '../../domain/supervisor/idleness.ts'
import { getOutputPhase } from '../../domain/supervisor/output-phase.ts'
import { classifyActivity } from '../../domain/task/activity.ts'
import type { TaskRecord } from '../../domain/task/record.ts'
import type { HostJob } from '../host/jobs.ts'
import { ProcessTable } from '../platform/process-table.ts'
import { TaskRegistry } from '../task/task-registry.ts'

/** A job that printed new content more recently than this is not sampled. */
const QUIET_AFTER_MS = 1000

const observeJob = Effect.fnUntraced(function* (job: HostJob, record: TaskRecord, state: IdleState) {
  const table = yield* ProcessTable
  const now = yield* Clock.currentTimeMillis
  const { lastContentAt } = record
  const unsampled: Observation = { lastContentAt, phase: getOutputPhase(record, now) }
  if (job.pid === undefined || Math.abs(now - (lastContentAt ?? -Infinity)) < QUIET_AFTER_MS) return unsampled
  const sample = yield* table.sample(job.pid)
  if (sample.processes.length === 0) return unsampled
  if (!state.sample || lastContentAt !== state.lastContentAt) return { ...unsampled, sample }
  const activity = classifyActivity(state.sample, sample, unsampled.phase.isAnimated)
  return { ...unsampled, sample, activity, details: activity.state === 'idle' ? yield* table.readDetails(sample) : [] }
})

/** Samples a job from now until it ends, at a rate that suits `thresholdMs`. */
export const streamIdleStates = (job: HostJob, thresholdMs: number, isExpected: WaitPolicy) =>
  Stream.unfold(
    undefined,
    Effect.fnUntraced(function* (previous: IdleState | undefined) {
      if (previous) yield* Effect.sleep(getSampleDelayMs(previous, thresholdMs))
      const task = yield* (yield* TaskRegistry).get(job.id)
      if (!task || job.ending) return undefined
      const record = yield* task.unsampledRecord ?? task.cachedRecord
      const observation = yield* observeJob(job, record, previous ?? INITIAL_IDLE_STATE)
      const idle = reduceIdleState(previous ?? INITIAL_IDLE_STATE, observation, isExpected)
      return [{ idle, record, task, phase: observation.phase }, idle] as const
    }),
  )
