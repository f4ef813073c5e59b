/** A time budget for one turn, in whole seconds: the t1, t2 and t3 of `/set-time`. */
export interface Plan {
  readonly every: number
  readonly budget: number
  /** Zero: no reminder follows the first overdue one. */
  readonly overdueEvery: number
}

export const MAX_REMINDERS = 30

/** The start and the first overdue reminder. */
const MANDATORY_REMINDERS = 2
/** Reminders that a plan with a t3 keeps for the time after its deadline. */
const OVERDUE_RESERVE = 8
const MIN_CHOSEN_INTERVAL = 10

const countRemindersBeforeDeadline = ({ every, budget }: Plan): number => Math.ceil(budget / every) - 1

/** How many reminders are sure to be left for the time after the first overdue one. */
export const getOverdueReminderLimit = (plan: Plan): number =>
  MAX_REMINDERS - MANDATORY_REMINDERS - countRemindersBeforeDeadline(plan)

/** Stretches both intervals by one factor, so that the reminders last to the deadline. A plan that fits is returned. */
export function capReminderCount(plan: Plan): Plan {
  const maxCount = MAX_REMINDERS - MANDATORY_REMINDERS - (plan.overdueEvery > 0 ? OVERDUE_RESERVE : 0)
  if (countRemindersBeforeDeadline(plan) <= maxCount) return plan
  const every = Math.ceil(plan.budget / (maxCount + 1))
  const stretched = Math.min(Math.ceil((plan.overdueEvery * every) / plan.every), every)
  return { every, budget: plan.budget, overdueEvery: Math.max(plan.overdueEvery, stretched) }
}

/** Reminders at each quarter of the budget, and at each tenth past it. */
export const createPlan = (budget: number): Plan => ({
  every: roundInterval(budget / 4),
  budget,
  overdueEvery: roundInterval(budget / 10),
})

function roundInterval(seconds: number): number {
  const unit = seconds >= 120 ? 60 : 5
  return Math.max(MIN_CHOSEN_INTERVAL, Math.round(seconds / unit) * unit)
}
