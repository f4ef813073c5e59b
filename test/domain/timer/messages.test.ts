import { describe, expect, it } from 'vitest'
import { capReminderCount } from '../../../src/domain/timer/plan.ts'
import { DEFAULT_TEMPLATES, fillTemplate } from '../../../src/domain/timer/templates.ts'
import { describeNewBudget, formatReminder } from '../../../src/domain/timer/messages.ts'

const plan = { every: 30, budget: 3605, overdueEvery: 0 }

describe('a template', () => {
  it('gets the plan and the time over, loses higher numbers and keeps &t0&', () => {
    expect(
      fillTemplate('&t0& &t1& &t2& &t3& &t4&|&t5&&t12&| $& {{x}}', { key: 'afterOverdue', plan, leftMs: -119_600 }),
    ).toBe('&t0& 30s 1h5s 0s 2m|| $& {{x}}')
  })

  it('has an empty &t4& at the start', () => {
    expect(fillTemplate('[&t4&]', { key: 'start', plan, leftMs: 5000 })).toBe('[]')
  })

  it('sends nothing when it is blank', () => {
    const templates = { ...DEFAULT_TEMPLATES.en, before: ' \n' }
    expect(formatReminder({ key: 'before', plan, leftMs: 5000 }, templates, 'en')).toBeUndefined()
  })

  it('says how late it is when the start itself comes after the deadline', () => {
    const reminder = formatReminder({ key: 'start', plan, leftMs: -95_000 }, DEFAULT_TEMPLATES.en, 'en')
    expect(reminder?.text).toMatch(/budget of 1h5s\..*\n.* already ran out 1m35s ago\.$/)
  })
})

describe('the reply to a new plan', () => {
  const reply = (asked: typeof plan) =>
    describeNewBudget(
      { plan: capReminderCount(asked), leftMs: asked.budget * 1000 },
      { plan: asked, intervalsChosen: false },
      'en',
    )

  it('says nothing of the cap when the plan fits', () => {
    expect(reply({ every: 30, budget: 120, overdueEvery: 60 })).toBe(
      'Budget 2m, from your next message. Reminders every 30s, overdue every 1m.',
    )
  })

  it('gives the stretched intervals and the cap', () => {
    expect(reply({ every: 5, budget: 1200, overdueEvery: 5 })).toMatch(
      /thinned to every 58s.*\n.*at most 30 .*from every 5s.*\n.*after 8/,
    )
  })
})
