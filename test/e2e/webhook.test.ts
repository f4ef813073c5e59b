import { spawnSync } from 'node:child_process'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { bootHost, callBackgroundBash, callBash, listGenerations, waitUntil } from '../support/hosts.ts'
import { startWebhookServer, WEBHOOK_SECRET } from '../support/webhook-server.ts'

const TEST_PATH = '/dsh-longrun/api/webhook/test'

describe.each(listGenerations().filter((generation) => generation === '0.2'))('the webhook on DSH %s', (generation) => {
  let fixture, server
  beforeAll(async () => {
    server = await startWebhookServer()
    const webhook = { url: server.getUrl('dingtalk'), format: 'DingTalk', secret: WEBHOOK_SECRET }
    fixture = await bootHost(generation, { patch: [{ id: 'longrun-webhook', config: { webhook } }] })
  })
  afterAll(async () => {
    await fixture?.close()
    await server?.close()
  })

  it('sends a test, and shows a failure without the URL', async () => {
    expect(await (await fixture.host.request(TEST_PATH, {})).json()).toEqual({ ok: true })
    expect(server.messages.splice(0)).toMatchObject([{ text: '[dsh-longrun] Webhook works' }])
    server.failures.push(404)
    expect(await (await fixture.host.request(TEST_PATH, {})).json()).toEqual({ ok: false, status: 404 })
    const feed = await (await fixture.host.request('/dsh-longrun/api/feed')).text()
    expect(feed).toMatch(/"webhook":\{"format":"dingtalk".*"status":404/)
    expect(feed).not.toContain('private-path')
  })

  it('posts a failed background job after an outage, with no output, and leaks the URL nowhere', async () => {
    server.failures.push(503)
    const chat = await fixture.createSession()
    await chat.runTurn(
      '请运行训练。',
      callBash('exit 1'),
      callBackgroundBash('sleep 0.5; echo token=abc; exit 3', '训练模型'),
    )
    await waitUntil(() => server.messages.length > 0, 'the webhook message')
    expect(server.messages).toMatchObject([
      { text: expect.stringMatching(/^\[dsh-longrun] 训练模型 失败 \(退出码 3, [^\n]*$/) },
    ])
    expect(JSON.stringify([chat.requests, await chat.listEvents()]) + fixture.host.output()).not.toContain(
      'private-path',
    )
    const { stdout: files } = spawnSync('grep', ['-rl', 'private-path', fixture.home], { encoding: 'utf8' })
    expect(files.trim().split('\n')).toEqual([expect.stringContaining('cordis.patch.yml')])
  })
})
