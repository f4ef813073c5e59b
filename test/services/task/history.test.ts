import { expect, it } from '@effect/vitest'
import * as Clock from 'effect/Clock'
import * as Effect from 'effect/Effect'
import { HISTORY_RETENTION_MS, MAX_HISTORY_TASKS, selectExpiredKeys } from '../../../src/domain/task/history.ts'
import { openTaskTarget } from '../../../src/services/monitor/task-target.ts'
import { inspectTasks } from '../../../src/services/task/inspect.ts'
import { MAX_ENDED_TASKS } from '../../../src/services/task/task-registry.ts'
import { createJobFixture, createTestTask } from '../../support/job-fixture.ts'
import { advanceClock, waitForIdle } from '../../support/wait-for-idle.ts'

const withFixture = (body) => () => Effect.gen(() => body(createJobFixture()))
const runJob = Effect.fnUntraced(function* (jobs, text, fields) {
  const job = jobs.run({ startedAt: yield* Clock.currentTimeMillis, ...fields })
  job.print(text)
  yield* advanceClock(3000)
  return job
})
const putMonitor = Effect.fnUntraced(function* (registry, record, fields) {
  const monitor = { target: 'bash-1', matches: 0, heldBack: 0, wake: true }
  yield* (yield* registry.openProvider()).put(
    createTestTask({ id: 'monitor-1', kind: 'monitor', monitor, ...record }, fields),
  )
  yield* waitForIdle
})

it.effect(
  'keeps a failed job with its last screen, and its mark until the user speaks',
  withFixture(function* ({ runHost, sessions, queue }) {
    yield* runHost(function* (jobs) {
      const job = yield* runJob(jobs, 'a.c:3: error: 缺少分号\nmake: *** [all] Error 1\n', { description: 'Build' })
      job.end({ outcome: 'failed', exitCode: 2 }, 3000)
      yield* waitForIdle
    })
    yield* runHost(function* (_, registry) {
      expect(yield* inspectTasks({ id: 'bash-1' }, 's1')).toMatchObject({
        tasks: [{ cmd: 'make', status: 'failed', exitCode: 2, elapsedMs: 3000 }],
        tail: ['a.c:3: error: 缺少分号', 'make: *** [all] Error 1'],
      })
      expect(yield* registry.list('s1')).toMatchObject([
        { description: 'Build', errorLine: 'a.c:3: error: 缺少分号', attention: { cause: 'failed' } },
      ])
      expect(yield* registry.list('s2')).toEqual([])
      yield* sessions.emit({ type: 'userSpoke', session: 's1' })
    })
    yield* runHost(function* (_, registry) {
      expect((yield* registry.list('s1'))[0].attention).toBeUndefined()
    })
    expect(queue.posted).toEqual([])
  }),
)

it.effect(
  'tells once of a job that was running at a kill, names its survivors, and wakes only as a monitor promised',
  withFixture(function* (fixture) {
    fixture.machine.processes = [{ pid: 51, name: 'python3', startTime: '1' }]
    yield* fixture.runHost(
      function* (jobs, registry) {
        yield* runJob(jobs, 'epoch 3\n', { pid: 50 })
        yield* runJob(jobs, 'listening\n')
        yield* putMonitor(registry)
      },
      { isKilled: true },
    )
    for (const _ of [1, 2]) {
      yield* fixture.runHost(function* () {
        expect((yield* inspectTasks({ id: 'bash-1' }, 's1')).tasks).toMatchObject([{ status: 'error', settled: true }])
        expect((yield* Effect.flip(openTaskTarget('s1', 'bash-1'))).message).toContain('has already ended')
      })
    }
    expect(fixture.queue.posted).toMatchObject([
      { wake: true, quoted: ['epoch 3'], remarks: [expect.stringContaining('python3 (pid 51)')] },
      { wake: false, quoted: ['listening'], headline: expect.stringContaining('ended when DSH exited') },
    ])
  }),
)

it.effect.each([
  ['s1', true],
  ['s2', false],
])('with a file monitor of session %s, the end of a job of s1 at a kill wakes: %s', ([session, wake]) =>
  withFixture(function* ({ runHost, queue }) {
    yield* runHost(
      function* (jobs, registry) {
        const monitor = { target: 'train.log', targetKind: 'file', wake: true, matches: 0, heldBack: 0 }
        const task = createTestTask({ id: 'monitor-1', kind: 'monitor', session, monitor }, { survivesRestart: true })
        yield* (yield* registry.openProvider()).put(task)
        yield* runJob(jobs, 'epoch 3\n')
      },
      { isKilled: true },
    )
    yield* runHost(function* () {})
    expect(queue.posted).toMatchObject([{ wake, quoted: ['epoch 3'] }])
  })(),
)

