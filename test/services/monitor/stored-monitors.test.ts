import { appendFileSync, utimesSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from '@effect/vitest'
import * as Effect from 'effect/Effect'
import * as FileSystem from 'effect/FileSystem'
import * as TestClock from 'effect/testing/TestClock'
import { Monitors } from '../../../src/services/monitor/monitors.ts'
import { UrlProbe } from '../../../src/services/monitor/url-probe.ts'
import { NotificationQueue } from '../../../src/services/notice/notification-queue.ts'
import { HostRecord } from '../../../src/services/storage/leases.ts'
import { RecordDirectories } from '../../../src/services/storage/record-directory.ts'
import { TaskRegistry } from '../../../src/services/task/task-registry.ts'
import { createMonitorFixture } from '../../support/monitor-fixture.ts'
import { advanceClock, waitForIdle } from '../../support/wait-for-idle.ts'

const OTHER_HOST_PID = 2

/** Long enough for the slowest poll of a file. */
const advancePastPoll = Effect.forEach(Array(15), () => advanceClock('1 second'))
const getRecord = (id) =>
  TaskRegistry.use((registry) => Effect.flatMap(registry.find(id, 's1'), ({ record }) => record))

/** Each `runInRow` loads the row and unloads it again, which for a stored monitor is the same as a restart. */
const test = (name, body) =>
  it.effect(name, () => {
    const fixture = createMonitorFixture({ livePids: [OTHER_HOST_PID] })
    const server = { result: { state: 'down', errorCode: 'ECONNREFUSED' } }
    const runInRow = (steps) =>
      Monitors.use(({ restoreAll }) => Effect.all([restoreAll, waitForIdle, Effect.gen(steps)])).pipe(
        Effect.provide(fixture.row, { local: true }),
      )
    const readStored = () => Object.values(fixture.agent.files.get('longrun/monitors.json').monitors)
    return Effect.gen(function* () {
      const path = join(yield* (yield* FileSystem.FileSystem).makeTempDirectoryScoped(), 'app.log')
      writeFileSync(path, 'old\n')
      yield* body({ ...fixture, path, server, runInRow, readStored })
    }).pipe(
      Effect.provide(fixture.core),

      Effect.provideService(UrlProbe, () => Effect.sync(() => server.result)),
    )
  })

describe('a monitor on a file', () => {
  test('reports a held match once, although its row is reloaded', function* ({ agent, path, start, runInRow }) {
    yield* (yield* NotificationQueue).setPaused('s1', true)
    yield* runInRow(function* () {
      yield* start({ path }, { pattern: 'error' })
      appendFileSync(path, 'error one\n')
      yield* advancePastPoll
    })
    yield* runInRow(function* () {
      yield* advancePastPoll
      yield* agent.userSpeaks
    })
    expect(agent.receivedTexts.join().match(/error one/g)).toHaveLength(1)
  })

  test('does not report a line with no newline again after a restart', function* ({ agent, path, start, runInRow }) {
    yield* runInRow(function* () {
      yield* start({ path }, { pattern: 'listening' })
      appendFileSync(path, 'listening on 8123')
      yield* advancePastPoll
    })
    appendFileSync(path, ' (tls)\n')
    yield* runInRow(function* () {
      yield* advancePastPoll
    })
    expect(agent.receivedTexts).toEqual([expect.stringMatching(/\| listening on 8123$/)])
  })

  test('keeps its id and its match count across a restart', function* ({ agent, path, start, runInRow }) {
    let id
    yield* runInRow(function* () {
      id = (yield* start({ path }, { pattern: 'error' })).id
      appendFileSync(path, 'error one\nerror two\n')
      yield* advancePastPoll
    })
    appendFileSync(path, 'error three\n')
    yield* runInRow(function* () {
      yield* advancePastPoll
      expect(agent.receivedTexts.at(-1)).toMatch(new RegExp(`${id} "d".*: 1 matching line\n\\| error three$`))
      expect((yield* getRecord(id)).monitor.matches).toBe(3)
    })
  })

  test('has its job by the first step after a restart', function* ({ agent, host, path, start, runInRow }) {
    const listRunningIds = () => host.own.filter(({ status }) => status === 'running').map(({ id }) => id)
    let id
    yield* runInRow(function* () {
      id = (yield* start({ path }, { pattern: 'error' })).id
    })
    agent.sessions.states.set('s1', 'stored')
    yield* runInRow(function* () {
      expect(listRunningIds()).toEqual([])
      yield* agent.step()
      expect(listRunningIds()).toEqual([id])
    })
  })

  test('reads its backlog before a timeout that has passed, in one wake', function* ({ agent, path, start, runInRow }) {
    yield* runInRow(function* () {
      yield* start({ path }, { pattern: 'done', timeoutMs: 60_000 })
    })
    appendFileSync(path, `DONE early\n${'an ordinary line of a log\n'.repeat(100_000)}DONE late\n`)
    yield* advanceClock('1 hour')
    yield* runInRow(function* () {
      yield* advancePastPoll
    })
    expect(agent.receivedTexts).toEqual([
      expect.stringMatching(/2 matching lines; the monitor timed out.*\n\| DONE early\n\| DONE late/),
    ])
  })

  test('reports one silence once, also across a restart', function* ({ agent, path, start, runInRow }) {
    appendFileSync(path, 'an unfinished line')
    yield* runInRow(function* () {
      yield* start({ path }, { silenceMs: 2000 })
      yield* advancePastPoll
    })
    yield* runInRow(function* () {
      yield* advancePastPoll
      expect(agent.wakes).toBe(1)
      appendFileSync(path, ' goes on\n')
      yield* advancePastPoll
      expect(agent.wakes).toBe(2)
    })
  })

  test('knows when an old log was last written, and counts a silence from the call', function* ({
    agent,
    path,
    start,
    runInRow,
  }) {
    yield* TestClock.setTime(7_200_000)
    utimesSync(path, 3600, 3600)
    yield* runInRow(function* () {
      const { id } = yield* start({ path }, { silenceMs: 60_000 })
      expect((yield* getRecord(id)).lastOutputAt).toBe(3_600_000)
      yield* advancePastPoll
      expect(agent.receivedTexts).toEqual([])
    })
  })

  test('passes to the parent of a subagent that has finished, for good', function* ({
    agent,
    host,
    path,
    start,
    runInRow,
    readStored,
  }) {
    const { sessions } = agent
    sessions.parents.set('child', 's1')
    yield* runInRow(function* () {
      yield* start({ path }, { pattern: 'error' }, 'child')
      host.own[0].cancel('teardown')
      sessions.states.set('child', 'stored')
      yield* sessions.emit({ type: 'unloaded', session: 'child' })
      yield* waitForIdle
    })
    sessions.states.set('child', 'loaded')
    yield* runInRow(function* () {
      expect(host.own.map(({ session }) => session)).toEqual(['child', 's1', 's1'])
      host.own[2].cancel('kill')
      yield* waitForIdle
    })
    expect(readStored()).toEqual([])
  })

  test('ends with the deletion of its session', function* ({ agent, path, start, runInRow, readStored }) {
    yield* runInRow(function* () {
      yield* start({ path }, { pattern: 'error' })
      yield* agent.sessions.emit({ type: 'deleted', session: 's1' })
      yield* waitForIdle
    })
    expect(readStored()).toEqual([])
  })

  test('is left to another live host, and taken over when that has gone', function* ({
    agent,
    host,
    path,
    start,
    runInRow,
    readStored,
  }) {
    yield* runInRow(function* () {
      yield* start({ path }, { pattern: 'error' })
    })
    readStored()[0].hostId = 'other'
    const hosts = (yield* RecordDirectories).open({ path: 'longrun/hosts', version: 1, schema: HostRecord })
    yield* hosts.put('other', { version: 1, pid: OTHER_HOST_PID, renewedAt: 0 })
    appendFileSync(path, 'error one\n')
    yield* runInRow(function* () {
      yield* advancePastPoll
      expect([host.own.length, agent.wakes]).toEqual([1, 0])
      yield* hosts.remove('other')
      yield* Effect.andThen(advanceClock('1 minute'), advancePastPoll)
      expect([host.own.length, agent.wakes]).toEqual([2, 1])
    })
  })
})

describe('a monitor on a URL', () => {
  const url = 'http://localhost:3000/'

  test('reports each change with its status, also one during a restart', function* ({
    agent,
    server,
    start,
    runInRow,
  }) {
    yield* runInRow(function* () {
      yield* start({ url }, {})
      for (const result of [
        { state: 'up', status: 200 },
        { state: 'up', status: 404 },
        { state: 'down', status: 503 },
      ]) {
        server.result = result
        yield* advancePastPoll
      }
    })
    server.result = { state: 'up', status: 302 }
    yield* runInRow(function* () {
      yield* advancePastPoll
    })
    expect(agent.receivedTexts.map((text) => /3000\/: (.*)$/.exec(text)[1])).toEqual([
      'it is up (status 200)',
      'it is down (status 503)',
      'it is up (status 302)',
    ])
  })

  test('waits for up with once, unless it is up already', function* ({ agent, server, start, runInRow, readStored }) {
    yield* runInRow(function* () {
      yield* start({ url }, { once: true })
      server.result = { state: 'up', status: 200 }
      yield* advancePastPoll
      expect((yield* start({ url }, { once: true })).id).toBeUndefined()
    })
    expect([agent.receivedTexts, readStored()]).toEqual([
      [expect.stringMatching(/it is up \(status 200\), and the monitor has ended$/)],
      [],
    ])
  })

  test('counts towards the limit of the host, which tells only its owners to end one', function* ({ start, runInRow }) {
    yield* runInRow(function* () {
      for (let index = 0; index < 200; index++) yield* start({ url }, { description: `${index}` })
      expect((yield* Effect.flip(start({ url }, {}))).message).toMatch(
        /across all sessions.*has 200: end one with job_kill/,
      )
      expect((yield* Effect.flip(start({ url }, {}, 's2'))).message).not.toContain('job_kill')
    })
  })
})
