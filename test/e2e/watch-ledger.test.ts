import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, it, onTestFinished } from 'vitest'
import { createSeededRandom } from '../bench/measure.ts'
import { createDaemonFixture } from '../support/daemon-fixture.ts'

const REGISTRAR = join(import.meta.dirname, '../support/watch-registrar.ts')
const KILL_COUNT = Number(process.env.LEDGER_KILLS ?? 10)

it('loses no confirmed job when two processes share a ledger and are killed as they write', async () => {
  const { directory, close } = createDaemonFixture('ledger')
  onTestFinished(close)
  const path = join(directory, 'job-watch.json')
  const random = createSeededRandom(4)
  let confirmed = ''

  async function runAndKill(name) {
    for (let run = 0; run < KILL_COUNT / 2; run++) {
      const child = spawn(process.execPath, [REGISTRAR, path, `${name}${run}`], {
        stdio: ['ignore', 'pipe', 'inherit'],
      })
      const closed = once(child, 'close')
      child.stdout.on('data', (ids) => (confirmed += ids))
      await Promise.race([once(child.stdout, 'data'), closed])
      await sleep(random() * 600)
      child.kill('SIGKILL')
      expect(await closed).toEqual([null, 'SIGKILL'])
    }
  }
  await Promise.all([runAndKill('a'), runAndKill('b')])

  const { jobs } = JSON.parse(readFileSync(path, 'utf8'))
  const ids = confirmed.trim().split('\n')
  expect(ids.length).toBeGreaterThanOrEqual(KILL_COUNT)
  expect(ids.filter((id) => !jobs[`hpc:${id}`])).toEqual([])
  expect(readdirSync(directory).filter((name) => name.includes('damaged'))).toEqual([])
})
