import * as Clock from 'effect/Clock'
import * as Context from 'effect/Context'
import * as Effect from 'effect/Effect'
import * as FiberSet from 'effect/FiberSet'
import * as Latch from 'effect/Latch'
import * as Layer from 'effect/Layer'
import * as Semaphore from 'effect/Semaphore'
import { type Conflict, type Poll, groupJobsByProvider, isProviderAbsent } from '../../domain/watch/apply-poll.ts'
import { type Job, getProviderState } from '../../domain/watch/ledger.ts'
import { listClusterResults } from '../../domain/watch/poll-provider.ts'
import {
  type PollEvent,
  type PollState,
  createPollState,
  getEarliestPollAt,
  getNextPollAt,
  isLongOutage,
  reducePollState,
} from '../../domain/watch/poll-schedule.ts'
import type { Provider } from '../../domain/watch/provider.ts'
import { createSteadyClock } from '../platform/steady-clock.ts'
import { WatchLedger, logFailure } from './ledger.ts'
import { createPollRunner } from './poll-commands.ts'
import { PresetOutput } from './preset-output.ts'
import { WatchSetup } from './setup.ts'

const IDLE_HEARTBEAT_MS = 60_000
/** The wall clock running this far ahead of the monotonic one means that the machine has slept. */
const SLEEP_DRIFT_MS = 90_000

interface PollRequest {
  /** How long to wait for `minPollGapSeconds` to pass. Past that the poll is deferred, and the last one is returned. */
  readonly timeoutMs: number
  /** A poll that is in progress satisfies the request. */
  readonly mayShare?: boolean
  /** The conflicts of this batch go to the caller, and not into a notice. */
  readonly callerBatch?: string
}

export interface PollRound {
  readonly polls: ReadonlyArray<Poll>
  /** The providers that were polled too recently, with the time until each may be polled. */
  readonly deferred: ReadonlyArray<{ readonly provider: Provider; readonly delayMs: number }>
  readonly conflicts: ReadonlyArray<Conflict>
}

interface ProviderPoller {
  readonly provider: Provider
  readonly withLock: <A, E>(effect: Effect.Effect<A, E>) => Effect.Effect<A, E>
  state: PollState
  latestPoll?: Poll
  /** As of the last scheduler tick, in steady time. */
  nextPollAt: number
}

