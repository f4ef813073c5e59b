import { expect, it } from '@effect/vitest'
import * as Effect from 'effect/Effect'
import { readFileSync } from 'node:fs'
import { DEAD_HOST, formatQueueRow, startWatching, createCommandProvider } from '../../support/watch-fixture.ts'

const MINUTE = 60_000
const config = { providers: [createCommandProvider('hpc')] }
const startWithListing = (hpc, options = {}) => startWatching(config, { answers: { hpc }, ...options })

it.effect('wakes twice at most for the ids of one call: at the first failure, and when all have ended', () =>
  Effect.gen(function* () {
    const stats = ['RUNNING', 'RUNNING', 'RUNNING', 'RUNNING']
    const fixture = yield* startWithListing(() => stats.map((stat, id) => `${id} ${stat}`).join('\n'))
    yield* fixture.callTool({ jobIds: ['0', '1', '2', '3'] })
    const wakesAfter = []
    for (const [id, stat] of ['DONE', 'FAILED', 'TIMEOUT', 'DONE'].entries()) {
      stats[id] = stat
      yield* fixture.pollAfterGap
      wakesAfter.push(fixture.listNotices().length)
    }
    expect(wakesAfter).toEqual([0, 1, 1, 2])
    expect(
      fixture
        .listWakes()
        .join()
        .match(/Watched job \d/g),
    ).toEqual([1, 0, 2, 3].map((id) => `Watched job ${id}`))
    expect(fixture.listWakes()[1]).toContain('All the jobs registered together: 2 succeeded, 2 failed.')
  }),
)

it.effect('wakes at the end of a job that was reported as blocked, and ran after all', () =>
  Effect.gen(function* () {
    const answers = { squeue: formatQueueRow('1', 'RUNNING') + formatQueueRow('2', 'PENDING') }
    const fixture = yield* startWatching({ providers: [{ preset: 'slurm' }] }, { answers })
    yield* fixture.callTool({ jobIds: ['1', '2'] })
    for (const [stat, reason] of [['PENDING'], ['PENDING', 'DependencyNeverSatisfied'], ['RUNNING'], ['COMPLETED']]) {
      answers.squeue = formatQueueRow('1', 'FAILED') + formatQueueRow('2', stat, { reason })
      yield* fixture.pollAfterGap
    }
    expect(fixture.listWakes()).toEqual(
      ['1 on slurm failed', '2 on slurm will never start', '2 on slurm succeeded'].map((part) =>
        expect.stringContaining(part),
      ),
    )
  }),
)

it.effect('wakes at the end of the last job of a call, when blocked jobs are released one by one', () =>
  Effect.gen(function* () {
    const stats = ['RUNNING', 'RUNNING', 'RUNNING']
    const answers = { squeue: () => stats.map((stat, index) => formatQueueRow(`${index + 1}`, stat)).join('') }
    const fixture = yield* startWatching({ providers: [{ preset: 'slurm' }] }, { answers })
    yield* fixture.callTool({ jobIds: ['1', '2', '3'] })
    for (const next of [['FAILED'], ['FAILED', 'REQUEUE_HOLD', 'REQUEUE_HOLD'], ['FAILED', 'COMPLETED']]) {
      Object.assign(stats, next)
      yield* fixture.pollAfterGap
    }
    stats[2] = 'COMPLETED'
    yield* fixture.pollAfterGap
    expect(fixture.listWakes().at(-1)).toContain('Watched job 3 on slurm succeeded')
  }),
)

it.effect('does not delay the endings of claimed jobs for a tmux session that stays open', () =>
  Effect.gen(function* () {
    const answers = {
      squeue: formatQueueRow('1', 'RUNNING') + formatQueueRow('2', 'RUNNING'),
      tmux: '0|||main\n0|||train',
    }
    const fixture = yield* startWatching({}, { answers })
    expect((yield* fixture.callTool({})).jobs).toHaveLength(4)
    answers.squeue = formatQueueRow('1', 'COMPLETED') + formatQueueRow('2', 'RUNNING')
    yield* fixture.pollAfterGap
    expect(fixture.listNotices()).toEqual([])
    answers.squeue = formatQueueRow('2', 'COMPLETED')
    yield* fixture.pollAfterGap
    answers.tmux = '0|||main'
    yield* fixture.pollAfterGap
    expect(fixture.listWakes()).toEqual(
      ['2 watched jobs: 2 succeeded', 'train on tmux ended'].map((part) => expect.stringContaining(part)),
    )
  }),
)

