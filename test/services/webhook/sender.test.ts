import * as Effect from 'effect/Effect'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { addLines } from '../../../src/domain/webhook/event.ts'
import { WEBHOOK_FORMATS } from '../../../src/domain/webhook/request.ts'
import { sendEvents } from '../../../src/services/webhook/sender.ts'
import { startWebhookServer, WEBHOOK_SECRET } from '../../support/webhook-server.ts'

const FAILURE = { type: 'failed', at: 0, name: '训练 ResNet', exitCode: 2, durationMs: 125_000 }

describe('sendEvents', () => {
  let server
  beforeAll(async () => void (server = await startWebhookServer()))
  afterAll(() => server.close())

  /** Returns the failure, or undefined. */
  const send = (format, events, { secret = WEBHOOK_SECRET, url = server.getUrl(format) } = {}) =>
    sendEvents({ url: new URL(url), format, secret }, events, 'en').pipe(
      Effect.catch(Effect.succeed),
      Effect.runPromise,
    )

  it.each(WEBHOOK_FORMATS)('posts one event, and 200 with long output, in the form of %s', async (format) => {
    expect(await send(format, [FAILURE])).toBeUndefined()
    expect(server.messages.at(-1).text).toBe('[dsh-longrun] 训练 ResNet failed (exit code 2, after 2m 05s)')
    const events = Array.from({ length: 200 }, () => addLines(FAILURE, Array(10).fill('错'.repeat(500))))
    expect(await send(format, events)).toBeUndefined()
    expect(server.messages.at(-1).text).toMatch(/… and \d+ more$/)
  })

  it.each([
    ['slack', '<!channel> & co', '&lt;!channel&gt; &amp; co'],
    ['feishu', '<at user_id="all">all</at>', '(at user_id="all">all(/at>'],
    ['wecom', '<@boss>', '(@boss>'],
  ])('keeps a task’s text from mentioning anyone in %s', async (format, name, expected) => {
    await send(format, [{ ...FAILURE, name }])
    expect(server.messages.at(-1).text).toContain(expected)
  })

  it.each([
    ['ntfy', { status: 403, code: '40301' }],
    ['feishu', { status: 200, code: '19021' }],
    ['dingtalk', { status: 200, code: '310000' }],
  ])('reports a wrong secret to %s as permanent', async (format, expected) => {
    expect(await send(format, [FAILURE], { secret: 'wrong' })).toEqual({ ...expected, isTransient: false })
  })

  it('follows no redirect, and keeps the URL out of every failure', async () => {
    server.failures.push(307, 503, 200)
    expect(await send('json', [FAILURE])).toEqual({ status: 307, isTransient: false })
    expect(await send('slack', [FAILURE])).toEqual({ status: 503, isTransient: true })
    expect(await send('wecom', [FAILURE])).toEqual({ status: 200, isTransient: false })
    const closed = await startWebhookServer()
    const url = closed.getUrl('json')
    await closed.close()
    expect(await send('json', [FAILURE], { url })).toEqual({ code: 'ECONNREFUSED', isTransient: true })
  })

  it('sends the URL’s credentials as basic authentication', async () => {
    await send('json', [FAILURE], { secret: '', url: server.getUrl('json').replace('//', '//me:密%40码@') })
    expect(server.messages.at(-1).headers.authorization).toBe(`Basic ${Buffer.from('me:密@码').toString('base64')}`)
  })
})
