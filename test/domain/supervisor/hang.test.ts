import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { INITIAL_HANG_STATE, isExpectedWait, reduceHangState } from '../../../src/domain/supervisor/hang.ts'
import { INITIAL_IDLE_STATE, getStalledMs, reduceIdleState } from '../../../src/domain/supervisor/idleness.ts'

const THRESHOLD_MS = 120_000
const STEP_MS = 20_000
const CLOCK_PHASE = { isAnimated: true, wasSteady: true, printsClockLines: true }
const CALLS = {
  lock: { kind: 'futex', hasTimeout: false },
  sleep: { kind: 'sleep' },
  event: { kind: 'epoll', hasTimeout: false },
}

/** Runs both reducers over steps of 20 s, and gives each event with the index of its step. */
function simulateJob(steps, { phase = {}, record = {}, name = 'app', beganInForeground = false } = {}) {
  let [idle, hang, lastContentAt, pid] = [INITIAL_IDLE_STATE, INITIAL_HANG_STATE, undefined, 1]
  return steps.flatMap((step, index) => {
    if (step === 'print') lastContentAt = index * STEP_MS
    if (step === 'fork') pid++
    const call = step === 'unknown' ? undefined : (CALLS[step] ?? CALLS.lock)
    const observation = {
      lastContentAt,
      phase,
      sample: { at: index * STEP_MS, processes: [{ pid, name }] },
      activity: { state: step === 'work' ? 'working' : 'idle' },
      details: [{ pid, name, threads: call ? [{ name, call }] : [], files: new Map(), sockets: new Map() }],
    }
    idle = reduceIdleState(idle, observation, isExpectedWait)
    const input = { idle, phase, beganInForeground, record: { label: 'run', lastContentAt, ...record } }
    const [next, events] = reduceHangState(hang, input, THRESHOLD_MS)
    hang = next
    return events.map((event) => ({ event, index, stalledMs: getStalledMs(idle) }))
  })
}

const repeatStep = (step, count = 20) => Array(count).fill(step)
const listHangIndexes = (steps, options) =>
  simulateJob(steps, options).flatMap(({ event, index }) => (event === 'hung' ? [index] : []))
const anySteps = fc
  .array(fc.tuple(fc.constantFrom('print', 'work', 'fork', 'sleep', 'lock', 'event'), fc.integer({ min: 1, max: 9 })), {
    maxLength: 15,
  })
  .map((runs) => runs.flatMap(([step, count]) => repeatStep(step, count)))

describe('hang detection', () => {
  it('reports once at the threshold, and again only after new content', () => {
    expect(listHangIndexes(['print', ...repeatStep('lock'), 'work', ...repeatStep('lock')])).toEqual([6])
    expect(listHangIndexes(['print', ...repeatStep('lock'), 'print', ...repeatStep('lock')])).toEqual([6, 27])
  })

  it('waits for ten times the usual gap', () => {
    expect(listHangIndexes(['print', ...repeatStep('lock')], { record: { usualGapMs: 30_000 } })).toEqual([15])
  })

  it('does not count the time of a sleep towards the next wait', () => {
    expect(listHangIndexes(['print', ...repeatStep('sleep'), ...repeatStep('lock')])).toEqual([27])
  })

  it.each([
    ['a background job that never did anything', repeatStep('lock'), {}, false],
    ['the same job from the foreground', repeatStep('lock'), { beganInForeground: true }, true],
    ['a job that worked silently', ['work', ...repeatStep('lock')], {}, true],
    ['a consumer after its greeting', ['print', ...repeatStep('event')], {}, false],
    ['the same wait after steady output', ['print', ...repeatStep('event')], { phase: { wasSteady: true } }, true],
    ['the same wait in an unfinished line', repeatStep('event'), { record: { hasUnfinishedLine: true } }, true],
    ['a log follower', repeatStep('event'), { beganInForeground: true, record: { label: 'ssh a tail -f x' } }, false],
    ['a client of a daemon', repeatStep('lock'), { beganInForeground: true, name: 'docker' }, false],
    ['a spinner', repeatStep('sleep'), { phase: { isAnimated: true, wasSteady: true } }, true],
    ['a loop that prints the time', repeatStep('sleep'), { phase: CLOCK_PHASE }, false],
    ['a deadlock beside a clock', repeatStep('lock'), { phase: CLOCK_PHASE }, true],
    ['an unknown wait', repeatStep('unknown'), { beganInForeground: true }, false],
    ['an unknown wait in mid-run', repeatStep('unknown'), { phase: { isMidRun: true } }, true],
  ])('decides on %s', (_, steps, options, isHung) =>
    expect(listHangIndexes(steps, options)).toHaveLength(isHung ? 1 : 0),
  )

  it('alternates its events, and reports only a whole threshold without progress or sleep', () =>
    fc.assert(
      fc.property(anySteps, (steps) => {
        for (const [position, { event, index, stalledMs }] of simulateJob(steps, {
          beganInForeground: true,
        }).entries()) {
          expect(event).toBe(position % 2 === 0 ? 'hung' : 'resumed')
          if (event === 'resumed') continue
          expect(stalledMs).toBeGreaterThanOrEqual(THRESHOLD_MS)
          expect(steps.slice(index - 5, index + 1).every((step) => step === 'lock' || step === 'event')).toBe(true)
        }
      }),
    ))

  it('reports a lock after new content, whatever came before', () =>
    fc.assert(
      fc.property(anySteps, (steps) => {
        expect(listHangIndexes([...steps, 'print', ...repeatStep('lock', 6)])).toContain(steps.length + 6)
      }),
    ))
})
