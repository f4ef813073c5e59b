import assert from 'node:assert/strict'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { bootHost, waitUntil } from '../support/hosts.ts'
import { PATTERN, createEndedLedger } from '../support/watch-fixture.ts'
import { formatMs } from './measure.ts'

export const needsHosts = true

const JOB_COUNT = 20_000
const WINDOW_MS = 20_000
/** The interval of a job that was just registered with a local preset, which is the shortest. */
const POLL_SECONDS = 2

const writeLedger = (home) => writeFileSync(join(home, 'job-watch.json'), createEndedLedger(JOB_COUNT, Date.now()))

export default async (report) => {
  const provider = { id: 'hpc', command: 'echo live RUNNING fit', linePattern: PATTERN }
  const config = { providers: [provider], minPollGapSeconds: POLL_SECONDS, pollMinutes: POLL_SECONDS / 60 }
  const fixture = await bootHost('0.2', { patch: [{ id: 'job-watch', config }], before: writeLedger })
  try {
    const { host } = fixture
    const chat = await fixture.createSession()
    const readLedger = () => readFileSync(join(fixture.home, 'job-watch.json'), 'utf8')
    await waitUntil(() => readLedger().includes('archiveRevision'), 'the ended jobs to be archived')
    async function measureCpuPercent() {
      await sleep(5000)
      const before = await host.control('usage')
      await sleep(WINDOW_MS)
      return (((await host.control('usage')).cpuMs - before.cpuMs) / WINDOW_MS) * 100
    }
    assert.match(await chat.callTool('job_watch', { jobIds: ['live'] }), /Watching 1 job/)
    // The host is still compiling and collecting garbage after its boot and first turn.
    await sleep(WINDOW_MS)
    const percent = await measureCpuPercent()
    await host.control('startGauge', 'profile')
    await sleep(WINDOW_MS)
    const { longestOursMs } = await host.control('stopGauge')
    assert.ok(Date.now() - JSON.parse(readLedger()).lastPollAt < 10_000)
    await chat.callTool('job_watch', { action: 'clear' })
    const idlePercent = await measureCpuPercent()
    report({
      work: `job_watch: one live job polled every ${POLL_SECONDS} s beside 20,000 ended ones, whole host`,
      result: `${percent.toFixed(2)}% of a core (${idlePercent.toFixed(2)}% with no live job), longest hold ${formatMs(longestOursMs)}`,
      target: 'under 2%, and at most 20 ms',
      met: percent < 2 && longestOursMs <= 20,
    })
  } finally {
    await fixture.close()
  }
}
