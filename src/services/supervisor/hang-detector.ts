import * as Clock from 'effect/Clock'
import * as Effect from 'effect/Effect'
import * as FiberMap from 'effect/FiberMap'
import * as Stream from 'effect/Stream'
import type { SessionId } from '../../domain/shared/session.ts'
import { INITIAL_HANG_STATE, isExpectedWait, reduceHangState } from '../../domain/supervisor/hang.ts'
import { type IdleState, getStalledMs } from '../../domain/supervisor/idleness.ts'
import { describeHang } from '../../domain/supervisor/messages.ts'
import type { TaskRecord } from '../../domain/task/record.ts'
import { type HostJob, HostJobs } from '../host/jobs.ts'
import { NotificationQueue } from '../notice/notification-queue.ts'
import { type Task, readLastLines } from '../task/task.ts'
import { TaskRegistry } from '../task/task-registry.ts'
import { streamIdleStates } from './idle-stream.ts'

const QUOTED_LINES = 10
/** Most commands end before this, and are never sampled. */
const FIRST_SAMPLE_DELAY_MS = 2000

/** Posts one notice for each job that has stalled for `thresholdMs`. Each running job has one timer. */
export const reportHangs = Effect.fnUntraced(function* (thresholdMs: number) {
  const jobs = yield* HostJobs
  const registry = yield* TaskRegistry
  const queue = yield* NotificationQueue
  const detectors = yield* FiberMap.make<string>()

  const reportHang = Effect.fnUntraced(function* (session: SessionId, task: Task, record: TaskRecord, idle: IdleState) {
    const { id, description, label } = record
    yield* registry.raiseAttention(id, 'hang')
    yield* queue.post({
      session,
      source: `hang:${id}`,
      urgency: 'alert',
      wake: true,
      cause: 'hang',
      tasks: [{ id, name: description ?? label }],
      quoted: yield* readLastLines(task, record, QUOTED_LINES),
      ...describeHang({ ...record, activity: idle.activity }, getStalledMs(idle), yield* Clock.currentTimeMillis),
    })
  })

  const detectHangs = Effect.fnUntraced(function* (job: HostJob, session: SessionId) {
    yield* Effect.sleep(FIRST_SAMPLE_DELAY_MS)
    let isReported = false
    const retractHang = Effect.suspend(() => {
      if (!isReported) return Effect.void
      isReported = false
      return Effect.andThen(registry.clearAttention(job.id, 'hang'), queue.withdraw(`hang:${job.id}`))
    })
    yield* streamIdleStates(job, thresholdMs, isExpectedWait).pipe(
      Stream.mapAccum(
        () => INITIAL_HANG_STATE,
        (state, input) => {
          const [next, events] = reduceHangState(
            state,
            { ...input, beganInForeground: job.beganInForeground === true },
            thresholdMs,
          )
          return [next, events.map((event) => ({ event, ...input }))]
        },
      ),
      Stream.runForEach(({ event, task, record, idle }) => {
        if (event === 'resumed') return retractHang
        isReported = true
        return reportHang(session, task, record, idle)
      }),
      // When DSH shuts down, a held notice stays in the queue.
      Effect.ensuring(Effect.suspend(() => (job.ending ? retractHang : Effect.void))),
    )
  })

  const services = yield* Effect.context<Effect.Services<ReturnType<typeof detectHangs>>>()
  const startDetector = (job: HostJob) =>
    job.session === undefined || job.output === undefined || job.ending
      ? Effect.void
      : detectHangs(job, job.session).pipe(
          Effect.catchDefect((defect) => Effect.logError(`Hang detection failed for ${job.id}`, defect)),
          Effect.provide(services),
          FiberMap.run(detectors, job.id, { onlyIfMissing: true }),
          Effect.asVoid,
        )
  yield* jobs.subscribe(({ job }) => (job.ending ? FiberMap.remove(detectors, job.id) : startDetector(job)))
  yield* Effect.forEach(yield* jobs.all, startDetector)
})
