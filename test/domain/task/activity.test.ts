import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import {
  type IoCounters,
  type ProcessUsage,
  classifyActivity,
  selectProcessTree,
} from '../../../src/domain/task/activity.ts'
import { parseProcIo, parseProcStat, parsePs, parseWindowsProcesses } from '../../../src/domain/task/process-listing.ts'

const createUsage = (pid: number, rest: Partial<ProcessUsage> = {}): ProcessUsage => ({
  pid,
  parent: 1,
  group: pid,
  name: 'sh',
  startTime: '',
  cpuMs: 0,
  reapedCpuMs: 0,
  ...rest,
})
const createUsageWithIo = (io: Partial<IoCounters>) => [
  createUsage(5, { io: { readBytes: 0, writtenBytes: 0, writes: 0, diskWrittenBytes: 0, ...io } }),
]
const classifyOneSecond = (before: Array<ProcessUsage>, after: Array<ProcessUsage>) =>
  classifyActivity({ at: 0, processes: before }, { at: 1000, processes: after })

describe('a process tree', () => {
  const processes = [
    createUsage(5),
    createUsage(7, { parent: 6 }),
    createUsage(6, { parent: 5 }),
    createUsage(8, { group: 5 }),
    createUsage(9),
  ]

  it('has descendants and orphans of the group, and no unrelated process', () => {
    expect(new Set(selectProcessTree(processes, 5).map(({ pid }) => pid))).toEqual(new Set([5, 6, 7, 8]))
  })

  it('is empty once its root is gone', () => {
    expect(selectProcessTree(processes.slice(1), 5)).toEqual([])
  })
})

describe('activity', () => {
  it('is work when CPU time grows, and not for a stray tick', () => {
    expect(classifyOneSecond([createUsage(5)], [createUsage(5, { cpuMs: 980 })])).toEqual({
      state: 'working',
      cpuPercent: 98,
    })
    expect(classifyOneSecond([createUsage(5)], [createUsage(5, { cpuMs: 10 })]).state).toBe('idle')
  })

  it('counts children that came and went between the samples', () => {
    expect(classifyOneSecond([createUsage(5)], [createUsage(5, { reapedCpuMs: 500 })]).state).toBe('working')
  })

  it("does not count a reaped child's old work again", () => {
    const before = [createUsage(5), createUsage(6, { cpuMs: 9000 })]
    expect(classifyOneSecond(before, [createUsage(5, { reapedCpuMs: 9000 })]).state).toBe('idle')
  })

  it('sees a new child at work although a busier one has vanished from the listing', () => {
    expect(classifyOneSecond([createUsage(6, { cpuMs: 9000 })], [createUsage(7, { cpuMs: 400 })]).state).toBe('working')
  })

  it.each([
    ['a two-byte write', { writtenBytes: 2, writes: 1 }, 'working'],
    ['an eight-byte write to a disk', { writtenBytes: 8, writes: 1, diskWrittenBytes: 4096 }, 'working'],
    ['reading a large file', { readBytes: 5e6 }, 'working'],
    ['an event loop waking itself', { writtenBytes: 16, writes: 2, readBytes: 16 }, 'idle'],
    ['starting sleep', { readBytes: 4000 }, 'idle'],
  ])('classifies %s', (_, io, state) => {
    expect(classifyOneSecond(createUsageWithIo({}), createUsageWithIo(io)).state).toBe(state)
  })
})

describe('process listings', () => {
  it('reads a stat line whose program name has spaces and brackets', () => {
    const line = '42 (a) b (c) S 7 40 40 0 -1 4194304 90 0 0 0 12 3 100 50 20 0 1 0 999 8192 7\n'
    expect(parseProcStat(line, 'boot')).toEqual({
      pid: 42,
      parent: 7,
      group: 40,
      session: 40,
      cpuMs: 150,
      reapedCpuMs: 1500,
      residentPages: 7,
      name: 'a) b (c',
      state: 'S',
      startTime: 'boot:999',
    })
  })

  it('reads I/O counters', () => {
    const text = 'rchar: 1\nwchar: 2\nsyscr: 3\nsyscw: 4\nread_bytes: 5\nwrite_bytes: 6\ncancelled_write_bytes: 7\n'
    expect(parseProcIo(text)).toEqual({ readBytes: 1, writtenBytes: 2, writes: 4, diskWrittenBytes: 6 })
  })

  it('reads the times of both BSD and Linux ps', () => {
    const rows = parsePs(
      [
        '    1     0     1  312:07.25 Ss   Thu Jan  7 18:08:59 2027 /sbin/launchd',
        '  20 1 20 00:01:02 U Thu Jan 17 18:08:59 2027 /Applications/My App.app/run',
        '21 1 20 2-01:00:00 T Thu Jan  7 18:08:59 2027 npm run dev',
        'ps: oops',
      ].join('\n'),
    )
    expect(rows.map(({ name, state }) => `${state} ${name}`)).toEqual(['S launchd', 'D run', 'T npm run dev'])
    expect(rows.map(({ cpuMs }) => cpuMs)).toEqual([18_727_250, 62_000, 176_400_000])
  })

  it('reads Windows processes, and gives no parent to an orphan whose parent pid was reused', () => {
    const rows = parseWindowsProcesses(
      '0 0 0 9 0 0 0  System Idle Process\r\n8 4 150000 50000 1 2 3 639000000000000002 My App.exe\r\n9 8 0 0 0 0 0 639000000000000001 a.exe\r\n',
    )
    expect(rows).toMatchObject([
      { pid: 8, parent: 4, name: 'My App', cpuMs: 20, io: { writtenBytes: 2 } },
      { pid: 9, parent: 0 },
    ])
  })

  it('finds nothing in other text', () =>
    fc.assert(
      fc.property(fc.string(), (text) => {
        expect([parseProcStat(text), parseProcIo(text), parsePs(text)]).toEqual([undefined, undefined, []])
      }),
    ))
})
