// The state machine that takes one session's notices to its agent.
import { getByteLength } from '../shared/text.ts'
import {
  describeLastWake,
  filterRecentBytes,
  filterRecentWakes,
  getMessageByteLimit,
  getWakeLimit,
  type SentBytes,
  selectHighestUrgency,
} from './budget.ts'
import { type ComposedMessage, composeMessage, groupByPriority, type QueuedNotice } from './message.ts'
import type { Notice } from './notice.ts'
import type { WakeRecord } from './schema.ts'
import type { HoldReason } from './views.ts'

/** Beyond this, repeats and older news are dropped and counted. */
const MAX_WAITING = 200
/** Beyond this, any notice is. */
const MAX_WAITING_IN_ALL = 2000
/** Short, because a task's id can be used again: a tmux session's name, for example. */
const SUPPRESSION_MS = 60_000
const FAILURES_BEFORE_ALERT = 4
const FIRST_RETRY_MS = 250
const MAX_RETRY_MS = 300_000

export interface DeliveryState {
  readonly waiting: ReadonlyArray<QueuedNotice>
  /** Handed to the host, and not yet seen in the session's log. */
  readonly inFlight: ReadonlyArray<QueuedNotice>
  /** Notices that overflowed. The next message gives their count. */
  readonly droppedCount: number
  readonly sent: ReadonlyArray<SentBytes>
  readonly record: WakeRecord
  /** Tasks whose ending a tool result has reported. */
  readonly reportedEndings: ReadonlyArray<{ readonly taskId: string; readonly at: number }>
  /** From the session's events, so that a Stop is always known before the idleness that follows it. */
  readonly isInTurn: boolean
  /** A blocked call returned early for a notice, so its delivery counts as a wake. */
  readonly isWaitReleased: boolean
  readonly isArchived: boolean
  readonly failureCount: number
  readonly lastError?: string | undefined
}

export type DeliveryInput =
  | { readonly type: 'posted'; readonly queued: QueuedNotice }
  | { readonly type: 'removed'; readonly isRemoved: (queued: QueuedNotice) => boolean }
  | { readonly type: 'endingsReported'; readonly taskIds: ReadonlyArray<string> }
  | { readonly type: 'turnStarted' | 'turnStopped' | 'idle' | 'userSpoke' | 'archived' | 'waitReleased' }
  | { readonly type: 'pauseSet'; readonly paused: boolean }
  /** `stepStarted` and `wakeRequested` yield a message if there is one to send. */
  | { readonly type: 'stepStarted' | 'wakeRequested' | 'wakeStarted' }
  | { readonly type: 'recorded'; readonly message: ComposedMessage }
  | { readonly type: 'failed'; readonly error: string }

export interface DeliveryContext {
  /** Steady time, which `postedAt` uses too. */
  readonly now: number
  /** Wall time, for the stored `record`. */
  readonly wallTime: number
  readonly maxWakes: number
}

export interface Transition {
  readonly state: DeliveryState
  readonly message?: ComposedMessage
  /** Notices that need no further delivery: recorded, counted as dropped, or reported by a tool. */
  readonly settled?: ReadonlyArray<QueuedNotice>
  /** Notices that the `removed` input selected. */
  readonly removed?: ReadonlyArray<QueuedNotice>
}

export const EMPTY_WAKE_RECORD: WakeRecord = { total: 0, unattended: [], stopped: false, paused: false }

export const createDeliveryState = (record: WakeRecord): DeliveryState => ({
  waiting: [],
  inFlight: [],
  droppedCount: 0,
  sent: [],
  record,
  reportedEndings: [],
  isInTurn: false,
  isWaitReleased: false,
  isArchived: false,
  failureCount: 0,
})

