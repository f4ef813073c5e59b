import { appendFileSync, mkdirSync, readFileSync, renameSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { callBackgroundBash, bootHost, listGenerations, findJobId, waitUntil } from '../support/hosts.ts'

describe.each(listGenerations())('job_monitor on a file, on DSH %s', (generation) => {
  let fixture
  beforeAll(async () => void (fixture = await bootHost(generation)))
  afterAll(() => fixture?.close())
  const getStorePath = () => join(fixture.home, 'longrun/monitors.json')
  const readStoredMonitors = () => Object.values(JSON.parse(readFileSync(getStorePath(), 'utf8')).monitors)

  it('wakes a session that is not loaded, once, for what was logged and rotated while the host was down', async () => {
    const log = join(fixture.workspace, 'app.log')
    writeFileSync(log, 'ERROR from yesterday\n')
    const chat = await fixture.createSession({ agentPreset: 'cordis' })
    const result = await chat.callTool('job_monitor', { path: 'app.log', description: 'app', pattern: 'error' })
    expect(result).toContain('| ERROR from yesterday')
    appendFileSync(log, 'ERROR already delivered\n')
    const before = await chat.waitForMessage(/already delivered/)
    await chat.waitForIdle()
    const from = chat.requests.length

    await fixture.restart(() => {
      appendFileSync(log, 'ERROR before the rotation\n')
      renameSync(log, `${log}.1`)
      writeFileSync(log, 'fine\nERROR after the rotation\n')
    })
    const woken = await chat.waitForMessage(/after the rotation/, from)
    expect(woken.newMessages).toMatch(/2 matching lines.*\n\| ERROR before the rotation\n\| ERROR after the rotation/)
    expect([woken.model, woken.tools]).toEqual([before.model, before.tools])
    await chat.waitForIdle()

    await fixture.restart()
    await sleep(1500)
    expect(chat.requests).toHaveLength(from + 1)
    const job_id = findJobId(await chat.callTool('job_list'), 'monitor')
    expect(await chat.callTool('job_inspect', { id: job_id })).toContain('ERROR after the rotation')
    await chat.callTool('job_kill', { job_id })
    await waitUntil(() => readStoredMonitors().length === 0, 'the record to be removed')
  })

  it('follows a file that does not exist yet, in UTF-16 or GBK', async () => {
    const chat = await fixture.createSession()
    expect(
      await chat.callTool('job_monitor', { path: 'later/wide.log', description: 'wide', pattern: '错误', once: true }),
    ).toMatch(/not exist yet/)
    await chat.callTool('job_monitor', {
      path: 'later/gbk.log',
      description: 'gbk',
      pattern: '错误',
      encoding: 'GBK',
      once: true,
    })
    mkdirSync(join(fixture.workspace, 'later'))
    writeFileSync(join(fixture.workspace, 'later/wide.log'), Buffer.from('\ufeff错误 wide\r\n', 'utf16le'))
    writeFileSync(join(fixture.workspace, 'later/gbk.log'), Buffer.from('b4edcef32067626b0d0a', 'hex'))
    await chat.waitForMessage(/\| 错误 wide/)
    await chat.waitForMessage(/\| 错误 gbk/)
    await waitUntil(() => readStoredMonitors().length === 0, 'the records to be removed')
  })

  it('spends one turn on a logged error and the exit of the job that logged it', async () => {
    const chat = await fixture.createSession()
    const [result] = await chat.runTurn(
      'Build it.',
      { tool: 'job_monitor', args: { path: 'build.log', description: 'build', pattern: 'error' } },
      callBackgroundBash('until [ -e go ]; do sleep 0.02; done; echo error: no such file > build.log; exit 1'),
    )
    const from = chat.requests.length
    await sleep(2000)
    writeFileSync(join(fixture.workspace, 'go'), '')
    expect((await chat.waitForMessage(/background job/, from)).newMessages).toContain('| error: no such file')
    await sleep(1200)
    expect(chat.requests).toHaveLength(from + 1)
    await chat.callTool('job_kill', { job_id: findJobId(result, 'monitor') })
    await waitUntil(() => readStoredMonitors().length === 0, 'the record to be removed')
  })

  if (generation === '0.2') {
    it('starts a relative path at the directory that the agent has changed to', async () => {
      const chat = await fixture.createSession()
      mkdirSync(join(fixture.workspace, 'api'))
      await chat.callTool('working_directory', { cd: 'api' })
      await chat.callTool('job_monitor', { path: 'api.log', description: 'api', once: true })
      await fixture.restart(() => writeFileSync(join(fixture.workspace, 'api/api.log'), 'listening\n'))
      await chat.waitForMessage(/\| listening/)
      await waitUntil(() => readStoredMonitors().length === 0, 'the record to be removed')
    })
  }

  it('passes a finished subagent’s monitor to its parent, which gets its notices and can end it', async () => {
    const chat = await fixture.createSession()
    const isListed = async () => (await chat.callTool('job_list')).includes('delegated ← sub.log')
    fixture.fallbackSteps.push({ tool: 'job_monitor', args: { path: 'sub.log', description: 'delegated' } })
    await chat.callTool('subagent', { description: 'Watch a log', prompt: 'Watch sub.log.' })
    await waitUntil(isListed, 'the parent to have the monitor')
    await waitUntil(() => readStoredMonitors()[0].heir === chat.id, 'that to be stored')
    await fixture.restart(() => writeFileSync(join(fixture.workspace, 'sub.log'), 'it is ready\n'))
    await chat.waitForMessage(/"delegated".*\n\| it is ready/)
    await chat.callTool('job_kill', { job_id: findJobId(await chat.callTool('job_list'), 'monitor') })
    await waitUntil(() => readStoredMonitors().length === 0, 'the record to be removed')
  })

  it('refuses a file outside the allowed directories, and wakes no archived session', async () => {
    const chat = await fixture.createSession()
    symlinkSync('/bin/sh', join(fixture.workspace, 'link.log'))
    expect(await chat.callTool('job_monitor', { path: 'link.log', description: 'd' })).toMatch(
      /^Error.*outside the workspace.*followRoots/,
    )
    await chat.callTool('job_monitor', { path: 'archived.log', description: 'd' })
    await fixture.restart()
    await fixture.host.control('archive', chat.id)
    const from = chat.requests.length
    writeFileSync(join(fixture.workspace, 'archived.log'), 'a line\n')
    await sleep(2000)
    expect(chat.requests).toHaveLength(from)
    expect(await fixture.host.control('status', chat.id)).toBe('unloaded')
  })
})
