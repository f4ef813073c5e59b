import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { getCheckpoint, getReportingDueAt } from '../../../src/domain/monitor/reporting.ts'
import { splitIntoChunks } from '../../support/chunking.ts'
import { simulateMonitor } from '../../support/monitor-simulation.ts'

const listTexts = ({ reports }) => reports.map(({ text }) => text)

describe('a batch', () => {
  it('closes as soon as the output pauses', () => {
    expect(simulateMonitor({ pattern: 'ready' }).print('ready\n').advance(1000).reports).toMatchObject([{ at: 40 }])
  })

  it('closes after its window if the output never pauses', () => {
    const monitor = simulateMonitor({ pattern: 'one|two' }).print('one\n')
    for (let step = 1; step <= 20; step++) monitor.advance(10).print(step === 8 ? 'two\n' : 'other\n')
    expect(monitor.reports).toMatchObject([{ at: 100, quoted: ['one', 'two'], summary: '2 matching lines' }])
  })

  it('names the members that matched', () => {
    const monitor = simulateMonitor({ pattern: 'nan' })
    monitor
      .print('loss=', { member: '77_3' })
      .print('loss=nan\n', { member: '77_9' })
      .print('nan\n', { member: '77_3' })
    expect(monitor.advance(100).reports).toMatchObject([
      { summary: '2 matching lines in 77_9, 77_3', quoted: ['[77_9] loss=nan', '[77_3] loss=nan'] },
    ])
  })

  it('names a single member only in its headline', () => {
    const monitor = simulateMonitor({ pattern: 'nan' }).print('loss=nan\n', { member: 'srv.log' })
    expect(monitor.advance(100).reports).toMatchObject([
      { summary: '1 matching line in srv.log', quoted: ['loss=nan'] },
    ])
  })

  it.each([
    ['before', true],
    ['after', false],
  ])('wakes nobody if the model read it through job_output %s the monitor did', (_, isModelFirst) => {
    const monitor = simulateMonitor({ pattern: 'error' })
    const steps = [
      () => monitor.print('error one\n'),
      () => monitor.dispatch({ type: 'modelRead', modelRead: { offset: 10, text: 'error one\n' } }),
    ]
    for (const step of isModelFirst ? steps.toReversed() : steps) step()
    monitor.advance(1000).print('error one\n').advance(10_000)
    expect(monitor.reports.map(({ wake }) => wake)).toEqual([false, true])
  })
})

describe('a line with no newline', () => {
  it('matches after a pause, and not again when it ends', () => {
    const monitor = simulateMonitor({ pattern: 'listening' }).print('listening on 8123').advance(600)
    expect(listTexts(monitor)).toEqual(['| listening on 8123'])
    monitor.print(' (tls)').advance(600).print('\nlistening on 9000\n').advance(60_000)
    expect(monitor.matchedLines).toEqual(['listening on 8123', 'listening on 9000'])
  })

  it('matches once and whole when it arrives in pieces', () => {
    const monitor = simulateMonitor({ pattern: 'error' })
    for (const piece of ['err', 'or: disk', ' is', ' full\n']) monitor.print(piece).advance(300)
    expect(listTexts(monitor.advance(60_000))).toEqual(['| error: disk is full'])
  })

  it('matches although the line never stops growing', () => {
    const monitor = simulateMonitor({ pattern: 'error' }).print('error')
    for (let step = 0; step < 50; step++) monitor.advance(100).print('.')
    expect(monitor.reports).toHaveLength(1)
  })

  it('does not match again when a restart reads it a second time', () => {
    const checkpoint = getCheckpoint(simulateMonitor({ pattern: 'ready' }).print('ready on').advance(1000).state)
    const restarted = simulateMonitor({ pattern: 'ready' }, checkpoint)
      .print('ready on 80\nready again\n')
      .advance(1000)
    expect([listTexts(restarted), restarted.state.batcher.matchCount]).toEqual([['| ready again'], 2])
  })
})

