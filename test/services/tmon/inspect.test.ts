import { describe, expect, it } from '@effect/vitest'
import * as Effect from 'effect/Effect'
import * as TestClock from 'effect/testing/TestClock'
import { renderInspectResult } from '../../../src/domain/task/inspect-text.ts'
import { inspectTmon, getTmonStatus } from '../../../src/services/tmon/inspect.ts'
import { MAX_EVENT_BYTES } from '../../../src/services/tmon/streams.ts'
import { MAX_OPEN_LOGS } from '../../../src/services/tmon/logs.ts'
import { runWithTestClock } from '../../support/fake-machine.ts'
import { withTmonFixture } from '../../support/tmon-fixture.ts'
import { readRecording } from '../../support/tmon.ts'

const id = '0a1b2c3d'
const inspect = (query = {}) => runWithTestClock(inspectTmon(query))
const createLines = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => `line ${from + index}`)
const colorLines = (lines) => lines.map((line) => `\x1b[32m${line}\x1b[0m\r\n`)
const createReply = (status, text) => () => ({ status, text: async () => text })

describe('tmon_tasks on recorded tasks', () => {
  const inspectRecording = Effect.fnUntraced(function* (tmon, name) {
    const task = tmon.replay(name)
    yield* TestClock.setTime((task.endedAt ?? task.startedAt) + 5000)
    return yield* inspect({ id: task.id.toUpperCase() })
  })

  it.effect(
    'loses no output although seq goes backwards, and gives every field',
    withTmonFixture(function* ({ tmon }) {
      expect(yield* inspectRecording(tmon, 'task-progress-done')).toEqual({
        reachable: true,
        port: 4000,
        tail: ['one', 'two', 'three'],
        tailOffset: 0,
        totalLines: 3,
        page: 1,
        pageCount: 1,
        whole: true,
        truncated: false,
        tasks: [
          expect.objectContaining({
            id: 'c5f0f3d9',
            status: 'success',
            verdict: 'finished',
            settled: true,
            exitCode: 0,
            elapsedMs: 3906,
            outputLines: 3,
            lastPct: 100,
            lastStage: 'done',
            lastMessage: 'compiling',
          }),
        ],
      })
      expect(tmon.requests.filter((path) => path.includes('events'))).toEqual([])
    }),
  )

  it.effect(
    'gives a killed task no exit code',
    withTmonFixture(function* ({ tmon }) {
      const result = yield* inspectRecording(tmon, 'task-killed')
      expect(result.tasks[0].status).toBe('killed')
      expect(JSON.stringify(result)).not.toMatch(/exit ?code/i)
    }),
  )

  it.effect(
    'ignores a reported percentage of 250',
    withTmonFixture(function* ({ tmon }) {
      expect((yield* inspectRecording(tmon, 'progress-unchecked')).tasks[0]).not.toHaveProperty('lastPct')
    }),
  )

  it.effect(
    'lists the newest first, with counts that ignore the filter',
    withTmonFixture(function* ({ tmon }) {
      for (const task of readRecording('tasks-list').body.tasks) tmon.tasks.set(task.id, task)
      const result = yield* inspect({ status: 'failed', limit: 1 })
      expect(result).toMatchObject({ total: 16, matched: 2, tasks: [{ id: '285a2516', exitCode: 127 }] })
      expect(renderInspectResult(result).split('\n')[0]).toBe(
        '16 tasks (6 success, 2 failed, 4 killed, 4 error); 2 with that status, the newest 1 shown.',
      )
    }),
  )
})

describe("a tmon task's silence", () => {
  it.effect(
    'counts from its start if it never printed, and ends with a progress report',
    withTmonFixture(function* ({ tmon }) {
      tmon.start({ id, startedAt: 0 })
      yield* TestClock.adjust(130_000)
      expect((yield* inspect({ id })).tasks).toMatchObject([{ verdict: 'silent-long', silenceMs: 130_000 }])
      tmon.emit(id, [{ type: 'progress', ts: 129_000, pct: 37, msg: 'copying' }])
      expect((yield* inspect({ id })).tasks).toMatchObject([{ verdict: 'active', silenceMs: 1000, lastPct: 37 }])
    }),
  )

  for (const hours of [17, -1]) {
    it.effect(
      `is not thrown off when the wall clock jumps ${hours} h`,
      withTmonFixture(function* (fixture) {
        fixture.tmon.start({ id, startedAt: 0 })
        yield* TestClock.adjust(60_000)
        yield* inspect({ id })
        fixture.tmon.print(id, 60_000, ['printed before the jump, and read after it'])
        yield* TestClock.adjust(4000)
        fixture.machine.wallJumpMs = hours * 3_600_000
        const [task] = (yield* inspect({ id })).tasks
        expect(task).toMatchObject({ verdict: 'active', elapsedMs: 64_000 })
        expect(task.silenceMs).toBeLessThanOrEqual(4000)
      }),
    )
  }
})

