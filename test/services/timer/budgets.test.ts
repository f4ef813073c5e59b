import { expect, it } from '@effect/vitest'
import * as Clock from 'effect/Clock'
import * as Context from 'effect/Context'
import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import { StorageError } from '../../../src/domain/shared/errors.ts'
import { Home } from '../../../src/services/host/home.ts'
import { JsonStores } from '../../../src/services/storage/json-store.ts'
import { CommandReplies } from '../../../src/services/timer/replies.ts'
import { Features } from '../../../src/services/ui/features.ts'
import { Alerts } from '../../../src/services/ui/alerts.ts'
import { SessionId } from '../../../src/domain/shared/session.ts'
import { DEFAULT_SETTINGS } from '../../../src/domain/timer/settings.ts'
import { foldTurn, NO_TURN } from '../../../src/domain/timer/turn-clock.ts'
import { clockTool } from '../../../src/plugin/rows/timer/clock-tool.ts'
import { setTimeCommand } from '../../../src/plugin/rows/timer/commands.ts'
import { Budgets } from '../../../src/services/timer/budgets.ts'
import { TimerSettingsStore } from '../../../src/services/timer/settings-store.ts'
import { TurnClocks } from '../../../src/services/timer/turn-clocks.ts'
import { createFakeNotificationQueue } from '../../support/fake-notification-queue.ts'
import { createFakeSessions } from '../../support/fake-sessions.ts'
import { advanceClock, waitForIdle } from '../../support/wait-for-idle.ts'

const session = SessionId('s1')

const setup = Effect.gen(function* () {
  const sessions = createFakeSessions()
  const notices = createFakeNotificationQueue()
  const templates = { start: 'start', before: '&t4& left', firstOverdue: 'over by &t4&', afterOverdue: 'still &t4&' }
  const settings = Effect.sync(() => ({ ...DEFAULT_SETTINGS, templates }))
  let turnClock = NO_TURN

  // Time that passes on both clocks while no timer runs, as in a machine's sleep.
  const machine = { sleptMs: 0, timers: 0 }
  const testClock = yield* Clock.Clock
  const clock: Clock.Clock = Object.create(testClock, {
    monotonicTimeNanos: {
      value: Effect.map(testClock.monotonicTimeNanos, (nanos) => nanos + BigInt(machine.sleptMs * 1e6)),
    },
    sleep: { value: (duration) => (machine.timers++, testClock.sleep(duration)) },
  })

  const storage = { file: undefined, isFull: false }
  const openStore = ({ empty }) => ({
    read: Effect.sync(() => storage.file ?? empty),
    update: (change) =>
      storage.isFull
        ? Effect.fail(new StorageError('ENOSPC'))
        : Effect.sync(() => (storage.file = change(storage.file ?? empty))),
  })

  const buildServices = Layer.fresh(Budgets.layer).pipe(
    Layer.provideMerge(
      Layer.mergeAll(
        sessions.layer,
        notices.layer,
        Alerts.layer,
        Features.layer,
        CommandReplies.layer,
        Layer.succeed(Home, { path: (...parts) => parts.join('/') }),
        Layer.succeed(JsonStores, { open: openStore }),
        Layer.succeed(TurnClocks, { getClock: () => Effect.sync(() => turnClock) }),
        Layer.succeed(TimerSettingsStore, {
          read: settings,
          readOrCached: settings,
          cached: settings,
          change: () => settings,
        }),
      ),
    ),
    Layer.provideMerge(Layer.succeed(Clock.Clock, clock)),
    Layer.build,
  )
  const context = yield* buildServices

  const turnEvent = Effect.fnUntraced(function* (type: 'started' | 'ended', turn: number) {
    turnClock = foldTurn(turnClock, { type, turn, at: yield* Clock.currentTimeMillis })
    yield* sessions.emit({ type: type === 'started' ? 'turnStarted' : 'turnEnded', session, turn })
  })

  return {
    sessions,
    templates,
    machine,
    storage,
    context,
    /** The statuses that a restarted host has. */
    getStatusesAfterRestart: Effect.scoped(
      Effect.flatMap(buildServices, (services) => Context.get(services, Budgets).getStatuses),
    ),
    start: Effect.suspend(() => turnEvent('started', turnClock.turn + 1)),
    end: Effect.suspend(() => turnEvent('ended', turnClock.turn)),
    /** The texts of the reminders that a step gets. */
    step: (fromUser = false) =>
      Effect.suspend(() => notices.step({ session, turn: turnClock.turn, fromUser })).pipe(
        Effect.map((reminders) => reminders.map(({ text }) => text).join('|')),
        Effect.provide(context),
      ),
    setTime: (input: string) => Effect.provide(setTimeCommand.run(input, session), context),
    elapsed: (caller = session) => Effect.provide(Effect.map(clockTool.run({}, caller), clockTool.render), context),
    advanceSeconds: Effect.fnUntraced(function* (seconds: number) {
      for (let second = 0; second < seconds; second++) yield* advanceClock(1000)
    }),
  }
})

