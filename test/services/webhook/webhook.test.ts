import { describe, expect, it } from '@effect/vitest'
import * as Clock from 'effect/Clock'
import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import { decodeConfig } from '../../../src/plugin/cordis/decode.ts'
import { resolveSettings, WebhookConfig } from '../../../src/plugin/rows/webhook/config.ts'
import { Fetch } from '../../../src/services/platform/fetch.ts'
import { TaskRegistry } from '../../../src/services/task/task-registry.ts'
import { Alerts } from '../../../src/services/ui/alerts.ts'
import { Features } from '../../../src/services/ui/features.ts'
import { startWebhook } from '../../../src/services/webhook/webhook.ts'
import { createFakeSessions } from '../../support/fake-sessions.ts'
import { createMemoryStorage } from '../../support/memory-storage.ts'
import { advanceClock, waitForIdle } from '../../support/wait-for-idle.ts'

const SETTINGS = { url: new URL('http://127.0.0.1/private-path'), format: 'json', includeOutput: false }
const FAILED = { outcome: 'failed', exitCode: 1 }

const getView = Features.use((features) => Effect.map(features.views, ({ webhook }) => webhook))
const advanceSeconds = (count) => Effect.forEach(Array.from({ length: count }), () => advanceClock('1 second'))

/** Runs a task to its `ending`, or leaves it running without one. */
const runTask = Effect.fnUntraced(function* (id, ending, fields = {}) {
  const { put } = yield* (yield* TaskRegistry).openProvider()
  const now = yield* Clock.currentTimeMillis
  const started = { id, kind: 'job', session: 's1', label: `run ${id}`, startedAt: now, lineCount: 1, ...fields }
  for (const record of ending ? [started, { ...started, ending, endedAt: now }] : [started]) {
    const lines = () => Effect.succeed({ first: 0, lines: ['private output'] })
    yield* put({ record: Effect.succeed(record), cachedRecord: Effect.succeed(record), lines })
  }
  yield* waitForIdle
})

const test = (name, body) =>
  it.effect(name, () =>
    Effect.gen(function* () {
      const clock = yield* Clock.Clock
      const fixture = { requests: [], responses: [], sessions: createFakeSessions() }
      const fetch = async (_, { body }) => {
        fixture.requests.push({ at: clock.currentTimeMillisUnsafe(), ...JSON.parse(body) })
        return new Response(null, await Promise.resolve(fixture.responses.shift()))
      }
      const services = [TaskRegistry.layer, Alerts.layer, Features.layer, fixture.sessions.layer, createMemoryStorage()]
      yield* Effect.scoped(Effect.gen(() => body(fixture))).pipe(
        Effect.provide(Layer.mergeAll(Layer.succeed(Fetch, fetch), ...services)),
      )
    }),
  )

