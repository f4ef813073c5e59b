import * as Clock from 'effect/Clock'
import * as Effect from 'effect/Effect'
import type { OperationError } from '../../domain/shared/errors.ts'
import type { SessionId } from '../../domain/shared/session.ts'
import {
  type InspectResult,
  createListResult,
  createPageResult,
  selectTasks,
  summarizeTask,
} from '../../domain/task/inspect-result.ts'
import { planPage } from '../../domain/task/pager.ts'
import { type TaskQuery, getQueryId } from '../../domain/task/query.ts'
import type { TaskRecord } from '../../domain/task/record.ts'
import { getStatus } from '../../domain/task/status.ts'
import { type Task, TaskRegistry } from './task-registry.ts'

export const inspectTask = Effect.fnUntraced(function* (
  task: Task,
  query: TaskQuery,
): Effect.fn.Return<InspectResult, OperationError> {
  const summary = summarizeTask(yield* task.record, yield* Clock.currentTimeMillis)
  const page = planPage(summary.outputLines, query)
  if ('reason' in page) return { tasks: [summary], totalLines: summary.outputLines, reason: page.reason }
  const lines = task.lines ? yield* task.lines(page.from, page.to) : { first: page.from, lines: [] }
  return createPageResult(summary, page, lines)
})

/** Records are read concurrently, since each may sample its task's processes for a second. */
export const inspectTaskList = Effect.fnUntraced(function* (
  records: ReadonlyArray<Effect.Effect<TaskRecord>>,
  totals: Parameters<typeof createListResult>[1],
) {
  const current = yield* Effect.all(records, { concurrency: 'unbounded' })
  const now = yield* Clock.currentTimeMillis
  return createListResult(
    current.map((record) => summarizeTask(record, now)),
    totals,
  )
})

/** Implements `job_inspect`. */
export const inspectTasks = Effect.fnUntraced(function* (query: TaskQuery, session: SessionId) {
  const registry = yield* TaskRegistry
  const id = getQueryId(query)
  if (id) return yield* inspectTask(yield* registry.find(id, session), query)
  const { shown, totals } = selectTasks(yield* registry.list(session), getStatus, query)
  const refreshRecord = (record: TaskRecord) =>
    record.ending && record.lineCount !== undefined
      ? Effect.succeed(record)
      : registry.find(record.id, session).pipe(
          Effect.flatMap((task) => task.record),
          Effect.orElseSucceed(() => record),
        )
  return yield* inspectTaskList(shown.map(refreshRecord), totals)
})