const test = (name: string, body: (timer: Effect.Success<typeof setup>) => Generator) =>
  it.effect(name, () => Effect.flatMap(setup, (timer) => Effect.gen(() => body(timer))))

test('30s 2m 1m with a step every 20 s reminds at 0, 40, 80, 120 and 180 s', function* ({
  setTime,
  start,
  step,
  advanceSeconds,
}) {
  yield* setTime('30s 2m 1m')
  yield* start
  const sent = {}
  for (let second = 0; second <= 220; second += 20) {
    const text = yield* step(second === 0)
    if (text) sent[second] = text
    yield* advanceSeconds(20)
  }
  expect(sent).toEqual({ 0: 'start', 40: '1m20s left', 80: '40s left', 120: 'over by 0s', 180: 'still 1m' })
})

test('a plan set while idle is not spent by a wake, and lasts for the next turn of the user', function* (timer) {
  const { setTime, start, end, step, advanceSeconds } = timer
  yield* setTime('5s 10s 5s')
  yield* start
  expect(yield* step()).toBe('')
  yield* advanceSeconds(60)
  expect(yield* timer.elapsed()).not.toContain('budget')
  yield* end
  yield* start
  yield* advanceSeconds(3)
  expect(yield* step(true)).toBe('start')
  expect(yield* setTime('')).toContain('7s left')
  yield* end
  yield* start
  yield* advanceSeconds(20)
  expect(yield* step(true)).toBe('')
})

test('a plan set during a turn starts at once, and a long wait ends in one reminder that says how late it is', function* (timer) {
  const { setTime, start, step, advanceSeconds } = timer
  yield* start
  yield* advanceSeconds(50)
  expect(yield* setTime('10s 1m 10s')).toContain('1m for this turn')
  expect(yield* step()).toBe('start')
  yield* advanceSeconds(300)
  expect([yield* step(), yield* step()]).toEqual(['over by 4m', ''])
  expect(yield* timer.elapsed()).toBe(
    'Turn 1 has run for 5m 50s, and is 4m over its 1m budget.\n' +
      '{"turn":1,"running":true,"elapsedMs":350000,"elapsedSeconds":350,"elapsedText":"5m 50s","budgetMs":60000,"overdueMs":240000}',
  )
})

test('the time that the machine slept is not counted', function* ({ setTime, start, step, advanceSeconds, machine }) {
  yield* start
  yield* setTime('30s 2m 1m')
  yield* step()
  yield* advanceSeconds(20)
  machine.sleptMs = 17 * 3_600_000
  expect(yield* step()).toBe('')
  yield* advanceSeconds(20)
  expect(yield* step()).toBe('1m20s left')
})

test('off cancels, and an invalid argument keeps the plan', function* ({ setTime, start, step }) {
  yield* setTime('20m')
  expect((yield* Effect.flip(setTime('5m soon 1m'))).message).toContain('The budget must be a duration')
  expect(yield* setTime('')).toContain('Budget 20m')
  expect([yield* setTime('off'), yield* setTime('off')]).toEqual([
    'The time budget is cancelled.',
    'No time budget is set.',
  ])
  yield* start
  expect(yield* step(true)).toBe('')
})

