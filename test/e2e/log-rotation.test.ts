import { execFileSync } from 'node:child_process'
import { appendFileSync, closeSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync, writeSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { bootHost, findJobId, listGenerations, waitUntil } from '../support/hosts.ts'
import { findProgram, lacksPrograms } from '../support/programs.ts'

describe.concurrent.each(listGenerations().slice(-1))('a monitored log, on DSH %s', (generation) => {
  let fixture
  beforeAll(async () => void (fixture = await bootHost(generation)))
  afterAll(() => fixture?.close())
  const resolvePath = (path) => join(fixture.workspace, path)
  const runShell = (command) => execFileSync('sh', ['-c', command], { cwd: fixture.workspace })

  async function startMonitor(path) {
    const chat = await fixture.createSession()
    const result = await chat.callTool('job_monitor', { path, description: 'watch', pattern: 'ERROR' })
    const from = chat.requests.length
    let matches = ''
    const readMatches = async () =>
      (matches += await chat.callTool('job_output', { job_id: findJobId(result, 'monitor') }))
    return {
      waitForNotice: (pattern) => chat.waitForMessage(pattern, from, 60_000),
      /** Repeats are folded in a notice, and not in the monitor's own output. */
      countMatches: async (text) => (await readMatches()).split(text).length - 1,
    }
  }

  it('is read from its start at each rerun that writes the same bytes', async () => {
    const run = () => runShell(`'${process.execPath}' -e 'console.log("ERROR port in use")' > rerun.log`)
    run()
    const monitor = await startMonitor('rerun.log')
    for (let count = 1; count <= 5; count++) {
      run()
      await waitUntil(async () => (await monitor.countMatches('port in use')) >= count, `rerun ${count} to be read`)
    }
    expect(await monitor.countMatches('port in use')).toBe(5)
  })

  it('has what its writer adds after a rename', async () => {
    const descriptor = openSync(resolvePath('late.log'), 'a')
    const monitor = await startMonitor('late.log')
    renameSync(resolvePath('late.log'), resolvePath('late.log.1'))
    writeFileSync(resolvePath('late.log'), 'ERROR in the new file\n')
    await monitor.waitForNotice(/in the new file/)
    writeSync(descriptor, 'ERROR written late\n')
    closeSync(descriptor)
    await monitor.waitForNotice(/written late/)
  })

  it.skipIf(lacksPrograms('logrotate', ['logrotate'], 'logrotate')).each(['copytruncate', 'create'])(
    'loses nothing in two rotations by logrotate with %s',
    async (mode) => {
      const log = resolvePath(`${mode}.log`)
      writeFileSync(log, '')
      writeFileSync(`${log}-rules`, `${log} {\nrotate 5\n${mode}\n}\n`, { mode: 0o644 })
      const monitor = await startMonitor(log)
      // A stopped host sees neither file before its rotation.
      fixture.host.child.kill('SIGSTOP')
      try {
        for (const word of ['alfa', 'bravo']) {
          appendFileSync(log, `ERROR ${word}\n`)
          execFileSync(findProgram('logrotate'), ['-f', '-s', `${log}-state`, `${log}-rules`])
        }
        appendFileSync(log, 'ERROR charlie\n')
      } finally {
        fixture.host.child.kill('SIGCONT')
      }
      await waitUntil(async () => (await monitor.countMatches('charlie')) > 0, 'the last line to be read')
      expect([await monitor.countMatches('alfa'), await monitor.countMatches('bravo')]).toEqual([1, 1])
    },
  )

  it.skipIf(lacksPrograms('rsync', ['rsync'], 'rsync'))('gives only the new lines of a copy by rsync', async () => {
    runShell('echo ERROR old > remote.txt && rsync -a remote.txt synced.log')
    const monitor = await startMonitor('synced.log')
    runShell('echo ERROR new >> remote.txt && rsync -a remote.txt synced.log')
    expect((await monitor.waitForNotice(/ERROR new/)).newMessages).not.toContain('ERROR old')
  })

  it('may be a glob, and may be in a directory that is deleted and created again', async () => {
    mkdirSync(resolvePath('logs'))
    writeFileSync(resolvePath('logs/a.log'), 'fine\n')
    const [glob, single] = await Promise.all([startMonitor('logs/*.log'), startMonitor('logs/a.log')])
    writeFileSync(resolvePath('logs/b.log'), 'ERROR in a new file\n')
    await glob.waitForNotice(/ERROR in a new file/)
    rmSync(resolvePath('logs'), { recursive: true })
    await single.waitForNotice(/directory .*logs was deleted/)
    mkdirSync(resolvePath('logs'))
    writeFileSync(resolvePath('logs/a.log'), 'ERROR after the rebuild\n')
    await Promise.all([glob, single].map(({ waitForNotice }) => waitForNotice(/after the rebuild/)))
  })
})
