import * as Effect from 'effect/Effect'
import * as Stream from 'effect/Stream'
import { getStalledMs, isSleeping } from '../../domain/supervisor/idleness.ts'
import type { ReleaseReason } from '../../domain/supervisor/release.ts'
import { HostJobs } from '../host/jobs.ts'
import type { ProcessTable } from '../platform/process-table.ts'
import type { TaskRegistry } from '../task/task-registry.ts'
import { streamIdleStates } from './idle-stream.ts'
import { WaitRelease } from './wait-release.ts'

/** Releases a call once one of its jobs has stalled for `thresholdMs` of that call, so that waiting again is not a poll. */
export const releaseIdleWaits = Effect.fnUntraced(function* (thresholdMs: number) {
  const jobs = yield* HostJobs
  const services = yield* Effect.context<ProcessTable | TaskRegistry>()
  yield* (yield* WaitRelease).addTrigger(
    Effect.fnUntraced(function* (_, taskIds) {
      const stalls = (yield* jobs.all)
        .filter(({ id }) => taskIds.includes(id))
        .map((job) =>
          streamIdleStates(job, thresholdMs, isSleeping).pipe(
            Stream.map(
              ({ idle }) =>
                ({
                  type: 'idle',
                  taskId: job.id,
                  idleMs: getStalledMs(idle),
                  activity: idle.activity,
                }) satisfies ReleaseReason,
            ),
            Stream.filter(({ idleMs }) => idleMs >= thresholdMs),
          ),
        )
      const first = yield* Stream.runHead(Stream.mergeAll(stalls, { concurrency: 'unbounded' }))
      return first._tag === 'Some' ? first.value : yield* Effect.never
    }, Effect.provide(services)),
  )
})