it.effect('notifies each session of its own jobs, and does not wake for wake: false', () =>
  Effect.gen(function* () {
    const fixture = yield* startWithListing('1 RUNNING\n2 RUNNING')
    yield* fixture.callTool({ jobIds: ['1'] }, 's1')
    yield* fixture.callTool({ jobIds: ['2'], wake: false }, 's2')
    fixture.answers.hpc = ''
    yield* fixture.pollAfterGap
    expect(fixture.notices.posted).toMatchObject([
      { session: 's1', wake: true, urgency: 'ending', headline: expect.stringContaining('job 1 ') },
      { session: 's2', wake: false, headline: expect.stringContaining('job 2 ') },
    ])
  }),
)

it.effect('expects a wake for as long as a waking job is expected to end, and until its notice is posted', () =>
  Effect.gen(function* () {
    const fixture = yield* startWithListing('1 RUNNING\n2 RUNNING\n3 VAPORISED')
    yield* fixture.callTool({ jobIds: ['1'] }, 's1')
    yield* fixture.callTool({ jobIds: ['2'], wake: false }, 's2')
    yield* fixture.callTool({ jobIds: ['3'] }, 's3')
    yield* fixture.pollAfterGap
    const listExpected = () => [...fixture.notices.expectedWakes].map(({ session }) => session)
    expect(listExpected()).toEqual(['s1'])
    fixture.notices.isStored = false
    fixture.answers.hpc = '1 DONE\n2 RUNNING\n3 VAPORISED'
    yield* fixture.pollAfterGap
    expect(fixture.notices.posted.at(-1)).toMatchObject({
      cause: 'ended',
      tasks: [{ id: 'hpc:1', outcome: 'succeeded' }],
    })
    expect(listExpected()).toEqual([])
  }),
)

it.effect.each([
  ['a scheduler job', { preset: 'slurm' }, [true, true]],
  ['an idle process', { preset: 'tmux' }, [true, false]],
])('takes the wait for %s as finite at first, and after an hour: %j', ([, provider, expected]) =>
  Effect.gen(function* () {
    const answers = { squeue: formatQueueRow('1', 'RUNNING'), 'depth=': '', tmux: '0 7|||1' }
    const fixture = yield* startWatching({ providers: [provider] }, { answers })
    yield* fixture.callTool({ jobIds: ['1'] })
    const [{ isFinite }] = fixture.notices.expectedWakes
    const atFirst = yield* fixture.runInRow(isFinite)
    fixture.jumpWallClock(61 * MINUTE)
    expect([atFirst, yield* fixture.runInRow(isFinite)]).toEqual(expected)
  }),
)

it.effect('delivers the outbox of a released ledger', () =>
  Effect.gen(function* () {
    const text = readFileSync(new URL('../../fixtures/stored/job-watch.v2.json', import.meta.url), 'utf8')
    const { outbox } = JSON.parse(text)
    const fixture = yield* startWithListing('', { disk: { text }, host: outbox[0].host })
    expect(fixture.notices.posted).toMatchObject(outbox.map(({ headline }) => ({ headline })))
    expect(JSON.parse(fixture.disk.text).outbox).toEqual([])
  }),
)

it.effect('delivers once across restarts', () =>
  Effect.gen(function* () {
    const first = yield* startWithListing('1 FAILED', { isStored: false, host: DEAD_HOST })
    yield* first.callTool({ jobIds: ['1'] })
    yield* first.advanceTime(5 * MINUTE)
    // The queue takes a notice with the same key only once.
    expect(new Set(first.notices.posted.map(({ key }) => key)).size).toBe(1)
    yield* first.stop
    const told = []
    for (let boots = 0; boots < 2; boots++) {
      const next = yield* startWithListing('1 FAILED', { disk: first.disk })
      yield* next.advanceTime(5 * MINUTE)
      told.push(next.listNotices())
      yield* next.stop
    }
    expect(told).toEqual([first.listNotices().slice(0, 1), []])
  }),
)

