import { spawn } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { get } from 'node:http'
import { delimiter, join } from 'node:path'
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest'
import { callBackgroundBash, callBash, bootHost, listGenerations } from '../support/hosts.ts'
import { serveTmon } from '../support/tmon.ts'

describe.each(listGenerations())('tmon on DSH %s', (generation) => {
  let fixture
  let tmon

  beforeAll(async () => {
    tmon = await serveTmon()
    const bin = join(tmon.directory, 'bin')
    mkdirSync(bin)
    writeFileSync(join(bin, 'tmon'), '#!/bin/sh\necho "tmon: task $1 started: make" >&2\n', { mode: 0o755 })
    fixture = await bootHost(generation, {
      // tmon cannot start under the sandbox.
      fullAccess: true,
      env: { TMON_DATA_DIR: tmon.directory, PATH: `${bin}${delimiter}${process.env.PATH}` },
    })
  })
  afterAll(async () => {
    await fixture?.close()
    await tmon?.close()
  })

  /** A task whose command really runs, under a wrapper as in tmon. */
  function startTask(id, command, output) {
    const { pid } = spawn('sh', ['-c', 'sh -c "$0"; exit', command], { detached: true })
    onTestFinished(() => void process.kill(-pid, 'SIGKILL'))
    tmon.start({ id, cmd: command, pid, startedAt: Date.now() })
    tmon.print(id, Date.now(), [output])
  }

  it('offers the tool, the section and the skill, and reaches both ends of 120,000 events', async () => {
    const id = 'aaaa0001'
    const lines = Array.from({ length: 120_000 }, (_, index) => `line ${index + 1}\r\n`)
    tmon.start({ id, startedAt: Date.now() })
    tmon.print(id, Date.now(), lines)
    tmon.end(id, Date.now(), 'killed', 0)
    const chat = await fixture.createSession()
    expect(await chat.callTool('tmon_tasks', { id })).toMatch(/^aaaa0001 killed \| verdict finished[^]*\nline 120000$/)
    expect(await chat.callTool('tmon_tasks', { id, offset: 6000 })).toMatch(/:\nline 1\n[^]*\nline 20$/)
    expect(await chat.callTool('tmon_tasks', { status: 'killed' })).toContain('120000 lines')
    expect(await chat.callTool('tmon_tasks', { id: 'deadbeef' })).toContain('no task "deadbeef"')
    expect(chat.requests[0].system).toContain('npm install -g @qiu745/tmon')
    expect(await chat.callTool('skill', { name: 'tmon' })).toContain('forkpty')
  })

  it('tells the owning agent once of a prompt, and not of a heading or of work', async () => {
    startTask('bbbb0001', 'read name', 'Username: ')
    startTask('bbbb0002', 'sleep 60', 'Running tests:\r\n')
    startTask('bbbb0003', 'while :; do :; done', 'Building: ')
    const chat = await fixture.createSession()
    await chat.runTurn(
      'Start them.',
      callBash('tmon bbbb0002; tmon bbbb0003'),
      callBackgroundBash('sleep 0.5; tmon bbbb0001'),
    )
    expect((await chat.waitForMessage(/bbbb0001 is idle/)).newMessages).toContain('Username:')
    const list = await chat.callTool('job_inspect', { status: 'running' })
    expect(list).toMatch(/bbbb0001 .*\n.*waiting at a prompt: "Username:"/)
    expect(list).toMatch(/bbbb0002 .*\n.*; idle/)
    expect(list).toMatch(/bbbb0003 .*\n.*working without output/)
    expect(chat.requests.filter(({ newMessages }) => newMessages.includes('reads as a prompt'))).toHaveLength(1)
    expect(await (await fixture.createSession()).callTool('job_inspect')).toBe('No tasks.')
  })

  it('lets job_monitor follow a task to its failure', async () => {
    const id = 'cccc0001'
    tmon.start({ id, startedAt: Date.now() })
    const chat = await fixture.createSession()
    await chat.callTool('job_monitor', { job_id: id, description: 'Training', pattern: 'loss=nan' })
    tmon.print(id, Date.now(), ['loss=0.3\r\nloss=', '\x1b[31mnan\x1b[0m\r\n'])
    await chat.waitForMessage(/loss=nan/)
    expect(await chat.callTool('job_inspect')).toContain('monitors cccc0001 for "loss=nan" (1 match)')
    tmon.end(id, Date.now(), 'failed', 3)
    expect((await chat.waitForMessage(/failed/)).newMessages).toContain('exit code 3')
  })

  it('spends one turn on a task’s crash and the exit of its wrapper', async () => {
    const id = 'dddd0001'
    tmon.start({ id, startedAt: Date.now() })
    const chat = await fixture.createSession()
    const ended = `grep -q killed ${join(tmon.directory, 'tasks', id, 'stream.jsonl')}`
    const monitor = { tool: 'job_monitor', args: { job_id: id.toUpperCase(), description: 'Training', pattern: 'nan' } }
    await chat.runTurn(
      'Train.',
      callBackgroundBash(`until ${ended}; do sleep 0.005; done 2> /dev/null; exit 130`),
      monitor,
    )
    const from = chat.requests.length
    tmon.end(id, Date.now(), 'killed', 0)
    await chat.waitForMessage(/on dddd0001: the target was cancelled.*crash/, from)
    await chat.waitForMessage(/background job/, from)
    await chat.waitForIdle()
    expect(chat.requests).toHaveLength(from + 1)
  })

  it("serves /tmon/status to DSH's own page only, also while tmon is down", async () => {
    const { origin, cookie, request } = fixture.host
    const getStatusCode = (headers) =>
      new Promise((resolve) =>
        get(`${origin}/tmon/status`, { headers: { cookie: cookie ?? '', ...headers } }, (response) =>
          resolve(response.resume().statusCode),
        ),
      )
    const getStatus = async () => (await request('/tmon/status')).json()
    expect(await getStatus()).toEqual({ reachable: true, port: tmon.port, version: '0.1.1' })
    expect(await getStatusCode({ host: 'elsewhere.example' })).toBe(403)
    expect(await getStatusCode({ origin: 'http://elsewhere.example' })).toBe(403)
    expect((await request('/tmon/status', { method: 'POST' })).status).toBe(405)

    writeFileSync(join(tmon.directory, 'port'), '')
    expect(await getStatus()).toEqual({
      reachable: false,
      port: null,
      version: null,
      reason: expect.any(String),
      reasonCode: 'badPortFile',
    })
    expect(await (await fixture.createSession()).callTool('tmon_tasks')).toContain('holds no port')
  })
})

describe.each(listGenerations())('what DSH %s offers the model without the tmon command', (generation) => {
  it.each([
    { offer: 'auto', hasDirectory: true, expected: { tool: true, section: false } },
    { offer: 'always', hasDirectory: false, expected: { tool: true, section: true } },
    { offer: 'never', hasDirectory: true, expected: { tool: false, section: false } },
  ])('with offer $offer and hasDirectory $hasDirectory is $expected', async ({ offer, hasDirectory, expected }) => {
    const fixture = await bootHost(generation, {
      patch: [{ id: 'longrun-tmon', config: { offer } }],
      before: (home) => hasDirectory && mkdirSync(join(home, 'tmon')),
    })
    onTestFinished(() => fixture.close())
    const chat = await fixture.createSession()
    await chat.runTurn('Hello.')
    const { tools, system } = chat.requests[0]
    const tool = tools.some(({ name }) => name === 'tmon_tasks')
    expect({ tool, section: system.includes('@qiu745/tmon') }).toEqual(expected)
  })
})
