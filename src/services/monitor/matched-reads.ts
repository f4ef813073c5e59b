import * as Channel from 'effect/Channel'
import * as Effect from 'effect/Effect'
import * as Pull from 'effect/Pull'
import * as Scope from 'effect/Scope'
import * as Stream from 'effect/Stream'
import type { MatchedBlock } from '../../domain/monitor/event-collector.ts'
import { matchesNoLine, type MonitorSpec } from '../../domain/monitor/monitor.ts'
import { compilePattern } from '../../domain/monitor/pattern.ts'
import type { MatchedRead } from '../../domain/monitor/reporting.ts'
import { parseProgressGroups, validateProgressGroups } from '../../domain/progress/report.ts'
import { type OperationError, ValidationError } from '../../domain/shared/errors.ts'
import { type AssembledRead, assembleLines, type LineBlock } from '../../domain/terminal/line-assembler.ts'
import { type Matcher, Matchers } from './matchers.ts'
import type { MonitorTarget } from './monitor-target.ts'

const ANY_LINE = String.raw`\S`

/** Runs the monitor's patterns over the target's output. `readNext` gives the earlier output first. */
export const openMatchedReads = Effect.fnUntraced(function* (target: MonitorTarget, spec: MonitorSpec) {
  const matchers = yield* Matchers
  const compile = (source: string, parameter: string) =>
    Effect.fromResult(compilePattern(source, spec.caseSensitive, parameter))
  const pattern = matchesNoLine(spec)
    ? undefined
    : yield* compile(target.pattern ?? spec.pattern ?? ANY_LINE, 'pattern')
  const progress = spec.progress === undefined ? undefined : yield* compile(spec.progress, 'progress')
  const progressError =
    progress &&
    (target.reportProgress
      ? validateProgressGroups(progress.groupNames)
      : `progress cannot be used with ${target.name}.`)
  if (progressError) return yield* new ValidationError(progressError)
  const matchPattern = pattern && (yield* matchers.open(pattern))
  const matchProgress = progress && (yield* matchers.open(progress))

  const reportProgress = ({ text, completeLength }: LineBlock, match: Matcher) =>
    // An unfinished line may end in the middle of a number.
    Effect.flatMap(match(text.slice(0, completeLength)), ({ groups }) => {
      const report = parseProgressGroups(groups)
      return report ? target.reportProgress!(report) : Effect.void
    })

  const matchRead = Effect.fnUntraced(function* ({
    read,
    blocks,
  }: AssembledRead): Effect.fn.Return<MatchedRead, OperationError> {
    const matched: Array<MatchedBlock> = []
    for (const block of blocks) {
      // A large read must not block the event loop.
      if (matched.length > 0) yield* Effect.yieldNow
      if (matchProgress) yield* reportProgress(block, matchProgress)
      const { streamKey, member, text, completeLength } = block
      const matches = matchPattern ? (yield* matchPattern(text)).matches : []
      matched.push({ streamKey, member, text, completeLength, matches })
    }
    return { read, blocks: matched }
  })

  const { earlier, reads } = target.output
  const assembledReads = Stream.concat(Stream.succeed(earlier), reads).pipe(assembleLines, Stream.toChannel)
  // `Stream.toPull` would take a lock and copy the context for each read.
  const pull = yield* Channel.toPullScoped(Channel.flattenArray(assembledReads), yield* Scope.Scope)
  return {
    hasGrepAlternation: pattern?.hasGrepAlternation === true,
    // Nothing follows the read that has `ending`.
    readNext: Effect.flatMap(
      Pull.catchDone(pull, () => Effect.never),
      matchRead,
    ),
  }
})
