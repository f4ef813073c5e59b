import assert from 'node:assert/strict'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import * as Scope from 'effect/Scope'
import { listSessionMarks } from '../../src/plugin/rows/watch/routes.ts'
import { Features } from '../../src/services/ui/features.ts'
import { Feed } from '../../src/services/ui/feed.ts'
import { createCommandProvider, createEndedLedger, formatQueueRow } from '../support/watch-fixture.ts'
import { createDiskWatchLayer } from '../support/watch-on-disk.ts'
import { formatMs, getMedian } from './measure.ts'

const TARGET_MS = 20
const ROUNDS = 5
const ENDED_COUNT = 20_000

/** The most CPU that this thread spends between two turns of the event loop during `work`. */
async function measureLongestHold(work) {
  let longestMs = 0
  let previous = process.threadCpuUsage()
  let immediate
  function sample() {
    const { user, system } = process.threadCpuUsage(previous)
    longestMs = Math.max(longestMs, (user + system) / 1000)
    previous = process.threadCpuUsage()
    immediate = setImmediate(sample)
  }
  sample()
  await work()
  // This includes what the row does after it has answered.
  await sleep(100)
  clearImmediate(immediate)
  return longestMs
}

const formatRows = (count, formatRow) => Array.from({ length: count }, (_, index) => formatRow(index)).join('')
const formatMemberRow = (index) =>
  formatQueueRow(`77_${index}`, 'RUNNING', {
    log: '/work/fit-%A_%a.out',
    rawId: 100 + index,
    start: 1_700_000_000,
    limit: '9:00:00',
  })

export default async (report) => {
  const directory = mkdtempSync(join(tmpdir(), 'watch-bench-'))
  let row
  /** Stops the previous row, whose polls would be measured too. A command is polled only on request. */
  async function openRow(name, listing = '', provider = createCommandProvider('hpc')) {
    await row?.stop()
    row = await createDiskWatchLayer(join(directory, name), provider, (command) =>
      command.includes('sacct') ? '' : listing,
    )
    return row
  }
  async function reportHold(work, run, { rounds = ROUNDS, prepare = async () => {} } = {}) {
    const holds = []
    for (let round = 0; round < rounds; round++) holds.push(await prepare().then(() => measureLongestHold(run)))
    const holdMs = getMedian(holds)
    report({
      work: `${work}, longest hold`,
      result: formatMs(holdMs),
      target: `${TARGET_MS} ms`,
      met: holdMs <= TARGET_MS,
    })
  }

  try {
    const sweep = await openRow('sweep', formatRows(1000, formatMemberRow), { preset: 'slurm' })
    await sweep.callTool({})
    await reportHold('job_watch: poll of a 1,000-member sweep', () => sweep.callTool({ action: 'refresh' }))

    let ended
    writeFileSync(join(directory, 'ended'), createEndedLedger(ENDED_COUNT))
    const listEnded = async () => assert.equal((await ended.callTool({ action: 'list' })).jobs.length, ENDED_COUNT)
    const openEnded = async () => (ended = await openRow('ended')).callTool({ action: 'list', jobIds: ['0'] })
    await reportHold('job_watch: first open of a version 2 ledger with 20,000 ended jobs', openEnded, { rounds: 1 })
    await reportHold('job_watch: list of 20,000 ended jobs', listEnded)
    await reportHold('job_watch: state route with 20,000 ended jobs', () =>
      ended.run(Effect.map(listSessionMarks, JSON.stringify)),
    )

    const running = await openRow(
      'running',
      formatRows(5000, (index) => `${index} RUNNING fit\n`),
    )
    await running.callTool({})
    const feedLayer = Layer.provide(Feed.layer, Features.layer)
    const feedContext = await running.run(Layer.buildWithScope(feedLayer, Scope.makeUnsafe()))
    let since
    async function readFeed() {
      const reply = await running.run(
        Effect.provide(
          Feed.use((feed) => feed.read({ since })),
          feedContext,
        ),
      )
      since = reply.cursor
      return JSON.stringify(reply)
    }
    const prepare = () => running.callTool({ action: 'refresh' }).then(() => sleep(300))
    await reportHold('Feed with 5,000 running watched jobs, after a poll', readFeed, { prepare })
    await reportHold('Feed with 5,000 running watched jobs, nothing changed', readFeed)
  } finally {
    await row?.stop()
    rmSync(directory, { recursive: true })
  }
}
