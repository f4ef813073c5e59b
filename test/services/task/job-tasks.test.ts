import { describe, expect, it } from '@effect/vitest'
import * as Effect from 'effect/Effect'
import * as TestClock from 'effect/testing/TestClock'
import { renderInspectResult } from '../../../src/domain/task/inspect-text.ts'
import { createOutputBuffer } from '../../../src/services/output/output-buffer.ts'
import { openOutputView } from '../../../src/services/output/output-view.ts'
import { ScrollbackBudget, createScrollbackBudget } from '../../../src/services/output/scrollback-budget.ts'
import { inspectTasks } from '../../../src/services/task/inspect.ts'
import { TaskRegistry } from '../../../src/services/task/task-registry.ts'
import { advanceClock, waitForIdle } from '../../support/wait-for-idle.ts'
import { runWithTestClock } from '../../support/fake-machine.ts'
import { withJobFixture } from '../../support/job-fixture.ts'

const inspect = (query, session = 's1') => runWithTestClock(inspectTasks(query, session))
const formatNumberedLines = (count) => Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join('')
const HOUR = 3_600_000

describe('job_inspect', () => {
  for (const [name, home] of [
    ['CR', '\r'],
    ['ESC[H', '\x1b[H'],
  ]) {
    it.effect(
      `shows 10,000 frames redrawn with ${name} as one line and a percentage`,
      withJobFixture(function* ({ jobs }) {
        const job = jobs.run()
        yield* waitForIdle
        for (let frame = 1; frame <= 10_000; frame++) {
          job.print(`${home}Downloading ${String(Math.floor(frame * 0.0037)).padStart(3)}% [=====>    ]`)
        }
        const result = yield* inspect({ id: job.id })
        expect(result.tail).toEqual(['Downloading  37% [=====>    ]'])
        expect(renderInspectResult(result)).toContain('progress 37%')
      }),
    )
  }

  for (const [name, piece] of [
    ['only CR', 'frame one\r'],
    ['no line end', 'xxxxxxxxxx'],
  ]) {
    it.effect(
      `shows 10 MB with ${name} as one short line`,
      withJobFixture(function* ({ jobs }) {
        const job = jobs.run()
        for (let sent = 0; sent < 200; sent++) {
          yield* waitForIdle
          job.print(piece.repeat(5000))
        }
        const { tail } = yield* inspect({ id: job.id })
        expect(tail).toHaveLength(1)
        expect(tail[0].length).toBeLessThan(550)
      }),
    )
  }

  it.effect(
    'gives an ETA once a bar has moved for a while',
    withJobFixture(function* ({ jobs }) {
      const job = jobs.run()
      for (let step = 1; step <= 20; step++) {
        job.print(`[${step}/100] Building CXX object main.o\n`)
        yield* advanceClock(1000)
      }
      const result = yield* inspect({ id: job.id, tail: 0 })
      expect(result.tasks[0].etaMs / 1000).toBeCloseTo(80, -1)
      expect(renderInspectResult(result)).toMatch(/progress 20% \(60%\/min, ETA 1m \d\ds\)/)
    }),
  )

  it.effect(
    'keeps the count and the newest 2,000 lines, and says that an older page was dropped',
    withJobFixture(function* ({ jobs }) {
      const job = jobs.run()
      job.print(formatNumberedLines(5000))
      expect((yield* inspect({ id: job.id, offset: 100 })).tail[0]).toBe('line 3001')
      const older = yield* inspect({ id: job.id, offset: 101 })
      expect(older).toMatchObject({ totalLines: 5000, tail: [], reason: expect.stringContaining('dropped') })
    }),
  )

  it.effect(
    'gives the outcome and the last lines of a job that has just ended, and marks lost output',
    withJobFixture(function* ({ jobs }) {
      const job = jobs.run()
      job.print('half a li')
      job.print('no such file', { channel: 'stderr', gapBefore: true })
      job.end({ outcome: 'failed', exitCode: 2 }, 0)
      expect(yield* inspect({ id: ` ${job.id} ` })).toMatchObject({
        tasks: [{ status: 'failed', exitCode: 2, verdict: 'finished', settled: true }],
        tail: ['half a li', '[some output is missing here]', 'no such file'],
      })
    }),
  )

  it.effect(
    "lists and shows only the session's own jobs",
    withJobFixture(function* ({ jobs }) {
      const mine = jobs.run()
      const theirs = jobs.run({ session: 's2' })
      jobs.run({ kind: 'monitor' })
      expect((yield* inspect({ id: ' ' })).tasks.map(({ id }) => id)).toEqual([mine.id])
      expect((yield* Effect.flip(inspect({ id: theirs.id }))).message).toContain('another session')
      expect((yield* Effect.flip(inspect({ id: 'bash-77' }))).message).toContain('"bash-77"')
    }),
  )
})