export function reduceDelivery(state: DeliveryState, input: DeliveryInput, context: DeliveryContext): Transition {
  const updateRecord = (changes: Partial<WakeRecord>) => ({
    state: { ...state, record: { ...state.record, ...changes } },
  })
  switch (input.type) {
    case 'posted':
      return addNotice(state, input.queued, context.now)
    case 'removed': {
      const { kept = [], removed = [] } = Object.groupBy(state.waiting, (queued) =>
        input.isRemoved(queued) ? 'removed' : 'kept',
      )
      return { state: { ...state, waiting: kept }, removed }
    }
    case 'endingsReported':
      return suppressEndings(state, input.taskIds, context.now)
    case 'turnStarted':
      return { state: { ...state, isInTurn: true, isArchived: false } }
    case 'idle':
      return { state: { ...state, isInTurn: false, isWaitReleased: false } }
    case 'archived':
      return { state: { ...state, isArchived: true } }
    case 'waitReleased':
      return { state: { ...state, isWaitReleased: true } }
    case 'turnStopped':
      return updateRecord({ stopped: true })
    case 'userSpoke':
      return state.record.stopped || state.record.unattended.length > 0
        ? updateRecord({ stopped: false, unattended: [] })
        : { state }
    case 'pauseSet':
      return updateRecord({ paused: input.paused })
    case 'stepStarted': {
      const isWake = state.isWaitReleased && canWake(state, context)
      const transition = takeMessage({ ...state, isWaitReleased: false }, context, isWake)
      return isWake ? { ...transition, state: countWake(transition.state, context) } : transition
    }
    case 'wakeRequested':
      return !state.isInTurn && canWake(state, context) ? takeMessage(state, context, true) : { state }
    case 'wakeStarted':
      return { state: countWake(state, context) }
    case 'recorded':
      return confirmMessage(state, input.message, context.now)
    case 'failed': {
      const requeued = { ...state, waiting: [...state.inFlight, ...state.waiting], inFlight: [] }
      // Stop empties the host's inbox, which is no fault.
      if (state.record.stopped) return { state: requeued }
      return { state: { ...requeued, failureCount: state.failureCount + 1, lastError: input.error } }
    }
  }
}

const isEndingOf = ({ cause, tasks = [] }: Notice, taskIds: ReadonlyArray<string>): boolean =>
  cause === 'ended' && tasks.length > 0 && tasks.every(({ id }) => taskIds.includes(id))

const listReportedEndings = (state: DeliveryState, now: number) =>
  state.reportedEndings.filter(({ at }) => now - at < SUPPRESSION_MS)

function suppressEndings(state: DeliveryState, taskIds: ReadonlyArray<string>, now: number): Transition {
  const reportedEndings = [...listReportedEndings(state, now), ...taskIds.map((taskId) => ({ taskId, at: now }))]
  const reportedIds = reportedEndings.map(({ taskId }) => taskId)
  const { waiting = [], settled = [] } = Object.groupBy(state.waiting, ({ notice }) =>
    isEndingOf(notice, reportedIds) ? 'settled' : 'waiting',
  )
  return { state: { ...state, waiting, reportedEndings }, settled }
}

function addNotice(state: DeliveryState, queued: QueuedNotice, now: number): Transition {
  if (state.inFlight.some(({ id }) => id === queued.id)) return { state }
  const index = state.waiting.findIndex(({ id }) => id === queued.id)
  if (index >= 0) return { state: { ...state, waiting: state.waiting.with(index, queued) } }
  const reportedIds = listReportedEndings(state, now).map(({ taskId }) => taskId)
  if (isEndingOf(queued.notice, reportedIds)) return { state, settled: [queued] }
  // A notice from disk or from a subagent can be older than those that wait.
  const position = state.waiting.findLastIndex(({ postedAt }) => postedAt <= queued.postedAt) + 1
  const waiting = state.waiting.toSpliced(position, 0, queued)
  const dropped = waiting.length > MAX_WAITING ? selectNoticeToDrop(waiting) : undefined
  if (!dropped) return { state: { ...state, waiting } }
  return {
    state: { ...state, waiting: waiting.filter((other) => other !== dropped), droppedCount: state.droppedCount + 1 },
    settled: [dropped],
  }
}

/** The middle one of the lowest group: the first is often the cause, and the last the current state. */
function selectNoticeToDrop(waiting: ReadonlyArray<QueuedNotice>): QueuedNotice | undefined {
  const { ending, alert, latestNews, olderNews, repeat } = groupByPriority(waiting)
  const lastResort = waiting.length > MAX_WAITING_IN_ALL ? [latestNews, alert, ending] : []
  const group = [repeat, olderNews, ...lastResort].find(({ length }) => length > 0)
  return group?.[group.length >> 1]
}

