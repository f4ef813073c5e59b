import * as Effect from 'effect/Effect'
import * as FiberMap from 'effect/FiberMap'
import { getRetryDelayMs, getWakeBlocker, isFailing } from '../../domain/notice/delivery.ts'
import { ExternalError, type OperationError } from '../../domain/shared/errors.ts'
import type { SessionId } from '../../domain/shared/session.ts'
import { Agents } from '../host/agents.ts'
import { Sessions } from '../host/sessions.ts'
import { Alerts } from '../ui/alerts.ts'
import { getDeliveryAlertKey, type SessionQueues } from './session-queues.ts'

const BUDGET_RECHECK_MS = 60_000

/** Returns `requestWake(session)`, which starts a turn for the session's notices as soon as that is allowed. */
export const createWaker = Effect.fnUntraced(function* (queues: SessionQueues, awaitClaims: Effect.Effect<void>) {
  const agents = yield* Agents
  const sessions = yield* Sessions
  const alerts = yield* Alerts
  const fibers = yield* FiberMap.make<SessionId>()
  const { getState, getContext, dispatch, store } = queues

  const isBusy = (session: SessionId) => (getState(session).isInTurn ? Effect.succeed(true) : agents.isBusy(session))
  const getBlocker = (session: SessionId) => getWakeBlocker(getState(session), getContext())
  const getRecheckDelayMs = (session: SessionId) => (getBlocker(session) === 'budget' ? BUDGET_RECHECK_MS : undefined)

  const transferNotices = Effect.fnUntraced(function* (session: SessionId, parent: SessionId) {
    const { removed = [] } = dispatch(session, { type: 'removed', isRemoved: () => true })
    for (const queued of removed) queues.addNotice({ ...queued, notice: { ...queued.notice, session: parent } })
    yield* requestWake(parent)
    yield* Effect.forEach(removed, ({ id }) => store.save(id))
  }, Effect.uninterruptible)

  /** Returns the delay before the next attempt, or undefined if that is up to an event. */
  const attemptWake = Effect.fnUntraced(function* (session: SessionId) {
    if (yield* isBusy(session)) return
    if (getState(session).inFlight.length > 0)
      return yield* new ExternalError('the turn ended before it took the notice')
    if (getBlocker(session)) return getRecheckDelayMs(session)
    const sessionState = yield* sessions.getState(session)
    if (sessionState === 'deleted')
      return yield* Effect.as(
        queues.removeNotices(session, () => true),
        undefined,
      )
    if (sessionState === 'archived') return void dispatch(session, { type: 'archived' })
    // A subagent that has finished cannot be woken, so its parent is.
    const parent = sessionState === 'stored' ? yield* sessions.getParent(session) : undefined
    if (parent) return yield* Effect.as(transferNotices(session, parent), undefined)
    yield* agents.load(session)
    // While it loaded, the user may have started a turn or paused wakes. At boot, the limit has only now been set.
    if (yield* isBusy(session)) return
    yield* Effect.uninterruptible(startTurn(session))
    return getRecheckDelayMs(session)
  })

  const startTurn = Effect.fnUntraced(function* (session: SessionId) {
    const message = queues.takeMessage(session, 'wakeRequested')
    if (!message) return
    yield* agents.startTurn(session, message)
    dispatch(session, { type: 'wakeStarted' })
  })

  const handleFailure = Effect.fnUntraced(function* (session: SessionId, { message: error }: OperationError) {
    const { state } = dispatch(session, { type: 'failed', error })
    if (state.record.stopped) return undefined
    if (!isFailing(state)) return getRetryDelayMs(state)
    yield* alerts.raise({
      key: getDeliveryAlertKey(session),
      sessions: [session],
      message: `A notice could not be delivered to session ${session} (${error}). It waits for the next turn there.`,
      messageZh: `通知未能送达会话 ${session}（${error}），将在该会话的下一轮送出。`,
    })
    // DSH lets one host at a time load a session, so another host may be able to deliver them.
    for (const { id } of state.waiting) yield* store.markUndeliverable(id)
    return getRetryDelayMs(state)
  })

  const runAttempts = Effect.fnUntraced(function* (session: SessionId) {
    // Notices that are posted together share one wake.
    yield* Effect.andThen(Effect.yieldNow, awaitClaims)
    while (true) {
      const delayMs = yield* Effect.catch(attemptWake(session), (error) => handleFailure(session, error))
      if (delayMs === undefined) return
      yield* Effect.sleep(delayMs)
    }
  })

  const requestWake = (session: SessionId): Effect.Effect<void> =>
    Effect.asVoid(FiberMap.run(fibers, session, Effect.catchDefect(runAttempts(session), Effect.logError)))

  return requestWake
})
