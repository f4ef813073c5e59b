import { expect, it } from '@effect/vitest'
import * as Effect from 'effect/Effect'
import { Poller } from '../../../src/services/watch/poller.ts'
import { formatQueueRow, startWatching, createCommandProvider } from '../../support/watch-fixture.ts'

const MINUTE = 60_000
const HOUR = 60 * MINUTE

const watchOneJob = Effect.fnUntraced(function* (config = {}, provider = createCommandProvider('hpc')) {
  const answers = { squeue: formatQueueRow('1', 'RUNNING'), hpc: '1 RUNNING a' }
  const fixture = yield* startWatching({ providers: [provider], ...config }, { answers })
  yield* fixture.callTool({ jobIds: ['1'], etaMinutes: 600 })
  const countPolls = Effect.fnUntraced(function* (effect) {
    const before = fixture.commands.length
    yield* effect
    return fixture.commands.length - before
  })
  return { ...fixture, countPolls }
})

it.effect('polls nobody and writes nothing while nothing is watched', () =>
  Effect.gen(function* () {
    const fixture = yield* startWatching({ providers: [createCommandProvider('hpc')] })
    yield* fixture.advanceTime(2 * HOUR)
    yield* fixture.callTool({ action: 'refresh' })
    expect([fixture.commands, fixture.disk.text]).toEqual([[], undefined])
  }),
)

it.effect('stops polling when the last job has ended', () =>
  Effect.gen(function* () {
    const fixture = yield* watchOneJob()
    fixture.answers.hpc = '1 DONE a'
    expect(yield* fixture.countPolls(fixture.advanceTime(5 * HOUR))).toBe(1)
  }),
)

it.effect.each([
  [0.5, 20],
  [-3, 0],
  ['5', 2],
])('polls a command every pollMinutes: %j', ([pollMinutes, polls]) =>
  Effect.gen(function* () {
    const fixture = yield* watchOneJob({ pollMinutes })
    expect(yield* fixture.countPolls(fixture.advanceTime(10 * MINUTE))).toBe(polls)
  }),
)

it.effect('polls a preset often while a job is new or near its ETA, and backs off between', () =>
  Effect.gen(function* () {
    const fixture = yield* watchOneJob({}, { preset: 'slurm' })
    expect(yield* fixture.countPolls(fixture.advanceTime(2 * MINUTE))).toBe(6)
    yield* fixture.advanceTime(4.5 * HOUR - 2 * MINUTE)
    expect(yield* fixture.countPolls(fixture.advanceTime(HOUR))).toBe(2)
    yield* fixture.advanceTime(4.5 * HOUR - 2 * MINUTE)
    expect(yield* fixture.countPolls(fixture.advanceTime(4 * MINUTE))).toBeGreaterThan(8)
  }),
)

it.effect('polls a Slurm without accounting often enough to see an ending before it is forgotten', () =>
  Effect.gen(function* () {
    const sacct = { stderr: 'Slurm accounting storage is disabled', exitCode: 1 }
    const answers = { squeue: formatQueueRow('1', 'RUNNING'), sacct }
    const fixture = yield* startWatching({ providers: [{ preset: 'slurm' }] }, { answers })
    yield* fixture.callTool({ jobIds: ['1'] })
    yield* fixture.advanceTime(10 * HOUR)
    expect(fixture.commands.filter((command) => command.includes('sacct'))).toHaveLength(1)
    answers.squeue = formatQueueRow('1', 'FAILED')
    yield* fixture.advanceTime(5 * MINUTE)
    expect(fixture.getJob('slurm:1').outcome).toBe('failed')
  }),
)

it.effect('does the same, for an array too, while accounting is out of reach', () =>
  Effect.gen(function* () {
    const sacct = { stderr: 'sacct: error: Problem talking to the database: Connection refused', exitCode: 1 }
    for (const id of ['1', '1_0']) {
      const answers = { squeue: formatQueueRow(id, 'RUNNING'), sacct }
      const fixture = yield* startWatching({ providers: [{ preset: 'slurm' }] }, { answers })
      yield* fixture.callTool({ jobIds: ['1'] })
      yield* fixture.advanceTime(10 * HOUR)
      const before = fixture.commands.length
      yield* fixture.advanceTime(HOUR)
      expect(fixture.commands.slice(before).filter((command) => command.includes('squeue')).length).toBeGreaterThan(12)
      yield* fixture.stop
    }
  }),
)

it.effect('never polls a scheduler within the gap, and runs the deferred poll afterwards', () =>
  Effect.gen(function* () {
    const fixture = yield* watchOneJob()
    fixture.answers.hpc = '1 RUNNING a\n2 PENDING b'
    expect((yield* fixture.callTool({ action: 'refresh' })).message).toContain('will be asked again in 20s')
    expect((yield* fixture.callTool({ jobIds: ['2'] })).message).toContain('2 [hpc] not listed yet;')
    expect(yield* fixture.countPolls(fixture.advanceTime(19_000))).toBe(0)
    expect(yield* fixture.countPolls(fixture.advanceTime(MINUTE))).toBe(1)
    expect(fixture.getJob('hpc:2').stat).toBe('PENDING')
  }),
)

