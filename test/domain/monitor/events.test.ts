import { readFileSync } from 'node:fs'
import { describe, expect, it } from 'vitest'
import { simulateMonitor } from '../../support/monitor-simulation.ts'

/** The fixtures are the output of the real programs. */
const readTrace = (name) => readFileSync(new URL(`../../fixtures/traces/${name}.txt`, import.meta.url), 'utf8')
const createTraceback = (functionNames) =>
  `Traceback (most recent call last):\n${functionNames.map((name) => `  File "a.py", line 1, in ${name}\n    call()\n`).join('')}KeyError: 'x'\n`

describe('a match comes with its whole event', () => {
  it.each([
    ['python', 'traceback', /^Traceback/, /^ValueError/],
    ['python', 'traceback|error', /^Traceback/, /^ValueError/],
    ['python', 'KeyError', /^Traceback/, /^ValueError/],
    ['node', '^TypeError', /^TypeError/, /run_main_module:/],
    ['java', 'exception', /^Exception in/, /SourceLauncher.main/],
    ['java', 'IllegalState', /^Exception in/, /SourceLauncher.main/],
    ['go', 'panic', /^panic/, /a.go:3/],
    ['gxx', 'error', /In function/, /^ +\| {5}\^~+$/],
    ['rustc', 'error\\[', /^error\[/, /expected due to this/],
    ['rust-panic', 'panicked', /panicked/, /^note: Some/],
    ['pytest', 'AssertionError', /_ test_sum/, /AssertionError/],
    ['vitest', 'FAIL|error', /FAIL/, /^ +5\|/],
    ['vitest', 'error', /^AssertionError/, /^ +5\|/],
    ['pytest', '^E ', /_ test_sum/, /AssertionError/],
  ])('in %s for %s', (name, pattern, firstLine, lastLine) => {
    const monitor = simulateMonitor({ pattern })
    const lines = readTrace(name).split('\n')
    for (const line of ['starting', ...lines, 'still running']) monitor.print(`${line}\n`).advance(10)
    const expected = lines.slice(
      lines.findIndex((line) => firstLine.test(line)),
      lines.findLastIndex((line) => lastLine.test(line)) + 1,
    )
    expect(monitor.advance(2000).reports.map(({ quoted }) => quoted)).toEqual([expected.filter((line) => line.trim())])
  })

  it('for a line of the summary, with the section of that test', () => {
    const [{ text }] = simulateMonitor({ pattern: '^FAILED' }).print(readTrace('pytest')).advance(1000).reports
    expect(text).toMatch(
      /^\| _+ test_sum[^]*> +assert total == 3[^]*test_a.py:6: AssertionError\n\| FAILED test_a.py::test_sum.*$/,
    )
  })

  it('behind a rank prefix, and when the exception comes late', () => {
    const lines = createTraceback(['load'])
      .trimEnd()
      .split('\n')
      .map((line) => `[rank3]: ${line}`)
    const monitor = simulateMonitor({ pattern: 'traceback|error' })
    for (const line of lines) monitor.print(`${line}\n`).advance(400)
    expect(monitor.reports.map(({ quoted }) => quoted)).toEqual([lines])
  })

  it.each(['traceback', 'keyerror', 'in middle'])(
    'keeping both ends of a long trace, and the match for %s',
    (pattern) => {
      const trace = createTraceback([
        'first',
        ...Array(400).fill('recurse'),
        'middle',
        ...Array(400).fill('recurse'),
        'last',
      ])
      const [{ text }] = simulateMonitor({ pattern }).print(trace).advance(1000).reports
      expect(text).toMatch(/^\| Traceback.*\n.*in first[^]*lines left out[^]*in last\n.*\n\| KeyError: 'x'$/)
      expect(text).toMatch(new RegExp(pattern, 'i'))
    },
  )

  it('and the same message from another function is another error', () => {
    const monitor = simulateMonitor({ pattern: 'keyerror' })
    for (const name of ['load', 'save', 'save']) monitor.print(createTraceback([name])).advance(1000)
    expect(monitor.reports.map(({ text }) => /in (\w+)/.exec(text)[1])).toEqual(['load', 'save'])
  })

  it('but with no unrelated line', () => {
    const { reports } = simulateMonitor({ pattern: 'error' })
      .print(`${readTrace('go')}  1 ok\n  2 error\n  3 ok\nerror here\nok\n`)
      .advance(1000)
    expect(reports[0].quoted).toEqual(['  2 error', 'error here'])
  })
})

describe('a quotation', () => {
  it.each([
    [0, ['error']],
    [2, ['b', 'c', 'error', '  d', 'e']],
  ])('has %d lines on each side when context says so', (context, expected) => {
    const monitor = simulateMonitor({ pattern: 'error', context }).print('a\nb\n').print('c\nerror\n  d\ne\nf\n')
    expect(monitor.advance(1000).reports[0].quoted).toEqual(expected)
  })

  it('contains the matched text of a long line', () => {
    const { reports } = simulateMonitor({ pattern: 'needle' })
      .print(`start ${'x'.repeat(9000)} needle ${'y'.repeat(3000)}\n`)
      .advance(100)
    expect(reports[0].text).toMatch(/^\| start x+ … x+ needle y+…$/)
  })

  it('drops context before it drops a matching line', () => {
    const traces = Array.from({ length: 40 }, (_, index) => createTraceback(Array(10).fill(`step_${index}`)))
    const [{ text }] = simulateMonitor({ pattern: 'keyerror' }).print(traces.join('')).advance(1000).reports
    expect([text.match(/KeyError/g).length, text.match(/in step_0$/gm).length]).toEqual([40, 10])
  })
})
