import assert from 'node:assert/strict'
import * as Schema from 'effect/Schema'
import * as fc from 'fast-check'
import { splitBatchResult } from '../../src/domain/watch/command-batch.ts'
import { selectFinalLines } from '../../src/domain/watch/final-lines.ts'
import { Ledger } from '../../src/domain/watch/ledger.ts'
import { getMemberJobs } from '../../src/domain/watch/members.ts'
import { findPrintedPids, getPidRejectionReason } from '../../src/domain/watch/pid-check.ts'
import { slurm } from '../../src/domain/watch/presets/slurm.ts'
import { partitionIds } from '../../src/domain/watch/job-ids.ts'
import { buildReadLogsCommand, parseLogSlices } from '../../src/domain/watch/remote-log.ts'
import { toTaskRecord } from '../../src/domain/watch/views.ts'
import { formatQueueRow } from '../support/watch-fixture.ts'
import { applyTestPoll, createLedger, createProvider } from '../support/watch-model.ts'

const provider = createProvider({ preset: 'slurm' })

const createText = (...pieces: Array<string>) =>
  fc
    .array(fc.oneof({ weight: 8, arbitrary: fc.constantFrom(...pieces) }, fc.string({ unit: 'binary', maxLength: 3 })))
    .map((parts) => parts.join(''))

const number = fc.constantFrom('0', '9', '768', '3:0', '0:9', '', 'N/A', '-1', '1:05', '1-02:03:04', '1790000000')
const idText = createText(...'7 8 _ + ; alpha [ ] 1-3 % , * . batch 4294967294'.split(' '), ' on cluster ')
const row = fc
  .tuple(
    fc.constantFrom(...'7 8 7_0 7_1 7_[2-9] 8+0 8+1 9'.split(' ')),
    fc.constantFrom(...'RUNNING PENDING PENDING COMPLETED FAILED CANCELLED SUSPENDED SPECIAL_EXIT NEW'.split(' ')),
    fc.record({
      ...Object.fromEntries(['wait', 'used', 'step', 'submit', 'start', 'limit', 'rawId'].map((key) => [key, number])),
      reason: fc.oneof(fc.constantFrom('Dependency', 'DependencyNeverSatisfied', 'None'), createText('held', '|')),
      dependency: createText('afterok:', 'aftercorr:', '7', '8', '_*', '_1', '(unfulfilled)', '(failed)', ',', '?'),
      node: fc.constantFrom('n1', 'n/a', ''),
      log: createText('%', '%', 'a', 'A', 'j', 'N', 'b', 'S', '3', '99', '/', '\\', '.out', "'", '$('),
    }),
  )
  .map(([id, stat, fields]) => formatQueueRow(id, stat, fields))
const listings = fc.array(fc.array(row, { maxLength: 6 }), { minLength: 1, maxLength: 3 })
const output = createText(
  '@',
  '12:',
  '-3',
  'missing',
  'deferred',
  '\n',
  'END-',
  '0',
  ') ',
  'Traceback (most recent call last):',
)

export default fc.property(listings, idText, output, (polls, id, text) => {
  let ledger = createLedger(provider, ['7', '8', '7_1'])
  for (const [step, rows] of polls.entries()) ledger = applyTestPoll(ledger, provider, [rows.join(''), ''], step * 1e5)
  Schema.decodeUnknownSync(Ledger)(JSON.parse(JSON.stringify(Schema.encodeSync(Ledger)(ledger))))
  for (const job of [...ledger.jobs.values()].flatMap((array) => [array, ...getMemberJobs(array).values()])) {
    const { startedAt, endedAt = startedAt } = toTaskRecord(job)
    assert.ok(Number.isFinite(startedAt) && Number.isFinite(endedAt))
    const requests = job.logs?.map((path) => ({ path })) ?? []
    assert.equal(buildReadLogsCommand(requests).included.length, requests.length)
  }
  for (const { headline, remarks } of ledger.outbox) assert.doesNotMatch(headline + remarks.join(''), /[\0-\x1f]/)

  for (const { jobId } of partitionIds([id], [provider], [provider]).requests) {
    const normalizedId = slurm.canonicalizeId(jobId)!
    assert.match(normalizedId, /^\d+(?:[_+]\d+)?(?:;[\w.-]+)?$/)
    assert.equal(slurm.canonicalizeId(normalizedId), normalizedId)
  }

  assert.equal(parseLogSlices(text).length, text.split('@').length - 1)
  assert.equal(splitBatchResult({ stdout: text, stderr: text, exitCode: 0 }, 3, 'END-').length, 3)
  assert.ok(selectFinalLines(text.split('\n')).quoted.length <= 36)
  getPidRejectionReason(findPrintedPids('echo $!', text)[0] ?? '1', {
    stat: text,
    isSandboxed: false,
    wasPrintedInSandbox: false,
  })
})
