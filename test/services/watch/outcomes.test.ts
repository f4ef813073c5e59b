import { describe, expect, it } from '@effect/vitest'
import * as Effect from 'effect/Effect'
import { formatQueueRow, startWatching, createCommandProvider } from '../../support/watch-fixture.ts'

const MINUTE = 60_000

const startAndRegister = Effect.fnUntraced(function* (provider, answers, args, config = {}) {
  const fixture = yield* startWatching({ providers: [provider], ...config }, { answers })
  yield* fixture.callTool(args)
  return fixture
})
const watchOnCommand = (listing, more = {}, config = {}) =>
  startAndRegister(
    createCommandProvider('hpc', more),
    { hpc: listing },
    { jobIds: ['77'], note: 'plot the loss' },
    config,
  )
const watchOnSlurm = (squeue, jobIds = ['77']) =>
  startAndRegister({ preset: 'slurm' }, { squeue, sacct: '' }, { jobIds })

describe('an outage', () => {
  const controllerError = 'slurm_load_jobs error: Unable to contact slurm controller (connect failure)'

  it.effect.each([
    { stderr: controllerError, exitCode: 1 },
    { stderr: 'ssh: connect to host login1 port 22: No route to host', exitCode: 255 },
    { failure: 'timed out after 45s', exitCode: undefined },
    { stderr: controllerError, exitCode: 0 },
    { stderr: '无法连接调度器', exitCode: 0 },
    { stdout: controllerError, exitCode: 0 },
    { stdout: 'JOBID STATE NAME\nWelcome to the cluster\n', stderr: 'the queue is closed', exitCode: 0 },
    { stdout: '12 RUNNING on the other cluster', stderr: 'ssh: Could not resolve hostname b', exitCode: 0 },
  ])('keeps the last state and shows it as stale: %j', (result) =>
    Effect.gen(function* () {
      const fixture = yield* watchOnCommand('77 RUNNING fit')
      fixture.answers.hpc = result
      const { jobs, message } = yield* fixture.pollAfterGap
      expect(jobs).toMatchObject([{ state: 'running', stat: 'RUNNING', outcome: undefined, stale: { since: 20_000 } }])
      expect(message).toContain('STALE for')
      expect(fixture.listAlerts()).toEqual([expect.stringContaining('hpc is not answering')])
      expect(fixture.listNotices()).toEqual([])

      fixture.answers.hpc = '77 RUNNING fit'
      expect((yield* fixture.pollAfterGap).jobs[0].stale).toBeUndefined()
      expect(fixture.listAlerts()).toEqual([])
    }),
  )

  it.effect.each(['ssh: connect to host lab port 22: Connection refused', 'me@lab: Permission denied (publickey).'])(
    'is seen on stdout even where the pattern takes it for a job: %s',
    (message) =>
      Effect.gen(function* () {
        const fixture = yield* watchOnCommand('77: 1 windows', { linePattern: '^([^:]+):' })
        fixture.answers.hpc = message
        expect((yield* fixture.pollAfterGap).jobs).toMatchObject([{ state: 'running', stale: { error: message } }])
        fixture.answers.hpc = 'ssh: 1 windows'
        expect((yield* fixture.pollAfterGap).jobs).toMatchObject([{ state: 'done' }])
      }),
  )

  it.effect('is no refused login because a banner speaks of one', () =>
    Effect.gen(function* () {
      const stderr = 'If you see "Permission denied, please try again", write to us.\n'
      const fixture = yield* watchOnCommand({ stdout: '77 RUNNING fit', stderr })
      fixture.answers.hpc = { stdout: '', stderr }
      yield* fixture.advanceTime(31 * MINUTE)
      expect(fixture.getJob('hpc:77').outcome).toBe('unknown')
    }),
  )

  it.effect('is not read into a complaint about slurm.conf beside a good listing', () =>
    Effect.gen(function* () {
      const warning = 'error: NodeNames=n2 CPUs=7 match no Sockets, Sockets*CoresPerSocket. Resetting CPUs.'
      const fixture = yield* watchOnSlurm({ stdout: formatQueueRow('77', 'RUNNING'), stderr: `squeue: ${warning}` })
      fixture.answers.squeue = { stderr: `squeue: ${warning}` }
      fixture.answers.sacct = { stdout: '77|FAILED|3:0|00:00:10|fit', stderr: `sacct: ${warning}` }
      expect((yield* fixture.pollAfterGap).jobs).toMatchObject([{ outcome: 'failed', stale: undefined }])
    }),
  )

  it.effect('is not read into a banner that has stood beside a good listing, even after a restart', () =>
    Effect.gen(function* () {
      const formatBanner = (day) => `Authorised users only.\r\nMaintenance in ${day} days.\r\n`
      const first = yield* watchOnCommand({ stdout: '77 RUNNING fit', stderr: formatBanner(12) })
      yield* first.stop
      const answers = { hpc: { stderr: formatBanner(9) } }
      const second = yield* startWatching({ providers: [createCommandProvider('hpc')] }, { answers, disk: first.disk })
      expect((yield* second.pollAfterGap).jobs).toMatchObject([{ state: 'done', outcome: 'unknown' }])
    }),
  )

  it.effect.each([
    'no server running on /tmp/tmux-1000/default',
    'error connecting to /tmp/tmux-1000/default (No such file or directory)',
    'No unfinished job found',
  ])('is not read into "%s"', (stderr) =>
    Effect.gen(function* () {
      const fixture = yield* watchOnCommand('77 RUN fit')
      fixture.answers.hpc = { stderr, exitCode: 1 }
      expect((yield* fixture.pollAfterGap).jobs).toMatchObject([{ state: 'done', outcome: 'unknown' }])
    }),
  )

  it.effect('is reported to the agent once when it is long, and retried with a back-off', () =>
    Effect.gen(function* () {
      const fixture = yield* watchOnCommand('77 RUNNING fit')
      fixture.answers.hpc = { stderr: controllerError, exitCode: 1 }
      yield* fixture.pollAfterGap
      const before = fixture.commands.length
      yield* fixture.advanceTime(2 * MINUTE)
      expect(fixture.commands.length - before).toBe(3)
      expect(fixture.listNotices()).toEqual([])
      yield* fixture.advanceTime(240 * MINUTE)
      expect(fixture.commands.length - before).toBeLessThan(16)
      expect(fixture.listWakes()).toEqual([
        expect.stringMatching(/^hpc has not answered for .*77[^]*Unable to contact/),
      ])
    }),
  )

  it.effect.each([
    [{}, { state: 'unknown', outcome: undefined }],
    [{ emptyExitCodes: [1] }, { state: 'done', outcome: 'unknown' }],
    [{ emptyExitCodes: [] }, { state: 'running', stale: { error: 'exited with 1' } }],
  ])('and an empty list cannot be told apart by a silent exit code, unless the config says: %j', ([keys, expected]) =>
    Effect.gen(function* () {
      const fixture = yield* watchOnCommand('77 RUNNING fit', keys)
      fixture.answers.hpc = { exitCode: 1 }
      const { jobs, message } = yield* fixture.pollAfterGap
      expect(jobs).toMatchObject([expected])
      expect(message.includes('emptyExitCodes: [1]')).toBe(expected.state === 'unknown')
    }),
  )
})

