import * as Effect from 'effect/Effect'
import * as FiberSet from 'effect/FiberSet'
import * as PubSub from 'effect/PubSub'
import { DEFAULT_MAX_WAKES } from '../../domain/notice/budget.ts'
import {
  createDeliveryState,
  type DeliveryContext,
  type DeliveryInput,
  type DeliveryState,
  reduceDelivery,
  type Transition,
} from '../../domain/notice/delivery.ts'
import type { ComposedMessage, QueuedNotice } from '../../domain/notice/message.ts'
import { truncateQuotation } from '../../domain/notice/quotation.ts'
import type { NoticeView } from '../../domain/notice/views.ts'
import type { SessionId } from '../../domain/shared/session.ts'
import type { AgentMessage } from '../host/agents.ts'
import { createSteadyClock } from '../platform/steady-clock.ts'
import { Alerts } from '../ui/alerts.ts'
import { createMessageLog } from './message-log.ts'
import { createNoticeStore } from './notice-store.ts'
import { createWakeRecords } from './wake-records.ts'

/** Shared by the notices of one card. */
const MAX_CARD_QUOTATION_BYTES = 8000
const MIN_CARD_QUOTATION_BYTES = 300

export type SessionQueues = Effect.Success<typeof createSessionQueues>

export const getDeliveryAlertKey = (session: SessionId): string => `delivery:${session}`

/** Runs the delivery reducer for each session, and keeps the stores in step with it. */
export const createSessionQueues = Effect.gen(function* () {
  const alerts = yield* Alerts
  const clock = yield* createSteadyClock
  const records = yield* createWakeRecords
  const store = yield* createNoticeStore
  const messageLog = yield* createMessageLog
  const changes = yield* PubSub.unbounded<SessionId>()
  const fork = yield* FiberSet.makeRuntime()
  const states = new Map<SessionId, DeliveryState>()
  const limits = { maxWakes: DEFAULT_MAX_WAKES }

  /** Shutdown waits for it. */
  const startWrite = (write: Effect.Effect<unknown>): void => void fork(Effect.uninterruptible(write))
  const getState = (session: SessionId) => states.get(session) ?? createDeliveryState(records.get(session))

  function getContext(): DeliveryContext {
    const now = clock.now()
    return { now, wallTime: clock.toWall(now), maxWakes: limits.maxWakes }
  }

  function dispatch(session: SessionId, input: DeliveryInput): Transition {
    const previous = getState(session)
    const context = getContext()
    const transition = reduceDelivery(previous, input, context)
    states.set(session, transition.state)
    if (transition.state.record !== previous.record) {
      records.set(session, transition.state.record)
      // `save` raises its own alert.
      startWrite(Effect.ignore(records.save(session)))
    }
    for (const { id, notice } of transition.settled ?? []) {
      store.set(id, notice.key === undefined ? undefined : { version: 1, at: context.wallTime })
    }
    if (transition.settled?.length) startWrite(Effect.forEach(transition.settled, ({ id }) => store.save(id)))
    PubSub.publishUnsafe(changes, session)
    return transition
  }

  /** Removes waiting notices from memory and from disk. */
  const removeNotices = Effect.fnUntraced(function* (session: SessionId, isRemoved: (queued: QueuedNotice) => boolean) {
    const { removed = [] } = dispatch(session, { type: 'removed', isRemoved })
    for (const { id } of removed) store.set(id, undefined)
    yield* Effect.forEach(removed, ({ id }) => store.save(id))
  }, Effect.uninterruptible)

  const toNoticeView = ({ notice, postedAt }: QueuedNotice): NoticeView => ({
    cause: notice.cause ?? 'other',
    tasks: notice.tasks ?? [],
    headline: notice.headline,
    postedAt: clock.toWall(postedAt),
  })

  function confirmMessage(session: SessionId, message: ComposedMessage, messageId: string): void {
    dispatch(session, { type: 'recorded', message })
    const maxBytes = Math.max(MIN_CARD_QUOTATION_BYTES, MAX_CARD_QUOTATION_BYTES / message.shown.length)
    const notices = message.shown.map((queued) => ({
      ...toNoticeView(queued),
      quoted: truncateQuotation(queued.notice.quoted ?? [], maxBytes),
    }))
    startWrite(alerts.clear(getDeliveryAlertKey(session)))
    startWrite(messageLog.append(session, { messageId, at: getContext().wallTime, notices }))
  }

  return {
    clock,
    store,
    records,
    messageLog,
    changes,
    states,
    limits,
    getState,
    getContext,
    dispatch,
    removeNotices,
    toNoticeView,
    /** Adds a notice that this host has the lease of. It changes memory only. */
    addNotice(queued: QueuedNotice): void {
      store.set(queued.id, { version: 1, at: clock.toWall(queued.postedAt), notice: queued.notice })
      dispatch(queued.notice.session, { type: 'posted', queued })
    },
    /** Puts the waiting notices in flight as one message, if the reducer allows one. */
    takeMessage(session: SessionId, type: 'stepStarted' | 'wakeRequested'): AgentMessage | undefined {
      const { message } = dispatch(session, { type })
      if (!message) return undefined
      const { text, summary } = message
      return { text, summary, onRecorded: (messageId) => confirmMessage(session, message, messageId) }
    },
  }
})
