import assert from 'node:assert/strict'
import * as Schema from 'effect/Schema'
import * as fc from 'fast-check'
import { parseStored } from '../../src/domain/shared/stored.ts'
import { LEDGER_VERSION, Ledger, listVisibleJobs } from '../../src/domain/watch/ledger.ts'
import { computeSessionMarks } from '../../src/domain/watch/views.ts'
import { applyTestPoll, createLedger, createProvider, describeJobs } from '../support/watch-model.ts'

const provider = createProvider({ command: 'list', linePattern: String.raw`^(?<id>\S+) (?<stat>\S+)` })
const format = { version: LEDGER_VERSION, schema: Ledger }

const original = { jobId: '7', provider: 'p', sessionId: 's', state: 'done', stat: 'EXIT', etaMinutes: 9 }
const SAMPLES = [
  Schema.encodeSync(Ledger)(
    applyTestPoll(createLedger(provider, ['7', '8']), provider, '7_1 FAILED\n7_[2-9] PENDING\n8 RUNNING'),
  ),
  { version: 1, jobs: { 'p:7': { ...original, registeredAt: 1, startedAt: 1, acked: false } }, lastChanges: [] },
].map((ledger) => JSON.stringify(ledger))

/** Puts `value` in place of the value numbered `index`, or removes that. */
function reindexValue(text: string, index: number, value: unknown): string {
  let count = 0
  return JSON.stringify(JSON.parse(text), (_key, old) => (++count === index + 2 ? value : old))
}

const odd = fc.oneof(
  fc.jsonValue({ maxDepth: 2 }),
  fc.constantFrom(undefined, null, -1, 1e308, '', '__proto__', '0-999999999', '?', 'failed', 'done'),
)
const file = fc
  .tuple(
    fc.constantFrom(...SAMPLES),
    fc.array(fc.tuple(fc.nat(90), odd), { maxLength: 3 }),
    fc.option(fc.tuple(fc.nat(1500), fc.nat(1500), fc.string({ unit: 'binary', maxLength: 3 })), { freq: 2 }),
  )
  .map(([sample, edits, splice]) => {
    const text = edits.reduce((text, [index, value]) => reindexValue(text, index, value), sample)
    return splice ? text.slice(0, splice[0]) + splice[2] + text.slice(splice[0] + splice[1]) : text
  })

export default fc.property(file, (text) => {
  const stored = parseStored(text, format)
  if ('damage' in stored) return assert.match(stored.damage, /^.{1,200}$/)
  if ('newer' in stored) return assert.ok(stored.newer > LEDGER_VERSION)
  // Whatever opens can be shown, polled and saved.
  const jobs = listVisibleJobs(stored.value)
  JSON.stringify([computeSessionMarks(jobs), describeJobs(jobs)])
  const polled = applyTestPoll(stored.value, provider, '7_2 COMPLETED')
  assert.ok('value' in parseStored(JSON.stringify(Schema.encodeSync(Ledger)(polled)), format))
})
