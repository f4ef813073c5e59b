import * as Schema from 'effect/Schema'
import { formatElapsed } from '../shared/duration.ts'
import { describeEnding } from '../shared/ending.ts'
import { describeEvidence } from './evidence.ts'
import { type Page, clampInteger } from './pager.ts'
import { formatCount, joinParts, truncateText } from '../shared/format.ts'
import { TaskStatusSchema } from './status-schema.ts'
import type { TaskRecord } from './record.ts'
import { describeWatch } from './watch-facts.ts'
import { describeMonitor } from './monitor-facts.ts'
import type { LineRange } from '../output/scrollback.ts'
import {
  STATUSES,
  type Status,
  VERDICTS,
  getElapsedMs,
  getSilenceMs,
  getStatus,
  getTaskStatus,
  getVerdict,
} from './status.ts'

export const DEFAULT_LIMIT = 10
export const MAX_LIMIT = 50
const MAX_LABEL_CHARS = 500
const MAX_REPORT_CHARS = 200
const MAX_RESULT_BYTES = 100_000
/** Reserved for the fields other than the lines or the list. */
const FRAME_BYTES = 10_000

const optional = Schema.optionalKey

export const TaskSummary = Schema.Struct({
  id: Schema.String,
  cmd: Schema.String,
  status: Schema.Literals([...STATUSES, 'unlisted']),
  /** Set while the task is not running yet. A queued job has the status `running`. */
  phase: optional(TaskStatusSchema),
  verdict: Schema.Literals(VERDICTS),
  settled: Schema.Boolean,
  elapsedMs: Schema.Finite,
  outputLines: Schema.Finite,
  exitCode: optional(Schema.Finite),
  silenceMs: optional(Schema.Finite),
  lastOutputAt: optional(Schema.Finite),
  lastPct: optional(Schema.Finite),
  lastStage: optional(Schema.String),
  lastMessage: optional(Schema.String),
  stagePct: optional(Schema.Finite),
  etaMs: optional(Schema.Finite),
  etaSource: optional(Schema.Literals(['program', 'estimate'])),
  activity: optional(Schema.Literals(['working', 'idle', 'prompt', 'unmeasured'])),
  /** The outcome and the evidence, in words. */
  note: optional(Schema.String),
})
export type TaskSummary = typeof TaskSummary.Type

/** What `job_inspect` and `tmon_tasks` both return: a list, or one task with a page of its lines. */
export const InspectResult = Schema.Struct({
  tasks: Schema.Array(TaskSummary),
  reason: optional(Schema.String),
  truncated: optional(Schema.Boolean),
  total: optional(Schema.Finite),
  matched: optional(Schema.Finite),
  counts: optional(Schema.Record(Schema.Literals(STATUSES), Schema.Finite)),
  tail: optional(Schema.Array(Schema.String)),
  tailOffset: optional(Schema.Finite),
  totalLines: optional(Schema.Finite),
  page: optional(Schema.Finite),
  pageCount: optional(Schema.Finite),
  whole: optional(Schema.Boolean),
})
export type InspectResult = typeof InspectResult.Type

export function summarizeTask(record: TaskRecord, now: number): TaskSummary {
  const { ending, progress, activity, lastOutputAt } = record
  const silence = getSilenceMs(record, now)
  const note = joinParts(
    [
      ending && describeEnding({ ...ending, detail: ending.detail && truncateText(ending.detail, 120) }),
      record.stale &&
        `last known state: no answer for ${formatElapsed(now - record.stale.since)} (${truncateText(record.stale.error, 100)})`,
      record.monitor && describeMonitor(record.monitor),
      record.watch && describeWatch(record.watch, ending ? undefined : now),
      describeEvidence(record, now),
      record.kind === 'job' && record.lineCount === undefined && 'its output is not kept here: see job_output',
    ],
    '; ',
  )
  return {
    id: record.id,
    cmd: truncateText(record.label, MAX_LABEL_CHARS),
    status: getStatus(record),
    ...(record.phase && { phase: getTaskStatus(record) }),
    verdict: getVerdict(record, now),
    settled: ending !== undefined && record.endedAt !== undefined,
    elapsedMs: getElapsedMs(record, now),
    outputLines: record.lineCount ?? 0,
    ...(ending?.exitCode !== undefined && { exitCode: ending.exitCode }),
    ...(silence !== undefined && { silenceMs: silence }),
    ...(lastOutputAt !== undefined && { lastOutputAt }),
    ...(progress?.percent !== undefined && { lastPct: progress.percent }),
    ...(progress?.stage && { lastStage: truncateText(progress.stage, MAX_REPORT_CHARS) }),
    ...(progress?.message && { lastMessage: truncateText(progress.message, MAX_REPORT_CHARS) }),
    ...(progress?.etaMs !== undefined &&
      !ending && { etaMs: Math.round(progress.etaMs), etaSource: progress.etaSource ?? 'estimate' }),
    ...(progress?.stagePercent !== undefined && { stagePct: progress.stagePercent }),
    ...(activity && { activity: activity.state }),
    ...(note && { note }),
  }
}

/** Selects the tasks of a list result. `tasks` is sorted newest first. */
export function selectTasks<A>(
  tasks: ReadonlyArray<A>,
  toStatus: (task: A) => Status,
  query: { readonly status?: Status | undefined; readonly limit?: number | undefined },
) {
  const counts = { running: 0, success: 0, failed: 0, killed: 0, error: 0 }
  for (const status of tasks.map(toStatus)) if (status !== 'unlisted') counts[status]++
  const matching = tasks.filter((task) => query.status === undefined || toStatus(task) === query.status)
  const shown = matching.slice(0, clampInteger(query.limit ?? DEFAULT_LIMIT, 1, MAX_LIMIT))
  return { shown, totals: { total: tasks.length, matched: matching.length, counts } }
}

const utf8 = new TextEncoder()

/** Returns how many of the first items fit into one result. */
function countFitting(items: ReadonlyArray<unknown>): number {
  let remainingBytes = MAX_RESULT_BYTES - FRAME_BYTES
  const overflowIndex = items.findIndex((item) => (remainingBytes -= utf8.encode(JSON.stringify(item)).length + 1) < 0)
  return overflowIndex < 0 ? items.length : overflowIndex
}

const TRUNCATION_NOTE = `Cut to fit ${MAX_RESULT_BYTES / 1000} kB`

export function createListResult(
  tasks: ReadonlyArray<TaskSummary>,
  totals: ReturnType<typeof selectTasks>['totals'],
): InspectResult {
  const fittingCount = countFitting(tasks)
  if (fittingCount === tasks.length) return { ...totals, tasks }
  return {
    ...totals,
    tasks: tasks.slice(0, fittingCount),
    truncated: true,
    reason: `${TRUNCATION_NOTE}: older tasks are left out.`,
  }
}

export function createPageResult(
  task: TaskSummary,
  { from, to, ...page }: Page,
  { first, lines }: LineRange,
): InspectResult {
  const cutCount = lines.length - countFitting(lines.toReversed())
  const dropped = Math.min(first, to) > from
  const reason =
    cutCount > 0
      ? `${TRUNCATION_NOTE}: ${formatCount(cutCount, 'older line')} left out. Smaller pages come whole.`
      : dropped && `Lines before ${first + 1} were dropped: only the newest are kept.`
  return {
    ...page,
    tasks: [task],
    tail: lines.slice(cutCount),
    tailOffset: Math.min(first, to) + cutCount,
    totalLines: task.outputLines,
    ...(reason && { reason, whole: false, truncated: true }),
  }
}
