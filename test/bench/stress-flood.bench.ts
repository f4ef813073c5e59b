import assert from 'node:assert/strict'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { openTab, waitForText, startBrowserSession } from '../support/browser.ts'
import { callBackgroundBash, bootHost, listGenerations, findJobId } from '../support/hosts.ts'
import { formatMs } from './measure.ts'

export const needsHosts = true

const PATTERNS = [
  'error|fatal',
  'needle',
  '^warn',
  'exception',
  '\\b5\\d\\d \\w',
  'panic',
  'error.*timeout',
  'needle.*found',
  'loss=(nan|inf)',
]
const FLOOD = `awk 'BEGIN { for (i = 1; i <= 6250000; i++) print (i == 6249990 ? "needle found" : (i % 5000 ? "\\033[32mINFO\\033[0m" : "ERROR timeout") " request handled by the worker pool, sequence number " 100000000 + i) }'`

/** Prints 500 MB under one gauge. Without the bundle, this gives what the host adds by itself. */
async function runFlood(generation, gauge, withBundle) {
  const patch = withBundle ? [] : [{ id: 'longrun', disabled: true }]
  const fixture = await bootHost(generation, { patch })
  const chat = await fixture.createSession()
  const gate = join(fixture.workspace, 'go')
  const job_id = findJobId(
    (await chat.runTurn('Flood', callBackgroundBash(`until [ -e go ]; do sleep 0.05; done; ${FLOOD}`)))[0],
  )
  const browser = await startBrowserSession(fixture)
  const page = await browser.open()
  if (withBundle) {
    await chat.runTurn(
      'Watch',
      ...PATTERNS.map((pattern) => ({
        tool: 'job_monitor',
        args: { job_id, description: `flood ${pattern}`, pattern },
      })),
    )
    await openTab(page, 'Flood', 'Tasks')
    await waitForText(page.locator('[data-task]'), 'flood')
  }
  await sleep(3000)
  await fixture.host.control('startGauge', gauge)
  const startedAt = Date.now()
  writeFileSync(gate, '')
  await chat.waitForMessage(/background job bash-/, 0, 600_000)
  await chat.waitForIdle()
  const result = { ...(await fixture.host.control('stopGauge')), seconds: Math.round((Date.now() - startedAt) / 1000) }
  if (withBundle) await chat.waitForMessage(/\| needle found/)
  assert.deepEqual(browser.errors, [])
  await browser.close()
  await fixture.close()
  return result
}

export default async function (report) {
  for (const generation of listGenerations()) {
    const work = `DSH ${generation}: 500 MB, nine monitors, Tasks tab open`
    const { longestOursMs, longestDelayMs, seconds } = await runFlood(generation, 'profile', true)
    report({
      work: `${work}: our longest hold of the event loop`,
      result: `${formatMs(longestOursMs)} (the whole host's: ${formatMs(longestDelayMs)}; ${seconds} s in all)`,
      target: 'at most 20 ms',
      met: longestOursMs <= 20,
    })
    const [withUs, without] = [await runFlood(generation, 'memory', true), await runFlood(generation, 'memory', false)]
    const [ours, hosts] = [withUs, without].map(({ addedBytes }) => Math.round(addedBytes / 1e6))
    report({
      work: `${work}: peak memory`,
      result: `${ours - hosts} MB more (RSS grew ${ours} MB against ${hosts} MB; ${withUs.seconds} s against ${without.seconds} s)`,
      target: 'at most 64 MB',
      met: ours - hosts <= 64,
    })
  }
}
