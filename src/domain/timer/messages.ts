import type { Language } from '../shared/session.ts'
import { joinParts } from '../shared/format.ts'
import type { ArgumentError } from './arguments.ts'
import { PHRASES } from './phrases.ts'
import { getOverdueReminderLimit, type Plan } from './plan.ts'
import type { BudgetStatus, DueReminder } from './schedule.ts'
import { formatSpan } from './span.ts'
import { fillTemplate, type Templates } from './templates.ts'
import type { TurnReading } from './turn-clock.ts'

/** Distinguishes a reminder from our other notices. */
export const isReminderSummary = (summary: string): boolean =>
  Object.values(PHRASES).some(({ reminderPrefix }) => summary.startsWith(reminderPrefix))

const formatDistance = (leftMs: number): string => formatSpan(Math.abs(leftMs) / 1000)

const describeRemainingTime = (leftMs: number, language: Language): string =>
  PHRASES[language][leftMs > 0 ? 'left' : 'over'](formatDistance(leftMs))

// The chat shows about 80 characters of a command's reply, and offers the rest only if it has more than one line.
const joinLines = (...parts: ReadonlyArray<string | false>): string => joinParts(parts, '\n')

const EXAMPLES = { setTime: '/set-time 5m 20m 2m', clock: '/clock 30s' }

export function describeArgumentError(error: ArgumentError, command: 'setTime' | 'clock', language: Language): string {
  const phrases = PHRASES[language]
  const describeCause = (): string => {
    switch (error.problem) {
      case 'tooLong':
        return phrases.tooLong
      case 'count':
        return phrases.count(error.count)
      case 'invalid':
        return phrases.invalid(phrases.argument[error.argument], error.input)
      case 'range':
        return phrases.range(phrases.argument[error.argument], error.input, formatSpan(error.max))
    }
  }
  return joinLines(
    describeCause() + phrases.example(EXAMPLES[command]),
    phrases[`${command}Help`],
    phrases.durationHelp,
  )
}

export function describeBudget(status: BudgetStatus | undefined, language: Language, isCapped = false): string {
  const phrases = PHRASES[language]
  if (!status) return joinLines(phrases.noPlan + phrases.example('/set-time 20m'), phrases.setTimeHelp)
  const { every, budget, overdueEvery } = status.plan
  const when =
    status.turn === undefined
      ? phrases.waiting(formatSpan(budget))
      : phrases.running(formatSpan(budget), describeRemainingTime(status.leftMs, language))
  const before =
    every < budget ? phrases[isCapped ? 'remindsCapped' : 'remindsEvery'](formatSpan(every)) : phrases.remindsAtStart
  return when + before + (overdueEvery > 0 ? phrases.thenEvery(formatSpan(overdueEvery)) : phrases.thenNone)
}

/** The reply to a new plan: what is in force, and each way in which that differs from what was input. */
export function describeNewBudget(
  status: BudgetStatus,
  requested: { readonly plan: Plan; readonly intervalsChosen: boolean },
  language: Language,
): string {
  const phrases = PHRASES[language]
  const { every, budget, overdueEvery } = status.plan
  const overdueLimit = getOverdueReminderLimit(status.plan)
  const reachesLimitEarly = overdueEvery > 0 && overdueLimit * overdueEvery < budget
  const isCapped = every !== requested.plan.every
  return joinLines(
    describeBudget(status, language, isCapped),
    requested.intervalsChosen && phrases.chosen(`/set-time ${[every, budget, overdueEvery].map(formatSpan).join(' ')}`),
    isCapped && phrases.capped(formatSpan(requested.plan.every)),
    reachesLimitEarly && phrases.overdueCap(overdueLimit),
  )
}

export const describeCard = (intervalSeconds: number | null, language: Language): string =>
  intervalSeconds === null ? PHRASES[language].cardOff : PHRASES[language].cardEvery(formatSpan(intervalSeconds))

/** One sentence. `budget` is the plan that runs in this turn, if there is one. */
export function describeTurn(reading: TurnReading, budget: BudgetStatus | undefined, language: Language): string {
  const phrases = PHRASES[language]
  if (reading.turn === 0 && !reading.running) return phrases.noTurn + phrases.stop
  const clock = phrases[reading.running ? 'turnRunning' : 'turnEnded'](reading.turn, reading.elapsedText)
  if (!budget) return clock + phrases.stop
  const describeRemaining = phrases[budget.leftMs > 0 ? 'budgetLeft' : 'budgetOver']
  return clock + describeRemaining(formatDistance(budget.leftMs), formatSpan(budget.plan.budget)) + phrases.stop
}

/** Undefined when the template is empty. */
export function formatReminder(
  due: DueReminder,
  templates: Templates,
  language: Language,
): { readonly text: string; readonly summary: string } | undefined {
  const phrases = PHRASES[language]
  const text = fillTemplate(templates[due.key], due)
  if (text.trim() === '') return undefined
  // The start template has no placeholder for the overdue time, and a long tool call can delay it past the deadline.
  const startsLate = due.key === 'start' && due.leftMs <= 0
  return {
    text: joinLines(text, startsLate && phrases.alreadyLate(formatDistance(due.leftMs))),
    summary:
      phrases.reminderPrefix +
      phrases.reminderSummary(formatSpan(due.plan.budget), describeRemainingTime(due.leftMs, language)),
  }
}