describe('an ending', () => {
  it.effect.each([
    ['COMPLETED', 'succeeded', 'done'],
    ['failed', 'failed', 'failed'],
    ['CANCELLED by 54321', 'cancelled', 'failed'],
    ['CANCELLED+', 'cancelled', 'failed'],
    ['OUT_OF_MEMORY', 'failed', 'failed'],
    ['TIMEOUT', 'failed', 'failed'],
    ['EXITED', 'unknown', 'done'],
    ['VAPORISED', undefined, 'unknown'],
  ])('in %s has its true outcome, from a preset and from a command', ([stat, outcome, mark]) =>
    Effect.gen(function* () {
      const command = yield* watchOnCommand('77 RUNNING fit')
      command.answers.hpc = `77 ${stat} fit`
      const preset = yield* watchOnSlurm(formatQueueRow('77', 'RUNNING'))
      Object.assign(preset.answers, { squeue: '', sacct: `77|${stat}|0:0|00:01:23|fit` })
      for (const fixture of [command, preset]) {
        expect((yield* fixture.pollAfterGap).jobs[0].outcome).toBe(outcome)
        expect(fixture.getMark()).toBe(mark)
        expect(fixture.listWakes()).toHaveLength(1)
        expect(fixture.listWakes()[0].includes('succeeded')).toBe(outcome === 'succeeded')
      }
    }),
  )

  it.effect('names the id, the outcome, the raw state, the run time and the note', () =>
    Effect.gen(function* () {
      const answers = { squeue: formatQueueRow('77', 'RUNNING') }
      const fixture = yield* startAndRegister({ id: 'hpc', preset: 'slurm' }, answers, {
        jobIds: ['77'],
        note: 'plot the loss',
      })
      answers.squeue = formatQueueRow('77', 'FAILED', { wait: 768, used: '1-02:04:05' })
      yield* fixture.advanceTime(MINUTE)
      expect(fixture.listWakes()).toEqual([
        'Watched job 77 on hpc failed (FAILED, exit code 3) after 26h 04m 05s.\nYour note: plot the loss',
      ])
    }),
  )

  it.effect.each(['done', 'unknown'])('by leaving the listing is no success, with missingMeans %s', (missingMeans) =>
    Effect.gen(function* () {
      const fixture = yield* watchOnCommand('77 RUNNING fit', {}, { missingMeans })
      fixture.answers.hpc = ''
      const { jobs, message } = yield* fixture.pollAfterGap
      expect(jobs).toMatchObject([{ state: missingMeans, outcome: 'unknown' }])
      expect(fixture.listWakes()).toEqual([expect.stringContaining('ended with an unknown outcome (no longer listed)')])
      expect(message).not.toMatch(/succe/)
    }),
  )

  it.effect('waits for accounting that lags', () =>
    Effect.gen(function* () {
      const fixture = yield* watchOnSlurm(formatQueueRow('77', 'RUNNING'))
      fixture.answers.squeue = ''
      for (const sacct of ['', '77|PENDING|0:0|00:00:00|fit', '77|RUNNING|0:0|00:00:09|fit']) {
        fixture.answers.sacct = sacct
        expect((yield* fixture.pollAfterGap).jobs).toMatchObject([{ state: 'running', outcome: undefined }])
      }
      fixture.answers.sacct = '77|FAILED|3:0|00:00:10|fit'
      yield* fixture.pollAfterGap
      yield* fixture.advanceTime(60 * MINUTE)
      expect(fixture.listNotices()).toEqual(['Watched job 77 on slurm failed (FAILED, exit code 3) after 10s.'])
    }),
  )

  it.effect.each([
    [{ stderr: 'Slurm accounting storage is disabled', exitCode: 1 }, 1, 'unknown'],
    [{ stderr: 'sh: 1: sacct: not found', exitCode: 127 }, 1, 'unknown'],
    ['', 6, undefined],
    ['', 10, 'unknown'],
    [{ stderr: 'sacct: error: Problem talking to the database', exitCode: 1 }, 60, undefined],
  ])('that accounting does not give is unknown, but not while accounting is down: %j', ([sacct, minutes, outcome]) =>
    Effect.gen(function* () {
      const fixture = yield* watchOnSlurm(formatQueueRow('77', 'RUNNING'))
      Object.assign(fixture.answers, { squeue: '', sacct })
      yield* fixture.advanceTime(minutes * MINUTE)
      expect(fixture.getJob('slurm:77').outcome).toBe(outcome)
    }),
  )

  it.effect('does not come with COMPLETING or a requeue', () =>
    Effect.gen(function* () {
      const fixture = yield* watchOnCommand('77 RUNNING fit')
      for (const stat of ['COMPLETING', 'REQUEUED', 'PENDING', 'RUNNING', ...Array(5).fill('COMPLETING')]) {
        fixture.answers.hpc = `77 ${stat} fit`
        expect((yield* fixture.pollAfterGap).jobs).toMatchObject([{ state: 'running', stat }])
      }
      expect(fixture.listNotices()).toEqual([])
      fixture.answers.hpc = '77 FAILED fit'
      yield* fixture.pollAfterGap
      expect(fixture.listWakes()).toEqual([expect.stringContaining('77 on hpc failed')])
    }),
  )

  it.effect('is predicted once for a job that can never start, and not for one that merely waits', () =>
    Effect.gen(function* () {
      const fixture = yield* watchOnSlurm(formatQueueRow('77', 'PENDING', { reason: 'Priority' }))
      yield* fixture.advanceTime(30 * MINUTE)
      expect(fixture.listNotices()).toEqual([])
      fixture.answers.squeue = formatQueueRow('77', 'PENDING', { reason: 'DependencyNeverSatisfied' })
      yield* fixture.advanceTime(120 * MINUTE)
      expect(fixture.listWakes()).toEqual([expect.stringContaining('77 on slurm will never start')])
    }),
  )

  it.effect('does not come for a job that was made again under its name, and registered again', () =>
    Effect.gen(function* () {
      const formatList = (uid) => JSON.stringify({ items: [{ metadata: { name: 'fit', uid } }] })
      const fixture = yield* startAndRegister(
        { preset: 'kubernetes' },
        { kubectl: formatList('first') },
        { jobIds: ['fit'] },
      )
      yield* fixture.advanceTime(5000)
      fixture.answers.kubectl = formatList('second')
      yield* fixture.callTool({ jobIds: ['fit'] })
      yield* fixture.advanceTime(MINUTE)
      expect(fixture.getJob('kubernetes:fit')).toMatchObject({ state: 'running', identity: 'second', startedAt: 5000 })
      expect(fixture.listNotices()).toEqual([])
    }),
  )

  it.effect('comes when a pid belongs to a later process', () =>
    Effect.gen(function* () {
      const formatStat = (started) =>
        `boot b-1\n4242 (my (odd) job) S 1 2 3 0 -1 4 5 0 0 0 6 7 0 0 20 0 1 0 ${started} 9 9\n`
      const fixture = yield* startAndRegister(
        { preset: 'pid' },
        { proc: formatStat(5000) },
        { jobIds: ['4242'], provider: 'pid' },
      )
      expect((yield* fixture.pollAfterGap).jobs).toMatchObject([{ state: 'running', name: 'my (odd) job' }])
      fixture.answers.proc = formatStat(91_000)
      expect((yield* fixture.pollAfterGap).jobs).toMatchObject([{ state: 'done', outcome: 'unknown' }])
    }),
  )
})

