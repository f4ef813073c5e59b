import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { bootHost, callBackgroundBash, findJobId, listGenerations, waitUntil } from '../support/hosts.ts'
import { lacksPrograms } from '../support/programs.ts'

describe.concurrent.each(listGenerations())('the output of a job, on DSH %s', (generation) => {
  let fixture
  let gateCount = 0
  beforeAll(async () => void (fixture = await bootHost(generation)))
  afterAll(() => fixture?.close())
  const writeFile = (name, text) => writeFileSync(join(fixture.workspace, name), text)

  /** Starts a job and a monitor. `createCommand` gets the shell command that waits until `release` is called. */
  async function startMonitoredJob(createCommand, monitorArgs) {
    const gate = `gate-${++gateCount}`
    const chat = await fixture.createSession()
    const [started, result] = await chat.runTurn(
      'Run it and watch it.',
      callBackgroundBash(createCommand(`until [ -e ${gate} ]; do sleep 0.05; done`)),
      ({ results }) => ({
        tool: 'job_monitor',
        args: { ...(!monitorArgs.path && { job_id: findJobId(results[0]) }), description: 'watch', ...monitorArgs },
      }),
    )
    const from = chat.requests.length
    return {
      chat,
      result,
      release: () => writeFile(gate, ''),
      waitForNotice: (pattern) => chat.waitForMessage(pattern, from, 60_000),
      getNotices: () =>
        chat.requests
          .slice(from)
          .map(({ newMessages }) => newMessages)
          .join('\n'),
      inspect: () => chat.callTool('job_inspect', { id: findJobId(started) }),
    }
  }

  it('has every match and the true line count in a burst on both streams', async () => {
    const words = 'alfa bravo charlie delta echo foxtrot golf hotel india juliett'.split(' ')
    const blocks = words.map((word) => `ERROR ${word}\n${'an ordinary line\n'.repeat(1250)}`)
    writeFile('first.txt', blocks.slice(0, 5).join(''))
    writeFile('second.txt', blocks.slice(5).join(''))
    const job = await startMonitoredJob((wait) => `${wait}; cat first.txt; sleep 0.5; cat second.txt >&2`, {
      pattern: '^ERROR',
    })
    job.release()
    for (const word of words) await job.waitForNotice(new RegExp(`ERROR ${word}`))
    await job.waitForNotice(/exit code/)
    expect(await job.inspect()).toMatch(/12,?510/)
  })

  it('has a burst that was printed before the monitor started, also after the job’s end', async () => {
    const chat = await fixture.createSession()
    const [started] = await chat.runTurn('Run it.', callBackgroundBash('echo ready for requests; seq 150000'))
    const job_id = findJobId(started)
    await chat.callTool('job_output', { job_id, wait: true })
    const result = await chat.callTool('job_monitor', { job_id, description: 'late', pattern: 'ready' })
    expect(result).toContain('| ready for requests')
  })

  it('has a line in the middle of 80 MB', async () => {
    const flood = `yes '${'an ordinary line of a busy program. '.repeat(4)}' | head -n 275000`
    const job = await startMonitoredJob((wait) => `${wait}; ${flood}; echo ready; ${flood}`, { pattern: 'ready' })
    job.release()
    await job.waitForNotice(/\| ready/)
    await waitUntil(async () => /550,?001/.test(await job.inspect()), 'the true line count', 60_000)
  })

  it.skipIf(lacksPrograms('compiler errors', ['g++'], 'g++'))('has each error of a compiler', async () => {
    const names = Array.from({ length: 19 }, (_, index) => `missing_${String.fromCharCode(97 + index)}`)
    writeFile('broken.cc', names.map((name) => `int f_${name}() { return ${name}; } // ${'x'.repeat(9000)}\n`).join(''))
    const job = await startMonitoredJob((wait) => `${wait}; g++ -fsyntax-only broken.cc`, { pattern: ' error: ' })
    job.release()
    await job.waitForNotice(/exit code/)
    await waitUntil(() => /\b19 (matching lines|matches|in all)/.test(job.getNotices()), 'the count of 19 matches')
  })

  describe.runIf(process.platform === 'linux')('that is redirected', () => {
    it.each([
      ['to the workspace', 'a', (script) => `bash ${script} > srv.log 2>&1`],
      ['to the sandbox’s own /tmp, through a variable', 'b', (script) => `L=/tmp/s; exec &> $L.$$; bash ${script}`],
      ['on stderr alone', 'c', (script) => `bash -c 'bash ${script} >&2' 2> errors.log; true`],
    ])('%s is matched and shown, up to its last line', async (_, name, redirect) => {
      const job = await startMonitoredJob(
        (wait) => {
          writeFile(
            `${name}.sh`,
            `echo starting; ${wait}; echo listening on 8123; sleep 0.2; seq 50000; echo FATAL last words`,
          )
          return redirect(`${name}.sh`)
        },
        { pattern: 'listening|FATAL' },
      )
      await waitUntil(async () => (await job.inspect()).includes('starting'), 'the first line to be shown')
      job.release()
      await job.waitForNotice(/listening on 8123/)
      await job.waitForNotice(/FATAL last words/)
      expect(await job.inspect()).toMatch(/50,?003[^]*FATAL last words/)
    })

    it.runIf(generation === '0.2')(
      'by a foreground command is shown once that has moved to the background',
      async () => {
        const chat = await fixture.createSession()
        const command = '(echo compiling; sleep 600) > foreground.log'
        const id = findJobId(await chat.callTool('bash', { command, description: 'Build', timeoutMs: 3000 }))
        const inspect = () => chat.callTool('job_inspect', { id })
        await waitUntil(async () => /^compiling$/m.test(await inspect()), 'the line to be shown')
        await chat.callTool('job_kill', { job_id: id })
      },
    )

    it('with >> has only what the job added, also if it ends at once', async () => {
      writeFile('appended.log', 'ERROR from yesterday\n'.repeat(100))
      const chat = await fixture.createSession()
      const [started] = await chat.runTurn('Run it.', callBackgroundBash('ls /no-such-file >> appended.log 2>&1'))
      const inspect = () => chat.callTool('job_inspect', { id: findJobId(started) })
      await waitUntil(async () => (await inspect()).includes('cannot access'), 'the error to be shown')
      expect(await inspect()).not.toContain('yesterday')
    })
  })

  describe.runIf(generation === '0.2' && process.platform === 'linux')('in the sandbox’s own /tmp', () => {
    it('is followed by its path until the job ends', async () => {
      const path = `/tmp/${crypto.randomUUID()}.log`
      const job = await startMonitoredJob((wait) => `${wait}; echo ERROR in private | tee ${path} >/dev/null`, { path })
      job.release()
      await job.waitForNotice(/ERROR in private/)
      expect(existsSync(path)).toBe(false)
      await waitUntil(async () => !/monitor.*running/.test(await job.chat.callTool('job_list')), 'the monitor to end')
    })

    it('is refused where no running job has the file', async () => {
      const chat = await fixture.createSession()
      const result = await chat.callTool('job_monitor', { path: `/tmp/${crypto.randomUUID()}.log`, description: 'd' })
      expect(result).toMatch(/^Error.*a \/tmp of its own.*run_in_background/)
    })
  })
})
