import { expect, it } from '@effect/vitest'
import * as Effect from 'effect/Effect'
import { vi } from 'vitest'
import { waitForIdle } from '../../support/wait-for-idle.ts'
import { formatQueueRow, startWatching } from '../../support/watch-fixture.ts'

const MINUTE = 60_000
const SBATCH_OUTPUT = 'Submitted batch job 77\n'

const startAdopting = Effect.fnUntraced(function* (squeue, config = {}) {
  const fixture = yield* startWatching(config, { answers: { squeue } })
  const runShell = Effect.fnUntraced(function* (command, output, overrides = {}) {
    yield* fixture.sessions.emit({ type: 'shellReturned', session: 's1', command, output, exitCode: 0, ...overrides })
    // `runInRow` would advance the clock while the parser loads.
    yield* Effect.andThen(
      waitForIdle,
      Effect.promise(() => vi.dynamicImportSettled()),
    )
    yield* fixture.runInRow(fixture.notices.step({ session: 's1', turn: 1 }))
  })
  return { ...fixture, runShell }
})

it.effect('watches a submitted job, says so in one line before the next step, and wakes at its end', () =>
  Effect.gen(function* () {
    const fixture = yield* startAdopting(formatQueueRow('76', 'RUNNING') + formatQueueRow('77', 'PENDING'))
    yield* fixture.runShell('sbatch train.sh', SBATCH_OUTPUT)
    expect(fixture.listNotices()).toEqual(['Now watching 77 on slurm. You will be told of the end, so do not poll.'])
    expect([fixture.listWakes(), fixture.getMark(), Object.keys(fixture.getJobs())]).toEqual([
      [],
      'running',
      ['slurm:77'],
    ])
    fixture.answers.squeue = formatQueueRow('77', 'COMPLETED')
    yield* fixture.advanceTime(MINUTE)
    expect(fixture.listWakes()).toEqual([expect.stringContaining('77 on slurm succeeded')])
  }),
)

it.effect.each([
  ['cat old.log', {}, {}],
  ['echo "sbatch train.sh"; cat old.log', {}, {}],
  ['sbatch train.sh', { exitCode: 1 }, {}],
  ['sbatch train.sh', {}, { adoptSubmissions: false }],
])('adopts nothing and polls no provider after %j', ([command, overrides, config]) =>
  Effect.gen(function* () {
    const fixture = yield* startAdopting(formatQueueRow('77', 'RUNNING'), config)
    yield* fixture.runShell(command, SBATCH_OUTPUT, overrides)
    expect([fixture.commands, fixture.listNotices(), fixture.getMark()]).toEqual([[], [], undefined])
  }),
)

it.effect('wakes at the end of a job while a tmux session from the same call goes on', () =>
  Effect.gen(function* () {
    const fixture = yield* startAdopting(formatQueueRow('77', 'RUNNING'))
    fixture.answers.tmux = '0|||board'
    yield* fixture.runShell('sbatch train.sh; tmux new -d -s board tensorboard', SBATCH_OUTPUT)
    expect(Object.keys(fixture.getJobs())).toEqual(['slurm:77', 'tmux:board'])
    fixture.answers.squeue = formatQueueRow('77', 'COMPLETED')
    yield* fixture.advanceTime(MINUTE)
    expect(fixture.listWakes()).toEqual([expect.stringContaining('77 on slurm succeeded')])
  }),
)

it.effect('silently drops a job that no provider lists', () =>
  Effect.gen(function* () {
    const fixture = yield* startAdopting('')
    yield* fixture.runShell('sbatch train.sh', SBATCH_OUTPUT)
    expect([fixture.getMark(), (yield* fixture.callTool({ action: 'list' })).jobs]).toEqual([undefined, []])
    yield* fixture.advanceTime(5 * MINUTE)
    expect([fixture.getJobs(), fixture.listNotices()]).toEqual([{}, []])
  }),
)

it.effect('adopts a job submitted within the gap at the next poll', () =>
  Effect.gen(function* () {
    const fixture = yield* startAdopting(formatQueueRow('77', 'RUNNING'))
    yield* fixture.runShell('sbatch a.sh', SBATCH_OUTPUT)
    fixture.answers.squeue += formatQueueRow('78', 'RUNNING')
    yield* fixture.runShell('sbatch b.sh', 'Submitted batch job 78')
    expect(fixture.commands.filter((command) => command.includes('squeue'))).toHaveLength(1)
    yield* fixture.advanceTime(20_000)
    expect(fixture.listNotices()[1]).toContain('Now watching 78')
  }),
)

it.effect('takes no job from a session that watches it, and lets a registration add to an adoption', () =>
  Effect.gen(function* () {
    const fixture = yield* startAdopting(formatQueueRow('77', 'RUNNING'))
    yield* fixture.runShell('sbatch a.sh', SBATCH_OUTPUT)
    yield* fixture.callTool({ jobIds: ['77'], note: 'plot it' }, 's2')
    yield* fixture.runShell('sbatch a.sh', SBATCH_OUTPUT)
    expect(Object.values(fixture.getJobs())).toMatchObject([{ sessionId: 's2', note: 'plot it' }])
    expect(fixture.listNotices()).toHaveLength(2)
  }),
)

it.effect('adopts from a call that went on in the background, when it has succeeded', () =>
  Effect.gen(function* () {
    const fixture = yield* startAdopting(formatQueueRow('77', 'RUNNING'))
    yield* fixture.runShell('tmux ls', '')
    const job = fixture.hostJobs.run()
    yield* fixture.runShell('make && sbatch train.sh', '', { exitCode: undefined, jobId: job.id })
    job.print(SBATCH_OUTPUT)
    job.end({ outcome: 'succeeded', exitCode: 0 })
    yield* fixture.advanceTime(1000)
    expect(fixture.getJob('slurm:77').sessionId).toBe('s1')
  }),
)

it.effect.each([
  ['danger-full-access', ['pid:21']],
  ['workspace-write', []],
])('adopts a process that nohup detached in mode %s', ([sandboxMode, expected]) =>
  Effect.gen(function* () {
    const fixture = yield* startAdopting('')
    fixture.sessions.sandboxMode = sandboxMode
    fixture.answers.etime = '21 1 00:00 python train.py'
    fixture.answers.boot_id = '21 S Mon Jan  4 09:00:00 2027 python'
    yield* fixture.runShell('nohup python train.py > log 2>&1 & grep ERROR log', '', { exitCode: 1 })
    expect(Object.keys(fixture.getJobs())).toEqual(expected)
  }),
)
