import * as Effect from 'effect/Effect'
import * as Fiber from 'effect/Fiber'
import * as FiberSet from 'effect/FiberSet'
import * as Latch from 'effect/Latch'
import * as Layer from 'effect/Layer'
import * as Schedule from 'effect/Schedule'
import { DEFAULT_MAX_WAKES } from '../../domain/notice/budget.ts'
import { canWake, getHoldReason, isFailing, listWakingNotices } from '../../domain/notice/delivery.ts'
import type { Notice } from '../../domain/notice/notice.ts'
import { truncateQuotation } from '../../domain/notice/quotation.ts'
import type { WakeView } from '../../domain/notice/views.ts'
import type { SessionId } from '../../domain/shared/session.ts'
import { Agents, type HoldMode, type Step } from '../host/agents.ts'
import { type SessionEvent, Sessions } from '../host/sessions.ts'
import { Ids } from '../platform/ids.ts'
import { addWhileInScope } from '../platform/scoped-member.ts'
import { waitUntil } from '../platform/subscription.ts'
import { hashKey } from '../storage/record-directory.ts'
import { Alerts } from '../ui/alerts.ts'
import { createExpectedWakes, OPEN_ENDED_LIMIT_MS } from './expected-wakes.ts'
import { NotificationQueue, type Reminder, type StepHook } from './notification-queue.ts'
import { createSessionQueues, getDeliveryAlertKey } from './session-queues.ts'
import { createWaker } from './waker.ts'

/** The longest that a model request, or the end of a held turn, waits for notices that are on their way. */
const FLUSH_TIMEOUT_MS = 3000
/** The longest that a wake waits for the leases of notices that were posted with its own. */
const CLAIM_TIMEOUT_MS = 250
/** Another host's exit sends no event. */
const SYNCHRONIZE_INTERVAL_MS = 60_000
/** More than any message can show. */
const MAX_QUOTATION_BYTES = 16_000

/**
 * Notices wait here, not in the host's inbox. A busy agent gets them before its next step, and an idle one is woken
 * if the budget allows. So each is counted, none is stranded as a turn closes, and Stop loses none.
 */
