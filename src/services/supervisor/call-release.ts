import * as Effect from 'effect/Effect'
import * as Schedule from 'effect/Schedule'
import type { SessionId } from '../../domain/shared/session.ts'
import { HostJobs } from '../host/jobs.ts'
import { WaitRelease } from './wait-release.ts'

/** A command that ends this soon gives its whole result, whatever is pending. */
const MIN_WAIT_MS = 2000
/** By then a process has started, also where its pid is not visible. */
const MAX_START_CHECKS = 15

/** Completes when a shell call or `job_output` that waits for `jobId` should return. */
export const awaitCallRelease = Effect.fnUntraced(function* (session: SessionId, jobId: string) {
  yield* Effect.sleep(MIN_WAIT_MS)
  const job = (yield* (yield* HostJobs).all).find(({ id }) => id === jobId)
  // DSH kills a foreground command whose wait ends before its process has started.
  yield* Effect.repeat(Effect.void, {
    while: () => job?.isForeground === true && job.pid === undefined,
    schedule: Schedule.spaced(MIN_WAIT_MS),
    times: MAX_START_CHECKS,
  })
  return yield* (yield* WaitRelease).awaitRelease(session, [jobId])
})
