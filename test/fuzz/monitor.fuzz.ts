import assert from 'node:assert/strict'
import * as Result from 'effect/Result'
import * as fc from 'fast-check'
import { computeFingerprint } from '../../src/domain/monitor/fingerprint.ts'
import { compilePattern, matchInHost } from '../../src/domain/monitor/pattern.ts'
import { getCheckpoint } from '../../src/domain/monitor/reporting.ts'
import { parseMonitorUrl } from '../../src/domain/monitor/url.ts'
import { chunkSizes, splitIntoChunks, terminalNoise } from '../support/chunking.ts'
import { assembleText, simulateMonitor } from '../support/monitor-simulation.ts'

const joinPieces = (piece, maxLength) => fc.array(piece, { maxLength, size: 'max' }).map((pieces) => pieces.join(''))

const word = fc.constantFrom(...'error|ERR|or|Fatal|task|tas\u212a|exception|错误|ť|😀| |7'.split('|'))
const syntax = fc.constantFrom(
  ...String.raw`| | | ( ) (?: (?= (?<! (?i: (?P<a> [ ] [^a] . ? * + {2} {0,3} ^ $ \b \s \d \n \1 \p{L} \u{6b} \| \( \) \< \> \ `.split(
    ' ',
  ),
)
const patternSource = joinPieces(fc.oneof({ arbitrary: word, weight: 2 }, syntax), 7)
// Short enough that the reference may run any of these patterns here.
const shortLine = joinPieces(fc.oneof(word, fc.constantFrom('\t', '\u2028', '.')), 4)

function checkPattern(source, caseSensitive, lines) {
  const result = compilePattern(source, caseSensitive)
  if (Result.isFailure(result)) return assert.match(result.failure.message, /^pattern is not a valid/)
  const pattern = result.success
  if (!pattern.scan) return
  const line = new RegExp(pattern.source, pattern.flags)
  const block = lines.map((text, index) => text + ['\n', '\r\n', '\r'][index % 3]).join('')
  assert.deepEqual(
    matchInHost({ ...pattern, line }, block).matches.map(({ start, end }) => block.slice(start, end)),
    lines.filter((text) => text !== '' && line.test(text)),
  )
}

const TRACE_PIECES =
  'Traceback (most recent call last):|  File "a"|\tat b|Caused by: |goroutine 1|_ t _|E   |FAILED a::t|[rank3]: |error|error|  '
const logPiece = fc.oneof(
  fc.constantFrom(...'Jan 4 |10:00:|2027-01-04|0x|beef|1.|e9|ms|HTTP/1.1 |code |TS|状态码|#|-| |%|\r|\r\n'.split('|')),
  fc.constantFrom(...TRACE_PIECES.split('|')),
  fc.constant('\n'),
  fc.nat(2000).map(String),
  fc.tuple(fc.constantFrom('1', 'a', '1.', ' ', 'A', '1:'), fc.nat(900)).map(([unit, count]) => unit.repeat(count)),
)

/** Every line that matches is found once, whatever event it falls into and however it is chunked. */
function checkReporting(log, context, sizes) {
  const monitor = simulateMonitor({ pattern: 'error', context })
  for (const chunk of splitIntoChunks(
    log,
    sizes.map((size) => size * 7),
  ))
    monitor.print(chunk)
  monitor.advance(7 * 3_600_000)
  const lines = assembleText([{ text: log, channel: 'stdout' }]).split(/[\r\n]/)
  assert.deepEqual(
    monitor.matchedLines,
    lines.filter((line) => /error/i.test(line)),
  )
  assert.ok(getCheckpoint(monitor.state))
  for (const { text } of monitor.reports) assert.match(text, /error/i)
  assert.deepEqual(computeFingerprint(`10:00:01 at ${lines[0]}`), computeFingerprint(`23:59:59 at ${lines[0]}`))
}

function checkAssembler(text, sizes) {
  const assemble = (chunks) => assembleText(chunks.map((text) => ({ text, channel: 'stdout' })))
  assert.equal(assemble(splitIntoChunks(text, sizes)), assemble([text]))
  assert.ok(!assemble([text]).includes('\x1b'))
}

const urlPiece = fc.constantFrom(
  ...String.raw`http:// tcp:// localhost 127.0.0.1 0 .test a @ : 80 / \ # ? [::1] %2e 。 １`.split(' '),
)

function checkUrl(written) {
  const result = parseMonitorUrl(written, [])
  if (Result.isSuccess(result))
    assert.match(new URL(result.success.href).hostname, /^(localhost|127\.\d+\.\d+\.\d+|\[::1\])$/)
}

export default fc.property(
  fc.tuple(patternSource, fc.boolean(), fc.array(shortLine, { maxLength: 30, size: 'max' })),
  fc.tuple(joinPieces(logPiece, 40), fc.constantFrom(undefined, undefined, 0, 2), chunkSizes),
  fc.tuple(terminalNoise, chunkSizes),
  joinPieces(urlPiece, 6),
  (pattern, reporting, assembler, url) => {
    checkPattern(...pattern)
    checkReporting(...reporting)
    checkAssembler(...assembler)
    checkUrl(url)
  },
)
