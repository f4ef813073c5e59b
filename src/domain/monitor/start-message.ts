/** The result of `job_monitor` as the model reads it. */
import { formatQuotation, QUOTE_MARK } from '../notice/quotation.ts'
import type { OutputRead } from '../shared/chunk.ts'
import { formatElapsed } from '../shared/duration.ts'
import { describeEnding } from '../shared/ending.ts'
import { formatCount, joinParts } from '../shared/format.ts'
import { describeHeldOutput, describePythonBuffering } from '../supervisor/pipeline.ts'
import type { MonitorFacts } from '../task/monitor-facts.ts'
import type { Batch } from './batcher.ts'
import { describeReadError } from './messages.ts'
import { matchesNoLine, type MonitorSpec } from './monitor.ts'

export interface StartResult {
  /** Absent when the earlier output left nothing to wait for. */
  readonly id: string | undefined
  readonly targetKind: NonNullable<MonitorFacts['targetKind']>
  readonly targetName: string
  readonly command: string | undefined
  readonly replacedIds: ReadonlyArray<string>
  readonly hasGrepAlternation: boolean
  readonly earlier: OutputRead
  readonly earlierBatch: Batch | undefined
  readonly lastLines: ReadonlyArray<string>
}

export interface Caller {
  readonly isSubagent: boolean
  /** Set in a headless run. */
  readonly headlessLimitMs: number | undefined
}

function describeWait({ targetKind }: StartResult, spec: MonitorSpec, { isSubagent, headlessLimitMs }: Caller): string {
  const isTask = targetKind === 'task'
  if (isSubagent) {
    // DSH closes a subagent when its turn ends, and its jobs with it.
    const consequence = isTask
      ? 'your jobs and this monitor are killed'
      : 'this monitor passes to the agent that started you'
    return `You are a subagent and cannot be woken: when you end your turn, ${consequence}. To wait, use job_wait on this monitor.`
  }
  const events = joinParts(
    [
      targetKind === 'url'
        ? spec.once
          ? 'its coming up'
          : 'a change between up and down'
        : !matchesNoLine(spec) && 'a match',
      spec.silenceMs !== undefined && 'a silence',
      isTask && 'its end',
      spec.timeoutMs !== undefined && 'the time-out',
    ],
    ' or ',
  )
  if (events === '') return 'It only reads progress, which job_inspect shows. Nothing will wake you.'
  const promise = `You will ${spec.wake ? 'be woken by' : 'hear in your next turn of'} ${events}, so do not poll.`
  if (headlessLimitMs === undefined) return promise
  if (!spec.wake) return `${promise} This run is headless, and exits without waiting for it.`
  if (spec.once || spec.timeoutMs !== undefined) return promise
  const exception = isTask ? ', unless the job is still computing or advancing' : ''
  return `${promise} This run is headless: it waits at most ${formatElapsed(headlessLimitMs)} and then exits${exception}. Set once or timeout_ms to wait longer.`
}

function describeEarlierOutput({ earlier, earlierBatch, targetKind, lastLines }: StartResult, spec: MonitorSpec) {
  if (targetKind === 'url') return [`It is ${lastLines.at(-1)}.`]
  const matchCount = earlierBatch?.matchCount ?? 0
  const isPartial = earlier.chunks.some(({ gapBefore }) => gapBefore)
  const searched = isPartial ? 'its latest output (older output was not searched)' : 'its output so far'
  const tail = earlier.ending && (earlier.ending.outcome !== 'succeeded' || matchCount === 0) ? lastLines : []
  return [
    (matchCount > 0 || isPartial || earlier.ending !== undefined) &&
      `${formatCount(matchCount, 'matching line')} in ${searched}${matchCount > 0 ? `, as data after "${QUOTE_MARK}":` : '.'}`,
    ...formatQuotation(earlierBatch?.quoted ?? []),
    targetKind === 'file' &&
      spec.once &&
      matchCount > 0 &&
      'That may be from an earlier run, so the monitor waits for a new match. If you need none, end it with job_kill.',
    tail.length > 0 && 'Its last lines:',
    ...formatQuotation(tail),
  ]
}

export function describeStart(result: StartResult, spec: MonitorSpec, caller: Caller): string {
  const { id, targetKind, targetName, command, replacedIds, earlier } = result
  const reason = earlier.ending
    ? `has already ended. It ${describeEnding(earlier.ending)}`
    : targetKind === 'url'
      ? 'already answers'
      : 'has already printed a match'
  const replacement = replacedIds.length > 0 ? `, in place of ${replacedIds.join(' and ')}` : ''
  const hasStdout = earlier.chunks.some(({ channel, text }) => channel === 'stdout' && text !== '')
  const heldOutput =
    id !== undefined &&
    command !== undefined &&
    (describeHeldOutput(command) ?? (!hasStdout && !matchesNoLine(spec) && describePythonBuffering(command)))
  return joinParts(
    [
      id
        ? `Started ${id} on ${targetName}${replacement}. ${describeWait(result, spec, caller)}`
        : `No monitor was started: ${targetName} ${reason}.`,
      result.hasGrepAlternation &&
        String.raw`\| in pattern was read as "or", as grep does. For a literal bar, write [|].`,
      heldOutput && `Note: ${heldOutput}.`,
      earlier.readError && describeReadError(earlier.readError),
      earlier.remark,
      ...describeEarlierOutput(result, spec),
    ],
    '\n',
  )
}
