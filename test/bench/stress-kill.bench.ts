import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { FILE_QUEUE } from '../support/browser.ts'
import { bootHost, callBackgroundBash, listGenerations, waitUntil } from '../support/hosts.ts'
import { createSeededRandom } from './measure.ts'

export const needsHosts = true

const KILLS = 50
const STORES = ['job-watch.json', 'longrun/monitors.json']

async function killRepeatedly(generation) {
  const random = createSeededRandom(KILLS)
  const fixture = await bootHost(generation, { patch: [FILE_QUEUE.patch] })
  FILE_QUEUE.write(fixture, '1 RUNNING other\n')
  const confirmed = []
  const faults = []
  let next = 1000
  for (let kill = 0; kill < KILLS; kill++) {
    const chat = await fixture.createSession()
    let requestedId
    // A watch counts as confirmed once its result has reached the model.
    const register = ({ results }) => {
      if (requestedId && !results[0].startsWith('Error')) confirmed.push(requestedId)
      requestedId = String(next++)
      return next % 8 === 0 && confirmed.length < 1200
        ? { tool: 'job_monitor', args: { path: `${requestedId}.log`, description: requestedId } }
        : FILE_QUEUE.watch(requestedId)
    }
    // Background jobs keep the history and the notification queue writing at the kill.
    const jobs = ['seq 1000; exit 1', 'while echo tick; do sleep 0.1; done'].map((command) =>
      callBackgroundBash(command),
    )
    await (await fixture.createSession()).runTurn('Run them.', ...jobs)
    chat.pendingSteps.push(...Array(60).fill(register))
    await fixture.host.prompt(chat.id, 'Register.')
    await waitUntil(() => chat.requests.length > 2, 'the first registrations')
    const saveSettings = async () => {
      for (let saves = 1; saves <= 500; saves++)
        await fixture.host.request('/dsh-time-watchdog/api/config', { intervalSeconds: saves }, 'PUT')
    }
    const saving = saveSettings().catch(() => {})
    await sleep(random() * 600)
    await fixture.restart(() => saving, 'SIGKILL')
    chat.pendingSteps.length = 0
    const opened = [
      await fixture.host.request('/api/job-watch/state'),
      await fixture.host.request('/dsh-time-watchdog/api/config'),
    ]
    if (opened.some(({ ok }) => !ok) || fixture.host.output().includes('dsh-longrun:'))
      faults.push(fixture.host.output())
  }
  await fixture.close()
  const stored = STORES.map((name) => JSON.stringify(JSON.parse(readFileSync(join(fixture.home, name), 'utf8')))).join()
  const damaged = readdirSync(fixture.home, { recursive: true }).filter((name) => name.includes('.damaged-'))
  return { confirmed, lost: confirmed.filter((id) => !stored.includes(`"${id}"`)), faults: [...faults, ...damaged] }
}

export default async function (report) {
  for (const generation of listGenerations()) {
    const { confirmed, lost, faults } = await killRepeatedly(generation)
    for (const fault of faults) console.error(fault)
    report({
      work: `DSH ${generation}: killed ${KILLS} times while writing`,
      result: `${lost.length} of ${confirmed.length} confirmed watches lost, ${faults.length} stores failed to open`,
      target: 'none',
      met: confirmed.length > 0 && lost.length + faults.length === 0,
    })
  }
}
