import { expect, it } from '@effect/vitest'
import * as Effect from 'effect/Effect'
import { spawnSync } from 'node:child_process'
import { appendFileSync, mkdtempSync, rmSync, utimesSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { ExternalError } from '../../../src/domain/shared/errors.ts'
import { TaskRegistry } from '../../../src/services/task/task-registry.ts'
import { formatQueueRow, startWatching, createCommandProvider } from '../../support/watch-fixture.ts'

const MINUTE = 60_000

it.effect('offers a watched job as a task that can be refreshed, dismissed and restored', () =>
  Effect.gen(function* () {
    const fixture = yield* startWatching(
      { providers: [createCommandProvider('hpc')] },
      { answers: { hpc: '77 RUNNING fit' } },
    )
    yield* fixture.callTool({ jobIds: ['77'], note: 'trial 3', etaMinutes: 2 })
    const watch = { provider: 'hpc', jobId: '77', state: 'running', note: 'trial 3', expectedEndAt: 2 * MINUTE }
    const listed = yield* fixture.runInRow(TaskRegistry.use((tasks) => tasks.list(undefined)))
    expect(listed).toMatchObject([{ id: 'hpc:77', kind: 'watch', session: 's1', label: 'fit', watch }])
    expect((yield* fixture.runInRow(Effect.flip(fixture.findTask('hpc:77', 's2')))).message).toContain(
      'another session',
    )

    const task = yield* fixture.runInRow(fixture.findTask('77'))
    fixture.answers.hpc = { stderr: 'down', exitCode: 1 }
    yield* fixture.advanceTime(MINUTE)
    yield* fixture.runInRow(task.refresh)
    expect((yield* fixture.runInRow(task.record)).stale).toEqual({ since: MINUTE, error: 'down' })
    yield* fixture.runInRow(task.dismiss)
    expect([fixture.getJobs(), fixture.listAlerts()]).toEqual([{}, []])
    yield* fixture.runInRow(
      Effect.flatMap(
        TaskRegistry.use((tasks) => tasks.find('hpc:77', undefined)),
        (it) => it.restore,
      ),
    )
    expect((yield* fixture.getRecord('77')).watch).toMatchObject({
      note: 'trial 3',
      lastPollAt: MINUTE,
      nextPollAt: MINUTE + 20_000,
    })
  }),
)

it.effect("shows a local job's output and errors, and ends them with the job, whose notice has the last lines", () =>
  Effect.gen(function* () {
    const files = { log: '/work/fit-%j.out', errors: '/work/fit-%j.err' }
    const answers = { squeue: formatQueueRow('77', 'RUNNING', files) }
    const fixture = yield* startWatching({ providers: [{ preset: 'slurm' }] }, { answers })
    yield* fixture.callTool({ jobIds: ['77'] })
    const received = yield* fixture.followOutput('77')
    fixture.getLog('/work/fit-77.out').append({ text: 'step 1\nstep 2 loss=nan\n', channel: 'stdout' })
    yield* fixture.advanceTime(1000)
    expect(yield* fixture.getRecord('77')).toMatchObject({ lineCount: 2, lastLine: 'step 2 loss=nan' })

    fixture.getLog('/work/fit-77.err').append({ text: 'ValueError\n', channel: 'stdout' })
    answers.squeue = formatQueueRow('77', 'FAILED', { ...files, wait: 256 })
    yield* fixture.advanceTime(MINUTE)
    expect(fixture.notices.posted).toMatchObject([{ quoted: ['step 1', 'step 2 loss=nan', 'ValueError'] }])
    expect(received).toMatchObject({ text: 'step 1\nstep 2 loss=nan\nValueError\n', ending: { outcome: 'failed' } })
  }),
)

it.effect('has the notice of an ending that a refresh found join the next step, last lines and all', () =>
  Effect.gen(function* () {
    const log = '/work/fit.out'
    const answers = { squeue: formatQueueRow('77', 'RUNNING', { log }) }
    const fixture = yield* startWatching({ providers: [{ preset: 'slurm' }], minPollGapSeconds: 1 }, { answers })
    const { open } = fixture.getLog(log).source
    fixture.getLog(log).source.open = Effect.map(open, (it) => ({ ...it, catchUp: Effect.delay(it.catchUp, 1000) }))
    yield* fixture.callTool({ jobIds: ['77'] })
    answers.squeue = formatQueueRow('77', 'FAILED', { log })
    yield* fixture.callTool({ action: 'refresh' })
    fixture.getLog(log).append({ text: 'ValueError\n', channel: 'stdout' })
    yield* fixture.runInRow(fixture.notices.step({ session: 's2', turn: 1 }))
    expect(fixture.listNotices()).toEqual([])
    yield* fixture.runInRow(fixture.notices.step({ session: 's1', turn: 1 }))
    expect(fixture.notices.posted).toMatchObject([{ quoted: ['ValueError'] }])
  }),
)

it.effect('says why it shows no log that the session may not read', () =>
  Effect.gen(function* () {
    const log = '/home/me/secret'
    const answers = { squeue: formatQueueRow('77', 'PENDING', { log }) }
    const fixture = yield* startWatching({ providers: [{ preset: 'slurm' }] }, { answers })
    fixture.getLog(log).source.open = Effect.fail(new ExternalError('It is outside the workspace.'))
    yield* fixture.callTool({ jobIds: ['77'] })
    expect((yield* fixture.followOutput('77')).readErrors).toEqual(['It is outside the workspace.'])
    answers.squeue = formatQueueRow('77', 'FAILED', { log })
    yield* fixture.advanceTime(MINUTE)
    expect(fixture.listWakes()).toEqual([expect.stringContaining('Its log is not shown: It is outside the workspace.')])
  }),
)

it.effect('counts a silence from when the log was written, not from when it was first read', () =>
  Effect.gen(function* () {
    const log = '/work/fit.out'
    const answers = { squeue: formatQueueRow('77', 'RUNNING', { log }) }
    const fixture = yield* startWatching({ providers: [{ preset: 'slurm' }] }, { answers })
    fixture.getLog(log).publish({ chunks: [{ text: 'loading data\n', channel: 'stdout' }], writtenAt: MINUTE })
    yield* fixture.advanceTime(60 * MINUTE)
    yield* fixture.callTool({ jobIds: ['77'] })
    expect((yield* fixture.getRecord('77')).lastOutputAt).toBe(MINUTE)
    fixture.getLog(log).append({ text: 'step 1\n', channel: 'stdout' })
    yield* fixture.advanceTime(1, 1)
    expect((yield* fixture.getRecord('77')).lastOutputAt).toBeGreaterThanOrEqual(60 * MINUTE)
  }),
)

it.effect('claims no silence of a job that is still waiting, and quotes no earlier run of its file', () =>
  Effect.gen(function* () {
    const files = { log: '/work/fit.out', used: '0:00' }
    const answers = { squeue: formatQueueRow('77', 'PENDING', files) }
    const fixture = yield* startWatching({ providers: [{ preset: 'slurm' }] }, { answers })
    fixture.getLog(files.log).append({ text: 'all done\n', channel: 'stdout' })
    yield* fixture.callTool({ jobIds: ['77'] })
    expect((yield* fixture.getRecord('77')).lineCount).toBeUndefined()
    answers.squeue = formatQueueRow('77', 'CANCELLED', files)
    yield* fixture.advanceTime(MINUTE)
    expect(fixture.notices.posted).toMatchObject([{ quoted: [] }])
  }),
)

it.effect('reads a remote log by offset: split characters, a flood, a fresh start and an outage', () =>
  Effect.gen(function* () {
    const directory = mkdtempSync(join(tmpdir(), 'remote-log-'))
    yield* Effect.addFinalizer(() => Effect.sync(() => rmSync(directory, { recursive: true })))
    const log = join(directory, "it's $(a) log.out")
    const runHere = (_command, script) => spawnSync('sh', ['-c', script], { maxBuffer: 1e7 }).stdout.toString()
    const answers = { squeue: formatQueueRow('77', 'RUNNING', { log }), base64: runHere }
    const fixture = yield* startWatching({ providers: [{ preset: 'slurm', ssh: 'login1' }] }, { answers })
    yield* fixture.callTool({ jobIds: ['77'] })
    const received = yield* fixture.followOutput('77')
    yield* fixture.advanceTime(120 * MINUTE, MINUTE * 10)

    const bytes = Buffer.from('损失=nan\n')
    for (const part of [bytes.subarray(0, 4), bytes.subarray(4)]) {
      appendFileSync(log, part)
      utimesSync(log, 0, Date.now() / 1000 - 3600)
      yield* fixture.advanceTime(MINUTE)
    }
    expect(received).toMatchObject({ text: '损失=nan\n', gapCount: 0, readErrors: [] })
    expect((yield* fixture.getRecord('77')).lastOutputAt).toBeLessThan(63 * MINUTE)

    appendFileSync(log, `${'x'.repeat(99)}\n`.repeat(30_000))
    yield* fixture.advanceTime(MINUTE)
    expect([received.gapCount, received.text.length]).toEqual([1, 7 + 1024 * 1024])

    answers.base64 = { stderr: 'ssh: connect to host login1 port 22: Connection timed out', exitCode: 255 }
    writeFileSync(log, 'requeued\n')
    yield* fixture.advanceTime(3 * MINUTE)
    expect(received.readErrors).toEqual([expect.stringContaining('Connection timed out')])

    Object.assign(answers, { base64: runHere, squeue: formatQueueRow('77', 'TIMEOUT', { log }) })
    yield* fixture.advanceTime(2 * MINUTE)
    expect(received.ending).toMatchObject({ outcome: 'failed', detail: 'TIMEOUT' })
    expect(fixture.notices.posted[0].quoted.at(-1)).toBe('requeued')
  }),
)