export const layer = Layer.effect(
  NotificationQueue,
  Effect.gen(function* () {
    const agents = yield* Agents
    const sessions = yield* Sessions
    const alerts = yield* Alerts
    const ids = yield* Ids
    const queues = yield* createSessionQueues
    const { clock, store, records, states, changes, getState, getContext, dispatch } = queues
    const { expectWake, awaitExpectedWakes } = yield* createExpectedWakes
    const fork = yield* FiberSet.makeRuntime()
    /** One fiber for each posted key whose owner is not decided yet. */
    const claims = yield* FiberSet.make()
    const awaitClaims = Effect.gen(function* () {
      while ((yield* FiberSet.size(claims)) > 0) yield* Effect.andThen(FiberSet.awaitEmpty(claims), Effect.yieldNow)
    })
    const requestWake = yield* createWaker(queues, Effect.asVoid(Effect.timeoutOption(awaitClaims, CLAIM_TIMEOUT_MS)))
    const stepHooks = new Set<StepHook>()

    const post = Effect.fnUntraced(function* (posted: Notice) {
      const notice = { ...posted, quoted: truncateQuotation(posted.quoted ?? [], MAX_QUOTATION_BYTES) }
      const { session, key } = notice
      const id = key === undefined ? ids.generateId() : hashKey(`${session}\n${key}`)
      const postedAt = clock.now()
      const record = { version: 1, at: clock.toWall(postedAt), notice } as const
      const decided = yield* Latch.make()
      function enqueue(): void {
        queues.addNotice({ id, notice, postedAt })
        decided.openUnsafe()
        if (notice.wake) fork(requestWake(session))
      }
      if (agents.isHeadless && !(yield* isInThisRun(session))) return yield* store.handOver(id, record)
      // No other host can post a notice that has no key, so it needs no claim.
      if (key === undefined) return yield* Effect.andThen(Effect.sync(enqueue), store.save(id))
      yield* FiberSet.run(claims, decided.await)
      return yield* Effect.ensuring(store.claim(id, record, enqueue), decided.open)
    }, Effect.uninterruptible)

    const isInThisRun = Effect.fnUntraced(function* (session: SessionId) {
      if (yield* agents.isLoaded(session)) return true
      const parent = yield* sessions.getParent(session)
      return parent !== undefined && (yield* agents.isLoaded(parent))
    })

    const synchronize = Effect.gen(function* () {
      const acquiredSessions = new Set<SessionId>()
      const lostIds = yield* store.synchronize({
        canLoadSessions: !agents.isHeadless,
        isLoaded: ({ session }) => agents.isLoaded(session),
        onAcquired(id, notice, postedAt) {
          queues.addNotice({ id, notice, postedAt: clock.fromWall(postedAt) })
          acquiredSessions.add(notice.session)
        },
      })
      yield* Effect.forEach(acquiredSessions, requestWake)
      for (const session of lostIds.size > 0 ? states.keys() : []) {
        const { state } = dispatch(session, { type: 'removed', isRemoved: ({ id }) => lostIds.has(id) })
        if (state.waiting.length === 0) yield* alerts.clear(getDeliveryAlertKey(session))
      }
    })
    let synchronization = fork(synchronize)
    fork(Effect.schedule(synchronize, Schedule.spaced(SYNCHRONIZE_INTERVAL_MS)))

    const handleIdle = Effect.fnUntraced(function* (session: SessionId, isUnloaded: boolean) {
      const { waiting, inFlight, sent, reportedEndings } = dispatch(session, { type: 'idle' }).state
      if (waiting.length + inFlight.length > 0) yield* requestWake(session)
      else if (isUnloaded || sent.length + reportedEndings.length === 0) states.delete(session)
    })

    const deleteSession = Effect.fnUntraced(function* (session: SessionId) {
      yield* queues.removeNotices(session, () => true)
      states.delete(session)
      // `save` raises its own alert.
      if (records.set(session, undefined)) yield* Effect.ignore(records.save(session))
      yield* queues.messageLog.removeSession(session)
      yield* alerts.clear(getDeliveryAlertKey(session))
    })

    yield* sessions.subscribe(
      Effect.fnUntraced(function* (event: SessionEvent) {
        const { type, session } = event
        if (type === 'turnStarted' || type === 'userSpoke') dispatch(session, { type })
        else if (type === 'turnEnded' && event.stoppedByUser) dispatch(session, { type: 'turnStopped' })
        else if (type === 'idle' || type === 'unloaded') yield* handleIdle(session, type === 'unloaded')
        else if (type === 'loaded') synchronization = fork(Effect.andThen(Fiber.await(synchronization), synchronize))
        else if (type === 'deleted') fork(deleteSession(session))
      }),
    )

    const flushBeforeStep = Effect.fnUntraced(function* (step: Step) {
      const reminders = new Map<StepHook, Reminder | void>()
      const hooks = [...stepHooks]
      const runHook = (hook: StepHook) =>
        Effect.suspend(() => hook(step)).pipe(
          Effect.map((reminder) => reminders.set(hook, reminder)),
          Effect.catchDefect(Effect.logError),
        )
      // Another host may have taken the notices that this one failed to deliver.
      const restore = isFailing(getState(step.session)) ? fork(synchronize) : synchronization
      const fibers = [restore, ...hooks.map((hook) => fork(Effect.asVoid(runHook(hook))))]
      yield* Effect.timeoutOption(Effect.andThen(Fiber.awaitAll(fibers), awaitClaims), FLUSH_TIMEOUT_MS)
      const message = queues.takeMessage(step.session, 'stepStarted')
      return [message, ...hooks.map((hook) => reminders.get(hook))].flatMap((one) => (one ? [one] : []))
    })
    yield* agents.joinSteps(flushBeforeStep)

    const hasWakingNotice = (session: SessionId, ignoredTaskIds?: ReadonlyArray<string>) =>
      Effect.sync(() => canWake(getState(session), getContext(), ignoredTaskIds))

    // A held turn is idle to the reducer, so the same limits apply. The message of a wake interrupts the hold.
    const holdTurn = Effect.fnUntraced(function* (session: SessionId, mode: HoldMode) {
      yield* handleIdle(session, false)
      yield* awaitExpectedWakes(session, mode)
      const isFlushed = Effect.map(hasWakingNotice(session), (isWaiting) => !isWaiting)
      yield* Effect.timeoutOption(Effect.andThen(awaitClaims, waitUntil(changes, isFlushed)), FLUSH_TIMEOUT_MS)
    })
    yield* agents.holdTurns((session, mode) =>
      Effect.ensuring(
        holdTurn(session, mode),
        Effect.sync(() => dispatch(session, { type: 'turnStarted' })),
      ),
    )

    function getStatus(session: SessionId): WakeView {
      const state = states.get(session)
      const { total: wakes, paused } = records.get(session)
      const heldBecause = state && getHoldReason(state, getContext())
      if (!heldBecause) return { session, wakes, paused, held: [] }
      const held = listWakingNotices(state).map(queues.toNoticeView)
      return { session, wakes, paused, held, heldBecause, ...(isFailing(state) && { deliveryError: state.lastError }) }
    }

    return {
      post,
      withdraw: (source) =>
        Effect.suspend(() =>
          Effect.forEach(
            [...states.keys()],
            (session) => queues.removeNotices(session, ({ notice }) => notice.source === source),
            { discard: true },
          ),
        ),
      suppressEndings: (session, taskIds) =>
        Effect.sync(() => void dispatch(session, { type: 'endingsReported', taskIds })),
      beforeStep: (hook) => addWhileInScope(stepHooks, hook),
      expectWake,
      getHeadlessLimitMs: Effect.succeed(agents.isHeadless ? OPEN_ENDED_LIMIT_MS.headless : undefined),
      awaitWakingNotice: (session, ignoredTaskIds) =>
        Effect.map(
          waitUntil(changes, hasWakingNotice(session, ignoredTaskIds)),
          () => void dispatch(session, { type: 'waitReleased' }),
        ),
      limitWakes: (maxWakes) =>
        Effect.acquireRelease(
          Effect.sync(() => void (queues.limits.maxWakes = maxWakes)),
          () => Effect.sync(() => (queues.limits.maxWakes = DEFAULT_MAX_WAKES)),
        ).pipe(
          Effect.andThen(Effect.suspend(() => Effect.forEach([...states.keys()], requestWake, { discard: true }))),
        ),
      setPaused: Effect.fnUntraced(function* (session, paused) {
        dispatch(session, { type: 'pauseSet', paused })
        yield* requestWake(session)
        yield* records.save(session)
      }),
      statuses: Effect.sync(() => [...new Set([...records.listSessions(), ...states.keys()])].map(getStatus)),
      getDelivered: queues.messageLog.read,
    }
  }),
)
