import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { callBackgroundBash, bootHost, listGenerations, findJobId, writePatch } from '../support/hosts.ts'

export const needsHosts = true

const DAY_MS = 24 * 3_600_000

/** 200 tasks run at once, five jobs and five monitors in each of 20 sessions, and then end. */
async function simulateDay(fixture, chats) {
  const gate = join(fixture.workspace, crypto.randomUUID())
  const startJob = (index) =>
    callBackgroundBash(
      `until [ -e ${gate} ]; do sleep 1; done; seq -f 'step ${index}, line %g of ordinary output' 1000; echo error; exit 1`,
    )
  const startMonitor = ({ results }) => ({
    tool: 'job_monitor',
    args: { job_id: findJobId(results[0]), description: 'day', pattern: 'error' },
  })
  for (const chat of chats)
    await chat.runTurn('Work.', ...[1, 2, 3, 4, 5].flatMap((index) => [startJob(index), startMonitor]))
  writeFileSync(gate, '')
  await sleep(3000)
  for (const chat of chats) {
    await chat.runTurn('Done?')
    chat.requests.length = 0
  }
  await fixture.host.control('skipMs', String(DAY_MS))
}

/** The bundle's memory is what the heap loses when its core row is disabled. The host's own logs keep growing. */
async function measureRetainedMb(generation, days) {
  const fixture = await bootHost(generation, { env: { NODE_OPTIONS: '--expose-gc' } })
  const chats = []
  while (chats.length < 20) chats.push(await fixture.createSession())
  for (let day = 0; day < days; day++) await simulateDay(fixture, chats)
  const getHeapBytes = async () => (await fixture.host.control('usage')).heapUsed
  const before = Math.min(await getHeapBytes(), await getHeapBytes())
  writePatch(fixture.home, [{ id: 'longrun', disabled: true }])
  await sleep(3000)
  const retainedBytes = before - Math.min(await getHeapBytes(), await getHeapBytes())
  await fixture.close()
  return Number((retainedBytes / 1e6).toFixed(1))
}

export default async function (report) {
  for (const generation of listGenerations()) {
    // By the second day every cap on ended tasks has been reached, except the history's 1,000.
    const [early, late] = [await measureRetainedMb(generation, 2), await measureRetainedMb(generation, 7)]
    report({
      work: `DSH ${generation}: 200 tasks a day in 20 sessions, retained heap`,
      result: `${early} MB after two days, ${late} MB after seven`,
      target: 'flat',
      met: late <= early * 1.1 + 1,
    })
  }
}
