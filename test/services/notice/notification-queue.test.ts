import { describe, expect, it } from '@effect/vitest'
import * as Effect from 'effect/Effect'
import * as Exit from 'effect/Exit'
import * as Layer from 'effect/Layer'
import * as Context from 'effect/Context'
import * as Scope from 'effect/Scope'
import { NotificationQueue } from '../../../src/services/notice/notification-queue.ts'
import { Alerts } from '../../../src/services/ui/alerts.ts'
import { createFakeAgent } from '../../support/fake-agents.ts'
import { advanceClock, waitForIdle } from '../../support/wait-for-idle.ts'

const createNotice = (headline, fields) => ({ session: 's1', urgency: 'news', wake: true, headline, ...fields })
const createEnding = (...ids) => ({ urgency: 'ending', cause: 'ended', tasks: ids.map((id) => ({ id })) })
const post = (headline, fields) =>
  NotificationQueue.use((notices) => notices.post(createNotice(headline, fields))).pipe(Effect.andThen(waitForIdle))
const getStatus = NotificationQueue.use((notices) => Effect.map(notices.statuses, ([first]) => first))
const listNoticeFiles = (files) => [...files.keys()].filter((path) => path.startsWith('longrun/notices/'))

const test = (name, body, options) =>
  it.effect(name, () => {
    const agent = createFakeAgent(new Map(), options)
    return Effect.provide(
      Effect.gen(() => body(agent)),
      agent.layer,
    )
  })

/** Starts `effect`, and returns a function that says whether it has completed. */
const startInBackground = (effect) =>
  Effect.map(Effect.tap(Effect.forkScoped(effect), waitForIdle), (fiber) => () => fiber.pollUnsafe() !== undefined)

/** Returns an effect that ends the expectation. */
const expectWake = Effect.fnUntraced(function* (isFinite, session = 's1') {
  const scope = yield* Scope.make()
  yield* Scope.provide((yield* NotificationQueue).expectWake(session, Effect.sync(isFinite)), scope)
  return Effect.andThen(Scope.close(scope, Exit.void), waitForIdle)
})

/** A host on the home `files`. */
const startHost = Effect.fnUntraced(function* (files, options, configure = () => {}) {
  const agent = createFakeAgent(files, options)
  configure(agent)
  const scope = yield* Scope.fork(yield* Effect.scope)
  const queue = Context.get(yield* Layer.buildWithScope(agent.layer, scope), NotificationQueue)
  yield* waitForIdle
  return Object.assign(agent, { queue, stop: Scope.close(scope, Exit.void) })
})

