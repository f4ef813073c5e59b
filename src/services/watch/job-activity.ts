import * as Effect from 'effect/Effect'
import type { Activity } from '../../domain/task/activity.ts'
import { type Job, hasEnded } from '../../domain/watch/ledger.ts'
import type { Provider } from '../../domain/watch/provider.ts'
import { ACTIVITY_SCRIPT, parseActivity } from '../../domain/watch/remote-activity.ts'
import { ProcessTable } from '../platform/process-table.ts'
import { createSteadyClock } from '../platform/steady-clock.ts'
import { type ActivityProbe, createActivityProbe } from '../task/activity-probe.ts'
import { createProviderCommandRunner } from './provider-command.ts'
import { WatchSetup } from './setup.ts'

/** A job that printed more recently than this is not measured. */
const QUIET_AFTER_MS = 1000

/** Creates a scoped function that opens the activity probe of a watched job, on this host or over ssh. */
export const createJobActivity = Effect.gen(function* () {
  const { settings } = yield* WatchSetup
  const table = yield* ProcessTable
  const clock = yield* createSteadyClock
  const runCommand = yield* createProviderCommandRunner

  /** Measures only on request, and at most once per `minPollGapSeconds`. */
  function createRemoteProbe(provider: Provider, getPid: () => number | undefined): ActivityProbe {
    let last: { readonly at: number; readonly activity: Activity } | undefined
    const getRecent = () => (last && clock.now() - last.at < settings.minPollGapMs ? last : undefined)
    const getCachedActivity = (quietSince: number) =>
      Effect.sync(() => (quietSince < (getRecent()?.at ?? 0) ? last?.activity : undefined))
    return {
      getCachedActivity,
      measureActivity: Effect.fnUntraced(function* (quietSince) {
        const pid = getPid()
        if (pid !== undefined && !getRecent() && clock.now() - quietSince >= QUIET_AFTER_MS) {
          const activity = yield* runCommand(provider, ACTIVITY_SCRIPT).pipe(
            Effect.map((stdout) => parseActivity(stdout, pid)),
            // The poller reports the outage.
            Effect.orElseSucceed((): Activity => ({ state: 'unmeasured' })),
          )
          last = { at: clock.now(), activity }
        }
        return yield* getCachedActivity(quietSince)
      }),
    }
  }

  return Effect.fnUntraced(function* (provider: Provider, getJob: () => Job, getPrompt: () => string | undefined) {
    const pid = () => getJob().pid
    const scope = yield* Effect.scope
    const probe =
      provider.ssh === undefined ? createActivityProbe({ table, clock, scope, pid }) : createRemoteProbe(provider, pid)
    return Effect.fnUntraced(function* (isFresh: boolean, quietSince: number): Effect.fn.Return<Activity | undefined> {
      const job = getJob()
      if (job.pid === undefined || hasEnded(job) || job.phase !== 'running' || job.stale) return undefined
      const activity = yield* isFresh ? probe.measureActivity(quietSince) : probe.getCachedActivity(quietSince)
      const prompt = getPrompt()
      const isWaiting =
        prompt !== undefined && activity?.state !== 'working' && clock.now() - quietSince >= QUIET_AFTER_MS
      return isWaiting ? { state: 'prompt', prompt } : activity
    })
  })
})
