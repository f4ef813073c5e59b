import * as Effect from 'effect/Effect'
import * as FiberMap from 'effect/FiberMap'
import * as Stream from 'effect/Stream'
import type { SessionId } from '../../domain/shared/session.ts'
import { scanStarted, findStartedIds } from '../../domain/tmon/started-line.ts'
import { type HostJob, HostJobs } from '../host/jobs.ts'
import { isShellJob } from '../task/job-tasks.ts'
import { Sessions } from '../host/sessions.ts'

/** Calls `claim` for each task that tmon announces in a session's shell calls, foreground or background. */
export const subscribeToStarts = Effect.fnUntraced(function* (
  claim: (id: string, session: SessionId) => Effect.Effect<void>,
) {
  const jobs = yield* HostJobs
  const scanners = yield* FiberMap.make<string>()
  const claimAll = (ids: ReadonlyArray<string>, session: SessionId) =>
    Effect.forEach(ids, (id) => claim(id, session), { discard: true })

  const scanJob = Effect.fnUntraced(
    function* ({ output, session }: HostJob) {
      if (output === undefined || session === undefined) return
      const { earlier, reads } = yield* output.open
      const carries = { stdout: '', stderr: '' }
      yield* Stream.runForEach(Stream.concat(Stream.make(earlier), reads), ({ chunks }) => {
        const startedIds = chunks.flatMap(({ text, channel, gapBefore }) => {
          const { carry, ids } = scanStarted(gapBefore ? '' : carries[channel], text)
          carries[channel] = carry
          return ids
        })
        return claimAll(startedIds, session)
      })
    },
    Effect.scoped,
    Effect.catch(({ message }) => Effect.logWarning(`Cannot search a job's output for tmon tasks: ${message}`)),
  )
  const startScan = (job: HostJob) =>
    isShellJob(job) ? Effect.asVoid(FiberMap.run(scanners, job.id, scanJob(job), { onlyIfMissing: true })) : Effect.void

  yield* (yield* Sessions).subscribe((event) =>
    event.type === 'shellReturned' ? claimAll(findStartedIds(event.output), event.session) : Effect.void,
  )
  yield* jobs.subscribe(({ type, job }) => {
    if (type === 'started') return startScan(job)
    return type === 'removed' ? FiberMap.remove(scanners, job.id) : Effect.void
  })
  for (const job of yield* jobs.all) if (job.ending === undefined) yield* startScan(job)
})
