import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { renderInspectResult } from '../../../src/domain/task/inspect-text.ts'
import {
  createListResult,
  createPageResult,
  selectTasks,
  summarizeTask,
} from '../../../src/domain/task/inspect-result.ts'
import { describeEvidence } from '../../../src/domain/task/evidence.ts'
import { type Page, planPage } from '../../../src/domain/task/pager.ts'
import type { TaskRecord } from '../../../src/domain/task/record.ts'
import { getStatus, getVerdict } from '../../../src/domain/task/status.ts'

const job = (facts: Partial<TaskRecord> = {}): TaskRecord => ({
  ...({ id: 'bash-1', kind: 'job', label: 'make', startedAt: 0, lineCount: 0 } as const),
  ...facts,
})
const bytesOf = (value: unknown) => Buffer.byteLength(JSON.stringify(value))

const anyText = fc.oneof(fc.string({ unit: 'binary' }), fc.string({ unit: 'binary', minLength: 600, maxLength: 700 }))
const anyRecord = fc
  .record(
    {
      id: anyText,
      label: anyText,
      piped: fc.boolean(),
      lastOutputAt: fc.nat(),
      readError: anyText,
      stale: fc.record({ since: fc.nat(), error: anyText }),
      progress: fc.record({ percent: fc.nat(100), etaMs: fc.nat(), stage: anyText, message: anyText }),
      activity: fc.record({ state: fc.constantFrom('working', 'idle', 'prompt', 'unmeasured'), prompt: anyText }),
      ending: fc.record({ outcome: fc.constantFrom('failed', 'unknown'), detail: anyText }),
    },
    { requiredKeys: [] },
  )
  .map(job)

describe('the verdict', () => {
  it.each([
    [29_999, 'active'],
    [30_000, 'silent'],
    [119_999, 'silent'],
    [120_000, 'silent-long'],
  ])('after %i ms without output is %s, also for a task that never printed', (now, verdict) => {
    expect(getVerdict(job(), now)).toBe(verdict)
    expect(getVerdict(job({ startedAt: -1e6, lastOutputAt: 0 }), now)).toBe(verdict)
  })

  it('is finished after any ending, and unknown when output cannot be seen', () => {
    expect(getVerdict(job({ ending: { outcome: 'unknown' } }), 1e6)).toBe('finished')
    expect(getVerdict(job({ lineCount: undefined }), 1e6)).toBe('unknown')
  })
})

describe('the evidence', () => {
  it('gives silence, activity and progress in one line', () => {
    const record = job({
      lastOutputAt: 15_000,
      activity: { state: 'working', cpuPercent: 98, ioBytesPerSecond: 1_200_000 },
      progress: { percent: 37.9, percentPerMinute: 2.149, etaMs: 245_000, stage: 'build' },
    })
    expect(describeEvidence(record, 60_000)).toBe(
      'last output 45s ago; working without output (CPU 98%, I/O 1.2 MB/s); progress 37% (2.1%/min, ETA 4m 05s), stage "build"',
    )
  })

  it('hints at buffering only for a running pipe that has stayed empty', () => {
    expect(describeEvidence(job({ piped: true }), 5000)).toMatch(/^no output seen .* buffer/)
    for (const facts of [{ piped: false }, { lastOutputAt: 1 }, { ending: { outcome: 'failed' } }] as const) {
      expect(describeEvidence(job({ piped: true, ...facts }), 5000)).not.toMatch(/buffer/)
    }
  })

  it('does not blame buffering for a shell loop around sleep', () => {
    const activity = { state: 'idle', wait: { kind: 'timer', process: 'sleep' } } as const
    expect(describeEvidence(job({ piped: true, activity }), 5000)).not.toMatch(/buffer/)
  })

  it('never calls a task hung or advises a kill, and stays one line', () =>
    fc.assert(
      fc.property(anyRecord, fc.nat(), (record, now) => {
        expect(describeEvidence(record, now)).not.toMatch(/hung|hang|stuck|dead|kill|restart|should|\n/i)
      }),
    ))
})

