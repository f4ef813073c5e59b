import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { MAX_REMINDERS, type Plan, createPlan, capReminderCount } from '../../../src/domain/timer/plan.ts'
import {
  advanceSchedule,
  type DueReminder,
  MAX_TICK_GAP_MS,
  type ScheduleInput,
} from '../../../src/domain/timer/schedule.ts'

const HOUR = 3_600_000

/** Sets `plan` during turn 1 at time 0, and returns what the inputs make due. */
function runSchedule(plan: Plan, inputs: ReadonlyArray<ScheduleInput>): Array<DueReminder> {
  let [schedule] = advanceSchedule(undefined, { type: 'set', plan, runningTurn: 1, at: 0 })
  return inputs.flatMap((input) => {
    const [next, due] = advanceSchedule(schedule, input)
    schedule = next
    return due ?? []
  })
}

const step = (at: number): ScheduleInput => ({ type: 'step', turn: 1, fromUser: false, at })

function stepsAfter(gaps: ReadonlyArray<number>): Array<ScheduleInput> {
  let at = 0
  return gaps.map((gap) => step((at += gap)))
}

const everySecond = (seconds: number) => Array.from({ length: seconds + 1 }, (_, second) => step(second * 1000))

const anyPlan = fc.record({
  every: fc.integer({ min: 1, max: 40 }),
  budget: fc.integer({ min: 1, max: 600 }),
  overdueEvery: fc.nat(20),
})
const awakeGaps = fc.array(fc.nat(MAX_TICK_GAP_MS), { minLength: 1, maxLength: 300, size: 'max' })

describe('the reminder schedule', () => {
  it('starts once, keeps its order and never passes its cap, even for a plan that was not capped', async () => {
    await fc.assert(
      fc.property(anyPlan, awakeGaps, (plan, gaps) => {
        const keys = runSchedule(plan, stepsAfter(gaps)).map(({ key }) => key)
        expect(keys.length).toBeLessThanOrEqual(MAX_REMINDERS)
        expect(keys.join(' ')).toMatch(/^start( before)*( firstOverdue( afterOverdue)*)?$/)
        const passedDeadline = gaps.length > 1 && gaps.reduce((sum, gap) => sum + gap) >= plan.budget * 1000
        expect(keys.includes('firstOverdue')).toBe(passedDeadline)
        if (plan.overdueEvery === 0) expect(keys).not.toContain('afterOverdue')
        if (plan.every >= plan.budget) expect(keys).not.toContain('before')
      }),
      { numRuns: 300 },
    )
  })

  it('sends the same reminders when the clock jumps 17 hours ahead or one hour back, anywhere', async () => {
    await fc.assert(
      fc.property(anyPlan, awakeGaps, fc.nat(), fc.constantFrom(17 * HOUR, -HOUR), (plan, gaps, where, jump) => {
        const steady = stepsAfter(gaps)
        const cut = where % steady.length
        const jumped = [
          ...steady.slice(0, cut),
          { type: 'tick', at: (steady[cut - 1]?.at ?? 0) + jump } as const,
          ...steady.slice(cut).map(({ at }) => step(at + jump)),
        ]
        expect(runSchedule(plan, jumped)).toEqual(runSchedule(plan, steady))
      }),
    )
  })

  it('spreads a capped plan evenly up to the deadline', async () => {
    await fc.assert(
      fc.property(anyPlan, (asked) => {
        const plan = capReminderCount(asked)
        const times = runSchedule(plan, everySecond(plan.budget)).map(({ leftMs }) => plan.budget - leftMs / 1000)
        const even = Array.from({ length: Math.ceil(plan.budget / plan.every) }, (_, index) => index * plan.every)
        expect(times).toEqual([...even, plan.budget])
      }),
    )
  })

  it('keeps reminders for the time after the deadline when it caps a plan', () => {
    const sent = runSchedule(capReminderCount({ every: 5, budget: 1200, overdueEvery: 5 }), everySecond(2400))
    expect(sent).toHaveLength(MAX_REMINDERS)
    expect(sent.filter(({ key }) => key === 'afterOverdue')).toHaveLength(8)
    expect(sent.at(-1)?.leftMs).toBeLessThan(-400_000)
  })

  it('never needs to stretch the intervals that it chose itself', async () => {
    await fc.assert(
      fc.property(fc.integer({ min: 1, max: 86_400 }), (budget) => {
        expect(capReminderCount(createPlan(budget))).toEqual(createPlan(budget))
      }),
    )
  })
})
