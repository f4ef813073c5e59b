import { appendFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { bootHost, callBackgroundBash, callBash, findJobId, listGenerations } from '../support/hosts.ts'
import { formatMs, getMedian } from './measure.ts'

export const needsHosts = true

const LATENCY_SAMPLES = 9
const QUIET_MS = 3000
const IDLE_MS = 30_000
const COMMAND_ROUNDS = 20
const COMMANDS_PER_ROUND = 100

const callMonitor = (args) => ({ tool: 'job_monitor', args: { description: 'bench', pattern: 'ERROR', ...args } })

/** From a line in a quiet target to the request that quotes it. Each sample has a session of its own. */
async function measureLatency(fixture, startMonitor) {
  const samples = []
  for (let index = 0; index < LATENCY_SAMPLES; index++) {
    const chat = await fixture.createSession()
    const path = join(fixture.workspace, `${chat.id}.log`)
    writeFileSync(path, '')
    await startMonitor(chat, path)
    await sleep(QUIET_MS)
    const { promise: requestedAt, resolve } = Promise.withResolvers()
    chat.pendingSteps.push(() => (resolve(performance.now()), { text: 'Noted.' }))
    const writtenAt = performance.now()
    appendFileSync(path, 'ERROR now\n')
    samples.push((await requestedAt) - writtenAt)
    await chat.waitForIdle()
  }
  return samples
}

async function measureCpuMs(fixture, run) {
  const before = await fixture.host.control('usage')
  await run()
  return (await fixture.host.control('usage')).cpuMs - before.cpuMs
}

async function measureIdleMonitors(generation) {
  const fixture = await bootHost(generation)
  const chats = await Promise.all(Array.from({ length: 20 }, () => fixture.createSession()))
  async function measureIdleShare() {
    await sleep(IDLE_MS)
    return (await measureCpuMs(fixture, () => sleep(IDLE_MS))) / IDLE_MS
  }
  for (const chat of chats) await chat.runTurn('Hello')
  const baseline = await measureIdleShare()
  for (const chat of chats) {
    const paths = Array.from({ length: 10 }, (_, index) => join(fixture.workspace, `${chat.id}-${index}.log`))
    for (const path of paths) writeFileSync(path, 'fine\n')
    const results = await chat.runTurn('Watch', ...paths.map((path) => callMonitor({ path })))
    results.forEach((result) => findJobId(result, 'monitor'))
  }
  const share = await measureIdleShare()
  await fixture.close()
  return [share, baseline]
}

/** Two hosts take turns, so that a change in the machine's load affects both. */
async function measureCommandOverheadMs(generation) {
  const patches = [[], [{ id: 'longrun', disabled: true }]]
  const fixtures = await Promise.all(patches.map((patch) => bootHost(generation, { patch })))
  const costs = [[], []]
  for (let round = 0; round < COMMAND_ROUNDS; round++) {
    for (const [index, fixture] of fixtures.entries()) {
      const chat = await fixture.createSession()
      const calls = Array.from({ length: COMMANDS_PER_ROUND }, (_, number) => callBash(`echo ${number}`))
      const runCalls = async () => {
        for (let from = 0; from < calls.length; from += 20) await chat.runTurn('Run', ...calls.slice(from, from + 20))
      }
      costs[index].push((await measureCpuMs(fixture, runCalls)) / COMMANDS_PER_ROUND)
    }
  }
  for (const fixture of fixtures) await fixture.close()
  return { addedMs: getMedian(costs[0].map((cost, round) => cost - costs[1][round])), hostMs: getMedian(costs[1]) }
}

export default async function (report) {
  const generation = listGenerations().at(-1)
  const fixture = await bootHost(generation)
  const monitorJob = ({ results }) => callMonitor({ job_id: findJobId(results[0]) })
  const targets = [
    {
      name: 'a quiet log file',
      targetMs: 150,
      startMonitor: (chat, path) => chat.runTurn('Watch', callMonitor({ path })),
    },
    {
      name: 'a job',
      targetMs: 115,
      startMonitor: (chat, path) => chat.runTurn('Watch', callBackgroundBash(`tail -f ${path}`), monitorJob),
    },
  ]
  for (const { name, targetMs, startMonitor } of targets) {
    const samples = await measureLatency(fixture, startMonitor)
    report({
      work: `DSH ${generation}: a line in ${name} to the model's request`,
      result: `${formatMs(getMedian(samples))} (${formatMs(Math.min(...samples))} to ${formatMs(Math.max(...samples))})`,
      target: `${targetMs} ms`,
      met: getMedian(samples) <= targetMs,
    })
  }
  await fixture.close()

  const [share, baseline] = await measureIdleMonitors(generation)
  report({
    work: `DSH ${generation}: 200 idle file monitors`,
    result: `${(100 * (share - baseline)).toFixed(2)}% of a core (the idle host: ${(100 * baseline).toFixed(2)}%)`,
    target: '2%',
    met: share - baseline <= 0.02,
  })

  const { addedMs, hostMs } = await measureCommandOverheadMs(generation)
  report({
    work: `DSH ${generation}: 2,000 short foreground commands`,
    result: `${formatMs(addedMs)} of CPU added to each (the host's own: ${formatMs(hostMs)})`,
    target: 'under 2 ms',
    met: addedMs < 2,
  })
}
