import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import {
  HEALTHY_PROGRAMS,
  callProgram,
  listHungPrograms,
  startUnresponsiveServer,
  writeProgramFiles,
} from '../support/hang-programs.ts'
import { bootHost, callBackgroundBash, callBash, findJobId, listGenerations, waitUntil } from '../support/hosts.ts'
import { lacksPrograms } from '../support/programs.ts'

const TIMEOUT_MS = 100_000
const LONG_TIMEOUT_MS = 170_000
const isSkipped = lacksPrograms('the supervisor', ['curl', 'python3', 'flock'], 'curl python3 util-linux')
const hasGeneration = (generation) => !isSkipped && listGenerations().includes(generation)
const createPatch = (config) => [{ id: 'longrun-supervisor', config }]
const callLongBash = (command) => ({
  tool: 'bash',
  args: { command, description: 'Run it', timeoutMs: LONG_TIMEOUT_MS },
})
const callWaitingOutput = (id) => ({
  tool: 'job_output',
  args: { job_id: id, wait: true, timeout_ms: LONG_TIMEOUT_MS },
})

let server
beforeAll(async () => {
  server = await startUnresponsiveServer()
})
afterAll(() => server.close())

describe.runIf(hasGeneration('0.2'))('blocked calls on DSH 0.2', () => {
  let fixture
  beforeAll(async () => {
    fixture = await bootHost('0.2', { patch: createPatch({ releaseIdleSeconds: 3, reportHangs: false }) })
  })
  afterAll(() => fixture?.close())

  it.concurrent('releases an idle command and a later wait, names the peer, and leaves the command running', async () => {
    const conversation = await fixture.createSession()
    const [result] = await conversation.runTurn('Fetch it.', callLongBash(`curl http://127.0.0.1:${server.port}/`))
    const id = findJobId(result)
    expect(Number(/still running after (\d+)ms/.exec(result)[1])).toBeLessThan(LONG_TIMEOUT_MS)
    expect(result).toMatch(new RegExp(`returned early, after \\d+s, because ${id} has been silent and idle for \\d+s`))
    expect(result).toContain(`curl has been waiting on 127.0.0.1:${server.port} for `)
    expect(await conversation.callTool('job_inspect', { id })).toContain(`curl is waiting on 127.0.0.1:${server.port}`)
    const [waited] = await conversation.runTurn('Wait for it.', callWaitingOutput(id))
    expect(waited).toMatch(/status: running[^]*returned early/)
  })

  it.concurrent('does not release a sleep or a silent computation', async () => {
    const conversation = await fixture.createSession()
    const command = `sleep 7; python3 -c 'import time\nend = time.time() + 6\nwhile time.time() < end: pass'; echo finished`
    expect(await conversation.runTurn('Run it.', callLongBash(command))).toEqual([
      expect.stringMatching(/^finished\s*$/),
    ])
  })

  it.concurrent('releases at the /set-time deadline, and the host still announces the end', async () => {
    const conversation = await fixture.createSession()
    await fixture.host.command(conversation.id, '/set-time 10s')
    const [result] = await conversation.runTurn(
      'Run it.',
      callLongBash('until [ -e deadline.done ]; do sleep 1; done; exit 7'),
    )
    expect(result).toMatch(/moved to background[^]*time budget for this turn has run out/)
    writeFileSync(join(fixture.workspace, 'deadline.done'), '')
    await conversation.waitForMessage(/exit code: 7/)
  })

  it.concurrent('releases for a match of a monitor, which arrives with the result', async () => {
    const conversation = await fixture.createSession()
    const [, , result] = await conversation.runTurn(
      'Run it.',
      callBackgroundBash('until [ -e match.go ]; do sleep 0.2; done; echo FATAL disk; sleep 600'),
      ({ results }) => ({
        tool: 'job_monitor',
        args: { job_id: findJobId(results[0]), description: 'errors', pattern: 'fatal' },
      }),
      callLongBash('touch match.go; sleep 600'),
    )
    expect(result).toMatch(/moved to background[^]*a notice for you is pending/)
    expect(conversation.requests.at(-1).newMessages).toContain('FATAL disk')
  })

  it.concurrent('releases when another background job fails', async () => {
    const conversation = await fixture.createSession()
    const [, result] = await conversation.runTurn(
      'Run it.',
      callBackgroundBash('until [ -e failure.go ]; do sleep 0.2; done; exit 9'),
      callLongBash('touch failure.go; sleep 600'),
    )
    expect(result).toContain('a notice for you is pending')
    expect(conversation.requests.at(-1).newMessages).toContain('exit code: 9')
  })

  it.concurrent('adds the progress to a command that moves to the background at its own timeout', async () => {
    const conversation = await fixture.createSession()
    const command = 'for i in $(seq 2000); do echo "step $i/2000"; sleep 0.1; done'
    const result = await conversation.callTool('bash', { command, description: 'Train', timeoutMs: 8000 })
    expect(result).toMatch(/still running after 8000ms[^]*\nDiagnosis: .*progress \d+%/)
    expect(result).not.toContain('returned early')
  })

  it.concurrent('says that the sandbox kills workers with their shell', async () => {
    const conversation = await fixture.createSession()
    expect((await conversation.runTurn('Run it.', callBash('nohup sleep 600 > /dev/null 2>&1 &')))[0]).toContain(
      'killed when its shell exits',
    )
    const [started] = await conversation.runTurn('Again.', callBackgroundBash('sleep 600 & echo launched'))
    await conversation.waitForMessage(new RegExp(`${findJobId(started)}: Under the sandbox`))
  })

  it.concurrent('says that tail holds the output', async () => {
    const conversation = await fixture.createSession()
    const result = await conversation.callTool('bash', {
      command: '(echo ready; sleep 600) | tail -3',
      description: 'Serve',
      timeoutMs: 3000,
    })
    expect(result).toContain('`tail` holds the output')
  })

  it.concurrent("says that the exit code is tee's, in the foreground and in the background", async () => {
    const conversation = await fixture.createSession()
    const command = `python3 -c '{}["lr"]' 2>&1 | tee tee.log`
    expect((await conversation.runTurn('Run it.', callBash(command)))[0]).toContain("exit code 0 is `tee`'s")
    const [started] = await conversation.runTurn(
      'Again.',
      callBackgroundBash(`until [ -e tee.go ]; do sleep 0.2; done; ${command}`),
    )
    const requestCount = conversation.requests.length
    writeFileSync(join(fixture.workspace, 'tee.go'), '')
    await conversation.waitForMessage(/exit code 0 is `tee`'s/, requestCount)
    expect(await conversation.callTool('job_inspect', { id: findJobId(started) })).toContain("exit code 0 is `tee`'s")
    expect(conversation.requests).toHaveLength(requestCount + 3)
  })
})

describe.runIf(hasGeneration('0.2'))('hangs on DSH 0.2', () => {
  const HUNG = ['curl', 'flock', 'Python deadlock', 'Python spinner', 'Node fetch']
  const HEALTHY = ['sleep', 'a shell loop around sleep', 'tail -f', 'Python http.server', 'Node server', 'node --watch']
  let fixture
  beforeAll(async () => {
    fixture = await bootHost('0.2', { patch: createPatch({ hangSeconds: 8 }) })
    writeProgramFiles(fixture.workspace)
  })
  afterAll(() => fixture?.close())

  it('reports each hung program once, and makes no request for a healthy one', async () => {
    async function startProgram(program) {
      const conversation = await fixture.createSession()
      const id = findJobId((await conversation.runTurn('Run it.', callProgram(program)))[0])
      return { ...program, conversation, id }
    }
    const selectPrograms = (programs, names) => names.map((name) => programs.find((program) => program.name === name))
    const healthy = await Promise.all(selectPrograms(HEALTHY_PROGRAMS, HEALTHY).map(startProgram))
    const hung = await Promise.all(selectPrograms(listHungPrograms(server.port), HUNG).map(startProgram))
    for (const { conversation, id, wait } of hung) {
      const { newMessages } = await conversation.waitForMessage(/may be hung/, 0, TIMEOUT_MS)
      expect(newMessages).toContain(`${id} may be hung`)
      expect(newMessages).toContain(wait)
    }
    expect(hung[2].conversation.requests.at(-1).newMessages).toContain('| step 5/100')
    // One more hang takes a whole threshold, in which a second notice or a false alarm would arrive.
    const last = await startProgram({ name: 'clock', command: 'echo locking; flock b.lock flock b.lock true' })
    await last.conversation.waitForMessage(/may be hung/, 0, TIMEOUT_MS)
    expect(healthy.filter(({ conversation }) => conversation.requests.length !== 2).map(({ name }) => name)).toEqual([])
    expect(
      hung.map(
        ({ conversation }) =>
          conversation.requests.filter(({ newMessages }) => newMessages.includes('may be hung')).length,
      ),
    ).toEqual(HUNG.map(() => 1))
  }, 240_000)

  it('makes no extra request for a build and a test run beside a dev server', async () => {
    writeFileSync(
      join(fixture.workspace, 'sum.test.mjs'),
      `import test from 'node:test'\ntest('sums', () => new Promise((r) => setTimeout(r, 3000)))`,
    )
    const conversation = await fixture.createSession()
    const results = await conversation.runTurn(
      'Build and test.',
      callBackgroundBash('node server.mjs'),
      callBash('python3 -m compileall -f . && sleep 3'),
      callBash('node --test sum.test.mjs'),
    )
    expect(results.at(-1)).toContain('pass 1')
    expect(results.join()).not.toMatch(/returned early|Diagnosis/)
    expect(conversation.requests).toHaveLength(4)
  })
})

describe.runIf(hasGeneration('0.2'))('workers that outlive their shell, with full access', () => {
  it('names them beside the completion notice', async () => {
    const fixture = await bootHost('0.2', { fullAccess: true })
    const stopFile = join(fixture.workspace, 'workers.stop')
    try {
      const conversation = await fixture.createSession()
      const worker = `python3 -c 'import os, time\nopen("worker.started", "w")\nfor _ in range(600):\n  if os.path.exists("workers.stop"): break\n  time.sleep(0.2)'`
      const [started] = await conversation.runTurn(
        'Run it.',
        callBackgroundBash(`${worker} > /dev/null 2>&1 & until [ -e worker.started ]; do sleep 0.2; done`),
      )
      await conversation.waitForMessage(/has exited, but it left 1 process running: python3 \(pid \d+\)/)
      expect(await conversation.callTool('job_inspect', { id: findJobId(started) })).toContain('left 1 process running')
    } finally {
      writeFileSync(stopFile, '')
      await fixture.close()
    }
  })
})

describe.runIf(hasGeneration('0.1'))('the supervisor on DSH 0.1', () => {
  it('releases a job_output wait, and then reports the hang', async () => {
    const fixture = await bootHost('0.1', { patch: createPatch({ releaseIdleSeconds: 2, hangSeconds: 20 }) })
    try {
      const conversation = await fixture.createSession()
      const [, result] = await conversation.runTurn(
        'Run it.',
        callBackgroundBash('echo locking; flock a.lock flock a.lock true'),
        ({ results }) => callWaitingOutput(findJobId(results[0])),
      )
      expect(result).toMatch(/returned early[^]*flock has been waiting for a file lock/)
      await waitUntil(
        () => conversation.requests.some(({ newMessages }) => newMessages.includes('may be hung')),
        'the hang notice',
        TIMEOUT_MS,
      )
    } finally {
      await fixture.close()
    }
  })
})