describe('a silent job', () => {
  it.effect(
    'has been silent since its start if it never printed, and gets the buffering hint',
    withJobFixture(function* ({ jobs }) {
      const job = jobs.run()
      yield* Effect.andThen(waitForIdle, TestClock.adjust(45_000))
      expect((yield* inspect({ id: job.id })).tasks[0]).toMatchObject({
        verdict: 'silent',
        silenceMs: 45_000,
        activity: 'unmeasured',
        note: expect.stringMatching(/no output seen.*not measured.*buffer/),
      })
    }),
  )

  for (const [load, activity] of [
    [1, 'working'],
    [0, 'idle'],
  ]) {
    it.effect(
      `reads as ${activity}, raises no notice, and is sampled only when inspected`,
      withJobFixture(function* (fixture) {
        fixture.machine.load = load
        const job = fixture.jobs.run({ pid: 50 })
        job.print('Username: ')
        yield* Effect.andThen(waitForIdle, TestClock.adjust(HOUR))
        expect(fixture.machine.sampleCount).toBe(0)
        expect((yield* inspect({ id: job.id })).tasks[0]).toMatchObject({ verdict: 'silent-long', activity })
        expect(fixture.queue.posted).toEqual([])
      }),
    )
  }

  it.effect(
    'is listed at once, gains its activity in the background, and loses it when it prints',
    withJobFixture(function* ({ jobs }) {
      const job = jobs.run({ pid: 50 })
      const activity = Effect.map((yield* TaskRegistry).list('s1'), ([record]) => record.activity?.state)
      yield* Effect.andThen(waitForIdle, TestClock.adjust(40_000))
      expect(yield* activity).toBeUndefined()
      yield* advanceClock(2000)
      expect(yield* activity).toBe('idle')
      job.print('back\n')
      yield* advanceClock(1500)
      expect(yield* activity).toBeUndefined()
    }),
  )

  for (const jump of [17 * HOUR, -HOUR]) {
    it.effect(
      `keeps its true ages when the wall clock jumps ${jump / HOUR} h`,
      withJobFixture(function* (fixture) {
        const job = fixture.jobs.run()
        yield* advanceClock(2000)
        job.print('tick\n')
        yield* advanceClock(3000)
        fixture.machine.wallJumpMs = jump
        expect((yield* inspect({})).tasks).toMatchObject([{ verdict: 'active', silenceMs: 3000, elapsedMs: 5000 }])
        job.end({ outcome: 'succeeded' }, 5000 + jump)
        expect((yield* inspect({})).tasks).toMatchObject([{ elapsedMs: 5000 }])
      }),
    )
  }
})

describe('output views', () => {
  it.effect('share one byte cap, and release their share when they close', () =>
    Effect.gen(function* () {
      const getFirstRetained = (view) => Effect.map(view.lines(0, 1500), ({ first }) => first)
      const filledView = Effect.suspend(() => {
        const buffer = createOutputBuffer()
        buffer.append({ text: formatNumberedLines(1500), channel: 'stdout' })
        buffer.end({ outcome: 'succeeded' })
        return openOutputView(buffer.source)
      })
      const pair = Effect.all([filledView, filledView]).pipe(Effect.flatMap(Effect.forEach(getFirstRetained)))
      expect(Math.min(...(yield* Effect.scoped(pair)))).toBeGreaterThan(0)
      expect(yield* Effect.flatMap(filledView, getFirstRetained)).toBe(0)
    }).pipe(Effect.provideService(ScrollbackBudget, createScrollbackBudget(40_000))),
  )

  it.effect('show an outage until output resumes, and a stall in their timeline', () =>
    Effect.gen(function* () {
      const buffer = createOutputBuffer()
      buffer.append({ text: 'one\n', channel: 'stdout' })
      const view = yield* openOutputView(buffer.source)
      buffer.report('ssh: refused')
      yield* advanceClock(3000)
      expect(yield* view.facts).toMatchObject({ readError: 'ssh: refused', lastLine: 'one' })
      expect((yield* view.timeline).amounts).toEqual([4, 0, 0, 0])
      buffer.append({ text: 'two\n', channel: 'stdout' })
      yield* waitForIdle
      expect(yield* view.facts).toEqual({ lineCount: 2, lastLine: 'two', lastOutputAt: 3000, lastContentAt: 3000 })
    }),
  )
})
