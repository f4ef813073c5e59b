import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { describeLastWake, getWakeLimit } from '../../../src/domain/notice/budget.ts'
import { createDeliveryState, EMPTY_WAKE_RECORD, reduceDelivery } from '../../../src/domain/notice/delivery.ts'
import { URGENCIES } from '../../../src/domain/notice/notice.ts'

const arbitraryPost = fc.record({
  type: fc.constant('post'),
  urgency: fc.constantFrom(...URGENCIES),
  wake: fc.boolean(),
  source: fc.constantFrom('a', 'b', undefined),
  lineCount: fc.constantFrom(0, 1, 40),
})
const arbitraryAction = fc.oneof(
  { weight: 6, arbitrary: arbitraryPost },
  { weight: 6, arbitrary: fc.record({ type: fc.constant('wake'), isLost: fc.constantFrom(false, false, true) }) },
  fc.record({ type: fc.constant('step'), isLost: fc.boolean() }),
  fc.record({ type: fc.constant('pauseSet'), paused: fc.constantFrom(false, false, true) }),
  fc.record({ type: fc.constantFrom('turnStarted', 'idle', 'idle', 'turnStopped', 'userSpoke', 'waitReleased') }),
)
const arbitraryRun = fc.tuple(
  fc.array(arbitraryAction, { maxLength: 120, size: 'max' }),
  fc.integer({ min: 1, max: 20 }),
)

/** Drives the reducer as the service does, a second per action, against a host that can lose a message. */
function createSimulation(maxWakes) {
  const run = {
    state: createDeliveryState(EMPTY_WAKE_RECORD),
    now: 0,
    posted: [],
    settled: [],
    recorded: [],
    wakes: [],
  }
  function dispatch(input) {
    const transition = reduceDelivery(run.state, input, { now: run.now, wallTime: run.now, maxWakes })
    run.state = transition.state
    run.settled.push(...(transition.settled ?? []).map(({ id }) => id))
    return transition.message
  }
  function apply({ type, isLost, lineCount, ...fields }) {
    run.now += 1000
    if (type === 'post') {
      const id = `#${run.posted.length}#`
      const notice = { ...fields, headline: id, quoted: Array.from({ length: lineCount }, () => '错'.repeat(60)) }
      run.posted.push({ id, notice })
      return void dispatch({ type: 'posted', queued: { id, notice, postedAt: run.now } })
    }
    if (type !== 'wake' && type !== 'step') return void dispatch({ type, ...fields })
    const before = run.state
    const message = dispatch({ type: type === 'wake' ? 'wakeRequested' : 'stepStarted' })
    if (!message) return
    if (type === 'wake') dispatch({ type: 'wakeStarted' })
    if (run.state.record.total > before.record.total) run.wakes.push({ type, before, message })
    if (!isLost) run.recorded.push(message)
    dispatch(isLost ? { type: 'failed', error: 'lost' } : { type: 'recorded', message })
  }
  return { run, apply }
}

const checkProperty = (check) =>
  fc.assert(
    fc.property(arbitraryRun, ([actions, maxWakes]) => {
      const { run, apply } = createSimulation(maxWakes)
      actions.forEach(apply)
      check({ run, apply, maxWakes })
    }),
    { numRuns: 60 },
  )

describe('the delivery reducer', () => {
  it('settles every notice exactly once, and shows every ending and alert', () =>
    checkProperty(({ run, apply }) => {
      for (let hour = 0; run.state.waiting.length > 0 && hour < 100; hour++) {
        run.now += 3_600_000
        apply({ type: 'step' })
      }
      expect(run.settled.toSorted()).toEqual(run.posted.map(({ id }) => id).toSorted())
      for (const { id, notice } of run.posted) {
        const count = run.recorded.filter(({ text }) => text.includes(id)).length
        expect(/ending|alert/.test(notice.urgency) ? [1] : [0, 1]).toContain(count)
      }
    }))

  it('wakes only within the limit, never after Stop or a pause, and marks the last wake', () =>
    checkProperty(({ run, maxWakes }) => {
      for (const { type, before, message } of run.wakes) {
        const wakeNumber = before.record.unattended.length + 1
        expect(wakeNumber).toBeLessThanOrEqual(maxWakes)
        expect(before.record).toMatchObject({ stopped: false, paused: false })
        expect(type === 'wake' && before.isInTurn).toBe(false)
        expect(message.text.includes('This is the last wake')).toBe(wakeNumber === maxWakes)
      }
    }))

  it('sends at most 64 kB an hour', () =>
    checkProperty(({ run }) => {
      expect(Buffer.byteLength(run.recorded.map(({ text }) => text).join(''))).toBeLessThanOrEqual(64_000)
    }))

  it('wakes for an alert and then for an ending after any amount of noise', () =>
    fc.assert(
      fc.property(fc.array(arbitraryPost, { maxLength: 300, size: 'max' }), (noise) => {
        const { run, apply } = createSimulation(20)
        for (const post of noise) {
          apply({ ...post, source: 'noise', urgency: post.urgency === 'repeat' ? 'repeat' : 'news' })
          apply({ type: 'wake' })
        }
        for (const urgency of ['alert', 'alert', 'ending']) {
          apply({ type: 'post', urgency, wake: true, source: 'noise', lineCount: 40 })
          apply({ type: 'wake' })
          expect(run.wakes.at(-1).message.text).toContain(run.posted.at(-1).id)
        }
      }),
      { numRuns: 15 },
    ))
})

describe('the wake limit', () => {
  it('orders the classes at every limit, and gives endings all of it', () => {
    for (let maxWakes = 0; maxWakes <= 100; maxWakes++) {
      const limits = URGENCIES.map((urgency) => getWakeLimit(urgency, maxWakes))
      expect(limits).toEqual(limits.toSorted((a, b) => b - a))
      expect(limits[0]).toBe(maxWakes)
    }
  })

  it('says what can still wake the agent, at the last wake of each class', () => {
    const wakeNumbers = Array.from({ length: 20 }, (_, index) => index + 1)
    expect(wakeNumbers.filter((wakeNumber) => describeLastWake(wakeNumber, 20))).toEqual([10, 13, 18, 20])
    expect(describeLastWake(18, 20)).toMatch(/only endings wake you/)
  })
})
