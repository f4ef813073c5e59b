import * as Clock from 'effect/Clock'
import * as Effect from 'effect/Effect'
import {
  KILLED_WORKERS_NOTE,
  describeDiagnosis,
  describeRedirection,
  describeRelease,
} from '../../domain/supervisor/messages.ts'
import { FAILURE_SEARCH_LINES, describeHeldOutput, describeMaskedExitCode } from '../../domain/supervisor/pipeline.ts'
import type { ReleaseReason } from '../../domain/supervisor/release.ts'
import type { SessionId } from '../../domain/shared/session.ts'
import { HostJobs } from '../host/jobs.ts'
import { checkWorkersKilled } from './sandbox-check.ts'
import { isShellJob } from '../task/job-tasks.ts'
import { TaskRegistry } from '../task/task-registry.ts'

const OUTPUT_TAIL_CHARS = 2000
const DIAGNOSIS_TIMEOUT_MS = 5000

/** How a shell call or `job_output` returned. */
export interface CallResult {
  /** Absent for a call that asked for wider sandbox permissions than its session has. */
  readonly session: SessionId | undefined
  /** The job that the command became, or that `job_output` read. */
  readonly jobId: string | undefined
  /** False for a `job_output` call without `wait`, which must not be delayed by a measurement. */
  readonly hasWaited: boolean
  readonly release: { readonly reason: ReleaseReason; readonly waitedMs: number } | undefined
  /** For a foreground command that exited with code 0: the text of each stream. */
  readonly succeeded: { readonly command: string; readonly outputs: ReadonlyArray<string> } | undefined
}

const diagnoseJob = Effect.fnUntraced(function* (id: string, reason: ReleaseReason | undefined) {
  const task = yield* (yield* TaskRegistry).get(id)
  if (!task) return undefined
  const unsampled = task.unsampledRecord ?? task.cachedRecord
  // A stall has just been measured, over a longer window than a new measurement would have.
  const stall = reason?.type === 'idle' ? reason : undefined
  const record = stall
    ? { ...(yield* unsampled), activity: stall.activity }
    : yield* Effect.timeoutOrElse(task.record, { duration: DIAGNOSIS_TIMEOUT_MS, orElse: () => unsampled })
  if (!record.piped || record.lineCount === undefined || record.ending) return undefined
  return describeDiagnosis(record, yield* Clock.currentTimeMillis, stall?.idleMs)
})

/** The lines that a call's result gains. */
export const getCallNotes = Effect.fnUntraced(function* (result: CallResult) {
  const { session, jobId, hasWaited, release, succeeded } = result
  const job = jobId === undefined ? undefined : (yield* (yield* HostJobs).all).find(({ id }) => id === jobId)
  const isRunning = job !== undefined && !job.ending
  const heldOutput = isRunning && !hasWaited && isShellJob(job) && describeHeldOutput(job.label)
  const maskedExitCode = succeeded?.outputs
    .map((text) => text.slice(-OUTPUT_TAIL_CHARS).split(/\r?\n/).slice(-FAILURE_SEARCH_LINES))
    .map((lastLines) => describeMaskedExitCode(succeeded.command, lastLines))
    .find(Boolean)
  return [
    release && describeRelease(release.reason, release.waitedMs),
    isRunning && hasWaited && (yield* diagnoseJob(job.id, release?.reason)),
    heldOutput && `Note: ${heldOutput}.`,
    job && describeRedirection(job.id, job.outputPaths),
    maskedExitCode && `The command may have failed: ${maskedExitCode}.`,
    session && succeeded && (yield* checkWorkersKilled(session, succeeded.command)) && KILLED_WORKERS_NOTE,
  ].filter((note) => typeof note === 'string')
})