it.effect('reports, five seconds after starting, a job that ended while the host was down', () =>
  Effect.gen(function* () {
    const first = yield* startWithListing('1 RUNNING', { host: DEAD_HOST })
    yield* first.callTool({ jobIds: ['1'] })
    yield* first.stop
    const second = yield* startWithListing('1 DONE', { disk: first.disk })
    yield* second.advanceTime(4500)
    expect(second.commands).toEqual([])
    yield* second.advanceTime(500)
    expect(second.listWakes()).toEqual([expect.stringContaining('1 on hpc succeeded')])
  }),
)

it.effect('leaves a notice to the host that registered the job, when two share a ledger', () =>
  Effect.gen(function* () {
    const answers = { hpc: '1 RUNNING\n2 RUNNING' }
    const web = yield* startWatching(config, { answers, host: process.ppid })
    const desktop = yield* startWatching(config, { answers, disk: web.disk })
    yield* web.callTool({ jobIds: ['1'] }, 's1')
    yield* desktop.callTool({ jobIds: ['2'] }, 's2')
    answers.hpc = '1 DONE\n2 DONE'
    yield* desktop.pollAfterGap
    yield* web.advanceTime(2 * MINUTE)
    expect([web, desktop].map((fixture) => fixture.notices.posted.map(({ session }) => session))).toEqual([
      ['s1'],
      ['s2'],
    ])
  }),
)

it.effect("delivers within minutes when the registering host's process id now belongs to another program", () =>
  Effect.gen(function* () {
    const first = yield* startWithListing('1 RUNNING', { host: process.ppid })
    yield* first.callTool({ jobIds: ['1'] })
    yield* first.stop
    const second = yield* startWithListing('1 DONE', { disk: first.disk })
    yield* second.advanceTime(4 * MINUTE)
    expect(second.listWakes()).toEqual([expect.stringContaining('1 on hpc succeeded')])
  }),
)

it.effect('is not made stale by a host on the same ledger that lacks the provider', () =>
  Effect.gen(function* () {
    const web = yield* startWithListing('1 RUNNING', { host: process.ppid })
    yield* web.callTool({ jobIds: ['1'] })
    const headless = yield* startWatching({}, { disk: web.disk })
    yield* headless.advanceTime(5 * MINUTE)
    expect([web.getJob('hpc:1').stale, web.listAlerts()]).toEqual([undefined, []])
    expect(headless.getJob('hpc:1').stale.error).toContain('no valid provider hpc')
  }),
)

it.effect("opens the original plugin's ledger whole, and its rows wake nobody", () =>
  Effect.gen(function* () {
    const createRow = (jobId, more) => ({
      jobId,
      provider: 'hpc',
      sessionId: 's1',
      registeredAt: 0,
      startedAt: 0,
      ...more,
    })
    const jobs = {
      'hpc:1': createRow('1', {
        state: 'running',
        stat: 'RUNNING',
        note: 'trial 3',
        etaMinutes: 90,
        seenAt: 0,
        acked: false,
      }),
      'hpc:2': createRow('2', { state: 'done', stat: 'RUNNING', name: null, seenAt: 0, acked: false }),
      'hpc:3': createRow('3', { state: 'done', stat: 'FAILED', seenAt: 0, acked: true, ackedAt: 0 }),
      'lab:4': createRow('4', { provider: 'lab', state: 'unknown', acked: false }),
    }
    const lastChanges = [{ jobId: '1', provider: 'hpc', from: 'unknown', to: 'running', stat: null }]
    const text = JSON.stringify({ version: 1, jobs, lastPollAt: null, lastPollOk: true, lastChanges })
    const fixture = yield* startWithListing('1 FAILED', { disk: { text } })
    const listStates = () => Object.values(fixture.getJobs()).map(({ state, outcome }) => `${state} ${outcome}`)
    expect(listStates()).toEqual(['running undefined', 'done unknown', 'done failed', 'unknown undefined'])
    yield* fixture.advanceTime(60 * MINUTE)
    expect(fixture.getJob('hpc:1')).toMatchObject({ outcome: 'failed', note: 'trial 3', etaMinutes: 90 })
    expect(fixture.listAlerts()).toEqual([expect.stringContaining('no valid provider lab')])
    expect(fixture.listNotices()).toEqual([])
  }),
)
