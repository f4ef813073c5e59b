import assert from 'node:assert/strict'
import { setTimeout as sleep } from 'node:timers/promises'
import { gzipSync } from 'node:zlib'
import { ACTION_PATH, FEED_PATH, NOTICES_PATH } from '../../src/domain/ui/protocol.ts'
import {
  FILE_QUEUE,
  lacksChromium,
  openTab,
  readClientBundle,
  waitForText,
  startBrowserSession,
  getTaskRow,
} from '../support/browser.ts'
import { callBackgroundBash, bootHost, listGenerations } from '../support/hosts.ts'
import { hostCost } from './host-cost.ts'
import { getMedian, formatMs } from './measure.ts'

export const needsHosts = true

const FLOOD = `i=0; while :; do seq -f $'step %.0f \\e[33mloss\\e[0m=0.4312 lr=0.0003 grad_norm=1.25 tokens/s=18400' $i $((i+999)); i=$((i+1000)); sleep 0.1; done`
const SAMPLE_MS = 8000

const createListing = (count: number, firstName = 'sweep-0') =>
  Array.from({ length: count }, (_, index) => `${1000 + index} RUNNING ${index ? `sweep-${index}` : firstName}\n`).join(
    '',
  )

async function watchJobs(dsh, chat, count: number) {
  await FILE_QUEUE.set(dsh, createListing(count))
  await chat.runTurn('Sweep', FILE_QUEUE.watch())
}

async function benchRoutes(dsh, chat, report) {
  const { host } = dsh
  for (const count of [0, 500, 5000]) {
    if (count > 0) await watchJobs(dsh, chat, count)
    const text = await (await host.request(FEED_PATH)).text()
    const { cursor, changed } = JSON.parse(text)
    assert.equal(changed.filter(({ type }) => type === 'task').length, count)
    const poll = () => host.request(`${FEED_PATH}?since=${cursor}`)
    const bytes = (await (await poll()).text()).length
    report({ work: `Feed of ${count} tasks, nothing changed`, result: `${await hostCost(host, poll)}, ${bytes} bytes` })
    if (count === 0) continue
    const first = await hostCost(host, () => host.request(FEED_PATH))
    report({ work: `Feed of ${count} tasks, first reply`, result: `${first}, ${Math.round(text.length / 1000)} kB` })
  }
  report({
    work: 'Notices of a session',
    result: await hostCost(host, () => host.request(`${NOTICES_PATH}?session=${chat.id}`)),
  })
  const pause = (round) => host.request(ACTION_PATH, { action: 'pause', session: chat.id, paused: round % 2 === 0 })
  report({ work: 'Pause or resume wakes', result: await hostCost(host, pause) })
}

async function benchPage(dsh, chat, report) {
  await watchJobs(dsh, chat, 500)
  const browser = await startBrowserSession(dsh)
  try {
    const page = await browser.open()
    await openTab(page, 'Sweep', 'Tasks')
    const delays = []
    for (let round = 0; round < 8; round++) {
      await sleep(round * 130)
      await FILE_QUEUE.set(dsh, createListing(500, `renamed-${round}`))
      const changedAt = performance.now()
      await page.waitForFunction(
        (name) => document.querySelector('.lr-list').textContent.includes(name),
        `renamed-${round}`,
      )
      delays.push(performance.now() - changedAt)
    }
    const worst = Math.max(...delays)
    report({
      work: 'From a change to the page, 500 tasks',
      result: `${formatMs(getMedian(delays))}, at worst ${formatMs(worst)}`,
      target: '2 s',
      met: worst <= 2000,
    })

    await chat.runTurn('Flood', callBackgroundBash(FLOOD, 'Flood'))
    await getTaskRow(page, 'Flood').click()
    await waitForText(page.getByRole('log', { name: 'Output' }), 'loss')
    const devtools = await browser.context.newCDPSession(page)
    await devtools.send('Performance.enable', { timeDomain: 'threadTicks' })
    const getBusyMs = async () =>
      (await devtools.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'TaskDuration').value * 1000
    const before = await getBusyMs()
    const longest = await page.evaluate(
      (forMs) =>
        new Promise((resolve) => {
          const lengths = [0]
          new PerformanceObserver((list) => lengths.push(...list.getEntries().map(({ duration }) => duration))).observe(
            { type: 'longtask' },
          )
          setTimeout(() => resolve(Math.max(...lengths)), forMs)
        }),
      SAMPLE_MS,
    )
    const share = Math.round((((await getBusyMs()) - before) / SAMPLE_MS) * 100)
    report({
      work: 'The page, with 500 tasks and 10,000 coloured lines a second',
      result: `main thread ${share}% busy, longest task ${longest > 0 ? formatMs(longest) : 'under 50 ms'}`,
      target: 'no task over 200 ms',
      met: longest <= 200,
    })

    for (let tab = 1; tab < 5; tab++) await openTab(await browser.open(), 'Sweep', 'Tasks')
    const waits = await page.evaluate(async () => {
      const all = []
      for (let round = 0; round < 30; round++) {
        const start = performance.now()
        await (await fetch('/', { cache: 'no-store' })).text()
        all.push(performance.now() - start)
        await new Promise((resolve) => setTimeout(resolve, 100))
      }
      return all
    })
    const slowest = Math.max(...waits)
    report({
      work: 'A request to DSH, with five such tabs open',
      result: `${formatMs(getMedian(waits))}, at worst ${formatMs(slowest)}`,
      target: 'under 1 s',
      met: slowest < 1000,
    })
    assert.deepEqual(browser.errors, [])
  } finally {
    await browser.close()
  }
}

export default async function bench(report) {
  const size = gzipSync(readClientBundle()).length
  report({
    work: 'Client bundle, gzipped',
    result: `${(size / 1000).toFixed(1)} kB`,
    target: '40 kB',
    met: size <= 40_000,
  })
  for (const generation of listGenerations()) {
    for (const part of lacksChromium('the page bench') ? [benchRoutes] : [benchRoutes, benchPage]) {
      const dsh = await bootHost(generation, { patch: [FILE_QUEUE.patch] })
      const reportOnHost = (row) => report({ ...row, work: `${row.work}, DSH ${generation}` })
      await part(dsh, await dsh.createSession(), reportOnHost).finally(() => dsh.close())
    }
  }
}
