import * as Clock from 'effect/Clock'
import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import { stepOverrunCheck } from '../../domain/watch/job-timing.ts'
import { type Ledger, getJobKey } from '../../domain/watch/ledger.ts'
import { JobLogs } from './job-logs.ts'
import { WatchLedger, logFailure } from './ledger.ts'

const CHECK_INTERVAL_MS = 3000

const listLimitedJobs = (ledger: Ledger) =>
  [...ledger.jobs.values()].filter(
    ({ timeLimit, overrunEndAt, logs }) => timeLimit && logs && overrunEndAt === undefined,
  )

/** Compares the ETA in each followed log with its job's time limit, and records the first overrun. */
export const layer = Layer.effectDiscard(
  Effect.gen(function* () {
    const ledger = yield* WatchLedger
    const logs = yield* JobLogs
    let exceededSinceByKey = new Map<string, number | undefined>()

    yield* Effect.gen(function* () {
      yield* ledger.awaitValue((current) => listLimitedJobs(current)[0])
      yield* Effect.sleep(CHECK_INTERVAL_MS)
      const now = yield* Clock.currentTimeMillis
      const previous = exceededSinceByKey
      exceededSinceByKey = new Map()
      for (const job of listLimitedJobs(ledger.current())) {
        const { output } = yield* logs.getFacts({ job, index: job.timeLimit!.member }, false)
        const etaMs = output?.lineCount === undefined ? undefined : output.progress?.etaMs
        const key = getJobKey(job)
        const { exceededSince, isConfirmed } = stepOverrunCheck(previous.get(key), job.timeLimit!, etaMs, now)
        exceededSinceByKey.set(key, exceededSince)
        if (isConfirmed) yield* logFailure(ledger.dispatch({ type: 'overrunPredicted', job, endAt: now + etaMs! }))
      }
    }).pipe(logFailure, Effect.forever, Effect.forkScoped)
  }),
)
