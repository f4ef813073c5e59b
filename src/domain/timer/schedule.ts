import { MAX_REMINDERS, type Plan } from './plan.ts'
import type { TemplateKey } from './templates.ts'

/** While a plan runs, the schedule needs a `tick` event at least this often. */
export const TICK_MS = 2000
/** A longer gap between two readings of the clock is a machine that slept, or a clock that jumped. */
export const MAX_TICK_GAP_MS = 30_000

interface Waiting {
  readonly phase: 'waiting'
  readonly plan: Plan
  /** When the newest turn began, until its first step shows whose turn it is. */
  readonly turnStart?: { readonly turn: number; readonly at: number }
}

interface Running {
  readonly phase: 'running'
  readonly plan: Plan
  readonly turn: number
  readonly readAt: number
  /** Waking time since the plan began. */
  readonly elapsedMs: number
  readonly sentCount: number
  readonly last?: { readonly key: TemplateKey; readonly elapsedMs: number }
}

export type Schedule = Waiting | Running

export type ScheduleEvent =
  | { readonly type: 'set'; readonly plan: Plan; readonly runningTurn: number | undefined }
  | { readonly type: 'cancel' }
  | { readonly type: 'tick' }
  | { readonly type: 'turnStarted'; readonly turn: number }
  | { readonly type: 'turnEnded'; readonly turn: number }
  | { readonly type: 'step'; readonly turn: number; readonly fromUser: boolean }

/** `at` is in ms, on a clock of any origin. */
export type ScheduleInput = ScheduleEvent & { readonly at: number }

export interface BudgetStatus {
  readonly plan: Plan
  /** Absent while the plan waits for the user's next turn. */
  readonly turn?: number
  /** Negative past the deadline. */
  readonly leftMs: number
}

export interface DueReminder {
  readonly key: TemplateKey
  readonly plan: Plan
  /** Negative past the deadline. */
  readonly leftMs: number
}

export type Transition = readonly [schedule: Schedule | undefined, due?: DueReminder]

/** One session's reminder schedule. Undefined is a session with no plan. Only a step makes a reminder due. */
export function advanceSchedule(schedule: Schedule | undefined, input: ScheduleInput): Transition {
  if (input.type === 'set') {
    const { plan, runningTurn, at } = input
    return [runningTurn === undefined ? { phase: 'waiting', plan } : startPlan(plan, runningTurn, at)]
  }
  if (schedule === undefined || input.type === 'cancel') return [undefined]
  if (schedule.phase === 'waiting') return advanceWaiting(schedule, input)
  switch (input.type) {
    case 'tick':
    case 'turnStarted':
      return [addElapsedTime(schedule, input.at)]
    case 'turnEnded':
      return [input.turn >= schedule.turn ? undefined : schedule]
    case 'step':
      return input.turn === schedule.turn ? takeDueReminder(addElapsedTime(schedule, input.at)) : [undefined]
  }
}

export function getBudgetStatus(schedule: Schedule, at: number): BudgetStatus {
  const { plan } = schedule
  if (schedule.phase === 'waiting') return { plan, leftMs: plan.budget * 1000 }
  return { plan, turn: schedule.turn, leftMs: plan.budget * 1000 - addElapsedTime(schedule, at).elapsedMs }
}

/** The plan is running, and its first overdue reminder has not been sent. */
export const isDeadlinePending = (schedule: Schedule): boolean =>
  schedule.phase === 'running' && schedule.last?.key !== 'firstOverdue' && schedule.last?.key !== 'afterOverdue'

const startPlan = (plan: Plan, turn: number, at: number): Running => ({
  phase: 'running',
  plan,
  turn,
  readAt: at,
  elapsedMs: 0,
  sentCount: 0,
})

function advanceWaiting(waiting: Waiting, input: ScheduleInput): Transition {
  const { plan, turnStart } = waiting
  if (input.type === 'turnStarted') return [{ ...waiting, turnStart: input }]
  if (input.type !== 'step') return [waiting]
  if (!input.fromUser) return [{ phase: 'waiting', plan }]
  const startAt = turnStart?.turn === input.turn ? turnStart.at : input.at
  return takeDueReminder(addElapsedTime(startPlan(plan, input.turn, startAt), input.at))
}

function addElapsedTime(running: Running, at: number): Running {
  const gap = at - running.readAt
  const awakeMs = gap > MAX_TICK_GAP_MS ? 0 : Math.max(0, gap)
  return { ...running, readAt: at, elapsedMs: running.elapsedMs + awakeMs }
}

function takeDueReminder(running: Running): Transition {
  const { plan, elapsedMs, sentCount } = running
  const leftMs = plan.budget * 1000 - elapsedMs
  const key = getDueTemplateKey(running, leftMs)
  return key
    ? [
        { ...running, sentCount: sentCount + 1, last: { key, elapsedMs } },
        { key, plan, leftMs },
      ]
    : [running]
}

function getDueTemplateKey({ plan, elapsedMs, sentCount, last }: Running, leftMs: number): TemplateKey | undefined {
  if (!last) return 'start'
  const hasPassed = (seconds: number): boolean => elapsedMs - last.elapsedMs >= seconds * 1000
  // The last reminder is reserved: it is the first overdue one.
  if (leftMs > 0) return hasPassed(plan.every) && sentCount < MAX_REMINDERS - 1 ? 'before' : undefined
  if (last.key === 'start' || last.key === 'before') return 'firstOverdue'
  return plan.overdueEvery > 0 && hasPassed(plan.overdueEvery) && sentCount < MAX_REMINDERS ? 'afterOverdue' : undefined
}
