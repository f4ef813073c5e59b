import * as Clock from 'effect/Clock'
import * as Effect from 'effect/Effect'
import { isExpectedToEnd } from '../../domain/monitor/monitor.ts'
import { diagnoseWait } from '../../domain/supervisor/diagnosis.ts'
import { getOutputPhase } from '../../domain/supervisor/output-phase.ts'
import { classifyActivity } from '../../domain/task/activity.ts'
import type { TaskRecord } from '../../domain/task/record.ts'
import { HostJobs } from '../host/jobs.ts'
import { ProcessTable } from '../platform/process-table.ts'

const SAMPLE_INTERVAL_MS = 1000

/** Creates a function that tells whether a task will end by itself, or runs until it is stopped. */
export const createExpectedEndCheck = Effect.gen(function* () {
  const hostJobs = yield* HostJobs
  const processTable = yield* ProcessTable

  /** A record has no activity while its task prints, and a server may print all the time. */
  const measurePrintingJob = Effect.fnUntraced(function* (record: TaskRecord) {
    const pid = record.watch?.localPid ?? (yield* hostJobs.all).find((job) => job.id === record.id)?.pid
    if (pid === undefined) return undefined
    const before = yield* processTable.sample(pid)
    const after = yield* Effect.delay(processTable.sample(pid), SAMPLE_INTERVAL_MS)
    const activity = classifyActivity(before, after, true)
    if (activity.state === 'working') return activity
    const outputPhase = getOutputPhase(record, yield* Clock.currentTimeMillis)
    return { ...activity, wait: diagnoseWait(before, after, yield* processTable.readDetails(after), outputPhase) }
  })

  return Effect.fnUntraced(function* (record: TaskRecord) {
    const activity = record.activity ?? (yield* measurePrintingJob(record))
    return isExpectedToEnd({ ...record, activity }, yield* Clock.currentTimeMillis)
  })
})
