import assert from 'node:assert/strict'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { computeSessionMarks } from '../../src/domain/watch/views.ts'
import { TaskRegistry } from '../../src/services/task/task-registry.ts'
import { WatchLedger } from '../../src/services/watch/ledger.ts'
import { createDiskWatchLayer } from '../support/watch-on-disk.ts'
import { PATTERN, formatQueueRow } from '../support/watch-fixture.ts'
import { measureCpuMs, formatMs, formatRatio } from './measure.ts'

const ROUNDS = 5
/** One read is too short to time. */
const READS = 20
/** A twentieth of the 2.8 s that the original plugin takes. */
const CLAIM_TARGET_MS = 140

const createIds = (size) => Array.from({ length: size }, (_, index) => `${1_000_000 + index}`)
const KINDS = {
  command: {
    provider: { id: 'hpc', command: 'squeue', linePattern: PATTERN },
    row: (id, stat) => `${id} ${stat} fit\n`,
  },
  slurm: { provider: { preset: 'slurm' }, row: (id, stat) => formatQueueRow(id, stat, { log: '/work/fit-%j.out' }) },
}

const assertListedCount = async (result, size) =>
  assert.equal((await result).jobs.filter(({ stat }) => stat).length, size)
const claimAll = (row) => row.callTool({})

/** Each has the work to time, and what comes before it on a new ledger. */
const WORK = {
  register: { time: (row, size) => assertListedCount(row.callTool({ jobIds: createIds(size) }), size) },
  claim: { time: (row, size) => assertListedCount(claimAll(row), size) },
  poll: { before: claimAll, time: (row, size) => assertListedCount(row.callTool({ action: 'refresh' }), size) },
  'poll in which all fail': {
    before: async (row, queue) => queue.show(await claimAll(row).then(() => 'FAILED')),
    time: async (row) => assert.equal((await row.callTool({ action: 'refresh' })).jobs.at(-1).outcome, 'failed'),
  },
  list: {
    before: claimAll,
    calls: READS,
    time: (row, size) => assertListedCount(row.callTool({ action: 'list' }), size),
  },
  'state route': {
    calls: READS,
    before: claimAll,
    time: async (row) =>
      JSON.stringify(computeSessionMarks(await row.run(WatchLedger.use(({ listAllJobs }) => listAllJobs)))),
  },
  'task list': {
    before: claimAll,
    calls: READS,
    time: (row) => row.run(TaskRegistry.use((tasks) => tasks.list(undefined))),
  },
}

async function measure(directory, { provider, row: print }, work, ids, size) {
  let minimumMs = Infinity
  for (let round = 0; round < ROUNDS; round++) {
    let listing
    const queue = { show: (stat) => (listing = ids.map((id) => print(id, stat)).join('')) }
    queue.show('RUNNING')
    const path = join(directory, crypto.randomUUID())
    const row = await createDiskWatchLayer(path, provider, (command) => (command.includes('sacct') ? '' : listing))
    await work.before?.(row, queue)
    await sleep(20)
    const { calls = 1 } = work
    const spent = await measureOnce(async () => {
      for (let call = 0; call < calls; call++) await work.time(row, size)
      // This takes in what the row does after it has answered.
      await sleep(5)
    })
    minimumMs = Math.min(minimumMs, spent / calls)
    await row.stop()
  }
  return minimumMs
}

/** `measureCpuMs` warms up with its first call, which would use up the new ledger. */
function measureOnce(work) {
  let calls = 0
  return measureCpuMs(() => calls++ > 0 && work(), 1)
}

export default async (report) => {
  const directory = mkdtempSync(join(tmpdir(), 'watch-bench-'))
  async function compare(title, kind, work, idsAt, sizeAt) {
    const large = await measure(directory, kind, work, idsAt(5000), sizeAt(5000))
    const small = await measure(directory, kind, work, idsAt(500), sizeAt(500))
    const isClaim = work === WORK.claim
    report({
      work: `job_watch: ${title}`,
      result: `${formatMs(small)} and ${formatMs(large)}: ${formatRatio(large / small)}`,
      target: `at most 12x${isClaim ? `, and ${CLAIM_TARGET_MS} ms` : ''}`,
      met: large / small <= 12 && (!isClaim || large < CLAIM_TARGET_MS),
    })
  }
  try {
    for (const [name, work] of Object.entries(WORK)) {
      await compare(`${name}, 500 and 5,000 jobs`, KINDS.command, work, createIds, Number)
    }
    for (const name of ['claim', 'poll']) {
      await compare(`${name} with the Slurm preset, 500 and 5,000 jobs`, KINDS.slurm, WORK[name], createIds, Number)
    }
    const members = (size) => Array.from({ length: size }, (_, at) => `77_${at}`)
    await compare('poll of a Slurm array, 500 and 5,000 members', KINDS.slurm, WORK.poll, members, () => 1)
  } finally {
    rmSync(directory, { recursive: true })
  }
}
