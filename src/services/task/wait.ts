import * as Clock from 'effect/Clock'
import * as Duration from 'effect/Duration'
import * as Effect from 'effect/Effect'
import * as Stream from 'effect/Stream'
import { describeEnding } from '../../domain/shared/ending.ts'
import type { SessionId } from '../../domain/shared/session.ts'
import { describeReleaseReason } from '../../domain/supervisor/release.ts'
import { summarizeTask } from '../../domain/task/inspect-result.ts'
import type { TaskRecord } from '../../domain/task/record.ts'
import {
  type WaitArguments,
  type WaitResult,
  getTailLineCount,
  getWaitCause,
  parseWaitArguments,
} from '../../domain/task/wait.ts'
import { HostJobs } from '../host/jobs.ts'
import { NotificationQueue } from '../notice/notification-queue.ts'
import { WaitRelease } from '../supervisor/wait-release.ts'
import { TaskRegistry } from './task-registry.ts'
import { readLastLines } from './task.ts'

type Stop = Pick<WaitResult, 'cause' | 'reason'>

/** Implements `job_wait`. */
export const waitForTasks = Effect.fn('job_wait')(function* (args: WaitArguments, session: SessionId) {
  const registry = yield* TaskRegistry
  const jobs = yield* HostJobs
  const queue = yield* NotificationQueue
  const release = yield* WaitRelease
  const { ids: givenIds, until, timeoutMs } = yield* Effect.fromResult(parseWaitArguments(args))
  const found = yield* Effect.forEach(givenIds, (id) => registry.find(id, session))
  const tasks = [...new Map(found.map((task) => [task.id, task])).values()]
  const ids = tasks.map(({ id }) => id)
  const finalRecords: Array<TaskRecord | undefined> = ids.map(() => undefined)
  const wasReported = yield* Effect.forEach(ids, registry.isEndReported)
  const suppressedIds = new Set<string>()

  const awaitEndings = Stream.fromIterable(ids.entries()).pipe(
    Stream.mapEffect(
      ([index, id]) =>
        Effect.map(registry.awaitEnd(id, session), (record) => {
          finalRecords[index] = record
          return getWaitCause(finalRecords, wasReported, until)
        }),
      { concurrency: 'unbounded', unordered: true },
    ),
    Stream.filter((cause) => cause !== undefined),
    Stream.runHead,
    Effect.flatMap((cause) => (cause._tag === 'Some' ? Effect.succeed<Stop>({ cause: cause.value }) : Effect.never)),
  )

  const wait = Effect.gen(function* () {
    for (const job of yield* jobs.all) {
      if (job.ending || job.kind === 'monitor' || !ids.includes(job.id)) continue
      yield* jobs.suppressCompletionNotice(job.id)
      suppressedIds.add(job.id)
    }
    return yield* Effect.raceAllFirst([
      awaitEndings,
      Effect.as(Effect.sleep(timeoutMs), { cause: 'timeout' } as Stop),
      Effect.map(release.awaitRelease(session, ids), (reason): Stop => ({
        cause: 'released',
        reason: describeReleaseReason(reason),
      })),
    ])
  }).pipe(Effect.scoped)

  const createResult = Effect.fnUntraced(function* ([duration, stop]: readonly [Duration.Duration, Stop]) {
    const summaries = yield* Effect.forEach(
      tasks,
      Effect.fnUntraced(function* (task, index) {
        const finalRecord = finalRecords[index]
        // The task may have a new id, such as that of the provider that has listed it.
        const current = yield* Effect.orElseSucceed(registry.find(finalRecord?.id ?? task.id, session), () => task)
        const record = yield* current.record
        const tail = yield* readLastLines(current, record, getTailLineCount(record, stop.cause))
        return { ...summarizeTask(record, yield* Clock.currentTimeMillis), ...(tail.length > 0 && { tail }) }
      }),
      { concurrency: 'unbounded' },
    )
    const endedIds = summaries.filter(({ settled }) => settled).map(({ id }) => id)
    yield* queue.suppressEndings(session, endedIds)
    yield* Effect.forEach(endedIds, registry.markEndReported)
    // The notice of the last ending may release the wait before the ending itself does.
    const finalStop: Stop = endedIds.length === tasks.length ? { cause: 'done' } : stop
    return { ...finalStop, waitedMs: Math.round(Duration.toMillis(duration)), tasks: summaries } satisfies WaitResult
  })

  /** After Stop the call has no result, and the host has announced none of the endings that occurred meanwhile. */
  const postUnreportedEndings = Effect.gen(function* () {
    for (const { id, label, description = label, ending } of yield* jobs.all) {
      if (!ending || !suppressedIds.has(id)) continue
      const headline = `${id} ${describeEnding(ending)}`
      const task = { id, name: description, outcome: ending.outcome, exitCode: ending.exitCode }
      yield* queue.post({ session, urgency: 'ending', wake: true, cause: 'ended', tasks: [task], headline })
    }
  })

  return yield* Effect.timed(wait).pipe(
    Effect.flatMap(createResult),
    Effect.onError(() => postUnreportedEndings),
  )
})