describe('an array', () => {
  it.effect('is active while any member is, with counts', () =>
    Effect.gen(function* () {
      const fixture = yield* watchOnCommand('77_0 COMPLETED fit\n77_[1%1] PENDING fit\n770 FAILED other')
      expect((yield* fixture.pollAfterGap).jobs).toMatchObject([
        { state: 'running', members: '2 members: 1 waiting, 1 succeeded' },
      ])
      expect(fixture.listNotices()).toEqual([])
    }),
  )

  it.effect('of 1,000 wakes twice, and lists its failures by cause', () =>
    Effect.gen(function* () {
      const getEnding = (index) =>
        index % 400 === 7 ? ['TIMEOUT', 0] : index >= 150 && index < 153 ? ['FAILED', 256] : ['COMPLETED', 0]
      // The queue drops each hundred after one poll, and there is no accounting.
      const formatQueue = (done) =>
        Array.from({ length: 1000 }, (_, index) => {
          if (index >= done) return formatQueueRow(`77_${index}`, 'PENDING')
          return index < done - 100
            ? ''
            : formatQueueRow(`77_${index}`, getEnding(index)[0], { wait: getEnding(index)[1] })
        }).join('')
      const fixture = yield* watchOnSlurm(formatQueue(0))
      for (let done = 100; done <= 1000; done += 100) {
        fixture.answers.squeue = formatQueue(done)
        yield* fixture.pollAfterGap
      }
      expect(fixture.listNotices()).toHaveLength(2)
      expect(fixture.listWakes()[0]).toContain('has a failed member, and goes on')
      expect(fixture.listWakes()[1].split('\n').slice(1)).toEqual([
        '1000 members: 6 failed, 994 succeeded.',
        'TIMEOUT: --array=7,407,807',
        'FAILED (exit code 1): --array=150-152',
      ])
      expect(fixture.getJob('slurm:77').outcome).toBe('failed')
    }),
  )

  it.effect('has failed if accounting knows of a failed member that the queue never showed', () =>
    Effect.gen(function* () {
      const fixture = yield* watchOnSlurm(formatQueueRow('77_2', 'RUNNING'))
      fixture.answers.sacct = '77_1|FAILED|1:0|00:00:01|fit\n77_2|RUNNING|0:0|00:00:01|fit'
      fixture.answers.squeue = formatQueueRow('77_2', 'COMPLETED')
      expect((yield* fixture.pollAfterGap).jobs).toMatchObject([
        { outcome: 'failed', members: '2 members: 1 failed, 1 succeeded' },
      ])
    }),
  )

  it.effect('is no success if a member left the listing unseen', () =>
    Effect.gen(function* () {
      const fixture = yield* watchOnCommand('77_1 RUNNING fit\n77_2 RUNNING fit')
      fixture.answers.hpc = '77_2 COMPLETED fit'
      expect((yield* fixture.pollAfterGap).jobs).toMatchObject([{ state: 'done', outcome: 'unknown' }])
    }),
  )

  it.effect('lets one member be watched alone', () =>
    Effect.gen(function* () {
      const fixture = yield* startAndRegister(
        createCommandProvider('hpc'),
        { hpc: '77_[1-9:2] PENDING fit' },
        { jobIds: ['77_3'] },
      )
      expect(fixture.getJob('hpc:77_3').stat).toBe('PENDING')
      fixture.answers.hpc = '77_1 FAILED fit\n77_3 COMPLETED fit\n77_[5-9:2] PENDING fit'
      expect((yield* fixture.pollAfterGap).jobs).toMatchObject([{ outcome: 'succeeded', members: undefined }])
    }),
  )
})