it.effect.each([
  [0, 1],
  [31_000, 0],
])('treats a teardown %d ms before the exit as %d shutdown', ([delayMs, expectedCount]) =>
  withFixture(function* ({ runHost, queue }) {
    yield* runHost(function* (jobs) {
      const job = yield* runJob(jobs, 'listening\n')
      job.wasTornDown = true
      job.end({ outcome: 'cancelled' }, 3000)
      job.remove()
      yield* advanceClock(delayMs)
    })
    yield* runHost(function* () {
      expect(yield* inspectTasks({ id: 'bash-1' }, 's1')).toMatchObject({
        tasks: [{ status: 'killed' }],
        tail: ['listening'],
      })
    })
    expect(queue.posted).toHaveLength(expectedCount)
  })(),
)

it.effect(
  'never wakes the session of a headless run',
  withFixture(function* ({ runHost, queue }) {
    yield* runHost(
      function* (jobs, registry) {
        yield* runJob(jobs, 'listening\n')
        yield* putMonitor(registry)
      },
      { isResident: false },
    )
    yield* runHost(() => waitForIdle)
    expect(queue.posted).toMatchObject([{ wake: false }])
  }),
)

it.effect(
  'stores a foreground command only while it runs long, or once it has moved to the background',
  withFixture(function* ({ runHost, listHistoryFiles, files }) {
    yield* runHost(function* (jobs, registry) {
      for (const durationMs of [0, 20_000]) {
        const job = yield* runJob(jobs, 'x\n', { isForeground: true })
        yield* advanceClock(durationMs)
        expect(durationMs === 0 ? files.size : listHistoryFiles().length - 1).toBe(0)
        job.end({ outcome: 'failed' })
        job.remove()
        yield* waitForIdle
        expect([...listHistoryFiles(), ...(yield* registry.list('s1'))]).toEqual([])
      }
      ;(yield* runJob(jobs, 'x\n', { isForeground: true })).promote()
      yield* waitForIdle
      expect(listHistoryFiles()).toHaveLength(1)
    })
  }),
)

it.effect(
  'serves a job that retention has released',
  withFixture(function* ({ runHost }) {
    yield* runHost(function* (jobs) {
      for (let index = 0; index <= MAX_ENDED_TASKS; index++) {
        const job = jobs.run()
        job.print(Array.from({ length: 150 }, (_, line) => `line ${line + 1}\n`).join(''))
        job.end({ outcome: 'succeeded' })
        yield* waitForIdle
      }
      expect(yield* inspectTasks({ id: 'bash-1', offset: -1 }, 's1')).toMatchObject({ tailOffset: 50, totalLines: 150 })
      expect(yield* inspectTasks({ id: 'bash-2', offset: -1 }, 's1')).toMatchObject({ tailOffset: 0, totalLines: 150 })
    })
  }),
)

it.effect(
  'gives a file monitor its unseen match again',
  withFixture(function* ({ runHost, queue }) {
    yield* runHost(function* (_, registry) {
      yield* putMonitor(registry, {}, { survivesRestart: true })
      yield* Effect.andThen(registry.raiseAttention('monitor-1', 'matched'), waitForIdle)
    })
    yield* runHost(function* (_, registry) {
      expect(yield* registry.list('s1')).toEqual([])
      yield* putMonitor(registry, {}, { survivesRestart: true })
      expect(yield* registry.list('s1')).toMatchObject([{ attention: { cause: 'matched' } }])
    })
    expect(queue.posted).toEqual([])
  }),
)

it.effect(
  'deletes a task with its session, or after seven days',
  withFixture(function* ({ runHost, sessions, listHistoryFiles }) {
    yield* runHost(function* (jobs) {
      for (const session of ['s1', 's2']) (yield* runJob(jobs, 'x\n', { session })).end({ outcome: 'failed' })
      yield* waitForIdle
      yield* sessions.emit({ type: 'deleted', session: 's2' })
      expect(listHistoryFiles()).toHaveLength(1)
      yield* advanceClock(HISTORY_RETENTION_MS + 3_600_000)
      expect(listHistoryFiles()).toEqual([])
    })
  }),
)

it('expires the oldest tasks past the count or the size cap', () => {
  const createHeaders = (count, byteCount) =>
    new Map(Array.from({ length: count }, (_, index) => [`k${index}`, { savedAt: index, record: {}, byteCount }]))
  expect(selectExpiredKeys(createHeaders(MAX_HISTORY_TASKS + 1, 1), 2000)).toEqual(['k0'])
  expect(selectExpiredKeys(createHeaders(3, 7_000_000), 2000)).toEqual(['k0'])
})
