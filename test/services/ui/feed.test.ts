import { expect, it } from '@effect/vitest'
import * as Effect from 'effect/Effect'
import * as Fiber from 'effect/Fiber'
import * as Layer from 'effect/Layer'
import * as Ref from 'effect/Ref'
import * as TestClock from 'effect/testing/TestClock'
import { ExternalError } from '../../../src/domain/shared/errors.ts'
import { MAX_ENDED_PER_SESSION } from '../../../src/domain/ui/ended-tasks.ts'
import { TaskRegistry } from '../../../src/services/task/task-registry.ts'
import { Alerts } from '../../../src/services/ui/alerts.ts'
import { Features } from '../../../src/services/ui/features.ts'
import { Feed } from '../../../src/services/ui/feed.ts'
import { createFakeNotificationQueue } from '../../support/fake-notification-queue.ts'
import { createEndedRecord, createJobRecord, createWatchRecord } from '../../support/task-records.ts'
import { waitForIdle } from '../../support/wait-for-idle.ts'

const createFixture = Effect.gen(function* () {
  const output = ['one', 'two']
  const record = Effect.sync(() => createJobRecord('bash-1', { lineCount: output.length, label: 'x'.repeat(5000) }))
  const task = {
    record,
    cachedRecord: record,
    lines: (from, to) => Effect.succeed({ first: from, lines: output.slice(from, to) }),
    stop: Effect.sync(() => void output.push('stopped')),
  }
  const provider = yield* (yield* TaskRegistry).openProvider()
  yield* provider.put(task)
  const putRecord = (value, fields = {}) =>
    provider.put({ record: Effect.succeed(value), cachedRecord: Effect.succeed(value), ...fields })
  return { feed: yield* Feed, provider, putRecord, task, output }
})

const testFeed = (name: string, body: (fixture: Effect.Success<typeof createFixture>) => Generator) =>
  it.effect(name, () =>
    Effect.flatMap(createFixture, (fixture) => Effect.gen(() => body(fixture))).pipe(
      Effect.provide(
        Layer.provideMerge(Feed.layer, [
          TaskRegistry.layer,
          Alerts.layer,
          Features.layer,
          createFakeNotificationQueue().layer,
        ]),
      ),
    ),
  )

const listValues = ({ changed }, entryType: string) =>
  changed.filter(({ type }) => type === entryType).map(({ value }) => value)

testFeed('a screen is sent again only after it changed', function* ({ feed, output }) {
  const reply = yield* feed.read({ task: 'bash-1' })
  const { cursor: since, detail } = reply
  expect(detail).toMatchObject({ actions: ['stop'], screen: { first: 0, lines: ['one', 'two'] } })
  expect([listValues(reply, 'task')[0].label.length, detail.record.label.length]).toEqual([300, 5000])
  const readAgain = feed.read({ since, task: 'bash-1', seen: detail.screen.stamp })
  expect((yield* readAgain).detail.screen).toBeUndefined()
  output.push('three')
  expect((yield* readAgain).detail.screen.lines).toEqual(output)
})

testFeed('a task that is gone or unreadable does not fail the reply', function* ({ feed, provider, task }) {
  expect(yield* feed.read({ task: 'bash-9' })).toMatchObject({ detail: undefined, reset: true })
  yield* provider.put({ ...task, lines: () => Effect.fail(new ExternalError('permission denied')) })
  expect((yield* feed.read({ task: 'bash-1' })).detail.screenError).toBe('permission denied')
})

testFeed('a slow task does not delay the reply, and its detail comes later', function* ({ feed, provider, task }) {
  yield* provider.put({ ...task, record: Effect.delay(task.record, 1300) })
  const firstRead = yield* Effect.forkChild(feed.read({ task: 'bash-1' }))
  yield* TestClock.adjust(700)
  expect((yield* Fiber.join(firstRead)).detail).toBeUndefined()
  yield* TestClock.adjust(1000)
  expect((yield* feed.read({ task: 'bash-1' })).detail.screen.lines).toEqual(['one', 'two'])
})

testFeed('an ending is in the next reply, and acknowledging clears its attention', function* ({ feed, putRecord }) {
  const { cursor } = yield* feed.read({})
  yield* putRecord(createJobRecord('bash-1', createEndedRecord('failed')))
  const ended = yield* feed.read({ since: cursor })
  expect([ended.removed, listValues(ended, 'task')]).toMatchObject([[], [{ attention: { cause: 'failed' } }]])
  yield* feed.runAction({ action: 'acknowledge', task: 'bash-1', session: 's1' })
  yield* waitForIdle
  const [acknowledged] = listValues(yield* feed.read({ since: ended.cursor }), 'task')
  expect([acknowledged.id, acknowledged.attention]).toEqual(['bash-1', undefined])
})

testFeed('ended tasks are capped, and follow additions and removals', function* ({ feed, provider, putRecord }) {
  const { cursor } = yield* feed.read({})
  for (let index = 0; index < 1000; index++) {
    const outcome = index === 0 ? 'failed' : 'succeeded'
    const record = createWatchRecord(`w${index}`, { ...createEndedRecord(outcome), startedAt: index })
    yield* putRecord(record, { acknowledge: Effect.void })
  }
  yield* waitForIdle
  const reply = yield* feed.read({ since: cursor })
  expect(listValues(reply, 'task')).toHaveLength(MAX_ENDED_PER_SESSION)
  expect(listValues(reply, 'omitted')).toEqual([{ s1: 1000 - MAX_ENDED_PER_SESSION }])
  yield* provider.remove('w0')
  yield* waitForIdle
  expect((yield* feed.read({ since: reply.cursor })).removed).toEqual(['task:w0'])
})

testFeed('a row is announced only while it is loaded', function* ({ feed }) {
  const readFeatures = Effect.map(feed.read({}), (reply) => listValues(reply, 'features')[0])
  const announce = (yield* Features).announce(Effect.succeed({ tmon: true }))
  expect(yield* Effect.scoped(Effect.andThen(announce, readFeatures))).toEqual({ tmon: true })
  expect(yield* readFeatures).toEqual({})
})

testFeed('the language of the last visible page is kept', function* ({ feed }) {
  for (const language of ['zh', undefined, 'klingon']) yield* feed.read({ language })
  expect(yield* Ref.get((yield* Features).pageLanguage)).toBe('zh')
})

testFeed('an action reaches its task, and one that the task lacks is rejected', function* ({ feed, output }) {
  yield* feed.runAction({ action: 'stop', task: 'bash-1' })
  expect(output.at(-1)).toBe('stopped')
  expect((yield* Effect.flip(feed.runAction({ action: 'dismiss', task: 'bash-1' }))).message).toContain('"dismiss"')
})

testFeed('each claim is granted once', function* ({ feed }) {
  expect(yield* feed.runAction({ action: 'claim', keys: ['a', 'b'] })).toEqual({ granted: ['a', 'b'] })
  expect(yield* feed.runAction({ action: 'claim', keys: ['b', 'c'] })).toEqual({ granted: ['c'] })
})