const createPoller = Effect.gen(function* () {
  const { settings, providers } = yield* WatchSetup
  const ledger = yield* WatchLedger
  const presetOutput = yield* PresetOutput
  const runPoll = yield* createPollRunner
  const clock = yield* createSteadyClock
  const fork = yield* FiberSet.makeRuntime()
  const reschedule = Latch.makeUnsafe()
  const pollers = providers.map((provider): ProviderPoller => ({
    provider,
    withLock: Semaphore.makeUnsafe(1).withPermits(1),
    state: createPollState(clock.now()),
    nextPollAt: Infinity,
  }))
  const findPoller = (id: string) => pollers.find(({ provider }) => provider.id === id)
  const applyEvent = (poller: ProviderPoller, event: PollEvent) =>
    void (poller.state = reducePollState(poller.state, event))
  const applyAndReschedule = (selected: ReadonlyArray<ProviderPoller>, event: PollEvent) =>
    Effect.sync(() => {
      for (const poller of selected) applyEvent(poller, event)
      if (selected.length > 0) reschedule.openUnsafe()
    })
  const selectPollers = (ids: ReadonlyArray<string>) => pollers.filter(({ provider }) => ids.includes(provider.id))

  const pollNow = Effect.fnUntraced(function* (poller: ProviderPoller) {
    const { provider } = poller
    const startedAt = clock.now()
    applyEvent(poller, { type: 'started', at: startedAt })
    const before = yield* ledger.read
    const polledJobs = groupJobsByProvider(before).get(provider.id) ?? new Map<string, Job>()
    const hints = { banner: getProviderState(before, provider.id).banner, hasHistory: poller.state.hasHistory }
    const result = yield* runPoll(provider, [...polledJobs.values()], hints)
    const hasFailed = listClusterResults(result).some(({ absence }) => absence === 'unproven')
    applyEvent(poller, { type: 'finished', hasFailed, hasHistory: result.hasHistory })
    poller.latestPoll = {
      provider,
      polledJobs,
      result: { ...result, isLong: isLongOutage(poller.state, settings) },
      at: yield* Clock.currentTimeMillis,
      durationMs: clock.now() - startedAt,
    }
    yield* ledger.dispatch({ type: 'polled', poll: poller.latestPoll })
    if (result.error === undefined) fork(logFailure(presetOutput.readAfterPoll(provider)))
  })

  /** Returns the time until the provider may be polled, if that exceeds `timeoutMs`. */
  function pollWithin(poller: ProviderPoller, { timeoutMs, mayShare }: PollRequest, isForced: boolean) {
    const previousPoll = poller.latestPoll
    return poller.withLock(
      Effect.gen(function* () {
        if (mayShare && poller.latestPoll !== previousPoll) return undefined
        if (isForced) applyEvent(poller, { type: 'requested', isForced })
        const delayMs = getEarliestPollAt(poller.state, poller.provider, settings) - clock.now()
        if (delayMs > timeoutMs) return delayMs
        if (delayMs > 0) yield* Effect.sleep(delayMs)
        yield* pollNow(poller)
        return undefined
      }),
    )
  }

  const settle = (callerBatch?: string) =>
    ledger.dispatch({ type: 'settled', polls: pollers.flatMap(({ latestPoll }) => latestPoll ?? []), callerBatch })

  /** Outbox entries are written once all have answered, so that the endings of one round are one notice. */
  const runRound = Effect.fnUntraced(function* (
    selected: ReadonlyArray<ProviderPoller>,
    request: PollRequest,
    isForced: boolean,
  ) {
    for (const poller of selected) applyEvent(poller, { type: 'roundOpened' })
    yield* Effect.addFinalizer(() => applyAndReschedule(selected, { type: 'roundClosed' }))
    const delays = yield* Effect.forEach(selected, (poller) => pollWithin(poller, request, isForced), {
      concurrency: 'unbounded',
    })
    return {
      polls: selected.flatMap(({ latestPoll }) => latestPoll ?? []),
      deferred: selected.flatMap(({ provider }, index) => (delays[index] ? { provider, delayMs: delays[index] } : [])),
      conflicts: (yield* settle(request.callerBatch)).conflicts,
    } satisfies PollRound as PollRound
  }, Effect.scoped)

  let previousOffsetMs = 0
  const runSchedulerTick = Effect.gen(function* () {
    reschedule.closeUnsafe()
    const wallOffsetMs = clock.toWall(0)
    if (wallOffsetMs - previousOffsetMs > SLEEP_DRIFT_MS) {
      for (const poller of pollers) applyEvent(poller, { type: 'systemResumed' })
    }
    previousOffsetMs = wallOffsetMs
    if (pollers.every(({ state }) => state.roundCount === 0)) yield* logFailure(settle())
    const jobsByProvider = groupJobsByProvider(ledger.current())
    for (const poller of pollers) {
      const { provider, state } = poller
      const jobs = [...(jobsByProvider.get(provider.id)?.values() ?? [])]
      const isLoginRefused = getProviderState(ledger.current(), provider.id).refusal !== undefined
      poller.nextPollAt = getNextPollAt(state, { provider, jobs, isLoginRefused, wallOffsetMs, settings })
    }
    const now = clock.now()
    const { due, later = [] } = Object.groupBy(pollers, ({ nextPollAt }) => (nextPollAt <= now ? 'due' : 'later'))
    if (due) fork(logFailure(runRound(due, { timeoutMs: 0, mayShare: true }, false)))
    const heartbeatMs = Math.max(settings.heartbeatMs, jobsByProvider.size > 0 ? 0 : IDLE_HEARTBEAT_MS)
    yield* Effect.timeoutOption(reschedule.await, Math.min(heartbeatMs, ...later.map((it) => it.nextPollAt - now)))
  })
  yield* Effect.forkScoped(Effect.forever(runSchedulerTick))

  return {
    /** Polls on someone's request, which also ends the pause after a refused login. */
    poll: (ids: ReadonlyArray<string>, request: PollRequest) => runRound(selectPollers(ids), request, true),
    /** Schedules a poll for as soon as the gap allows. */
    requestPoll: (id: string) => applyAndReschedule(selectPollers([id]), { type: 'requested', isForced: false }),
    /** Recomputes the schedule, after jobs were added without a poll. */
    reschedule: Effect.asVoid(reschedule.open),
    /** Schedules a poll of each provider that has jobs and was last polled over `requestStaleSeconds` ago. */
    refreshStaleProviders: Effect.suspend(() => {
      const jobsByProvider = groupJobsByProvider(ledger.current())
      const isStale = ({ provider, state: { request, createdAt, polledAt = createdAt } }: ProviderPoller) =>
        !request && jobsByProvider.has(provider.id) && clock.now() - polledAt >= settings.requestStaleMs
      return applyAndReschedule(pollers.filter(isStale), { type: 'requested', isForced: false })
    }),
    /** Polls a provider more often for as long as the scope is open. */
    addFollower: (id: string) =>
      Effect.acquireRelease(applyAndReschedule(selectPollers([id]), { type: 'followed' }), () =>
        applyAndReschedule(selectPollers([id]), { type: 'unfollowed' }),
      ),
    /** Epoch ms. */
    getPollTimes(id: string): { readonly lastPollAt?: number; readonly nextPollAt?: number } {
      const { latestPoll, nextPollAt = Infinity } = findPoller(id) ?? {}
      const isScheduled = Number.isFinite(nextPollAt)
      return { lastPollAt: latestPoll?.at, nextPollAt: isScheduled ? Math.round(clock.toWall(nextPollAt)) : undefined }
    },
    /** The providers, without those offered without config that have turned out not to work here. */
    listAvailableProviders: (): ReadonlyArray<Provider> =>
      pollers.flatMap(({ provider, latestPoll }) => (latestPoll && isProviderAbsent(latestPoll) ? [] : provider)),
  }
})

/** Polls each provider when it is due, and applies the results to the ledger. */
export class Poller extends Context.Service<Poller, Effect.Success<typeof createPoller>>()('longrun/Poller') {
  static readonly layer = Layer.effect(Poller, createPoller)
}