describe('an answer', () => {
  const page = (record: TaskRecord, request: object, lines: Array<string>, first?: number) => {
    const plan = planPage(record.lineCount ?? 0, request) as Page
    return createPageResult(summarizeTask(record, 65_000), plan, { first: first ?? plan.from, lines })
  }

  it('reads as a short header and then the lines, unescaped and unnumbered', () => {
    const record = job({ lineCount: 300, lastOutputAt: 64_000, progress: { percent: 37 } })
    expect(renderInspectResult(page(record, { tail: 2 }, ['say "hi" \\', '<b>完成</b>'])).split('\n')).toEqual([
      'bash-1 running | verdict active | elapsed 1m 05s | 300 lines | make',
      'last output 1s ago; progress 37%',
      'Lines 299-300 of 300 (page 1 of 150, 1 is newest):',
      'say "hi" \\',
      '<b>完成</b>',
    ])
  })

  it('keeps its header under 500 characters and three lines, whatever the task is called or reports', () =>
    fc.assert(
      fc.property(anyRecord, (record) => {
        const text = renderInspectResult(page({ ...record, lineCount: 1e9 }, {}, ['LINE'], 1e9 - 1))
        expect(text.length - '\nLINE'.length).toBeLessThan(500)
        expect(text.split('\n').length).toBeLessThanOrEqual(4)
        expect(text.isWellFormed()).toBe(true)
      }),
    ))

  it('leaves out what is not known, and has no null, undefined or negative time', () =>
    fc.assert(
      fc.property(anyRecord, fc.integer(), (record, now) => {
        const values = Object.values(summarizeTask(record, now))
        expect(values.filter((value) => value == null || (typeof value === 'number' && value < 0))).toEqual([])
      }),
    ))

  it('is cut to 100 kB, keeps the newest lines, and says so', () => {
    const lines = Array.from({ length: 2000 }, (_, index) => `${index} ${'错"'.repeat(240)}`)
    const answer = page(job({ lineCount: 2000 }), { offset: -1 }, lines)
    expect(bytesOf(answer)).toBeLessThanOrEqual(100_000)
    expect(answer).toMatchObject({ truncated: true, whole: false, tail: lines.slice(answer.tailOffset) })
    expect(renderInspectResult(answer)).toMatch(/Cut to fit 100 kB: \d+ older lines left out/)
  })

  it('is cut to 100 kB as a list too', () => {
    const long = '错'.repeat(5000)
    const records = Array.from({ length: 50 }, () => job({ label: long, progress: { stage: long, message: long } }))
    const { shown, totals } = selectTasks(records, getStatus, { limit: 50 })
    const answer = createListResult(
      shown.map((record) => summarizeTask(record, 0)),
      totals,
    )
    expect(bytesOf(answer)).toBeLessThanOrEqual(100_000)
    expect(answer).toMatchObject({ truncated: true, total: 50 })
  })

  it('words a monitor and a watched job whose source has gone quiet', () => {
    const monitor = { target: 'bash-1', pattern: 'error', matches: 7, heldBack: 3 }
    expect(summarizeTask(job({ kind: 'monitor', lineCount: undefined, monitor }), 0).note).toBe(
      'monitors bash-1 for "error" (7 matches, 3 held back)',
    )
    const watch = { provider: 'slurm', jobId: '7', state: 'running', rawState: 'PENDING', acknowledged: false } as const
    const stale = { since: 0, error: 'ssh: refused' }
    const watched = job({ kind: 'watch', lineCount: undefined, stale, watch: { ...watch, expectedEndAt: 125_000 } })
    expect(summarizeTask(watched, 65_000).note).toBe(
      'last known state: no answer for 1m 05s (ssh: refused); slurm state PENDING, expected to end in 1m 00s',
    )
  })
})

describe('a list', () => {
  const records = Array.from({ length: 60 }, (_, index) =>
    job(index % 20 === 0 ? { ending: { outcome: 'failed' } } : {}),
  )

  it('counts all five statuses regardless of the filter', () => {
    expect(selectTasks(records, getStatus, { status: 'failed' }).totals).toEqual({
      total: 60,
      matched: 3,
      counts: { running: 57, success: 0, failed: 3, killed: 0, error: 0 },
    })
  })

  it.each([
    [undefined, 10],
    [0, 1],
    [2.9, 2],
    [500, 50],
  ])('with limit %s has %i tasks', (limit, length) => {
    expect(selectTasks(records, getStatus, { limit }).shown).toHaveLength(length)
  })
})
