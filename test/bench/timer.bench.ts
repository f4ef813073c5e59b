import assert from 'node:assert/strict'
import { NO_TURN } from '../../src/domain/timer/turn-clock.ts'
import { turnProjection } from '../../src/plugin/host/projection.ts'
import { bootHost, listGenerations } from '../support/hosts.ts'
import { hostCost } from './host-cost.ts'
import { compareTimings, formatGrowthRow, getMedian, formatMs } from './measure.ts'

export const needsHosts = true

const CONFIG = '/dsh-time-watchdog/api/config'

const TYPE_AT = { 0: 'turn/start', 1: 'user/message', 99: 'turn/end' }

/** As in DSH, each event is folded when it is made. Walking a finished log this long would time the CPU's cache. */
function foldEvents(events: number) {
  let clock = NO_TURN
  for (let time = 0; time < events; time++) {
    const data = { turn: Math.floor(time / 100) + 1, source: { kind: 'user' } }
    clock = turnProjection.apply(clock, { type: TYPE_AT[time % 100] ?? 'assistant/chunk', time, data })
  }
  return clock
}

async function benchFold(report) {
  const costs = await compareTimings([() => foldEvents(100_000), () => foldEvents(1_000_000)], {
    rounds: 21,
    check: (usual, large) => assert.deepEqual([usual.turn, large.turn], [1000, 10_000]),
  })
  report({ work: 'Turn fold, 100,000 session events', result: formatMs(costs[0]) })
  report(formatGrowthRow('Turn fold', costs))
}

export default async function bench(report) {
  await benchFold(report)
  for (const generation of listGenerations()) {
    const fixture = await bootHost(generation)
    try {
      const { host } = fixture
      const chat = await fixture.createSession()
      const row = async (work, call) =>
        report({ work: `${work}, DSH ${generation}`, result: await hostCost(host, call) })
      const templatesOf = (length) => (round) =>
        host.request(
          CONFIG,
          { templates: { start: `${round}`.padEnd(length, '字'), before: '&t4&'.repeat(length / 4) } },
          'PUT',
        )

      await chat.runTurn('Time it.', ...Array.from({ length: 21 }, () => ({ tool: 'clock_elapsed' })))
      const steps = chat.requests.slice(1).map(({ at }, index) => at - chat.requests[index].at)
      report({
        work: `A whole model step that calls clock_elapsed, DSH ${generation}`,
        result: `${formatMs(getMedian(steps))} wall`,
      })
      await row('/set-time 30s 2m 1m', () => host.command(chat.id, '/set-time 30s 2m 1m'))
      await row('/clock, with its save', (round) => host.command(chat.id, `/clock ${round + 1}`))
      await row('GET the timer config', () => host.request(CONFIG))
      await row('PUT templates of 200 characters', templatesOf(200))
      await row('PUT templates of 8,000 characters', templatesOf(8000))
    } finally {
      await fixture.close()
    }
  }
}