it.effect('polls providers in parallel, once each, and reports their endings in one notice', () =>
  Effect.gen(function* () {
    const answers = { east: '1 RUNNING a\n2 RUNNING a', west: '3 RUNNING a' }
    const fixture = yield* startWatching(
      { providers: [createCommandProvider('east'), createCommandProvider('west')] },
      { answers },
    )
    for (const id of ['1', '2', '3']) yield* fixture.callTool({ jobIds: [id] })
    yield* fixture.advanceTime(MINUTE)
    fixture.commands.length = 0
    Object.assign(answers, { east: { stdout: '1 DONE', takesMs: 10_000 }, west: { stdout: '3 FAILED', takesMs: 5000 } })
    const refreshes = Effect.all(
      [1, 2, 3].map(() => fixture.callTool({ action: 'refresh' })),
      { concurrency: 3 },
    )
    yield* Effect.forkChild(refreshes)
    yield* fixture.advanceTime(500)
    expect(fixture.commands).toEqual(['east', 'west'])
    yield* fixture.advanceTime(MINUTE)
    expect(fixture.commands).toHaveLength(2)
    expect(fixture.listWakes()).toEqual([expect.stringMatching(/^News of 3 watched jobs/)])
  }),
)

it.effect('does not end a job by a poll that began before it was registered', () =>
  Effect.gen(function* () {
    const fixture = yield* startWatching({ providers: [{ preset: 'tmux' }] }, { answers: { tmux: '0|||a' } })
    yield* fixture.callTool({ jobIds: ['a'] })
    fixture.answers.tmux = { stdout: '0|||a\n1|1||train', takesMs: 5000 }
    yield* fixture.advanceTime(2500)
    fixture.answers.tmux = '0|||a\n0|||train'
    expect((yield* fixture.callTool({ jobIds: ['train'] })).jobs).toMatchObject([{ state: 'running' }])
    expect(fixture.listNotices()).toEqual([])
  }),
)

it.effect('polls on a request for the state only when it is old', () =>
  Effect.gen(function* () {
    const fixture = yield* watchOneJob()
    const request = fixture.countPolls(fixture.runInRow(Poller.use((poller) => poller.refreshStaleProviders)))
    yield* fixture.advanceTime(4 * MINUTE)
    expect(yield* request).toBe(0)
    yield* fixture.advanceTime(MINUTE)
    expect([yield* request, yield* request]).toEqual([1, 0])
  }),
)

it.effect('catches up with one poll after the machine has slept', () =>
  Effect.gen(function* () {
    const fixture = yield* watchOneJob()
    fixture.jumpWallClock(17 * HOUR)
    expect(yield* fixture.countPolls(fixture.advanceTime(10 * MINUTE))).toBe(1)
    expect(fixture.listNotices()).toEqual([])
  }),
)

it.effect('reports no outage when the network returns a minute after a sleep', () =>
  Effect.gen(function* () {
    const fixture = yield* watchOneJob()
    fixture.answers.hpc = { stderr: 'ssh: Could not resolve hostname', exitCode: 255 }
    yield* fixture.advanceTime(20_000)
    for (let polls = 0; polls < 3; polls++) yield* fixture.pollAfterGap
    fixture.jumpWallClock(17 * HOUR)
    yield* fixture.advanceTime(80_000)
    fixture.answers.hpc = '1 RUNNING a'
    yield* fixture.advanceTime(2 * MINUTE)
    expect([fixture.listNotices(), fixture.getJob('hpc:1').stale]).toEqual([[], undefined])
  }),
)

it.effect('keeps its interval and gives no negative time when the clock is set back', () =>
  Effect.gen(function* () {
    const fixture = yield* watchOneJob()
    fixture.jumpWallClock(-HOUR)
    fixture.answers.hpc = ''
    expect(yield* fixture.countPolls(fixture.advanceTime(30 * MINUTE))).toBe(1)
    expect(fixture.getJob('hpc:1').endedAt).toBe(0)
    expect(fixture.listWakes()[0]).not.toContain('-')
  }),
)

it.effect.each([createCommandProvider('hpc'), { preset: 'slurm', ssh: 'hpc' }])(
  'stops at a refused login until a refresh or a registration, even over a restart: %j',
  (provider) =>
    Effect.gen(function* () {
      const first = yield* watchOneJob({}, provider)
      const refused = { stderr: 'me@login1: Permission denied (publickey,password).\r\n', exitCode: 255 }
      Object.assign(first.answers, { squeue: refused, hpc: refused })
      expect(yield* first.countPolls(first.advanceTime(5 * HOUR))).toBe(1)
      expect(first.listWakes()).toEqual([expect.stringContaining('ask the user to restore the login')])
      yield* first.stop

      const fixture = yield* startWatching({ providers: [provider] }, { answers: first.answers, disk: first.disk })
      yield* fixture.advanceTime(HOUR)
      yield* fixture.runInRow(Poller.use((poller) => poller.refreshStaleProviders))
      expect([fixture.commands, fixture.listNotices()]).toEqual([[], []])
      expect(fixture.listAlerts()).toEqual([expect.stringMatching(/was refused.*opening a master connection/)])
      yield* fixture.pollAfterGap
      yield* fixture.advanceTime(HOUR)
      expect(fixture.commands).toHaveLength(1)

      Object.assign(fixture.answers, { squeue: formatQueueRow('1', 'RUNNING'), hpc: '1 RUNNING a' })
      yield* fixture.callTool({ jobIds: ['1'] })
      yield* fixture.advanceTime(HOUR)
      expect(fixture.commands.length).toBeGreaterThan(2)
      expect(fixture.listAlerts()).toEqual([])
    }),
)