describe("a tmon task's log", () => {
  it.effect(
    'of 120,000 events has its last line, its oldest page and any between, and is read only once',
    withTmonFixture(function* (fixture) {
      fixture.tmon.start({ id, startedAt: 0 })
      fixture.tmon.print(id, 0, colorLines(createLines(1, 120_000)))
      const size = fixture.files.get(`/tmon/tasks/${id}/stream.jsonl`).length
      const page = (offset) => Effect.map(inspectTmon({ id, offset }), ({ tail }) => tail)
      expect(yield* page(1)).toEqual(createLines(119_981, 120_000))

      fixture.bytesRead = 0
      for (const offset of [6000, 5999, 3000, 101, 100]) {
        expect(yield* page(offset)).toEqual(createLines(120_001 - 20 * offset, 120_020 - 20 * offset))
      }
      expect(fixture.bytesRead).toBeLessThan(size / 5)

      fixture.bytesRead = 0
      fixture.tmon.print(id, 0, ['the end\r\n'])
      expect((yield* page(1)).at(-1)).toBe('the end')
      expect(fixture.bytesRead).toBeLessThan(200)
    }),
  )

  it.effect(
    'waits for an incomplete last line, even one cut inside a character',
    withTmonFixture(function* ({ tmon }) {
      const event = Buffer.from(`${JSON.stringify({ type: 'output', ts: 0, data: '完成' })}\n`)
      tmon.start({ id, startedAt: 0 })
      tmon.write(id, event.subarray(0, -5))
      expect((yield* inspect({ id })).tail).toEqual([])
      tmon.write(id, event.subarray(-5))
      expect((yield* inspect({ id })).tail).toEqual(['完成'])
    }),
  )

  it.effect(
    'marks a damaged or enormous event, and goes on',
    withTmonFixture(function* ({ tmon }) {
      tmon.start({ id, startedAt: 0 })
      tmon.write(id, '{"type":"outp\n')
      tmon.print(id, 0, [`${'\r'.repeat(200_000)}long\r\n`, 'x'.repeat(MAX_EVENT_BYTES), 'after'])
      const gap = '[some output is missing here]'
      expect((yield* inspect({ id })).tail).toEqual([gap, 'long', gap, gap, 'after'])
    }),
  )

  it.effect(
    'is read again when its file was replaced by a shorter one',
    withTmonFixture(function* ({ tmon, files }) {
      tmon.start({ id, startedAt: 0 })
      tmon.print(id, 0, colorLines(createLines(1, 5)))
      yield* inspect({ id })
      files.delete(`/tmon/tasks/${id}/stream.jsonl`)
      tmon.print(id, 0, ['new'])
      expect((yield* inspect({ id })).tail).toEqual(['new'])
    }),
  )

  it.effect(
    'is closed after many others, but not while it is in use',
    withTmonFixture(function* (fixture) {
      const countBytesRead = Effect.fnUntraced(function* (task) {
        fixture.bytesRead = 0
        expect((yield* inspectTmon({ id: task })).tail).toEqual(['hello'])
        return fixture.bytesRead
      })
      const ids = Array.from({ length: MAX_OPEN_LOGS + 10 }, (_, index) => String(10_000_000 + index))
      for (const task of ids) {
        fixture.tmon.start({ id: task, startedAt: 0 })
        fixture.tmon.print(task, 0, ['hello'])
        fixture.tmon.end(task, 0, 'success', 0)
        yield* countBytesRead(task)
      }
      expect(yield* countBytesRead(ids[0])).toBe(0)
      yield* TestClock.adjust(60_000)
      expect(yield* countBytesRead(ids[0])).toBe(0)
      expect(yield* countBytesRead(ids[1])).toBeGreaterThan(0)
    }),
  )

  it.effect(
    'answers a page that does not exist with the task and the valid range',
    withTmonFixture(function* ({ tmon }) {
      tmon.start({ id, startedAt: 0 })
      tmon.print(id, 0, colorLines(createLines(1, 150)))
      const result = yield* inspect({ id, offset: 0 })
      expect(result).toMatchObject({ tasks: [{ id }], reason: expect.stringContaining('8 (oldest)') })
      expect(result).not.toHaveProperty('tail')
    }),
  )
})

describe('tmon failures', () => {
  for (const unknown of ['deadbeef', '../../etc']) {
    it.effect(
      `names the unknown id ${unknown}, and is no outage`,
      withTmonFixture(function* ({ tmon }) {
        const reason = expect.stringContaining(unknown)
        expect(yield* inspect({ id: unknown })).toEqual({ reachable: true, port: 4000, tasks: [], reason })
        expect(tmon.requests.join()).not.toContain('..')
      }),
    )
  }

  it.effect(
    'probes no port when there is no port file',
    withTmonFixture(function* ({ tmon, files }) {
      expect(yield* getTmonStatus).toEqual({ reachable: true, port: 4000, version: '0.1.1' })
      files.delete('/tmon/port')
      const down = { reachable: false, port: null, reason: expect.stringContaining('not running') }
      expect(yield* inspect()).toEqual({ ...down, tasks: [] })
      expect(yield* getTmonStatus).toEqual({ ...down, version: null, reasonCode: 'notRunning' })
      expect(tmon.requests).toHaveLength(1)
    }),
  )

  for (const [failure, fetch, reason, reasonCode] of [
    [
      'a refused connection',
      () => Promise.reject(new Error('x', { cause: new Error('ECONNREFUSED') })),
      /ECONNREF/,
      'noConnection',
    ],
    ['no answer', () => new Promise(() => {}), /within 1.5 s/, 'timeout'],
    ['a server error', createReply(500, '{}'), /HTTP 500/, 'httpStatus'],
    ['a web page', createReply(200, '<html>'), /unexpected shape/, 'badReply'],
    ['other JSON', createReply(200, '{"tasks":[{"id":1}],"task":null}'), /unexpected shape/, 'badReply'],
    ["another server's 404", createReply(404, 'Not Found'), /unexpected shape|HTTP 404/, 'httpStatus'],
  ]) {
    it.effect(
      `gives a reason for ${String(failure)}`,
      withTmonFixture(function* (fixture) {
        fixture.fetch = fetch
        const down = { reachable: false, port: 4000, tasks: [], reason: expect.stringMatching(reason) }
        expect([yield* inspect(), yield* inspect({ id })]).toEqual([down, down])
        expect(yield* runWithTestClock(getTmonStatus)).toMatchObject({ port: 4000, reasonCode })
      }),
    )
  }
})
