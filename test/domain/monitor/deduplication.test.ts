import { describe, expect, it } from 'vitest'
import { computeFingerprint } from '../../../src/domain/monitor/fingerprint.ts'
import { simulateMonitor } from '../../support/monitor-simulation.ts'

/** Prints each line, then waits `intervalMs`. */
function printLines(lines, intervalMs, monitor = simulateMonitor({})) {
  for (const line of lines) monitor.print(`${line}\n`).advance(intervalMs)
  return monitor
}
const createLines = (length, createLine) => Array.from({ length }, (_, index) => createLine(index))
const toWord = (number) => number.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit])

describe('two lines', () => {
  it.each([
    ['2027-01-04T10:00:00.000Z WARN retry', '2027-01-05T23:59:07.412Z WARN retry'],
    ['Jan  4 09:00:00 host app: slow query', 'Feb 14 10:11:12 host app: slow query'],
    ['2027年1月4日 10:00:00 错误：重试', '2027年12月14日 11:20:00 错误：重试'],
    ['[10/Oct/2026:13:55:36 +0000] denied', '[11/Nov/2026:01:02:03 +0000] denied'],
    ['request 3f2a9c1e-1111-4222-8333-abcdefabcdef failed', 'request aaaaaaaa-bbbb-4ccc-8ddd-eeeeeeeeeeee failed'],
    ['1798000000.123 fault at 0x7ffe01 in 9f8e7d6c', '1798000044.9 fault at 0x7fabcd in a1b2c3d4'],
  ])('are the same if only timestamps and opaque ids differ: %s', (first, second) => {
    expect(computeFingerprint(first)).toEqual(computeFingerprint(second))
  })

  it.each([
    ['FAILED test_case_12', 'FAILED test_case_47'],
    ['cannot connect to port 5432', 'cannot connect to port 6379'],
    ['connect ECONNREFUSED 127.0.0.1:5432', 'connect ECONNREFUSED 127.0.0.1:6379'],
    ['no route to 10.0.0.1', 'no route to 10.0.0.2'],
    ['[rank3]: NCCL timeout', '[rank7]: NCCL timeout'],
    ['worker exited with 1', 'worker exited with 137'],
    ['exit code 0xC0000005', 'exit code 0xC0000409'],
    ['main.c:12:34: error: expected ;', 'main.c:15:10: error: expected ;'],
    ['not ok 3 - parser', 'not ok 4 - parser'],
    ['12 passed, 0 failed', '12 passed, 14 failed'],
    ['"GET /a HTTP/1.1" 200 512', '"GET /a HTTP/1.1" 500 512'],
    ['GET /health 200 3ms', 'GET /health 503 3ms'],
    ['[GIN] 10:00:00 | 200 | 1ms', '[GIN] 10:00:00 | 502 | 1ms'],
    ['{"status":404}', '{"status":500}'],
    ['error TS2304: bad', 'error TS2322: bad'],
    ['端口 8080 被占用', '端口 9090 被占用'],
    ['loss=0.52', 'loss=nan'],
    ['loss=0.31', 'loss=9.7e+12'],
    ['cannot open alpha', 'cannot open beta'],
  ])('each wake at once: %s, then %s', (first, second) => {
    expect(printLines([first, second], 1000).reports.map(({ text }) => text)).toEqual([`| ${first}`, `| ${second}`])
  })

  it('are compared in the middle too, however long', () => {
    const createEntry = (message) => `{"labels":"${'x '.repeat(200)}","msg":"${message}","at":"${'y '.repeat(200)}"}`
    expect(computeFingerprint(createEntry('retry'))).not.toEqual(computeFingerprint(createEntry('disk is full')))
  })
})

describe('what a notice shows', () => {
  it.each([
    ['tests in sequence', (index) => `FAILED test_case_${index + 10}`],
    ['ranks in sequence', (index) => `rank ${index + 1} lost`],
    ['numbers that are no counter', (index) => `ERROR ${[101, 350, 77, 420, 98, 133, 250, 61][index]} rows rejected`],
  ])('has each line of %s', (_, createLine) => {
    const lines = createLines(8, createLine)
    expect(printLines(lines, 0).advance(1000).reports[0].quoted).toEqual(lines)
  })

  it('folds a number once it has behaved as a counter, at growing intervals', () => {
    const { reports } = printLines(
      createLines(120, (index) => `retry ${index + 1}`),
      1000,
    )
    expect(reports.map(({ at, quoted }) => [Math.floor(at / 1000), ...quoted])).toEqual([
      [0, 'retry 1'],
      [5, 'retry 2', { repeats: 4, latest: 'retry 6' }],
      [25, { repeats: 20, latest: 'retry 26' }],
      [105, { repeats: 80, latest: 'retry 106' }],
    ])
  })

  it('keeps a new line when variants overflow the notice', () => {
    const createVariants = () =>
      createLines(300, (index) => `loss=0.${(index * index * 37) % 1000}1 ${'.'.repeat(100)}`)
    const { reports } = printLines([...createVariants(), 'disk is full', ...createVariants()], 0).advance(1000)
    expect(reports[0].quoted).toContain('disk is full')
  })

  it('keeps folding a line that keeps coming, however many others pass', () => {
    const lines = createLines(2000, (index) => `retrying\ncannot open ${String.fromCodePoint(0x4e00 + index)}`)
    const { reports } = printLines(lines, 500)
    expect(reports.flatMap(({ quoted }) => quoted).filter((item) => item === 'retrying')).toHaveLength(1)
  })

  it('has a line again once the user has spoken', () => {
    const monitor = printLines(['retry 1'], 1000)
    monitor.dispatch({ type: 'userSpoke' })
    expect(printLines(['retry 1'], 1000, monitor).reports.map(({ quoted }) => quoted)).toEqual([
      ['retry 1'],
      ['retry 1'],
    ])
  })
})