const getHighestUrgency = (notices: ReadonlyArray<QueuedNotice>) =>
  selectHighestUrgency(notices.map(({ notice }) => notice.urgency))

const countRecentWakes = ({ record }: DeliveryState, { wallTime }: DeliveryContext) =>
  filterRecentWakes(record.unattended, wallTime).length

function takeMessage(state: DeliveryState, context: DeliveryContext, isWake: boolean): Transition {
  const { waiting, inFlight, droppedCount } = state
  const { now, maxWakes } = context
  const urgency = getHighestUrgency(waiting)
  const maxBytes = urgency ? getMessageByteLimit(state.sent, urgency, now) : 0
  if (maxBytes === 0) return { state }
  const footer = isWake ? describeLastWake(countRecentWakes(state, context) + 1, maxWakes) : undefined
  const message = composeMessage(waiting, { maxBytes, now, droppedCount, footer })
  const covered = new Set(message.covered)
  return {
    state: {
      ...state,
      waiting: waiting.filter((queued) => !covered.has(queued)),
      inFlight: [...inFlight, ...covered],
      isArchived: false,
    },
    message,
  }
}

function confirmMessage(
  state: DeliveryState,
  { covered, droppedCount, text }: ComposedMessage,
  now: number,
): Transition {
  const ids = new Set(covered.map(({ id }) => id))
  const isPending = ({ id }: QueuedNotice) => !ids.has(id)
  return {
    state: {
      ...state,
      // A message can reach the log after it was taken for lost.
      waiting: state.waiting.filter(isPending),
      inFlight: state.inFlight.filter(isPending),
      droppedCount: Math.max(0, state.droppedCount - droppedCount),
      sent: [...filterRecentBytes(state.sent, now), { at: now, bytes: getByteLength(text) }],
      failureCount: 0,
      lastError: undefined,
    },
    settled: covered,
  }
}

function countWake(state: DeliveryState, { wallTime }: DeliveryContext): DeliveryState {
  const { record } = state
  const unattended = [...filterRecentWakes(record.unattended, wallTime), wallTime]
  return { ...state, record: { ...record, total: record.total + 1, unattended } }
}

export const listWakingNotices = (state: DeliveryState, ignoredTaskIds: ReadonlyArray<string> = []) =>
  state.waiting.filter(({ notice }) => notice.wake && !isEndingOf(notice, ignoredTaskIds))

/** `none` if no notice asks for a wake, undefined if one may wake the agent now, else what prevents that. */
export function getWakeBlocker(
  state: DeliveryState,
  context: DeliveryContext,
  ignoredTaskIds?: ReadonlyArray<string>,
): 'none' | 'paused' | 'stopped' | 'budget' | undefined {
  const urgency = getHighestUrgency(listWakingNotices(state, ignoredTaskIds))
  if (!urgency) return 'none'
  if (state.record.paused) return 'paused'
  if (state.record.stopped) return 'stopped'
  const isWithinBudget =
    countRecentWakes(state, context) < getWakeLimit(urgency, context.maxWakes) &&
    getMessageByteLimit(state.sent, urgency, context.now) > 0
  return isWithinBudget ? undefined : 'budget'
}

export const canWake = (state: DeliveryState, context: DeliveryContext, ignoredTaskIds?: ReadonlyArray<string>) =>
  getWakeBlocker(state, context, ignoredTaskIds) === undefined

export const isFailing = (state: DeliveryState): boolean => state.failureCount >= FAILURES_BEFORE_ALERT

/** Why notices that ask for a wake are held. Those that wait for a busy agent's next step are not. */
export function getHoldReason(state: DeliveryState, context: DeliveryContext): HoldReason | undefined {
  const blocker = getWakeBlocker(state, context)
  if (blocker === 'none' || state.isInTurn) return undefined
  return blocker ?? (state.isArchived ? 'archived' : isFailing(state) ? 'undelivered' : undefined)
}

/** The count is in the state, because a turn that drops a message fails long after the attempt has returned. */
export const getRetryDelayMs = ({ failureCount }: DeliveryState): number =>
  Math.min(FIRST_RETRY_MS * 4 ** (failureCount - 1), MAX_RETRY_MS)
