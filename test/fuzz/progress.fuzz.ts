import assert from 'node:assert/strict'
import * as fc from 'fast-check'
import { emptyTracker, getProgress, observeReport } from '../../src/domain/progress/tracker.ts'
import { isPromptLine } from '../../src/domain/task/prompt.ts'
import { parseProgressGroups } from '../../src/domain/progress/report.ts'
import { observeLines } from '../support/progress-recordings.ts'

const MAX_STATE_CHARACTERS = 10_000
/** Far above a normal observation, and far below a pattern that backtracks without bound. */
const MAX_OBSERVATION_CPU_MS = 500

const number = fc.oneof(
  fc.nat(12).map(String),
  fc.nat(120).map(String),
  fc.constantFrom('0.0', '1,000', '99.99', '9'.repeat(15), '0.000001', '1.5MB', '2 GiB', '４５'),
)
const piece = fc.oneof(
  number,
  number.map((n) => `${n}%`),
  fc.tuple(number, fc.constantFrom('/', ' / ', ' of '), number).map((parts) => parts.join('')),
  fc.constantFrom(...Array.from(' [](|):,.-=#>?<%/'), '  ', '|████░░░░|', '[=====>     ]', '━━━━━━', '░', '\ufdfa'),
  fc.constantFrom('Epoch ', 'step ', 'ETA ', 'CPU ', 'loss ', 'Downloading ', '进度', '第', '轮', '5MB/s', '0:00:03'),
  fc.constantFrom('a1b2c3d4e5f6: Downloading ', '00:01<00:02', 'Enter ', 'password', '[y/n]', 'a@b', 'INFO'),
  fc.constantFrom(
    'Fold ',
    'Stage ',
    'iter ',
    ' steps',
    'max_epochs=',
    'for ',
    '12:00:01 ',
    '12:40:01 ',
    'eta: 1 day, ',
    's left',
  ),
  fc.string({ unit: 'binary', maxLength: 4 }),
)
const line = fc
  .tuple(fc.array(piece, { maxLength: 8 }), fc.constantFrom(1, 1, 1, 1, 1, 200), fc.array(piece, { maxLength: 4 }))
  .map(([start, repeats, end]) => start.join('').repeat(repeats) + end.join(''))
const report = fc.oneof(
  fc.record({ percent: fc.double(), stage: line, message: line }, { requiredKeys: [] }),
  fc.record({ current: piece, total: piece }).map(parseProgressGroups),
)
const observation = fc.record({
  afterMs: fc.oneof(fc.nat(5000), fc.constantFrom(0, -3_600_000, 61_200_000)),
  lines: fc.array(line, { maxLength: 5 }),
  report: fc.oneof({ arbitrary: fc.constant(undefined), weight: 30 }, { arbitrary: report, weight: 1 }),
})

export default fc.property(fc.array(observation, { maxLength: 12 }), (observations) => {
  let tracker = emptyTracker
  let now = 1.8e12
  for (const { afterMs, lines, report } of observations) {
    now += afterMs
    const start = process.cpuUsage()
    tracker = observeLines(report ? observeReport(tracker, report, now) : tracker, lines, now)
    lines.forEach(isPromptLine)
    assert.ok(process.cpuUsage(start).user / 1000 < MAX_OBSERVATION_CPU_MS)
    const progress = getProgress(tracker, now, now)
    const {
      stagePercent = 0,
      stageEtaMs = 1,
      percent = stagePercent,
      percentPerMinute = 0,
      etaMs = stageEtaMs,
    } = progress ?? {}
    assert.ok(percent >= 0 && percent <= 100)
    assert.ok(Number.isFinite(percentPerMinute) && percentPerMinute >= 0)
    assert.ok(Number.isSafeInteger(etaMs) && etaMs > 0)
    assert.ok(JSON.stringify(tracker).length < MAX_STATE_CHARACTERS)
    assert.deepEqual(getProgress(observeLines(tracker, lines, now), now, now), progress)
  }
})
