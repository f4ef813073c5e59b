import assert from 'node:assert/strict'
import * as fc from 'fast-check'
import { INITIAL_CONTENT_STATE, observeContent } from '../../src/domain/supervisor/content.ts'
import {
  describeHeldOutput,
  describeMaskedExitCode,
  startsDetachedProcess,
} from '../../src/domain/supervisor/pipeline.ts'
import {
  parseLsofSockets,
  parseNetstatSockets,
  parseProcSockets,
  parseSyscall,
  parseWchan,
} from '../../src/domain/supervisor/process-detail.ts'
import { describeWait } from '../../src/domain/task/evidence.ts'
import { getProgramName, parseProcStat, parsePs, parseWindowsProcesses } from '../../src/domain/task/process-listing.ts'

const MAX_CPU_MS = 250
const TOKENS = [
  ' ',
  '\n',
  '\0',
  '1',
  '.',
  ':',
  '/',
  '|',
  '"',
  "'",
  '$(',
  ')',
  's',
  '1s ',
  '⠋',
  'tee',
  '<<EOF',
  ' & ',
  '| tail',
  'Error',
  ' at ',
  'a.',
  '0: 0100007F:1F40 0100007F:1F40 01 0 0 0 0 0 1 ',
  '  TCP a:1 b:0 X 1\n',
  '1 1 1 1 1 1 1 1 ',
  '202 0x0 0x0 0x0 0x0 0x0 0x0',
  'p1\nf3\nn*:80\nTST=LISTEN\n',
  '1 1 1 0:01.20 S Thu Jan  7 18:08:59 2027 ',
]
const repeatedToken = fc.tuple(fc.constantFrom(...TOKENS), fc.nat(500)).map(([token, count]) => token.repeat(count))
const anyText = fc
  .array(fc.oneof(fc.constantFrom(...TOKENS), repeatedToken, fc.string({ unit: 'binary' })), { maxLength: 12 })
  .map((parts) => parts.join(''))

export default fc.property(anyText, (text) => {
  const before = process.cpuUsage()
  const lines = text.split('\n').slice(-24)
  const state = observeContent(observeContent(INITIAL_CONTENT_STATE, lines, 30, 0), lines, 30, 1000)
  assert.equal(observeContent(state, lines, 30, 2000).lastContentAt, state.lastContentAt)
  describeHeldOutput(text)
  startsDetachedProcess(text)
  describeMaskedExitCode(`${text} | tee`, lines)
  parseSyscall(text, 'x64')
  parseWchan(text)
  parseNetstatSockets(text, 1)
  parseProcStat(text)
  parseLsofSockets(text, 1)
  for (const { cpuMs } of [...parsePs(text), ...parseWindowsProcesses(text)]) assert.ok(cpuMs >= 0)
  for (const { local } of parseProcSockets(text, new Set(['1'])).values()) assert.doesNotMatch(local, /NaN/)
  assert.doesNotMatch(describeWait({ kind: 'pipe', process: getProgramName(text), target: text }), /\p{Cc}/u)
  assert.ok(process.cpuUsage(before).user / 1000 < MAX_CPU_MS, 'a pattern backtracks')
})
