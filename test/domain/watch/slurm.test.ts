// The forms of versions after 22.05 follow Slurm's source: src/squeue/print.c, src/slurmd/common/fname.c and
// src/common/job_state_reason.c.
import { spawnSync } from 'node:child_process'
import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { buildBatchCommand, splitBatchResult } from '../../../src/domain/watch/command-batch.ts'
import { selectFinalLines } from '../../../src/domain/watch/final-lines.ts'
import { stepOverrunCheck } from '../../../src/domain/watch/job-timing.ts'
import { getMemberJobs } from '../../../src/domain/watch/members.ts'
import { slurm } from '../../../src/domain/watch/presets/slurm.ts'
import { partitionIds } from '../../../src/domain/watch/job-ids.ts'
import { toTaskRecord } from '../../../src/domain/watch/views.ts'
import { formatQueueRow } from '../../support/watch-fixture.ts'
import { applyTestPoll, createLedger, createProvider } from '../../support/watch-model.ts'

const provider = createProvider({ preset: 'slurm' })
const parseRow = (...args) => slurm.queue.parse(formatQueueRow(...args)).rows[0]
const pollOnce = (ids, results, at) => applyTestPoll(createLedger(provider, ids), provider, results, at)
const getNoticeText = ({ outbox }) => outbox.flatMap(({ headline, remarks }) => [headline, ...remarks]).join('\n')

describe('squeue', () => {
  it.each([
    ['FAILED', { wait: 768 }, { stat: 'FAILED', exitCode: 3 }],
    ['FAILED', { wait: '3:0' }, { stat: 'FAILED', exitCode: 3 }],
    ['FAILED', { wait: 9 }, { stat: 'FAILED by signal 9' }],
    ['FAILED', { wait: '0:9' }, { stat: 'FAILED by signal 9' }],
    ['TIMEOUT', { wait: '0:0' }, { phase: 'failed', exitCode: undefined }],
    ['COMPLETED', { wait: '0:0', step: '' }, { phase: 'succeeded', exitCode: 0, failedStep: undefined }],
    ['COMPLETED', { step: '0:9' }, { phase: 'succeeded', failedStep: { signal: 9 } }],
    ['COMPLETED', { step: 512 }, { phase: 'succeeded', failedStep: { exitCode: 2 } }],
    ['EXPEDITING', {}, { phase: 'waiting' }],
    ['RUNNING', { limit: '1-00:00:00' }, { limitMs: 86_400_000 }],
  ])('reads %s with %j', (stat, fields, expected) => {
    expect(parseRow('7', stat, fields)).toMatchObject(expected)
  })

  it.each([
    ['launch failed requeued held', 'blocked'],
    ['launch failure limit exceeded requeued held', 'blocked'],
    ['user env retrieval failed requeued held', 'blocked'],
    ['job requeued in held state', 'blocked'],
    ['JobHoldMaxRequeue', 'blocked'],
    ['PartitionTimeLimit', 'blocked'],
    ['QOSMaxWallDurationPerJobLimit', 'blocked'],
    ['QOSMaxJobsPerUserLimit', 'waiting'],
    ['JobHeldUser', 'waiting'],
    ['Resources', 'waiting'],
  ])('takes a job pending for "%s" as %s', (reason, phase) => {
    expect(parseRow('7', 'PENDING', { reason })).toMatchObject({ phase, reason })
  })

  it.each([
    ['afterok:1(unfulfilled)', 'blocked'],
    ['afterany:2(unfulfilled),afterok:9(unfulfilled)', 'blocked'],
    ['afterok:1(unfulfilled)?afterok:2(unfulfilled)', 'blocked'],
    ['afterok:1(unfulfilled)?afterok:9(unfulfilled)', 'waiting'],
    ['afterok:5_*(unfulfilled)', 'blocked'],
    ['afterok:5_1(unfulfilled)', 'waiting'],
    ['afterok:11(unfulfilled),singleton(unfulfilled)', 'waiting'],
  ])('takes a job with the dependency %s as %s', (dependency, phase) => {
    const listing = [
      formatQueueRow('3', 'PENDING', { reason: 'Dependency', dependency }),
      formatQueueRow('2', 'PENDING', { reason: 'Dependency', dependency: 'afterok:1(unfulfilled)' }),
      ...['1', '5_0'].map((id) => formatQueueRow(id, 'PENDING', { reason: 'DependencyNeverSatisfied' })),
    ]
    expect(slurm.queue.parse(listing.join('')).rows[0].phase).toBe(phase)
  })

  it.each([
    ['7', 'fit-%N.out', '', ['/work/fit-n1.out']],
    ['7', 'fit-%N.out', 'node n1 gpu1.example.org\n', ['/work/fit-gpu1.out', '/work/fit-n1.out']],
    ['7', '%x-%4j-%n-%t-%s-%r-%u-100%%-%q.out', '', ['/work/fit-0007-0-0-batch-0-me-100%-%q.out']],
    ['7', 'fit-\\%j.out', '', ['/work/fit-%j.out']],
    ['7', 'fit-%S.out', '', undefined],
    ['7_12', '/logs/%A_%3a-%b%%a.out', '', ['/logs/7_012-2%a.out']],
    ['7_12', 'slurm-%A_%a.out', '', ['/work/slurm-7_12.out']],
  ])('expands the log name of %s, %s', (id, log, nodeLines, expected) => {
    const { rows, unparsedLines } = slurm.queue.parse(formatQueueRow(id, 'RUNNING', { log, node: 'n1' }) + nodeLines)
    expect([rows[0].logs, unparsedLines]).toEqual([expected, []])
  })
})

