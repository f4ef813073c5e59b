import assert from 'node:assert/strict'
import * as Schema from 'effect/Schema'
import * as fc from 'fast-check'
import { Ledger, listVisibleJobs } from '../../src/domain/watch/ledger.ts'
import { findSubmissions } from '../../src/domain/watch/submission.ts'
import { formatQueueRow } from '../support/watch-fixture.ts'
import { applyTestPoll, createLedger, createProvider, describeJobs } from '../support/watch-model.ts'

const providers = [
  ...['slurm', 'tmux', 'pid', 'lsf', 'pbs', 'kubernetes'].map((preset) => ({ preset })),
  { preset: 'slurm', ssh: 'login1' },
  { command: 'list', linePattern: String.raw`^(?<id>[^\s|]+)[\s|]+(?<stat>[^\s|]+)[\s|]*(?<exit>\d*)(?<name>.*)$` },
].map(createProvider)

const fragment = fc.oneof(
  fc.constantFrom(...'7 7_1 7_[ 7_[1-9999:2%3] 7[2] 7[] 7+1 8 0 1 -1 99999999999 __proto__ 1-02:03:04 3:0'.split(' ')),
  fc.constantFrom(...'RUNNING PENDING COMPLETED FAILED CANCELLED+ REQUEUED DONE EXIT R F Z'.split(' ')),
  fc.constantFrom(
    '|',
    '|',
    '|~|',
    ' ',
    '\n',
    '\r\n',
    '\t',
    ',',
    ']',
    '%',
    '%9j',
    '/w',
    '\x1b[1m',
    '\x1b]',
    '\0',
    '\uFEFF',
  ),
  fc.constantFrom('Job Id: ', '\n    job_state = ', '\n    Exit_status = ', 'dsh-longrun-begins\n', 'boot b\n'),
  fc.constantFrom(formatQueueRow('7', 'FAILED', { wait: 768 }), formatQueueRow('7_2', 'RUNNING'), '1|3||7', '0|||7'),
  fc.constantFrom(
    '{"items":[{"metadata":{"name":"7"}',
    ',"status":{"conditions":[{"type":"Failed","status":"True"}]}',
    '}]}',
  ),
  fc.constantFrom('sbatch ', 'tmux new -d', ' -s ', 'ssh a ', '"', "'", '$(', ')', '<<E\n', '\nE\n', '\\', 'sh -c '),
  fc.string({ unit: 'binary', maxLength: 6 }),
)
const text = fc.array(fragment, { maxLength: 50, size: 'max' }).map((fragments) => fragments.join(''))
const result = fc.record({
  stdout: text,
  stderr: fc.oneof(fc.constant(''), fc.constant(''), text),
  exitCode: fc.constantFrom(0, 0, 0, 1, 127, 255),
})

export default fc.property(
  fc.constantFrom(...providers),
  fc.array(fc.tuple(result, result), { minLength: 1, maxLength: 4 }),
  (provider, polls) => {
    let ledger = createLedger(provider, ['7', '8', '7_1'])
    for (const [step, results] of polls.entries()) {
      const before = ledger
      ledger = applyTestPoll(ledger, provider, results, step * 300_000)
      const isSilent = results[0].stdout.trim() === '' && results[0].stderr === ''
      for (const [key, job] of ledger.jobs) {
        const previous = before.jobs.get(key)
        if (previous.outcome || (isSilent && results[0].exitCode !== 0)) assert.equal(job.outcome, previous.outcome)
      }
      findSubmissions(results[0].stdout, results[1].stdout, providers)
    }
    const stored = JSON.parse(JSON.stringify(Schema.encodeSync(Ledger)(ledger)))
    assert.deepEqual(Schema.encodeSync(Ledger)(Schema.decodeUnknownSync(Ledger)(stored)), stored)
    const ownLines = ledger.outbox.flatMap(({ headline, remarks }) => [headline, ...remarks])
    for (const line of [...ownLines, ...describeJobs(listVisibleJobs(ledger))]) assert.doesNotMatch(line, /[\0-\x1f]/)
  },
)
