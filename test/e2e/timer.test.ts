import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import type { HostFixture } from '../../demo/driver/host-fixture.ts'
import { callBash, bootHost, listGenerations, runDsh, waitUntil } from '../support/hosts.ts'

const CONFIG = '/dsh-time-watchdog/api/config'
const SETTINGS = 'storages/dsh-time-watchdog.json'
const clockElapsed = { tool: 'clock_elapsed' }

const parseFields = (result: string) => JSON.parse(result.split('\n')[1])

describe.each(listGenerations())('the turn timer on DSH %s', (generation) => {
  let fixture: HostFixture
  beforeAll(async () => {
    fixture = await bootHost(generation, {
      before(home: string) {
        mkdirSync(join(home, 'storages'), { recursive: true })
        const original = { intervalSeconds: 45, templates: { afterOverdue: 'Still late: &t4&.' } }
        writeFileSync(join(home, SETTINGS), JSON.stringify(original))
      },
    })
  })
  afterAll(() => fixture.close())

  it('sends reminders within the budgeted turn, and none in the next', async () => {
    const chat = await fixture.createSession()
    expect((await fixture.host.command(chat.id, '/set-time １s　2S 1s')).text).toContain('2s, from your next message')
    const results = await chat.runTurn('Please be quick.', callBash('sleep 2'), callBash('sleep 1'), clockElapsed)
    const [first, second, third] = chat.requests
    expect(first.newMessages).toMatch(/Please be quick\.[^]*time budget of 2s/)
    expect(second.newMessages).toMatch(/The 2s budget ran out \d+s ago/)
    expect(third.newMessages).toMatch(/Still late: \d+s\./)
    expect(results[2]).toMatch(/^Turn 1 has run for \d+s, and is \d+s over its 2s budget\./)
    expect(await chat.countTurns()).toBe(1)

    const from = chat.requests.length
    await chat.runTurn('Take your time now.', callBash('sleep 1'))
    expect(chat.requests.slice(from).map(({ newMessages }) => newMessages)).toEqual(['Take your time now.', ''])
    const sources = (await chat.listEvents()).map(({ data }) => data.source)
    expect(sources).toContainEqual(
      expect.objectContaining({ form: 'notice', summary: expect.stringContaining('Time budget 2s') }),
    )
  })

  it("measures from the log's own turn/start, as DSH's clock does", async () => {
    const chat = await fixture.createSession()
    const [, result] = await chat.runTurn('How long?', callBash('sleep 1'), clockElapsed)
    const startedAt = (await chat.listEvents()).find(({ type }) => type === 'turn/start').time
    const { elapsedMs, ...rest } = parseFields(result)
    expect(startedAt + elapsedMs).toBeGreaterThanOrEqual(chat.requests[1].at)
    expect(startedAt + elapsedMs).toBeLessThanOrEqual(chat.requests[2].at)
    expect(rest).toMatchObject({ turn: 1, running: true, elapsedSeconds: Math.floor(elapsedMs / 1000) })
    expect(JSON.stringify(chat.requests[0].tools.find(({ name }) => name === 'clock_elapsed')).length).toBeLessThan(300)
  })

  it('starts a plan that is set during a turn at once, and never prolongs the turn for it', async () => {
    const chat = await fixture.createSession()
    const setThen = (reply: object) => async () => (await fixture.host.command(chat.id, '/set-time 20m'), reply)
    await chat.runTurn('Go on.', setThen(callBash('true')), setThen({ text: 'Done.' }))
    expect(chat.requests).toHaveLength(2)
    expect(chat.requests[1].newMessages).toContain('time budget of 20m')
    expect((await fixture.host.command(chat.id, '/set-time')).text).toContain('No time budget is set')
  })

  it('follows the language of the message that starts the turn', async () => {
    const chat = await fixture.createSession()
    await fixture.host.command(chat.id, '/set-time 20m')
    await chat.runTurn('请尽快修好这个测试。')
    expect(chat.requests[0].newMessages).toContain('时间预算是 20m')
    expect(await fixture.host.command(chat.id, '/set-time 5m 很久 1m')).toMatchObject({
      kind: 'error',
      text: expect.stringContaining('时间预算应为时长'),
    })
  })

  it('shares its settings between /clock, the config route and the file', async () => {
    const { host } = fixture
    const chat = await fixture.createSession()
    expect((await host.command(chat.id, '/clock')).text).toContain('every 45s')
    await host.command(chat.id, '/clock 1m 30s')
    const saved = await (await host.request(CONFIG, { toastDetail: true, templates: { before: '' } }, 'PUT')).json()
    expect(saved).toMatchObject({ ok: true, intervalSeconds: 90, toastDetail: true, templates: { before: '' } })
    expect(await (await host.request(CONFIG, {})).json()).toEqual(saved)
    expect(JSON.parse(readFileSync(join(fixture.home, SETTINGS), 'utf8')).templates).toEqual({
      before: '',
      afterOverdue: 'Still late: &t4&.',
    })
  })

  it('refuses a bad value by name, a large body, another method and a foreign page', async () => {
    const put = (body: object) => fixture.host.request(CONFIG, body, 'PUT')
    const bad = await put({ intervalSeconds: 0, templates: { start: 5 } })
    expect(bad.status).toBe(400)
    expect((await bad.json()).error).toMatch(/intervalSeconds.*start/)
    const localized = await fixture.host.request(`${CONFIG}?language=zh`, { intervalSeconds: 0 }, 'PUT')
    expect((await localized.json()).error).toBe('卡片间隔应为 1 到 3600 之间的整数秒。')
    expect((await put({ templates: { start: 'x'.repeat(300_000) } })).status).toBe(413)
    expect((await fixture.host.request(CONFIG, undefined, 'DELETE')).status).toBe(405)
    const headers = { cookie: fixture.host.cookie, origin: 'http://elsewhere.example' }
    expect((await fetch(fixture.host.origin + CONFIG, { headers })).status).toBe(403)
  })

  it('keeps a waiting plan across a kill, and leaves sessions that open after it and after our uninstall', async () => {
    const chat = await fixture.createSession()
    await fixture.host.command(chat.id, '/set-time 20m')
    await chat.runTurn('First turn.')
    chat.pendingSteps.push(() => new Promise(() => {}))
    await fixture.host.prompt(chat.id, 'Second turn.')
    await waitUntil(() => chat.pendingSteps.length === 0, 'the second turn')

    const idleChat = await fixture.createSession()
    await idleChat.runTurn('Hello.')
    await fixture.host.command(idleChat.id, '/set-time 30m')

    await fixture.restart(undefined, 'SIGKILL')
    await idleChat.runTurn('Go on.')
    expect(idleChat.requests.at(-1).newMessages).toContain('time budget of 30m')
    expect(parseFields(await chat.callTool('clock_elapsed'))).toMatchObject({ turn: 3, running: true })

    const { executable, home } = fixture.launch
    await fixture.restart(() => runDsh({ executable, home }, ['plugin', '--profile', 'web', 'remove', 'dsh-longrun']))
    await chat.runTurn('Still there?')
    const { inputs, tools } = chat.requests.at(-1)
    expect(inputs.join('\n')).toContain('time budget of 20m')
    expect(tools.map(({ name }) => name)).not.toContain('clock_elapsed')
  })
})
