import * as Result from 'effect/Result'
import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { compilePattern, matchInHost, selectCandidates } from '../../../src/domain/monitor/pattern.ts'

const compile = (source, caseSensitive = false) => Result.getOrThrow(compilePattern(source, caseSensitive))

const findLines = (pattern, block) =>
  matchInHost(pattern, block).matches.map(({ start, end }) => block.slice(start, end))

describe('where a pattern runs', () => {
  it.each(['error|fatal|exception', '^error', 'warn(ing)?', '\\b[45]\\d{2}\\b', '错误|失败'])(
    'runs %s in the host',
    (source) => {
      expect(compile(source).runsIn).toBe('host')
    },
  )

  it.each([
    '^(\\w+\\s?)+:$',
    '.*error.*timeout.*',
    '(a+)+$',
    'a?'.repeat(50) + 'a'.repeat(8),
    `${'(?:\\b|\\B|)'.repeat(50)}x`,
    '(a)\\1',
    '(?<!no )error',
    '((((a{200}){200}){200}){200})',
    '(?:(?:(?:){200}){200}){200}',
  ])('keeps %s out of the host', (source) => {
    expect(compile(source).runsIn).toBe('child')
  })

  it('names the fault in an invalid pattern', () => {
    expect(compilePattern('[a', false).failure.message).toMatch(/^pattern is not a valid.*Unterminated character class/)
  })

  it('understands Unicode properties', () => {
    expect(findLines(compile('\\p{Script=Han}'), 'p{Script=Han}\n完成\n')).toEqual(['完成'])
  })
})

describe('a pattern in another language’s spelling', () => {
  const LINES = [
    'ERROR one',
    'fatal two',
    'GET /health/ 200',
    'healthy',
    'GET /api/v2/ 200',
    'C:\\Apps',
    'a | 500 |',
    'ERRORS: 0',
  ]
  const filterLines = (source) => {
    const compiled = compile(source, true)
    return LINES.filter((text) => (compiled.line ?? new RegExp(compiled.source, compiled.flags)).test(text))
  }

  it.each([
    ['(?i)error ', ['ERROR one']],
    ['ERROR \\|fatal', ['ERROR one', 'fatal two']],
    ['^\\(ERROR\\|fatal\\) [a-z]\\{3\\}$', ['ERROR one', 'fatal two']],
    ['\\<ERROR\\>', ['ERROR one']],
    ['\\| 500 \\|', ['a | 500 |']],
    ['(?P<level>fatal)', ['fatal two']],
    ['(?im)^error.*ONE', ['ERROR one']],
    ['/error/i', ['ERROR one', 'ERRORS: 0']],
    ['/ERROR|fatal/', ['ERROR one', 'fatal two', 'ERRORS: 0']],
    ['/^error|FATAL/gi', ['ERROR one', 'fatal two', 'ERRORS: 0']],
    ['/health/', ['GET /health/ 200']],
    ['/api/v\\d/', ['GET /api/v2/ 200']],
    ['C:\\\\Apps', ['C:\\Apps']],
  ])('reads %s as it was meant', (source, lines) => expect(filterLines(source)).toEqual(lines))

  it.each([
    ['error [[:digit:]]+', '[:digit:]'],
    ['\\Aready', '\\A'],
    ['done\\Z', '\\Z'],
  ])('refuses %s, which would never match', (source, token) => {
    expect(compilePattern(source, false).failure.message).toContain(`it has no ${token}`)
  })
})

describe('scanning a block', () => {
  const atom = fc.constantFrom(
    'a',
    'b',
    'ab',
    'B',
    ' ',
    '\\s',
    '[^a]',
    '.',
    '\\b',
    '^',
    '$',
    '(ab|ba)',
    '(?:a|)',
    '\\n',
    '(?!b)',
  )
  const piece = fc.tuple(atom, fc.constantFrom('', '', '', '?', '*', '+', '{2}')).map((parts) => parts.join(''))
  const branch = fc.array(piece, { minLength: 1, maxLength: 4 }).map((pieces) => pieces.join(''))
  const source = fc.array(branch, { minLength: 1, maxLength: 2 }).map((branches) => branches.join('|'))
  const lines = fc.array(fc.string({ unit: fc.constantFrom('a', 'b', 'A', 'B', ' '), maxLength: 6 }), { maxLength: 8 })

  it('finds what testing each line finds, and its prefilter drops no match', () =>
    fc.assert(
      fc.property(source, fc.boolean(), lines, (source, caseSensitive, lines) => {
        const compiled = compilePattern(source, caseSensitive)
        fc.pre(Result.isSuccess(compiled) && compiled.success.scan !== undefined)
        const matches = (line) => line !== '' && new RegExp(source, caseSensitive ? '' : 'i').test(line)
        const { runsIn, scan } = compiled.success
        const block = lines.map((text, index) => text + ['\n', '\r\n', '\r'][index % 3]).join('')
        const found =
          runsIn === 'host'
            ? findLines(compiled.success, block)
            : selectCandidates(block, scan).candidateText.split('\n')
        expect(runsIn === 'host' ? found : found.filter(matches)).toEqual(lines.filter(matches))
      }),
      { numRuns: 3000 },
    ))
})
