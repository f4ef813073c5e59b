import { describe, expect, it } from '@effect/vitest'
import * as Clock from 'effect/Clock'
import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import { toEnding } from '../../../src/domain/tmon/task.ts'
import { TaskRegistry } from '../../../src/services/task/task-registry.ts'
import { createMonitorFixture } from '../../support/monitor-fixture.ts'
import { advanceClock, waitForIdle } from '../../support/wait-for-idle.ts'

const toWord = (number) => number.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit])

const test = (name, body) =>
  it.effect(name, () => {
    const fixture = createMonitorFixture()
    return Effect.provide(
      Effect.gen(() => body({ ...fixture, job: fixture.host.run() })),
      Layer.provideMerge(fixture.row, fixture.core),
    )
  })

describe('a monitor', () => {
  test('wakes at most 12 times for a day of one warning, keeps the count, and wakes for a fatal line', function* ({
    agent,
    job,
    start,
  }) {
    yield* start(job, { pattern: 'warn|fatal' })
    for (let tick = 1; tick <= 4320; tick++) {
      job.print(`${new Date(tick * 20_000).toISOString()} WARN retry ${tick}\n`)
      if (tick === 23 * 180) {
        job.print('FATAL out of memory\n')
        yield* advanceClock(100)
        expect(agent.receivedTexts.at(-1)).toContain('| FATAL out of memory')
      }
      yield* advanceClock('20 seconds')
    }
    job.end({ outcome: 'succeeded' })
    yield* waitForIdle
    const repeats = [...agent.receivedTexts.join().matchAll(/\[(\d+) repeats?,/g)].reduce(
      (sum, [, count]) => sum + Number(count),
      0,
    )
    // The second line is shown too, since its number is not yet known to be a counter.
    expect([repeats, agent.receivedTexts.join().match(/WARN retry [12]\b/g).length]).toEqual([4318, 2])
    expect(agent.wakes).toBeLessThanOrEqual(12)
  })

  test('costs nothing while a job prints no match for ten minutes', function* ({ agent, job, start }) {
    yield* start(job, { pattern: 'error', timeoutMs: 2 ** 31 })
    for (let minute = 0; minute < 10; minute++) {
      job.print('compiling\n')
      yield* advanceClock('1 minute')
    }
    expect(agent.receivedTexts).toEqual([])
  })

  test('keeps the first of 401 lines, and counts the cut', function* ({ agent, job, start }) {
    yield* start(job, { pattern: 'error' })
    job.print(
      [
        'error: root cause',
        ...Array.from({ length: 400 }, (_, n) => `error in module ${toWord(n)} ${'.'.repeat(40)}`),
        '',
      ].join('\n'),
    )
    yield* advanceClock(100)
    const [text] = agent.receivedTexts
    expect(text).toMatch(/401 matching lines\n\| error: root cause\n/)
    expect(text.match(/^\| /gm).length + Number(/\[(\d+) lines left out\]/.exec(text)[1])).toBe(401)
    expect(text).toContain(`module ${toWord(399)} `)
  })

  test('slows down in a flood of new lines, so that a later fatal line still wakes', function* ({ agent, job, start }) {
    yield* start(job, { pattern: 'error|fatal' })
    for (let tick = 0; tick < 600; tick++) {
      job.print(Array.from({ length: 20 }, (_, n) => `error ${toWord(tick * 20 + n)}\n`).join(''))
      yield* advanceClock(100)
    }
    yield* advanceClock('10 minutes')
    expect(agent.wakes).toBeLessThanOrEqual(8)
    job.print('FATAL\n')
    yield* advanceClock('1 minute')
    expect(agent.receivedTexts.at(-1)).toMatch(/\| FATAL$/)
  })

  test('matches an error between progress frames', function* ({ agent, job, start }) {
    yield* start(job, { pattern: '^error' })
    for (const home of ['\r', '\x1b[H'])
      job.print(`${`${home}42%`.repeat(5000)}${home}error ${home.length > 1 ? 'b' : 'a'}${`${home}43%`.repeat(5000)}`)
    yield* advanceClock(100)
    expect(agent.receivedTexts).toEqual([expect.stringMatching(/\| error a\n\| error b$/)])
  })

  test('states lost output, and matches no fragment of it', function* ({ agent, job, start }) {
    yield* start(job, { pattern: 'error' })
    job.print('an err')
    job.print('or, or half an error\nfine\n', { gapBefore: true })
    yield* advanceClock(100)
    expect(agent.receivedTexts).toEqual([expect.stringMatching(/it may miss matches\nOutput was lost once/)])
  })

  test('states later losses too, at growing intervals', function* ({ agent, job, start }) {
    yield* start(job, { pattern: 'error' })
    for (let minute = 0; minute < 60; minute++) {
      job.print('fine\n', { gapBefore: true })
      yield* advanceClock('1 minute')
    }
    const losses = agent.receivedTexts.map((text) => /Output was lost (once|\d+ times)/.exec(text)[1])
    expect(losses).toEqual(['once', '10 times', '40 times'])
  })

  test('wakes for a target that was killed, unless that was asked for', function* ({ agent, host, job, start }) {
    const crashed = host.run()
    for (const target of [job, crashed]) yield* start(target, { pattern: 'error' })
    job.end({ outcome: 'cancelled', wasAskedFor: true })
    yield* waitForIdle
    expect(agent.wakes).toBe(0)
    crashed.end(toEnding({ status: 'killed' }))
    yield* waitForIdle
    expect(agent.receivedTexts).toEqual([expect.stringContaining('such as a crash')])
  })

  test('does not end as completed when its target’s outcome is unknown', function* ({ host, job, start }) {
    yield* start(job, { pattern: 'error' })
    job.end(toEnding({ status: 'error' }))
    yield* waitForIdle
    expect(host.own[0].status).toBe('failed')
  })

  test('gives the target’s progress with a match and at its time-out', function* ({ agent, job, start }) {
    job.progress = { percent: 37, etaMs: 245_000 }
    yield* start(job, { pattern: 'error', timeoutMs: 1000 })
    job.print('error\n')
    yield* advanceClock(100)
    yield* advanceClock(900)
    expect(agent.receivedTexts).toEqual([
      expect.stringContaining('| error\nTarget: progress 37% (ETA 4m 05s).'),
      expect.stringMatching(/timed out.*\nTarget: progress 37%/),
    ])
  })

  test('takes an id in capitals or full width', function* ({ agent, job, start }) {
    yield* start({ id: 'BASH-１' }, { pattern: 'error' })
    job.print('error\n')
    yield* advanceClock(100)
    expect(agent.receivedTexts).toEqual([expect.stringContaining('on bash-1: 1 matching line')])
  })

  test('drops its pending batch when it is killed, and leaves the target alone', function* ({
    agent,
    host,
    job,
    start,
  }) {
    const { id } = yield* start(job, { pattern: 'error' })
    job.print('error\n')
    yield* waitForIdle
    host.own[0].cancel('kill')
    yield* advanceClock('1 minute')
    expect([agent.receivedTexts, host.own[0].status, job.ending]).toEqual([[], 'killed', undefined])
    const { record } = yield* (yield* TaskRegistry).find(id, 's1')
    expect(yield* record).toMatchObject({ ending: { outcome: 'cancelled' }, monitor: { matches: 1 } })
  })

  test('wakes for a severe line and for a first match, although warnings used up their share', function* ({
    agent,
    host,
    job,
    start,
  }) {
    const other = host.run()
    yield* start(job, { pattern: 'warn|memory' })
    yield* start(other, { pattern: 'finished' })
    for (let index = 0; index < 19; index++) {
      job.print(`WARN option ${toWord(index)} is unused\n`)
      yield* advanceClock('2 seconds')
    }
    for (const [target, line] of [
      [job, 'CUDA out of memory'],
      [other, 'finished'],
    ]) {
      target.print(`${line}\n`)
      yield* advanceClock(200)
      expect(agent.receivedTexts.at(-1)).toContain(`| ${line}`)
    }
  })

  test('replaces the monitor with the same target and description, unless the call is invalid', function* ({
    agent,
    host,
    job,
    start,
  }) {
    const first = yield* start(job, { pattern: 'alpha' })
    yield* Effect.flip(start(job, { pattern: '(' }))
    expect(host.own[0].status).toBe('running')
    expect((yield* start(job, { pattern: 'beta' })).replacedIds).toEqual([first.id])
    job.print('alpha\nbeta\n')
    yield* advanceClock(100)
    expect([host.own[0].status, ...agent.receivedTexts]).toEqual([
      'killed',
      expect.stringMatching(/1 matching line\n\| beta$/),
    ])
  })

  test('reports an ending once, however many monitors watch it', function* ({ agent, job, start }) {
    yield* start(job, { description: 'quiet', pattern: 'never', wake: false })
    for (const pattern of ['never', 'error', 'nothing']) yield* start(job, { description: pattern, pattern })
    job.print('error\n')
    job.end({ outcome: 'failed', exitCode: 2 })
    yield* advanceClock(100)
    yield* agent.userSpeaks
    expect(
      agent.receivedTexts
        .join()
        .match(/the target failed|last lines|1 matching line/g)
        .toSorted(),
    ).toEqual(['1 matching line', 'last lines', 'the target failed'])
  })

  test('does not wake for a match that job_output returned', function* ({ agent, job, start }) {
    yield* start(job, { pattern: 'error' })
    job.print('error one\n')
    job.readByModel('error one\n')
    yield* advanceClock('1 minute')
    expect(agent.wakes).toBe(0)
  })

  test('raises attention for a match, but not for an awaited success', function* ({ job, start }) {
    const registry = yield* TaskRegistry
    const ids = []
    for (const [pattern, once] of [
      ['warn', false],
      ['ready', true],
      ['error', true],
    ])
      ids.push((yield* start(job, { description: pattern, pattern, once })).id)
    job.print('warn\nready\nerror\n')
    yield* advanceClock(200)
    const records = yield* Effect.forEach(ids, (id) => Effect.flatMap(registry.find(id, 's1'), ({ record }) => record))
    expect(records.map(({ attention }) => attention?.cause)).toEqual(['matched', undefined, 'matched'])
  })

  test('reports the progress that its pattern reads, and matches no line for it', function* ({ agent, job, start }) {
    expect((yield* Effect.flip(start(job, { progress: 'step (\\d)' }))).message).toContain(
      'named groups current and total',
    )
    job.print('of 8\nstep 1\n')
    yield* start(job, { progress: 'step (?<current>\\d)|of (?<total>\\d)' })
    job.print('step 2\rstep 3\nstep 4')
    yield* advanceClock('1 minute')
    expect([job.reports, agent.receivedTexts]).toEqual([[{ current: 1, total: 8 }, { current: 3 }], []])
  })

  test('takes a spinner for silence, and reports again after new content', function* ({ agent, job, start }) {
    const printFrames = Effect.fnUntraced(function* () {
      for (let second = 0; second < 30; second++) {
        job.print('\r|')
        job.lastOutputAt = yield* Clock.currentTimeMillis
        yield* advanceClock('1 second')
      }
    })
    job.lastContentAt = 0
    yield* start(job, { silenceMs: 10_000 })
    yield* printFrames()
    expect(agent.receivedTexts).toEqual([expect.stringContaining('silent for 10s')])
    job.lastContentAt = yield* Clock.currentTimeMillis
    yield* printFrames()
    expect(agent.wakes).toBe(2)
  })

  it.effect('says so, without a wake, when its row is turned off', () => {
    const { agent, host, row, core, start } = createMonitorFixture()
    return Effect.gen(function* () {
      yield* Effect.provide(start(host.run(), { pattern: 'error' }), row)
      yield* waitForIdle
      expect([agent.wakes, host.own[0].status]).toEqual([0, 'killed'])
      yield* agent.userSpeaks
      expect(agent.receivedTexts[0]).toContain('reloaded or turned off')
    }).pipe(Effect.provide(core))
  })
})
