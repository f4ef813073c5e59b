import * as Effect from 'effect/Effect'
import * as Result from 'effect/Result'
import * as Scope from 'effect/Scope'
import * as Stream from 'effect/Stream'
import { compilePattern, matchInHost } from '../../src/domain/monitor/pattern.ts'
import {
  createReporting,
  finishReporting,
  getReportingDueAt,
  reduceReporting,
} from '../../src/domain/monitor/reporting.ts'
import { formatQuotation } from '../../src/domain/notice/quotation.ts'
import { assembleLines } from '../../src/domain/terminal/line-assembler.ts'

export const MONITOR_SETTINGS = { batchWindowMs: 100, maxBatchBytes: 8192, maxBufferedBytes: 64_000, urlHosts: [] }
export const DEFAULT_SPEC = { description: 'd', caseSensitive: false, wake: true, once: false, startedAt: 0 }

/** Returns a function that runs `assembleLines` on one more read, and gives its blocks. */
export function createReadAssembler() {
  let nextRead
  const reads = assembleLines(Stream.fromEffectRepeat(Effect.sync(() => nextRead)))
  const pull = Effect.runSync(Scope.provide(Stream.toPull(reads), Scope.makeUnsafe()))
  return (read) => {
    nextRead = read
    return Effect.runSync(pull)[0].blocks
  }
}

/** The complete lines of `chunks`, each given as a read of its own. */
export function assembleText(chunks) {
  const reads = [...chunks.map((chunk) => ({ chunks: [chunk] })), { chunks: [], ending: { outcome: 'succeeded' } }]
  return reads
    .flatMap(createReadAssembler())
    .map(({ text, completeLength }) => text.slice(0, completeLength))
    .join('')
}

/** The pure core of one monitor on a simulated clock. Its pattern must be one that runs in the host. */
export function simulateMonitor(spec, checkpoint = {}) {
  const state = createReporting({ ...DEFAULT_SPEC, ...spec }, MONITOR_SETTINGS, spec.timeoutMs ?? Infinity, checkpoint)
  const pattern = Result.getOrThrow(compilePattern(spec.pattern ?? '\\S', false))
  const assemble = createReadAssembler()
  let offset = 0

  function record({ reports, matchedLines, end }) {
    simulation.matchedLines.push(...matchedLines)
    for (const report of reports) {
      simulation.reports.push({ ...report, at: simulation.now, text: formatQuotation(report.quoted ?? []).join('\n') })
    }
    if (!end || simulation.end) return
    simulation.end = end
    record(finishReporting(state, end, simulation.now, false))
  }

  const simulation = {
    state,
    now: 0,
    end: undefined,
    /** Each has its time in `at`, and its quotation in `text`. */
    reports: [],
    matchedLines: [],
    dispatch: (input) => simulation.end || record(reduceReporting(state, input, simulation.now)),
    print(text, { ending, isBacklog, ...chunk } = {}) {
      const read = {
        chunks: [{ text, channel: 'stdout', ...chunk }],
        offset: (offset += text.length),
        ending,
        isBacklog,
      }
      const blocks = assemble(read).map((block) => ({
        ...block,
        ...matchInHost(pattern, block.text),
      }))
      simulation.dispatch({ type: 'read', read, blocks })
      return simulation
    },
    advance(durationMs) {
      const endAt = simulation.now + durationMs
      for (let dueAt; !simulation.end && (dueAt = getReportingDueAt(state)) <= endAt;) {
        simulation.now = Math.max(simulation.now, dueAt)
        simulation.dispatch({ type: 'tick' })
      }
      simulation.now = endAt
      return simulation
    },
  }
  return simulation
}
