import { expect, it } from '@effect/vitest'
import * as Effect from 'effect/Effect'
import { spawnSync } from 'node:child_process'
import { appendFileSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { TaskRegistry } from '../../../src/services/task/task-registry.ts'
import { formatQueueRow, startWatching } from '../../support/watch-fixture.ts'

const MINUTE = 60_000
const SLURM = { providers: [{ preset: 'slurm' }] }

const formatSweep = (stats, fields = {}) =>
  stats
    .map((stat, index) =>
      formatQueueRow(`77_${index}`, stat, { log: '%a.out', used: stat === 'PENDING' ? '0:00' : '1:05', ...fields }),
    )
    .join('')
const print = (fixture, path, text) => fixture.getLog(path).append({ text, channel: 'stdout' })

it.effect("reads every member's log, of those that start later too, and lets each be inspected and awaited", () =>
  Effect.gen(function* () {
    const answers = { squeue: formatSweep(['FAILED', 'RUNNING', 'PENDING']) }
    const fixture = yield* startWatching(SLURM, { answers })
    print(fixture, '/work/0.out', 'ValueError\n')
    yield* fixture.callTool({ jobIds: ['77'] })
    const received = yield* fixture.followOutput('77')
    print(fixture, '/work/1.out', 'loss=0.3\n')
    expect((yield* fixture.getRecord('77_2')).watch).toMatchObject({ phase: 'pending', log: 'not-started' })
    expect(yield* fixture.getRecord('slurm:77_0')).toMatchObject({
      ending: { outcome: 'failed' },
      lastLine: 'ValueError',
    })
    expect((yield* fixture.runInRow(Effect.flip(fixture.findTask('77_9')))).message).toBe('slurm:77 has no member 9.')
    expect((yield* fixture.runInRow(Effect.flip(fixture.findTask('slurm:77_0', 's2')))).message).toContain(
      'another session',
    )

    print(fixture, '/work/2.out', 'loss=nan\n')
    answers.squeue = formatSweep(['FAILED', 'COMPLETED', 'COMPLETED'])
    const member = yield* fixture.runInRow(TaskRegistry.use((tasks) => tasks.awaitEnd('77_2', 's1')))
    expect(member).toMatchObject({ id: 'slurm:77_2', ending: { outcome: 'succeeded' } })
    expect(received).toMatchObject({
      textByMember: { '77_0': 'ValueError\n', '77_1': 'loss=0.3\n', '77_2': 'loss=nan\n' },
      ending: { outcome: 'failed' },
    })
  }),
)

it.effect('reads the log of a failed member again after it is requeued', () =>
  Effect.gen(function* () {
    const answers = { squeue: formatSweep(['FAILED', 'RUNNING']) }
    const fixture = yield* startWatching(SLURM, { answers })
    yield* fixture.callTool({ jobIds: ['77'] })
    const received = yield* fixture.followOutput('77')
    answers.squeue = formatSweep(['RUNNING', 'RUNNING'])
    yield* fixture.pollAfterGap
    print(fixture, '/work/0.out', 'loss=nan\n')
    yield* fixture.pollAfterGap
    expect(received.textByMember).toEqual({ '77_0': 'loss=nan\n' })
  }),
)

it.effect('takes the progress and silence of an array from its running members, and not from a failed one', () =>
  Effect.gen(function* () {
    const fixture = yield* startWatching(SLURM, {
      answers: { squeue: formatSweep(['FAILED', 'RUNNING', 'RUNNING', 'PENDING']) },
    })
    print(fixture, '/work/0.out', 'step 5/100\n')
    yield* fixture.callTool({ jobIds: ['77'] })
    yield* fixture.advanceTime(10 * MINUTE, MINUTE)
    for (const step of [10, 20]) {
      print(fixture, '/work/1.out', `step ${step}/100\n`)
      print(fixture, '/work/2.out', `step ${step + 20}/100\n`)
      yield* fixture.advanceTime(5000, 5000)
    }
    const { progress, lastOutputAt } = yield* fixture.getRecord('77')
    expect([progress, lastOutputAt]).toEqual([{ percent: 40 }, 10 * MINUTE + 5000])
  }),
)

it.effect('reads the logs of 1,000 remote members with one ssh call a poll, and reports an outage once', () =>
  Effect.gen(function* () {
    const directory = mkdtempSync(join(tmpdir(), 'sweep-'))
    yield* Effect.addFinalizer(() => Effect.sync(() => rmSync(directory, { recursive: true })))
    const fields = { log: `${directory}/sweep-%A_%a.out` }
    const answers = {
      squeue: formatSweep([...Array(900).fill('RUNNING'), ...Array(100).fill('PENDING')], fields),
      base64: (_command, script) => spawnSync('sh', ['-c', script], { encoding: 'utf8' }).stdout,
    }
    const fixture = yield* startWatching({ providers: [{ preset: 'slurm', ssh: 'login1' }] }, { answers })
    yield* fixture.callTool({ jobIds: ['77'] })
    const received = yield* fixture.followOutput('77')
    const text = `loss=nan\n${'loss=0.1\n'.repeat(20_000)}`
    appendFileSync(join(directory, 'sweep-77_937.out'), text)
    fixture.commands.length = 0
    // Members end and others start in every poll of a real sweep.
    answers.squeue = formatSweep([...Array(40).fill('COMPLETED'), ...Array(960).fill('RUNNING')], fields)
    yield* fixture.advanceTime(40_000, 20_000)
    expect(fixture.commands).toEqual(Array(2).fill(expect.stringMatching(/squeue[^]*base64[^]*sacct/)))
    expect(received.textByMember).toEqual({ '77_937': text })

    answers.squeue = { stderr: 'ssh: connect to host login1 port 22: Connection refused', exitCode: 255 }
    yield* fixture.advanceTime(40_000, 20_000)
    expect(received.readErrors).toEqual([expect.stringContaining('Connection refused')])
  }),
)

it.effect('gives a monitor the log of a job that was submitted within the poll gap', () =>
  Effect.gen(function* () {
    const answers = { squeue: formatQueueRow('1', 'RUNNING') }
    const fixture = yield* startWatching({}, { answers })
    yield* fixture.callTool({ jobIds: ['1'] })
    answers.squeue += formatQueueRow('77', 'RUNNING', { log: '%j.out' })
    const event = { command: 'sbatch a.sh', output: 'Submitted batch job 77', exitCode: 0 }
    yield* fixture.sessions.emit({ type: 'shellReturned', session: 's1', ...event })
    yield* fixture.notices.step({ session: 's1', turn: 1 })
    const received = yield* fixture.followOutput('77')
    print(fixture, '/work/77.out', 'loss=nan\n')
    yield* fixture.advanceTime(20_000, 5000)
    expect(received.text).toBe('loss=nan\n')
  }),
)

it.effect.each([
  [300, 1],
  [40, 0],
])('under a limit of one minute, a run of %i s causes %i warning', ([totalSeconds, wakeCount]) =>
  Effect.gen(function* () {
    let elapsed = 0
    const squeue = () =>
      formatQueueRow('77', 'RUNNING', { log: '%j.out', limit: '1:00', used: `0:${`${elapsed}`.padStart(2, '0')}` })
    const fixture = yield* startWatching(SLURM, { answers: { squeue } })
    yield* fixture.callTool({ jobIds: ['77'] })
    while (++elapsed <= 30) {
      print(fixture, '/work/77.out', `step ${elapsed}/${totalSeconds}\n`)
      yield* fixture.advanceTime(1000, 1000)
    }
    expect(fixture.notices.posted).toMatchObject(Array(wakeCount).fill({ wake: true, cause: 'time-limit' }))
    const { progress, watch } = yield* fixture.getRecord('77')
    const { message } = yield* fixture.callTool({ action: 'list' })
    const [, minutes = 0, seconds] = /ETA (?:(\d+)m )?(\d+)s from its log; 30s left before its time limit/.exec(message)
    expect([minutes * 60 + Number(seconds), watch.timeLimitAt]).toEqual([Math.floor(progress.etaMs / 1000), MINUTE])
  }),
)

it.effect('says whether the log of an ended job is loading, missing or there', () =>
  Effect.gen(function* () {
    const squeue = ['1', '2'].map((id) => formatQueueRow(id, 'COMPLETED', { log: '%j.out' })).join('')
    const fixture = yield* startWatching(SLURM, { answers: { squeue } })
    print(fixture, '/work/1.out', 'done\n')
    yield* fixture.callTool({ jobIds: ['1', '2'] })
    const listed = yield* fixture.runInRow(TaskRegistry.use((tasks) => tasks.list('s1')))
    expect(listed.find(({ id }) => id === 'slurm:2').watch.log).toBe('loading')
    expect([(yield* fixture.getRecord('1')).watch.log, (yield* fixture.getRecord('2')).watch.log]).toEqual([
      'available',
      'missing',
    ])
  }),
)

it.effect('keeps an unknown outcome unknown, and quotes the final traceback', () =>
  Effect.gen(function* () {
    const sacct = { stderr: 'Slurm accounting storage is disabled', exitCode: 1 }
    const answers = { squeue: formatQueueRow('77', 'RUNNING', { log: '%j.out' }), sacct }
    const fixture = yield* startWatching(SLURM, { answers })
    yield* fixture.callTool({ jobIds: ['77'] })
    print(
      fixture,
      '/work/77.out',
      `Traceback (most recent call last):\n${'  File "a.py", line 1\n'.repeat(20)}KeyError: 7\n`,
    )
    answers.squeue = ''
    yield* fixture.pollAfterGap
    expect(fixture.listWakes()).toEqual([
      expect.stringMatching(/unknown outcome.*\nTraceback[^]*KeyError: 7\n.*end with a traceback/),
    ])
  }),
)
