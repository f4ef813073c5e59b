import { readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { bootHost, listGenerations, writePatch } from '../support/hosts.ts'

export const needsHosts = true

async function measureIdleHost(generation, report) {
  const fixture = await bootHost(generation, {
    patch: [{ id: 'longrun', disabled: true }],
    env: { NODE_OPTIONS: '--stack-trace-limit=50' },
  })
  await fixture.host.control('startGauge', 'timers')
  writePatch(fixture.home, [])
  await (await fixture.createSession()).runTurn('Hello.')
  await sleep(8000)
  const startupDelays = await fixture.host.control('stopGauge')
  await fixture.host.control('startGauge', 'timers')
  await sleep(65_000)
  const delays = await fixture.host.control('stopGauge')
  const { pid } = fixture.host.child
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean)
  const isLoaded = (await fixture.host.control('tools')).includes('job_watch')
  report({
    work: `DSH ${generation}: idle for 65 s`,
    result: `${children.length} child processes, ${delays.length} timers set (${startupDelays.length} at start-up)`,
    target: 'no child, no timer under a minute',
    met: isLoaded && children.length === 0 && delays.every((delay) => delay >= 60_000),
  })
  await fixture.close()
}

export default async function (report) {
  await Promise.all(listGenerations().map((generation) => measureIdleHost(generation, report)))
}