test('templates are read when a reminder is sent', function* ({ setTime, start, step, advanceSeconds, templates }) {
  yield* start
  yield* setTime('5s 1m 0')
  templates.start = ''
  expect(yield* step()).toBe('')
  templates.before = 'hurry'
  yield* advanceSeconds(5)
  expect(yield* step()).toBe('hurry')
})

test('no timer runs while no plan does', function* ({ setTime, start, end, step, advanceSeconds, machine }) {
  yield* setTime('20m')
  yield* advanceSeconds(10)
  expect(machine.timers).toBe(0)
  yield* start
  yield* step(true)
  yield* end
  yield* advanceSeconds(60)
  expect(machine.timers).toBe(1)
})

test('a waiting plan outlasts the unloading of its session, but not its deletion', function* ({ setTime, sessions }) {
  yield* setTime('20m')
  yield* sessions.emit({ type: 'unloaded', session })
  expect(yield* setTime('')).toContain('20m, from your next message')
  sessions.states.set(session, 'deleted')
  yield* sessions.emit({ type: 'unloaded', session })
  expect(yield* setTime('')).toContain('No time budget')
})

test('the clock is zero before any turn, and freezes when one ends', function* ({
  start,
  end,
  advanceSeconds,
  elapsed,
  sessions,
}) {
  expect(yield* elapsed()).toContain('{"turn":0,"running":false,"elapsedMs":0,"elapsedSeconds":0,"elapsedText":"0s"}')
  yield* start
  yield* advanceSeconds(9)
  yield* end
  yield* advanceSeconds(30)
  sessions.language = 'zh'
  expect(yield* elapsed()).toMatch(/^第 1 轮已结束，用时 9s。\n.*"running":false,"elapsedMs":9000/)
})

test('a waiting plan is stored until the turn that uses it begins', function* (timer) {
  yield* timer.setTime('5m 20m 2m')
  const plan = { every: 300, budget: 1200, overdueEvery: 120 }
  expect([...(yield* timer.getStatusesAfterRestart)]).toEqual([[session, { plan, leftMs: 1_200_000 }]])
  yield* timer.start
  yield* timer.step(true)
  yield* waitForIdle
  expect((yield* timer.getStatusesAfterRestart).size).toBe(0)
})

test('a plan applies when it cannot be stored, and an alert names the cause', function* (timer) {
  timer.storage.isFull = true
  yield* timer.setTime('20m')
  expect(yield* Context.get(timer.context, Alerts).all).toMatchObject([{ message: expect.stringContaining('ENOSPC') }])
  yield* timer.start
  expect(yield* timer.step(true)).toBe('start')
})

test('awaitDeadline completes at the deadline of the current plan, and not once that was reported', function* (timer) {
  const forkWait = Effect.forkChild(Context.get(timer.context, Budgets).awaitDeadline(session))
  yield* timer.start
  const first = yield* forkWait
  yield* timer.setTime('10s')
  yield* timer.step()
  yield* timer.advanceSeconds(5)
  yield* timer.setTime('21s')
  yield* timer.step()
  yield* timer.advanceSeconds(20)
  expect(first.pollUnsafe()).toBeUndefined()
  yield* timer.advanceSeconds(2)
  expect(first.pollUnsafe()).toBeDefined()
  expect(yield* timer.step()).toBe('over by 1s')
  const second = yield* forkWait
  yield* timer.advanceSeconds(60)
  expect(second.pollUnsafe()).toBeUndefined()
})

test('the latest reply of a session is kept for a minute, in both languages', function* ({
  setTime,
  context,
  advanceSeconds,
}) {
  const { listRecent } = Context.get(context, CommandReplies)
  yield* setTime('20m')
  yield* Effect.flip(setTime('abc'))
  expect(yield* listRecent).toMatchObject([
    { session, kind: 'error', text: expect.stringMatching(/^The budget/), textZh: expect.stringMatching(/^时间预算/) },
  ])
  yield* advanceSeconds(60)
  expect(yield* listRecent).toEqual([])
})