describe('the webhook', () => {
  test('posts failures, long endings, hangs and prompts, and nothing else', function* ({ requests }) {
    const registry = yield* TaskRegistry
    yield* startWebhook(SETTINGS)
    yield* runTask('failed', FAILED, { description: 'Build the site' })
    yield* runTask('short', { outcome: 'succeeded' })
    yield* runTask('monitor', { outcome: 'failed', reason: 'target-ended' }, { kind: 'monitor' })
    yield* runTask('foreground', FAILED, { foreground: true })
    yield* runTask('killed', { outcome: 'cancelled' }, { startedAt: -3_600_000 })
    yield* runTask('long', { outcome: 'succeeded' }, { startedAt: -3_600_000 })
    for (const cause of ['matched', 'hang', 'prompt']) {
      yield* runTask(cause)
      yield* registry.raiseAttention(cause, cause)
    }
    yield* registry.acknowledge('s1')
    yield* advanceSeconds(20)
    expect(requests.map(({ text }) => text.replaceAll('[dsh-longrun] ', '').split('\n'))).toEqual([
      ['Build the site failed (exit code 1, after 0s)'],
      [
        'run prompt is waiting for input',
        'run hang is idle, with no new output',
        'run long succeeded (after 1h 00m 00s)',
      ],
    ])
    expect(JSON.stringify(requests)).not.toContain('private output')
  })

  test('adds output when asked, in the session’s language', function* ({ requests, sessions }) {
    sessions.language = 'zh'
    yield* startWebhook({ ...SETTINGS, includeOutput: true })
    yield* runTask('a', FAILED, { description: '训练' })
    expect(requests[0].text).toBe('[dsh-longrun] 训练 失败 (退出码 1, 用时 0s)\n| private output')
  })

  test('limits the rate of a failure every second, and loses none', function* ({ requests }) {
    yield* startWebhook(SETTINGS)
    for (let index = 0; index < 300; index++) yield* Effect.andThen(runTask(`job-${index}`, FAILED), advanceSeconds(1))
    yield* advanceSeconds(60)
    expect(requests.map(({ at }) => at / 1000)).toEqual([0, 4, 8, 12, 16, 20, 24, 28, 32, 36, 96, 156, 216, 276, 336])
    expect(requests.flatMap(({ events }) => events)).toHaveLength(300)
  })

  test('retries after a timeout and a 429, and shows the failure meanwhile', function* ({ requests, responses }) {
    responses.push(new Promise(() => {}), { status: 429, headers: { 'retry-after': '30' } })
    yield* startWebhook(SETTINGS)
    yield* runTask('a', FAILED)
    yield* advanceSeconds(10)
    expect(yield* getView).toEqual({ format: 'json', failure: { at: 10_000, code: 'timeout' } })
    yield* advanceSeconds(120)
    expect(requests).toHaveLength(3)
    expect(requests[2].at - requests[1].at).toBeGreaterThanOrEqual(30_000)
    expect(yield* getView).toEqual({ format: 'json', lastSuccessAt: requests[2].at })
  })

  test('gives up on a permanent failure, alerts, and recovers', function* ({ requests, responses }) {
    responses.push({ status: 404 })
    const { sendTest } = yield* startWebhook(SETTINGS)
    yield* runTask('a', FAILED)
    yield* advanceSeconds(60)
    expect(requests).toHaveLength(1)
    expect(yield* getView).toMatchObject({ failure: { status: 404 }, droppedCount: 1 })
    expect(yield* (yield* Alerts).all).toMatchObject([{ message: expect.stringContaining('(HTTP 404)') }])
    expect(yield* sendTest).toEqual({ ok: true })
    expect(yield* (yield* Alerts).all).toEqual([])
  })

  test('posts a watched job’s ending once from two hosts', function* ({ requests }) {
    yield* Effect.all([startWebhook(SETTINGS), startWebhook(SETTINGS)])
    yield* runTask('slurm:7', FAILED, { kind: 'watch' })
    expect(requests).toHaveLength(1)
  })

  test('sends what is pending when it is unloaded', function* ({ requests }) {
    yield* Effect.scoped(Effect.all([startWebhook(SETTINGS), runTask('a', FAILED), runTask('b', FAILED)]))
    expect(requests.map(({ events }) => events[0].taskId)).toEqual(['a', 'b'])
  })
})

describe('the webhook’s config', () => {
  const resolve = (config) => Effect.runSync(Effect.flatMap(decodeConfig(WebhookConfig, config), resolveSettings))

  it.each([undefined, { webhook: null }, { webhook: ' ' }, { webhook: { url: undefined } }])(
    'is off with %j',
    (config) => expect(resolve(config)).toBeUndefined(),
  )

  it('infers the format from the host, unless it is given', () => {
    expect(resolve({ webhook: ' https://ntfy.sh/topic\n' })).toMatchObject({ format: 'ntfy', includeOutput: false })
    expect(resolve({ webhook: { url: 'https://example.org', format: 'WeCom', includeOutput: 'yes' } })).toMatchObject({
      format: 'wecom',
      includeOutput: true,
    })
  })

  it.each([
    [{ webhook: 'ntfy.sh/private' }, 'webhook.url'],
    [{ webhook: ['https://ntfy.sh/private'] }, 'webhook'],
    [{ webhook: { uri: 'https://ntfy.sh/private' } }, 'uri'],
    [{ webhook: { url: 'https://ntfy.sh/private', format: 'teams' } }, 'format'],
    [{ webhook: { url: 'https://ntfy.sh/a', secret: 'private\nb' } }, 'webhook.secret'],
    [{ url: 'https://ntfy.sh/private' }, 'url'],
  ])('rejects %j without repeating a secret', (config, key) => {
    expect(() => resolve(config)).toThrow(key)
    expect(() => resolve(config)).not.toThrow('private')
  })
})
