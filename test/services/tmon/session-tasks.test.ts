import { describe, expect, it } from '@effect/vitest'
import * as Effect from 'effect/Effect'
import * as Fiber from 'effect/Fiber'
import * as Queue from 'effect/Queue'
import * as Stream from 'effect/Stream'
import { Alerts } from '../../../src/services/ui/alerts.ts'
import { inspectTasks } from '../../../src/services/task/inspect.ts'
import { TaskRegistry } from '../../../src/services/task/task-registry.ts'
import { runWithTestClock } from '../../support/fake-machine.ts'
import { withTmonFixture, advanceInSteps, createTmonFixture } from '../../support/tmon-fixture.ts'

const id = '0a1b2c3d'
const STARTED = `tmon: task ${id} started: make\n`
const inspect = (query, session = 's1') => runWithTestClock(inspectTasks(query, session))
const listIds = (session) => Effect.map(inspect({}, session), ({ tasks }) => tasks.map((task) => task.id))
const refuseConnections = () => Promise.reject(new Error('ECONNREFUSED'))

const startInSession = Effect.fnUntraced(function* ({ tmon, sessions }, session = 's1') {
  if (!tmon.tasks.has(id)) tmon.start({ id, startedAt: 0, pid: 50 })
  yield* sessions.emit({ type: 'shellReturned', session, command: 'tmon make', output: STARTED })
  yield* advanceInSteps(250)
})

describe('a tmon task', () => {
  it.effect(
    'belongs to the session that printed its started line first',
    withTmonFixture(function* (fixture) {
      yield* startInSession(fixture, 's1')
      yield* startInSession(fixture, 's2')
      expect([yield* listIds('s1'), yield* listIds('s2')]).toEqual([[id], []])
      expect((yield* Effect.flip(inspect({ id }, 's2'))).message).toContain('another session')
    }),
  )

  it.effect(
    "is found in a background job's output, before tmon's server lists it",
    withTmonFixture(function* ({ jobs, tmon }) {
      const job = jobs.run()
      job.print(STARTED.slice(0, 14), { channel: 'stderr' })
      job.print('noise')
      job.print(STARTED.slice(14), { channel: 'stderr' })
      yield* advanceInSteps(500)
      tmon.start({ id, startedAt: 500 })
      yield* advanceInSteps(500)
      expect(yield* listIds('s1')).toEqual([id])
    }),
  )

  it.effect(
    'that tmon never confirms is forgotten, and polling stops',
    withTmonFixture(function* ({ sessions, tmon }) {
      yield* sessions.emit({ type: 'shellReturned', session: 's1', command: 'cat old.log', output: STARTED })
      yield* advanceInSteps(12_000)
      tmon.requests.length = 0
      yield* advanceInSteps(10_000)
      expect([yield* listIds('s1'), tmon.requests]).toEqual([[], []])
    }),
  )

  it.effect(
    'that no session started can be inspected by id, and is not listed',
    withTmonFixture(function* ({ tmon }) {
      tmon.start({ id, startedAt: 0 })
      tmon.print(id, 0, ['hello'])
      expect([(yield* inspect({ id })).tail, yield* listIds('s1')]).toEqual([['hello'], []])
    }),
  )

  it.effect(
    'that no session started can be awaited',
    withTmonFixture(function* ({ tmon }) {
      tmon.start({ id, startedAt: 0 })
      const end = yield* Effect.forkChild((yield* TaskRegistry).awaitEnd(id, 's1'))
      yield* advanceInSteps(3000)
      expect(end.pollUnsafe()).toBeUndefined()
      tmon.end(id, 3000, 'failed', 3)
      expect(yield* runWithTestClock(Fiber.join(end))).toMatchObject({ ending: { outcome: 'failed', exitCode: 3 } })
    }),
  )

  it.effect('still belongs to its session after a restart of the host', () =>
    Effect.gen(function* () {
      const fixture = createTmonFixture()
      yield* fixture.run(startInSession(fixture))
      fixture.tmon.end(id, 100, 'failed', 3)
      const { tasks } = yield* fixture.run(Effect.andThen(advanceInSteps(250), inspect({})))
      expect(tasks).toMatchObject([{ id, status: 'failed', exitCode: 3 }])
    }),
  )

  it.effect(
    'is stale during an outage, never finished, and is no longer polled once it ends',
    withTmonFixture(function* (fixture) {
      yield* startInSession(fixture)
      fixture.fetch = refuseConnections
      yield* advanceInSteps(7000)
      expect((yield* inspect({ id })).tasks).toMatchObject([
        { status: 'running', note: expect.stringMatching(/ECONNREF/) },
      ])
      fixture.fetch = undefined
      fixture.tmon.end(id, 7000, 'success', 0)
      yield* advanceInSteps(2000)
      fixture.tmon.requests.length = 0
      yield* advanceInSteps(10_000)
      expect(yield* (yield* TaskRegistry).list('s1')).toMatchObject([{ ending: { outcome: 'succeeded' } }])
      expect(fixture.tmon.requests).toEqual([])
    }),
  )
})

