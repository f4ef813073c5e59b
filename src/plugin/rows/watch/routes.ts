import * as Clock from 'effect/Clock'
import * as Effect from 'effect/Effect'
import * as Schema from 'effect/Schema'
import { describePollErrors } from '../../../domain/watch/report.ts'
import { COLORS, computeSessionMarks } from '../../../domain/watch/views.ts'
import { WatchLedger } from '../../../services/watch/ledger.ts'
import { Poller } from '../../../services/watch/poller.ts'
import { WatchSetup } from '../../../services/watch/setup.ts'
import { Watches } from '../../../services/watch/watches.ts'
import { registerRoute } from '../../cordis/route.ts'

const AckBody = Schema.Struct({ sessionId: Schema.NonEmptyString })

/** With a full archive each pass takes several ms, so each has its own event loop turn. */
export const listSessionMarks = WatchLedger.use(({ listAllJobs }) =>
  listAllJobs.pipe(Effect.map(computeSessionMarks), Effect.tap(Effect.yieldNow)),
)

const getState = Effect.gen(function* () {
  const { settings } = yield* WatchSetup
  const sessions = yield* listSessionMarks
  const ledger = (yield* WatchLedger).current()
  return {
    colors: COLORS,
    sessions,
    pollMinutes: settings.pollMinutes,
    lastPollAt: ledger.lastPollAt ?? null,
    lastPollOk: ledger.lastPollOk ?? null,
    lastPollMs: ledger.lastPollMs ?? null,
    providers: (yield* Poller).listAvailableProviders().map(({ id, label }) => ({ id, label })),
  }
})

const refreshProviders = Effect.gen(function* () {
  const startedAt = yield* Clock.currentTimeMillis
  const { polls, deferred, changes } = yield* (yield* Watches).refresh()
  return {
    ok: polls.every(({ result }) => result.error === undefined),
    reason: polls.length === 0 ? 'nothing is watched' : deferred.length > 0 ? 'minPollGapSeconds' : 'refresh',
    ms: Math.max(0, (yield* Clock.currentTimeMillis) - startedAt),
    changes,
    errors: [...describePollErrors(polls), ...(yield* WatchSetup).configErrors],
    providers: polls.map(({ provider, result }) => ({ id: provider.id, seen: result.queue.size })),
    state: yield* getState,
  }
})

export const registerRoutes = Effect.gen(function* () {
  const poller = yield* Poller
  const watches = yield* Watches
  yield* registerRoute('/api/job-watch/state', { GET: () => Effect.tap(getState, poller.refreshStaleProviders) })
  // For the page, which needs the state route's polls but not its list of every job.
  yield* registerRoute('/api/job-watch/refresh-stale', {
    GET: () => Effect.as(poller.refreshStaleProviders, { ok: true }),
  })
  yield* registerRoute('/api/job-watch/refresh', { POST: () => refreshProviders })
  yield* registerRoute('/api/job-watch/ack', {
    POST: ({ body }) =>
      body(AckBody).pipe(
        Effect.flatMap(({ sessionId }) => watches.acknowledge((job) => job.sessionId === sessionId)),
        Effect.map((cleared) => ({ ok: true, cleared })),
      ),
  })
})
