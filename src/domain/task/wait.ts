import * as Result from 'effect/Result'
import * as Schema from 'effect/Schema'
import { QUOTE_MARK, formatQuotation, truncateQuotation } from '../notice/quotation.ts'
import { formatElapsed } from '../shared/duration.ts'
import { ValidationError } from '../shared/errors.ts'
import { joinParts, truncateText } from '../shared/format.ts'
import { defineParameter } from '../shared/parameter.ts'
import { findMaskingProgram } from '../supervisor/pipeline.ts'
import { TaskSummary } from './inspect-result.ts'
import { describeTask } from './inspect-text.ts'
import type { TaskRecord } from './record.ts'

const MAX_WAIT_IDS = 50
const DEFAULT_WAIT_MS = 600_000
const MAX_WAIT_MS = 86_400_000
const FAILURE_TAIL_LINES = 20
const BRIEF_TAIL_LINES = 3
/** Shared by the last lines of all tasks in one result. */
const MAX_QUOTED_BYTES = 16_000

export const WaitArguments = Schema.Struct({
  ids: Schema.Array(Schema.String),
  until: defineParameter(Schema.Literals(['all', 'any']), 'Default all.'),
  timeout_ms: defineParameter(Schema.Finite, `Default ${DEFAULT_WAIT_MS}.`),
})
export type WaitArguments = typeof WaitArguments.Type

export function parseWaitArguments({ ids: givenIds, until, timeout_ms: timeoutMs = DEFAULT_WAIT_MS }: WaitArguments) {
  // Models also write a list as one string. A tmux session's name may have spaces.
  const ids = givenIds.flatMap((id) => id.split(/[,，]/)).flatMap((id) => id.trim() || [])
  if (ids.length === 0 || ids.length > MAX_WAIT_IDS) {
    return Result.fail(new ValidationError(`ids must have 1 to ${MAX_WAIT_IDS} task ids, and has ${ids.length}.`))
  }
  if (timeoutMs < 0 || timeoutMs > MAX_WAIT_MS) {
    return Result.fail(new ValidationError(`timeout_ms must be from 0 to ${MAX_WAIT_MS}, and is ${timeoutMs}.`))
  }
  return Result.succeed({ ids, until, timeoutMs })
}

const WaitCause = Schema.Literals(['done', 'failure', 'timeout', 'released'])
export type WaitCause = typeof WaitCause.Type

export const WaitResult = Schema.Struct({
  cause: WaitCause,
  /** For `released`: a clause that follows "because". */
  reason: Schema.optionalKey(Schema.String),
  waitedMs: Schema.Finite,
  tasks: Schema.Array(Schema.Struct({ ...TaskSummary.fields, tail: Schema.optionalKey(Schema.Array(Schema.String)) })),
})
export type WaitResult = typeof WaitResult.Type

/** A task that was stopped on request is no failure. One whose pipeline hid a failure has an `errorLine`. */
const hasFailed = ({ ending, errorLine }: TaskRecord): boolean =>
  ending?.outcome === 'failed' || (ending?.outcome === 'succeeded' && errorLine !== undefined)

/** How many of a task's last lines the result quotes. */
export function getTailLineCount(record: TaskRecord, cause: WaitCause): number {
  if (!record.ending) return cause === 'done' ? 0 : BRIEF_TAIL_LINES
  if (record.ending.outcome !== 'succeeded' || hasFailed(record)) return FAILURE_TAIL_LINES
  // The exit code of `tee` or `tail` proves nothing.
  return record.piped && findMaskingProgram(record.label) ? BRIEF_TAIL_LINES : 0
}

/**
 * `records` has the final record of each task that has finished, and undefined for the others. An ending that an
 * earlier wait reported does not end this one, so that a call with the same ids again is no poll.
 */
export function getWaitCause(
  records: ReadonlyArray<TaskRecord | undefined>,
  wasReported: ReadonlyArray<boolean>,
  until: WaitArguments['until'] = 'all',
): WaitCause | undefined {
  const newlyFinished = records.flatMap((record, index) => (record && !wasReported[index] ? [record] : []))
  if (!records.includes(undefined) || (until === 'any' && newlyFinished.length > 0)) return 'done'
  return newlyFinished.some(hasFailed) ? 'failure' : undefined
}

export function renderWaitResult({ cause, reason, waitedMs, tasks }: WaitResult): string {
  const runningCount = tasks.filter(({ settled }) => !settled).length
  const explanation = {
    done: '',
    failure: ', and returned early because a task failed',
    timeout: ', and reached timeout_ms',
    released: `, and returned early because ${reason}`,
  }[cause]
  const quotedCount = tasks.filter(({ tail }) => tail).length
  const rows = tasks.flatMap((task) => [
    describeTask(task),
    task.note && `  ${truncateText(task.note, 500)}`,
    ...formatQuotation(truncateQuotation(task.tail ?? [], MAX_QUOTED_BYTES / quotedCount)),
  ])
  const header = joinParts(
    [
      `Waited ${formatElapsed(waitedMs)}${explanation}.`,
      runningCount > 0 && `Still going: ${runningCount} of ${tasks.length}. Nothing was stopped.`,
      quotedCount > 0 && `Lines after "${QUOTE_MARK}" are a task's last output.`,
    ],
    ' ',
  )
  return joinParts([header, ...rows], '\n')
}
