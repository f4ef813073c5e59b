import * as Schema from 'effect/Schema'
import * as fc from 'fast-check'
import { expect, it } from 'vitest'
import { expandIndexes, formatIndexes } from '../../../src/domain/watch/indexes.ts'
import { Ledger } from '../../../src/domain/watch/ledger.ts'
import { applyTestPoll, createLedger, createProvider } from '../../support/watch-model.ts'
import { formatQueueRow } from '../../support/watch-fixture.ts'

const slurm = createProvider({ preset: 'slurm' })
const IDS = ['1', '2', '3']
const UNITS = ['1', '2', '3_0', '3_1', '3_2']
const LIVE = ['PENDING', 'RUNNING', 'COMPLETING', 'REQUEUED', 'SUSPENDED']
const ENDS = { COMPLETED: 'succeeded', FAILED: 'failed', TIMEOUT: 'failed', CANCELLED: 'cancelled' }

const outage = fc.constantFrom(
  { stderr: 'slurm_load_jobs error: Socket timed out', exitCode: 1 },
  { stderr: 'something new went wrong', exitCode: 0 },
  { exitCode: 1 },
  { exitCode: undefined, failure: 'timed out after 45s', stdout: formatQueueRow('1', 'COMPLETED') },
)

/** A job's timeline, how long the queue remembers its end, and how far accounting lags. Each step is one poll. */
const timeline = fc.record({
  live: fc.array(fc.constantFrom(...LIVE), { minLength: 1, maxLength: 6 }),
  end: fc.constantFrom(...Object.keys(ENDS)),
  retainedSteps: fc.nat(2),
  lag: fc.nat(3),
})
const scenarios = fc.record({
  timelines: fc.tuple(...UNITS.map(() => timeline)),
  outages: fc.array(fc.option(fc.record({ result: outage, isQueue: fc.boolean() }), { freq: 2 }), { maxLength: 9 }),
})

const STEPS = 12

function runScenario({ timelines, outages }, check = (_before, _after, _step, _outage) => {}) {
  let ledger = createLedger(slurm, IDS)
  for (let step = 0; step < STEPS; step++) {
    const getState = ({ live, end }, at) => live[at] ?? end
    const formatRows = (isListed, row) =>
      timelines.map((timeline, at) => (isListed(timeline) ? row(UNITS[at], timeline) : '')).join('')
    const queue = formatRows(
      ({ live, retainedSteps }) => step < live.length + retainedSteps,
      (id, timeline) => formatQueueRow(id, getState(timeline, step)),
    )
    const accounting = formatRows(
      ({ lag }) => step >= lag,
      (id, timeline) => `${id}|${getState(timeline, step - timeline.lag)}|0:0|00:00:01|fit\n`,
    )
    const failure = outages[step]
    const before = ledger
    const results = failure?.isQueue ? [failure.result] : [queue, failure?.result ?? accounting]
    ledger = applyTestPoll(ledger, slurm, results, step * 20_000)
    check(before, ledger, step, failure)
  }
  return ledger
}

const selectTimelines = (timelines, id) => timelines.filter((_, at) => UNITS[at].startsWith(id))
const forEachScenario = (check) => fc.assert(fc.property(scenarios, check), { numRuns: 500 })

it('ends every job in its true outcome, and an array in its worst', () =>
  forEachScenario((scenario) => {
    // Nothing can be known of a member that neither the queue nor accounting has ever shown.
    fc.pre(!scenario.outages[0]?.isQueue)
    const { jobs } = runScenario(scenario)
    for (const id of IDS) {
      const outcomes = selectTimelines(scenario.timelines, id).map(({ end }) => ENDS[end])
      const worst = ['failed', 'cancelled', 'succeeded'].find((outcome) => outcomes.includes(outcome))
      expect(jobs.get(`p:${id}`).outcome).toBe(worst)
    }
  }))

it('ends no job before its time, and changes none after its end', () =>
  forEachScenario((scenario) => {
    runScenario(scenario, (before, after, step) => {
      for (const id of IDS) {
        const [was, is] = [before, after].map(({ jobs }) => jobs.get(`p:${id}`))
        if (selectTimelines(scenario.timelines, id).some(({ live }) => step < live.length))
          expect(is.outcome).toBeUndefined()
        if (was.outcome) expect({ ...is, told: was.told, wakes: was.wakes }).toEqual(was)
      }
    })
  }))

it('changes nothing but staleness in a poll that did not answer', () =>
  forEachScenario((scenario) => {
    runScenario(scenario, (before, after, _step, failure) => {
      if (!failure?.isQueue) return
      for (const [key, job] of after.jobs) {
        expect({ ...job, stale: undefined }).toEqual({ ...before.jobs.get(key), stale: undefined })
        expect(job.stale !== undefined).toBe(job.outcome === undefined)
      }
    })
  }))

it('reports each ending once, in two wakes at most', () =>
  forEachScenario((scenario) => {
    const { outbox } = runScenario(scenario)
    const text = outbox.flatMap(({ headline, remarks }) => [headline, ...remarks]).join('\n')
    expect(outbox.length).toBeLessThanOrEqual(2)
    expect(outbox.every(({ wake }) => wake)).toBe(true)
    const told = [...text.matchAll(/^Watched job (\d) on p (?:succeeded|failed|was cancelled|ended)/gm)]
    expect(told.map(([, id]) => id).toSorted()).toEqual(IDS)
  }))

it('reads back every ledger that it writes', () =>
  fc.assert(
    fc.property(scenarios, (scenario) => {
      runScenario(scenario, (_before, after) => {
        const text = JSON.stringify(Schema.encodeSync(Ledger)(after))
        expect(Schema.decodeUnknownSync(Ledger)(JSON.parse(text))).toEqual(after)
      })
    }),
  ))

it('writes array members so that they read back, and reads no member into a list cut anywhere', () =>
  fc.assert(
    fc.property(fc.uniqueArray(fc.nat(300), { minLength: 1 }), fc.nat(40), (members, cut) => {
      const text = formatIndexes(members)
      expect(expandIndexes(`[${text}%4]`)).toEqual(members.toSorted((a, b) => a - b))
      expect(members).toEqual(expect.arrayContaining(expandIndexes(`[${text.slice(0, cut)}`)))
    }),
  ))
