import * as fc from 'fast-check'
import { expect, it } from 'vitest'
import {
  createPollState,
  getNextPollAt,
  isLongOutage,
  reducePollState,
} from '../../../src/domain/watch/poll-schedule.ts'
import { resolveSettings } from '../../../src/domain/watch/settings.ts'
import { createLedger, createProvider } from '../../support/watch-model.ts'

const provider = createProvider({ preset: 'slurm' })
const jobs = [...createLedger(provider, ['1']).jobs.values()]

const step = fc.record({
  delayMs: fc.nat(3_600_000),
  events: fc.oneof(
    fc.boolean().map((isForced) => [{ type: 'requested', isForced }]),
    fc
      .record({ hasFailed: fc.boolean(), hasHistory: fc.option(fc.boolean(), { nil: undefined }) })
      .map((result) => [
        { type: 'roundOpened' },
        { type: 'started' },
        { type: 'finished', ...result },
        { type: 'roundClosed' },
      ]),
    fc.constantFrom(
      [{ type: 'systemResumed' }],
      [{ type: 'followed' }],
      [{ type: 'followed' }, { type: 'unfollowed' }],
    ),
  ),
})
const config = fc.record({
  pollMinutes: fc.integer({ min: 1, max: 60 }),
  minPollGapSeconds: fc.integer({ min: 1, max: 120 }),
})

/** Calls `check` with each state that a random sequence of events leads to. */
const forEachState = (check) =>
  fc.assert(
    fc.property(config, fc.array(step, { maxLength: 30 }), (keys, steps) => {
      const input = { provider, jobs, isLoginRefused: false, wallOffsetMs: 0, settings: resolveSettings(keys) }
      let state = createPollState(0)
      let now = 0
      for (const { delayMs, events } of steps) {
        now += delayMs
        for (const event of events) state = reducePollState(state, { ...event, at: now })
        check(state, input)
      }
    }),
  )

it('schedules no poll within the gap, and always one within pollMinutes', () =>
  forEachState((state, input) => {
    const { minPollGapMs, pollMs } = input.settings
    const nextPollAt = getNextPollAt(state, input)
    if (state.polledAt === undefined) return expect(nextPollAt).toBeLessThanOrEqual(5000)
    expect(nextPollAt - state.polledAt).toBeGreaterThanOrEqual(minPollGapMs)
    expect(nextPollAt - state.polledAt).toBeLessThanOrEqual(Math.max(pollMs, minPollGapMs))
  }))

it('schedules nothing without jobs, during a round, or after a refused login unless it is forced', () =>
  forEachState((state, input) => {
    expect(getNextPollAt(state, { ...input, jobs: [] })).toBe(Infinity)
    expect(getNextPollAt(reducePollState(state, { type: 'roundOpened' }), input)).toBe(Infinity)
    expect(getNextPollAt(state, { ...input, isLoginRefused: true }) < Infinity).toBe(state.request === 'forced')
  }))

it('never delays a poll for a request or a follower, and keeps a forced request until its poll starts', () =>
  forEachState((state, input) => {
    for (const event of [{ type: 'requested', isForced: false }, { type: 'followed' }, { type: 'systemResumed' }]) {
      const next = reducePollState(state, event)
      expect(getNextPollAt(next, input)).toBeLessThanOrEqual(getNextPollAt(state, input))
      expect(next.request === 'forced').toBe(state.request === 'forced')
    }
  }))

it('counts no time before a success or a system sleep towards an outage', () =>
  forEachState((state, { settings }) => {
    for (const event of [{ type: 'finished', hasFailed: false }, { type: 'systemResumed' }]) {
      const restarted = reducePollState(reducePollState(state, event), { type: 'started', at: 1e9 })
      expect(isLongOutage(restarted, settings)).toBe(false)
    }
  }))