describe('a prompt in a tmon task', () => {
  it.effect(
    'is reported once, quoted, to the agent and the user; and so is the next',
    withTmonFixture(function* (fixture) {
      const alerts = yield* Alerts
      yield* startInSession(fixture)
      fixture.tmon.print(id, 250, ['Cloning...\r\nUsername: '])
      yield* advanceInSteps(20_000)
      expect(fixture.notices.posted).toMatchObject([{ session: 's1', wake: true, quoted: ['Username:'] }])
      expect(JSON.stringify(fixture.notices.posted)).not.toMatch(/kill|hung|stuck/i)
      expect(yield* alerts.all).toMatchObject([{ sessions: ['s1'], message: expect.stringContaining('"Username:"') }])
      expect((yield* inspect({ id })).tasks[0].activity).toBe('prompt')
      expect(yield* (yield* TaskRegistry).list('s1')).toMatchObject([{ attention: { cause: 'prompt' } }])

      fixture.tmon.print(id, 22_000, ['ann\r\nPassword: '])
      yield* advanceInSteps(10_000)
      expect(fixture.notices.posted.map(({ quoted }) => quoted[0])).toEqual(['Username:', 'Password:'])
      fixture.tmon.print(id, 32_000, ['\r\n'])
      yield* advanceInSteps(2000)
      expect(yield* alerts.all).toEqual([])
      expect((yield* (yield* TaskRegistry).list('s1'))[0].attention).toBeUndefined()
    }),
  )

  for (const [text, load] of [
    ['Running tests:\r\n', 0],
    ['Building: ', 1],
    ['Username: ', 1],
    ['Listening on port 3000\r\n', 0],
  ]) {
    it.effect(
      `is not seen in ${JSON.stringify(text)} at a load of ${load}`,
      withTmonFixture(function* (fixture) {
        fixture.machine.load = load
        yield* startInSession(fixture)
        fixture.tmon.print(id, 250, [text])
        yield* advanceInSteps(15_000)
        expect([fixture.notices.posted, yield* (yield* Alerts).all]).toEqual([[], []])
      }),
    )
  }
})

describe('a tmon task as an output source', () => {
  const open = Effect.fnUntraced(function* ({ tmon }, texts) {
    tmon.start({ id, startedAt: 0 })
    tmon.print(id, 0, texts)
    const { earlier, reads } = yield* (yield* (yield* TaskRegistry).find(id, 's1')).output.open
    const queue = yield* Stream.toQueue(reads, { capacity: 'unbounded' })
    return { earlier, next: Queue.take(queue) }
  })
  const joinText = ({ chunks }) => chunks.map(({ text }) => text).join('')

  it.effect(
    'gives what came before, what comes after, and then the ending',
    withTmonFixture(function* (fixture) {
      const subscription = yield* open(fixture, ['READY\r\n'])
      expect(joinText(subscription.earlier)).toBe('READY\r\n')
      fixture.tmon.print(id, 0, ['boom\r\n'])
      fixture.tmon.end(id, 0, 'failed', 3)
      expect(joinText(yield* runWithTestClock(subscription.next))).toBe('boom\r\n')
      expect((yield* runWithTestClock(subscription.next)).ending).toEqual({ outcome: 'failed', exitCode: 3 })
    }),
  )

  it.effect(
    'reads the file once for any number of subscriptions and the screen',
    withTmonFixture(function* (fixture) {
      const subscriptions = [yield* open(fixture, []), yield* open(fixture, [])]
      yield* startInSession(fixture)
      fixture.bytesRead = 0
      const initialSize = fixture.files.get(`/tmon/tasks/${id}/stream.jsonl`).length
      fixture.tmon.print(id, 250, ['shared\r\n'])
      for (const { next } of subscriptions) expect(joinText(yield* runWithTestClock(next))).toBe('shared\r\n')
      expect((yield* inspect({ id })).tail).toEqual(['shared'])
      expect(fixture.bytesRead).toBe(fixture.files.get(`/tmon/tasks/${id}/stream.jsonl`).length - initialSize)
    }),
  )

  it.effect(
    'starts near the end of a long log, after a gap',
    withTmonFixture(function* (fixture) {
      const { earlier } = yield* open(fixture, [...Array.from({ length: 50_000 }, () => 'old line\r\n'), 'newest\r\n'])
      expect(earlier.chunks[0].gapBefore).toBe(true)
      expect(joinText(earlier)).toMatch(/^(old line\r\n){100,30000}newest\r\n$/)
    }),
  )

  it.effect(
    'reports an outage once, and an ending that left no event as unknown',
    withTmonFixture(function* (fixture) {
      const subscription = yield* open(fixture, [])
      fixture.fetch = refuseConnections
      expect(yield* runWithTestClock(subscription.next)).toMatchObject({
        readError: expect.stringContaining('ECONNREFUSED'),
      })
      const recover = Effect.sync(() => {
        fixture.fetch = undefined
        fixture.tmon.update(id, { status: 'error', endedAt: 1 })
      })
      yield* Effect.forkChild(Effect.delay(recover, 10_000))
      expect((yield* runWithTestClock(subscription.next)).ending.outcome).toBe('unknown')
    }),
  )
})