describe('a backlog', () => {
  it.each([
    [true, /it ended at its first match/],
    [false, /^2 matching lines; the monitor timed out/],
  ])('is read before the timeout, and costs one wake (once: %s)', (once, summary) => {
    const monitor = simulateMonitor({ pattern: 'done', timeoutMs: 0, once })
    for (const text of ['a\n', 'DONE one\n', 'b\n', 'DONE two\n'])
      monitor.print(text, { isBacklog: true }).advance(2000)
    monitor.print('').advance(0)
    expect(monitor.reports[0].summary).toMatch(summary)
    expect(new Set(monitor.reports.map(({ at }) => at)).size).toBe(1)
  })
})

describe('the reporting reducer', () => {
  const toLine = (number) => `${number % 3 ? number.toString(26).replace(/\d/g, 'z') : 'same'} ${number % 7}`

  it('accounts for every match, in bounded memory, and is idle afterwards', () =>
    fc.assert(
      fc.property(
        fc.array(fc.tuple(fc.array(fc.nat(5000).map(toLine), { maxLength: 1500, size: 'max' }), fc.nat(3000))),
        (steps) => {
          const monitor = simulateMonitor({})
          for (const [lines, durationMs] of steps) {
            monitor.print(lines.map((line) => `${line}\n`).join('')).advance(durationMs)
            const { pending, deduplication } = monitor.state.batcher
            expect(pending.newEvents.length + pending.variants.length).toBeLessThanOrEqual(400)
            expect(
              pending.repeats.size + deduplication.lines.recent.size + deduplication.lines.older.size,
            ).toBeLessThanOrEqual(2000)
          }
          const items = monitor.advance(7 * 3_600_000).reports.flatMap(({ quoted }) => quoted)
          const lineCount = steps.flatMap(([lines]) => lines).length
          expect(items.reduce((sum, item) => sum + (item.leftOut ?? item.repeats ?? 1), 0)).toBe(lineCount)
          expect([getCheckpoint(monitor.state).matches, getReportingDueAt(monitor.state)]).toEqual([
            lineCount,
            Infinity,
          ])
        },
      ),
      { numRuns: 15 },
    ))

  it('gives the same reports under any chunking', () => {
    const piece = fc.constantFrom(
      'error',
      'ok',
      ' ',
      '  at f',
      '\n',
      '\n',
      '\r\n',
      '\r',
      '\x1b[31m',
      '\x1b[H',
      'Traceback (most recent call last):\n',
      '7',
    )
    return fc.assert(
      fc.property(
        fc.array(piece, { maxLength: 40, size: 'max' }),
        fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1 }),
        (pieces, sizes) => {
          const run = (chunks) => {
            const monitor = simulateMonitor({ pattern: 'error' })
            for (const chunk of chunks) monitor.print(chunk)
            return [listTexts(monitor.advance(60_000)), monitor.matchedLines]
          }
          expect(run(splitIntoChunks(pieces.join(''), sizes))).toEqual(run([pieces.join('')]))
        },
      ),
      { numRuns: 500 },
    )
  })

  it('offers no checkpoint while a match is unreported', () => {
    const monitor = simulateMonitor({ pattern: 'error' }).print('error\n')
    expect(getCheckpoint(monitor.state)).toBeUndefined()
    expect(getCheckpoint(monitor.advance(200).state)).toMatchObject({ matches: 1 })
  })
})

it.each([
  ['', 1],
  ['loading\n', 2],
])('after %j, the ending of a crash quotes its stack %d times', (earlierText, expectedCount) => {
  const monitor = simulateMonitor({ pattern: 'exception' })
  monitor.print(`${earlierText}Exception: bad config\n\tat M.main(M.java:2)\n`, { ending: { outcome: 'failed' } })
  expect(listTexts(monitor).filter((text) => text.includes('M.java'))).toHaveLength(expectedCount)
})
