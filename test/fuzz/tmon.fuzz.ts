import assert from 'node:assert/strict'
import * as fc from 'fast-check'
import { createTranscript, getOutputFacts, reportProgress, writeOutput } from '../../src/domain/output/transcript.ts'
import { groupEvents, parseEvents } from '../../src/domain/tmon/events.ts'
import { TMON_SCREEN } from '../../src/domain/tmon/task.ts'
import { terminalNoise } from '../support/chunking.ts'

const orAnyJson = (usual: fc.Arbitrary<unknown>) => fc.oneof({ arbitrary: usual, weight: 5 }, fc.jsonValue())
const event = fc.record({
  type: orAnyJson(fc.constantFrom('output', 'progress', 'stage', 'status')),
  ts: orAnyJson(fc.nat(1e6)),
  data: orAnyJson(terminalNoise),
  pct: orAnyJson(fc.integer({ min: -10, max: 110 })),
  msg: orAnyJson(fc.string()),
  name: orAnyJson(fc.string()),
})
const line = fc
  .tuple(event, fc.option(fc.nat(80), { nil: undefined, freq: 2 }))
  .map(([stored, truncatedAt]) => JSON.stringify(stored).slice(0, truncatedAt))

export default fc.property(fc.array(line, { maxLength: 40 }), (lines) => {
  const now = 1e6
  const clampTime = (ts: number) => Math.min(now, Math.max(0, ts))
  const transcript = createTranscript(0, TMON_SCREEN)
  for (const { at = now, chunks, reports } of groupEvents(parseEvents(lines.join('\n')), now, clampTime)) {
    for (const chunk of chunks) writeOutput(transcript, chunk, at)
    for (const report of reports) reportProgress(transcript, report, at)
  }
  const { percent = 0, etaMs = 0 } = getOutputFacts(transcript, now, clampTime).progress ?? {}
  assert.ok(percent >= 0 && percent <= 100)
  assert.ok(Number.isFinite(etaMs) && etaMs >= 0)
})