describe('when a line wakes', () => {
  it('is at once for a loss that diverges in the second hour', () => {
    const monitor = printLines(
      createLines(540, (index) => `step ${index + 1} loss=0.${31 + ((index * index) % 17)}`),
      10_000,
    )
    expect(monitor.reports.length).toBeLessThanOrEqual(7)
    monitor.print('step 541 loss=9.7e+12\n').advance(100)
    expect(monitor.reports.at(-1)).toMatchObject({ urgency: 'alert', text: expect.stringContaining('loss=9.7e+12') })
  })

  it('is at once for an error that returns after a quiet period', () => {
    const monitor = printLines(Array(600).fill('ERROR database is down'), 5000).advance(600_000)
    monitor.print('ERROR database is down\n').advance(100)
    expect(monitor.reports.at(-1).at).toBeGreaterThan(3_600_000)
    expect(monitor.reports.at(-1).quoted[0]).toBe('ERROR database is down')
  })

  it.each([60_000, 900_000])('is not at once for a line that comes every %d ms', (intervalMs) => {
    const { reports } = printLines(Array(100).fill('WARN slow'), intervalMs)
    expect(reports.filter(({ urgency }) => urgency !== 'repeat').length).toBeLessThanOrEqual(2)
  })

  it('is at once for a failure that comes back, but not for ever', () => {
    const { reports } = printLines(
      createLines(20, (index) => (index % 2 ? '14 failed' : '0 failed')),
      1000,
    )
    const times = reports.filter(({ urgency }) => urgency !== 'repeat').map(({ at }) => Math.floor(at / 1000))
    expect(times).toEqual([0, 1, 2, 3, 4, 5, 6])
  })

  it('is at most three times a minute for the redraws of a bar', () => {
    const monitor = simulateMonitor({ pattern: 'nan' })
    for (let step = 1; step <= 680; step++) {
      if (step % 170 === 1) monitor.print(`${step > 1 ? '\n' : ''}\r  0%|          | 0/680 [00:00<?, ?it/s, loss=nan]`)
      const bar = `${'█'.repeat(step / 68)}${' ▏▎▍▌▋▊▉'[step % 8]}`.padEnd(11)
      const rate = step % 50 < 25 ? `${9 + (step % 7) / 10}it/s` : `1.0${step % 9}s/it`
      monitor
        .print(
          `\r${String(Math.floor(step / 6.8)).padStart(3)}%|${bar}| ${step}/680 [00:${10 + (step % 50)}<01:00, ${rate}, loss=nan]`,
        )
        .advance(100)
    }
    monitor.print('\n').advance(1000)
    expect(monitor.reports.map(({ summary }) => summary)).toEqual([
      '1 matching line',
      ...Array(2).fill('1 repeat of lines already told'),
    ])
  })

  it('is at once for a number that explodes in the first frame of a new bar', () => {
    const monitor = simulateMonitor({ pattern: 'loss' })
    for (const [epoch, loss] of ['0.31', '0.29', '0.3', '1.05e+13'].entries()) {
      monitor.print(`\n\rEpoch ${epoch}/8:   0%|   | 0/50 [00:00<?, ?it/s, loss=${loss}]`).advance(150)
      for (let step = 1; step < 50; step++) {
        const frame = `Epoch ${epoch}/8: ${2 * step}%|█  | ${step}/50 [00:01<00:06, 6.58it/s, loss=${loss}]`
        monitor.print(`\r${frame}`).advance(150)
      }
    }
    const alerts = monitor.reports.filter(({ text }) => text.includes('e+13'))
    expect(alerts).toMatchObject([{ urgency: 'alert', text: expect.stringContaining(' 0/50 ') }])
  })

  it('is within a second for each of five builds with 12 new errors', () => {
    const monitor = simulateMonitor({ pattern: 'error' })
    for (let build = 0; build < 5; build++) {
      const errors = createLines(
        12,
        (index) => `main.c:${build * 12 + index}:5: error: 'v${build * 12 + index}' undeclared`,
      )
      printLines(errors, 30, monitor).advance(970)
      expect(monitor.reports.flatMap(({ quoted }) => quoted).slice(-12)).toEqual(errors)
    }
    expect(monitor.reports.length).toBeLessThanOrEqual(10)
  })

  it('may use the reserve for a first match, and for a line that is more severe than the recent ones', () => {
    const lines = [...createLines(19, (index) => `WARN ${toWord(index)} failed`), 'CUDA out of memory']
    expect(printLines(lines, 2000).reports.map(({ urgency }) => urgency)).toEqual([
      'alert',
      ...Array(18).fill('news'),
      'alert',
    ])
  })

  it('may not use the reserve for every error of a stream of them', () => {
    const { reports } = printLines(
      createLines(30, (index) => `ERROR ${toWord(index)}`),
      2000,
    )
    expect(reports.filter(({ urgency }) => urgency === 'alert')).toHaveLength(2)
  })
})