describe('an id', () => {
  it.each([
    ['7001;alpha', '7001;alpha'],
    ['Submitted batch job 7001 on cluster alpha', '7001;alpha'],
    ['Submitted batch job 7001', '7001'],
    ['７００１；alpha', '7001;alpha'],
    ['7001_3;alpha', '7001_3;alpha'],
    ['7001+1', '7001+1'],
    ['7001.batch', '7001'],
    ['7001_3.0', '7001_3'],
    ['7001+1.extern', '7001+1'],
    ['7001_[1-5,7%2]', '7001'],
    ['7001_*', '7001'],
    ['7001_4294967294', '7001'],
  ])('spelled %s is %s', (given, expected) => {
    const { requests } = partitionIds([given], [provider], [provider])
    expect(requests.map(({ jobId }) => slurm.canonicalizeId(jobId))).toEqual([expected])
  })

  it('with a cluster is asked of that cluster, whose outage leaves the other jobs alone', () => {
    const local = formatQueueRow('7', 'FAILED')
    const down = { stderr: "squeue: error: 'alpha' can't be reached now", exitCode: 1 }
    let ledger = pollOnce(['7', '7;alpha'], [local, down])
    expect([...ledger.jobs.values()]).toMatchObject([{ outcome: 'failed' }, { stale: {} }])
    expect(ledger.jobs.get('p:7;alpha').outcome).toBeUndefined()
    ledger = applyTestPoll(ledger, provider, [local, formatQueueRow('7', 'COMPLETED')])
    expect(ledger.jobs.get('p:7;alpha').outcome).toBe('succeeded')
  })

  it('does not take the outcome of an older job with its number from accounting', () => {
    const running = pollOnce(['7'], formatQueueRow('7', 'RUNNING', { submit: 5000 }))
    const { jobs } = applyTestPoll(running, provider, ['', '7|COMPLETED|0:0|00:00:01|7|0:0|100|100|old'])
    expect(jobs.get('p:7')).toMatchObject({ state: 'running', missingSince: 1000 })
  })
})

describe('times', () => {
  it('of a short job that is found late are its run time and its queue time', () => {
    const ledger = pollOnce(['7'], formatQueueRow('7', 'COMPLETED', { used: '0:04', submit: 1, start: 188 }), 600_000)
    expect(toTaskRecord(ledger.jobs.get('p:7'))).toMatchObject({
      startedAt: 188_000,
      endedAt: 192_000,
      watch: { queuedMs: 187_000 },
    })
    expect(getNoticeText(ledger)).toContain('after 4s (queued for 3m 07s)')
  })

  it('and logs of a member are kept after the queue has dropped it', () => {
    const formatMember = (index, stat, start) =>
      formatQueueRow(`7_${index}`, stat, { rawId: 8 + index, log: '%j.out', used: '0:10', start })
    let ledger = pollOnce(['7'], [formatMember(0, 'COMPLETED', 100) + formatMember(1, 'RUNNING', 110), ''])
    ledger = applyTestPoll(ledger, provider, [formatMember(1, 'COMPLETED', 110), ''])
    const job = ledger.jobs.get('p:7')
    expect(job.runMs).toBe(20_000)
    expect(getMemberJobs(job).get(0)).toMatchObject({ logs: ['/work/8.out'], runStartedAt: 100_000, runMs: 10_000 })
  })

  it('past the limit are confirmed before the limit, and only while the ETA exceeds it', () =>
    fc.assert(
      fc.property(
        fc.integer({ min: 60_000, max: 1e7 }),
        fc.double({ min: 0.1, max: 3, noNaN: true }),
        (limitMs, ratio) => {
          let check = { isConfirmed: false }
          let now = 0
          for (; now < limitMs && !check.isConfirmed; now += 3000) {
            check = stepOverrunCheck(
              check.exceededSince,
              { at: limitMs, limitMs },
              Math.floor(limitMs * ratio) - now,
              now,
            )
          }
          expect(check.isConfirmed).toBe(Math.floor(limitMs * ratio) > limitMs)
          if (check.isConfirmed) expect(now).toBeLessThanOrEqual(limitMs * 0.1 + 6000)
        },
      ),
    ))
})

it('splits the output of a batch into the result of each command, also when it was cut short', () => {
  const command = buildBatchCommand(['printf a; echo b >&2; exit 3', ['echo', "it's"]], 'END-')
  const { stdout, stderr } = spawnSync('sh', ['-c', `echo banner; ${command}`], { encoding: 'utf8' })
  const first = { stdout: 'banner\na', stderr: 'b\n', exitCode: 3 }
  expect(splitBatchResult({ stdout, stderr, exitCode: 0 }, 2, 'END-')).toEqual([
    first,
    { stdout: "banner\nit's\n", stderr: '', exitCode: 0 },
  ])
  const cut = { stdout: stdout.slice(0, -8), stderr, failure: 'timed out' }
  expect(splitBatchResult(cut, 2, 'END-')).toMatchObject([first, { failure: 'timed out' }])
})

it('quotes both ends of a long final traceback, and none of an earlier one', () => {
  const frames = Array.from({ length: 40 }, (_, index) => [`  File "a.py", line ${index}, in f`, '    f()']).flat()
  const traceback = ['Traceback (most recent call last):', ...frames, 'KeyError: 7']
  const { quoted, hasTraceback } = selectFinalLines(['step 1', ...traceback, 'cleaning up'])
  expect([hasTraceback, quoted[0], quoted[5], ...quoted.slice(-2)]).toEqual([
    true,
    traceback[0],
    { leftOut: 48 },
    'KeyError: 7',
    'cleaning up',
  ])
  const later = Array.from({ length: 50 }, (_, index) => `step ${index}`)
  expect(selectFinalLines([...traceback, ...later])).toEqual({ hasTraceback: false, quoted: later.slice(-15) })
})