describe('NotificationQueue', () => {
  test('reserves wakes for each higher class, and holds the rest', function* (agent) {
    const wakesAfter = {}
    for (const urgency of ['repeat', 'news', 'alert', 'ending']) {
      for (let index = 0; index < 25; index++) yield* post(`${urgency} ${index}`, { urgency })
      wakesAfter[urgency] = agent.wakes
    }
    expect(wakesAfter).toEqual({ repeat: 10, news: 13, alert: 18, ending: 20 })
    expect(agent.receivedTexts.at(-1)).toMatch(/This is the last wake that the limit of 20 allows/)
    expect(yield* getStatus).toMatchObject({ wakes: 20, heldBecause: 'budget', held: { length: 23 } })
    yield* agent.userSpeaks
    expect(agent.receivedTexts.at(-1)).toContain('ending 24')
    yield* post('after the user')
    expect(agent.wakes).toBe(21)
  })

  test('wakes again once a day has passed', function* (agent) {
    yield* (yield* NotificationQueue).limitWakes(1)
    yield* post('first')
    yield* post('second')
    yield* advanceClock('23 hours')
    expect(agent.wakes).toBe(1)
    yield* advanceClock('62 minutes')
    expect(agent.receivedTexts[1]).toMatch(/second \(24h/)
  })

  test('joins a busy agent’s next step for free, and wakes for what came as its turn closed', function* (agent) {
    yield* agent.startTurn
    yield* post('during')
    yield* agent.step()
    yield* post('just too late')
    expect(agent.wakes).toBe(0)
    yield* agent.endTurn()
    expect(agent.receivedTexts).toEqual([expect.stringMatching(/during$/), expect.stringMatching(/just too late$/)])
  })

  test('retries a delivery that throws or is dropped, and delivers once', function* (agent) {
    Object.assign(agent, { failuresLeft: 2, dropsLeft: 1 })
    yield* post('once')
    for (let second = 0; second < 10; second++) yield* advanceClock('1 second')
    expect([agent.receivedTexts.length, listNoticeFiles(agent.files)]).toEqual([1, []])
    expect(yield* (yield* Alerts).all).toEqual([])
  })

  test('shows a lasting failure to the user, and still has the notice for their turn', function* (agent) {
    agent.failuresLeft = Infinity
    yield* post('stuck')
    for (let second = 0; second < 10; second++) yield* advanceClock('1 second')
    expect(yield* getStatus).toMatchObject({ heldBecause: 'undelivered', deliveryError: 'agent closed' })
    expect(yield* (yield* Alerts).all).toMatchObject([{ sessions: ['s1'] }])
    yield* agent.userSpeaks
    expect(agent.receivedTexts).toEqual([expect.stringContaining('stuck')])
    expect(yield* (yield* Alerts).all).toEqual([])
  })

  test('starts no turn after Stop, also across a restart', function* (agent) {
    yield* agent.startTurn
    yield* agent.endTurn(true)
    const restarted = createFakeAgent(agent.files)
    yield* Effect.gen(function* () {
      yield* post('held', { urgency: 'ending' })
      expect(yield* getStatus).toMatchObject({ wakes: 0, heldBecause: 'stopped' })
      yield* restarted.userSpeaks
    }).pipe(Effect.provide(restarted.layer, { local: true }))
    expect(restarted.receivedTexts).toEqual([expect.stringContaining('held')])
  })

  test('holds while paused, and wakes when unpaused', function* (agent) {
    const notices = yield* NotificationQueue
    yield* notices.setPaused('s1', true)
    yield* post('waiting', { key: 'k' })
    yield* post('waiting', { key: 'k' })
    expect(yield* getStatus).toMatchObject({ paused: true, heldBecause: 'paused', held: { length: 1 } })
    yield* Effect.andThen(notices.setPaused('s1', false), waitForIdle)
    expect(agent.wakes).toBe(1)
  })

  test('wakes neither an archived nor a deleted session', function* (agent) {
    for (const state of ['archived', 'deleted']) {
      agent.sessions.states.set('s1', state)
      yield* post(state)
    }
    expect(agent.wakes).toBe(0)
  })

  test('keeps to a budget that is set while the session loads, as at boot', function* (agent) {
    yield* post('first')
    agent.loading = Effect.sleep('1 second')
    yield* post('second')
    yield* (yield* NotificationQueue).limitWakes(1)
    yield* advanceClock('1 second')
    expect(yield* getStatus).toMatchObject({ wakes: 1, heldBecause: 'budget' })
  })

  test('never lets one source’s flood crowd out the only news of another', function* (agent) {
    yield* agent.startTurn
    for (let batch = 0; batch < 300; batch++) {
      if (batch === 130) yield* post('FATAL', { source: 'quiet' })
      if (batch === 140) yield* post('it will never start')
      yield* post(`batch ${batch}`, { source: 'flood', quoted: ['x'.repeat(900)] })
    }
    yield* agent.step()
    expect(agent.receivedTexts).toEqual([expect.stringMatching(/batch 0\n[^]*FATAL[^]*never start[^]*batch 299\n/)])
  })

  test('lets at most 64 kB an hour into a busy agent’s context, and still has room for an ending', function* (agent) {
    yield* agent.startTurn
    for (let step = 0; step < 300; step++) {
      yield* post(`batch ${step}`, { source: 'flood', quoted: Array.from({ length: 80 }, () => '错'.repeat(30)) })
      yield* agent.step()
    }
    yield* post('the end', { urgency: 'ending' })
    yield* agent.step()
    expect(agent.receivedTexts.at(-1)).toMatch(/the end[^]*more notices left out/)
    expect(Buffer.byteLength(agent.receivedTexts.join(''))).toBeLessThanOrEqual(64_000)
  })

  test('delivers a key once, also when it is posted again after delivery', function* (agent) {
    yield* post('ended', { key: 'k' })
    yield* advanceClock('50 minutes')
    yield* post('ended', { key: 'k' })
    expect(agent.wakes).toBe(1)
    yield* advanceClock('12 minutes')
    expect(listNoticeFiles(agent.files)).toEqual([])
  })

  test('withdraws the waiting notices of one source, from disk too', function* (agent) {
    yield* agent.startTurn
    yield* post('withdrawn', { source: 'a' })
    yield* post('kept', { source: 'b' })
    yield* (yield* NotificationQueue).withdraw('a')
    expect(listNoticeFiles(agent.files)).toHaveLength(1)
    yield* agent.step()
    expect(agent.receivedTexts).toEqual([expect.stringMatching(/instructions.\nkept$/)])
  })

  test('drops an ending that a tool reported, before or after it was posted', function* (agent) {
    yield* agent.startTurn
    yield* post('early', createEnding('a'))
    yield* post('partly reported', createEnding('a', 'c'))
    yield* (yield* NotificationQueue).suppressEndings('s1', ['a', 'b'])
    yield* agent.step()
    yield* agent.endTurn()
    yield* post('late', createEnding('b'))
    yield* advanceClock('2 minutes')
    yield* post('next run', createEnding('b'))
    expect(agent.receivedTexts.map((text) => text.split('\n').slice(1))).toEqual([['partly reported'], ['next run']])
  })

  test('flushes all hooks under one deadline, and lets a slow one finish', function* (agent) {
    const notices = yield* NotificationQueue
    for (const seconds of [2, 2.5, 10])
      yield* notices.beforeStep(() =>
        Effect.asVoid(Effect.delay(notices.post(createNotice(`after ${seconds}`)), seconds * 1000)),
      )
    yield* notices.beforeStep(() => Effect.succeed({ text: 'reminder', summary: '' }))
    yield* agent.startTurn
    yield* startInBackground(agent.step())
    yield* advanceClock('3 seconds')
    expect(agent.receivedTexts).toEqual([expect.stringMatching(/after 2\n\nafter 2.5$/), 'reminder'])
    yield* agent.endTurn()
    yield* advanceClock('7 seconds')
    expect(agent.receivedTexts[2]).toMatch(/after 10$/)
  })

  test('releases a wait only for a notice that would wake, and counts that as a wake', function* (agent) {
    yield* agent.startTurn
    const isReleased = yield* startInBackground((yield* NotificationQueue).awaitWakingNotice('s1', ['awaited']))
    yield* post('quiet', { wake: false })
    yield* post('awaited', createEnding('awaited'))
    yield* post('elsewhere', { session: 's2' })
    expect(isReleased()).toBe(false)
    yield* post('match')
    expect(isReleased()).toBe(true)
    yield* agent.step()
    const statuses = yield* (yield* NotificationQueue).statuses
    expect(statuses.find(({ session }) => session === 's1').wakes).toBe(1)
  })

  test('deletes the notices, messages and wake record of a deleted session', function* (agent) {
    yield* post('delivered')
    yield* post('waiting', { wake: false })
    yield* agent.sessions.emit({ type: 'deleted', session: 's1' })
    expect([...agent.files.keys()].filter((path) => /notices|messages/.test(path))).toEqual([])
    expect(agent.files.get('longrun/wakes.json').sessions).toEqual({})
  })
})

describe('a held turn', () => {
  test('ends at once when no wake is expected in its session', function* (agent) {
    yield* expectWake(() => true, 'other')
    expect((yield* startInBackground(agent.holdTurn('headless')))()).toBe(true)
  })

  test('lasts as long as a finite wait, and takes its notice', function* (agent) {
    yield* agent.startTurn
    const endWait = yield* expectWake(() => true)
    const hasEnded = yield* startInBackground(agent.holdTurn('headless'))
    yield* advanceClock('5 hours')
    expect([hasEnded(), agent.wakes]).toEqual([false, 0])
    yield* post('done', { urgency: 'ending' })
    yield* endWait
    yield* advanceClock('1 second')
    expect([hasEnded(), agent.wakes]).toEqual([true, 1])
  })

  for (const [mode, limitSeconds] of [
    ['headless', 120],
    ['goal', 600],
  ]) {
    test(`lasts ${limitSeconds} s for an open-ended wait of a subagent in ${mode} mode`, function* (agent) {
      agent.sessions.parents.set('child', 's1')
      yield* expectWake(() => false, 'child')
      const hasEnded = yield* startInBackground(agent.holdTurn(mode))
      yield* advanceClock(`${limitSeconds - 1} seconds`)
      expect(hasEnded()).toBe(false)
      yield* advanceClock('1 second')
      expect(hasEnded()).toBe(true)
    })
  }
})

describe('hosts on one home', () => {
  it.effect('keep a held notice, its age and the delivered messages across restarts', () =>
    Effect.gen(function* () {
      const files = new Map()
      const first = yield* startHost(files)
      yield* first.queue.setPaused('s1', true)
      yield* first.queue.post(createNotice('held', { ...createEnding('job'), quoted: ['错误'] }))
      yield* first.stop
      yield* advanceClock('5 minutes')
      const second = yield* startHost(files)
      expect(yield* second.queue.statuses).toMatchObject([{ held: [{ cause: 'ended', tasks: [{ id: 'job' }] }] }])
      yield* Effect.andThen(second.queue.setPaused('s1', false), waitForIdle)
      yield* second.stop
      const third = yield* startHost(files)
      expect([...second.receivedTexts, ...third.receivedTexts]).toEqual([
        expect.stringMatching(/held \(5m.* ago\)\n\| 错误$/),
      ])
      expect(yield* third.queue.getDelivered('s1')).toMatchObject([
        { messageId: 'message-1', notices: [{ cause: 'ended', postedAt: 0, quoted: ['错误'] }] },
      ])
    }),
  )

  it.effect('deliver a key that both post once', () =>
    Effect.gen(function* () {
      const files = new Map()
      const hosts = yield* Effect.forEach([1, 2], (pid) => startHost(files, { pid, livePids: [1, 2] }))
      const postEverywhere = Effect.forEach(hosts, ({ queue }) => queue.post(createNotice('ended', { key: 'k' })), {
        concurrency: 2,
      })
      yield* Effect.all([postEverywhere, advanceClock('10 minutes'), postEverywhere, waitForIdle])
      expect(hosts.flatMap(({ receivedTexts }) => receivedTexts)).toHaveLength(1)
    }),
  )

  it.effect('take over a notice only once its host has died', () =>
    Effect.gen(function* () {
      const files = new Map()
      const livePids = [1, 2]
      const first = yield* startHost(files, { pid: 1, livePids })
      yield* first.startTurn
      yield* first.queue.post(createNotice('pending'))
      const second = yield* startHost(files, { pid: 2, livePids })
      for (let minute = 0; minute < 10; minute++) yield* advanceClock('1 minute')
      expect(second.receivedTexts).toEqual([])
      livePids.shift()
      yield* advanceClock('1 minute')
      expect(second.receivedTexts).toEqual([expect.stringContaining('pending')])
    }),
  )

  it.effect('pass a notice to the host that has its session loaded', () =>
    Effect.gen(function* () {
      const files = new Map()
      const [first, second] = yield* Effect.forEach([1, 2], (pid) => startHost(files, { pid, livePids: [1, 2] }))
      first.sessions.states.set('s1', 'stored')
      first.failuresLeft = Infinity
      yield* first.queue.post(createNotice('pending'))
      for (let tick = 0; tick < 130; tick++) yield* advanceClock('1 second')
      expect(second.receivedTexts).toHaveLength(1)
      yield* first.userSpeaks
      expect(first.receivedTexts).toEqual([])
    }),
  )

  it.effect('leave the notices of other sessions to a host that stays up, in a headless run', () =>
    Effect.gen(function* () {
      const files = new Map()
      const headless = yield* startHost(files, { pid: 1, isHeadless: true }, ({ sessions }) =>
        sessions.states.set('s1', 'stored'),
      )
      yield* headless.queue.post(createNotice('for the web session', { key: 'k' }))
      yield* advanceClock('2 minutes')
      const web = yield* startHost(files, { pid: 2, livePids: [1] })
      expect([headless.wakes, web.wakes]).toEqual([0, 1])
    }),
  )
})
