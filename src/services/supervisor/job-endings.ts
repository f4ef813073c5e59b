import * as Effect from 'effect/Effect'
import * as Stream from 'effect/Stream'
import * as SubscriptionRef from 'effect/SubscriptionRef'
import { KILLED_WORKERS_NOTE, describeEndingCaveats, describeRedirection } from '../../domain/supervisor/messages.ts'
import { type HostJob, HostJobs } from '../host/jobs.ts'
import { NotificationQueue } from '../notice/notification-queue.ts'
import { TaskRegistry } from '../task/task-registry.ts'
import type { Sessions } from '../host/sessions.ts'
import { checkWorkersKilled } from './sandbox-check.ts'
import { WaitRelease } from './wait-release.ts'

const MAX_UNREPORTED_JOBS = 200

/**
 * The host announces a background job's end itself, in the next model request. This adds to that request what the
 * exit code hides, and releases a blocked call for a failure. A success is not worth an extra request.
 */
export const superviseJobEndings = Effect.gen(function* () {
  const jobs = yield* HostJobs
  const registry = yield* TaskRegistry
  const services = yield* Effect.context<HostJobs | Sessions>()
  /** The jobs that have ended since their session's last model request. */
  const unreported = yield* SubscriptionRef.make<ReadonlyArray<HostJob>>([])

  yield* jobs.subscribe(({ type, job }) =>
    type === 'ended' && job.output && !job.isForeground && job.ending?.outcome !== 'cancelled'
      ? SubscriptionRef.update(unreported, (earlier) => [...earlier.slice(1 - MAX_UNREPORTED_JOBS), job])
      : Effect.void,
  )

  yield* (yield* WaitRelease).addTrigger((session, taskIds) =>
    SubscriptionRef.changes(unreported).pipe(
      Stream.filter((ended) =>
        ended.some((job) => job.session === session && job.ending?.outcome === 'failed' && !taskIds.includes(job.id)),
      ),
      Stream.runHead,
      Effect.as({ type: 'notice' }),
    ),
  )

  const getCaveats = Effect.fnUntraced(
    function* ({ id, session, outputPaths }: HostJob) {
      const record = yield* registry.awaitEnd(id, session)
      const areWorkersKilled = session && !record.survivors && (yield* checkWorkersKilled(session, record.label))
      return [
        describeEndingCaveats(record),
        // The host's notice says to read the output with job_output.
        record.ending?.outcome === 'failed' ? describeRedirection(id, outputPaths) : undefined,
        areWorkersKilled ? `${id}: ${KILLED_WORKERS_NOTE}` : undefined,
      ]
    },
    Effect.provide(services),
    // Retention has removed the task.
    Effect.orElseSucceed(() => []),
  )

  yield* (yield* NotificationQueue).beforeStep(
    Effect.fnUntraced(function* ({ session }) {
      const ended = yield* SubscriptionRef.modify(unreported, (all) => [
        all.filter((job) => job.session === session),
        all.filter((job) => job.session !== session),
      ])
      const caveats = (yield* Effect.forEach(ended, getCaveats, { concurrency: 'unbounded' }))
        .flat()
        .filter((text) => text !== undefined)
      return caveats[0] === undefined ? undefined : { text: caveats.join('\n'), summary: caveats[0] }
    }),
  )
})
