import * as Schema from 'effect/Schema'
import { quoteText } from '../shared/format.ts'
import { defineParameter } from '../shared/parameter.ts'
import { DEFAULT_LIMIT, MAX_LIMIT } from './inspect-result.ts'
import { DEFAULT_TAIL, MAX_TAIL } from './pager.ts'
import type { TaskRecord } from './record.ts'
import { STATUSES } from './status.ts'

const MAX_SUGGESTED_TASKS = 3
const MAX_NAME_CHARS = 40

/** The arguments of `job_inspect` and `tmon_tasks`. A number out of range is clamped or explained, never rejected. */
export const TaskQuery = Schema.Struct({
  id: defineParameter(Schema.String, 'Omit to list tasks.'),
  tail: defineParameter(Schema.Finite, `Lines per page, 0-${MAX_TAIL}, default ${DEFAULT_TAIL}.`),
  offset: defineParameter(Schema.Finite, 'Page: 1 (default) is newest, higher is older, -1 is all.'),
  status: Schema.optionalKey(Schema.Literals(STATUSES)),
  limit: defineParameter(Schema.Finite, `List length, 1-${MAX_LIMIT}, default ${DEFAULT_LIMIT}.`),
})
export type TaskQuery = typeof TaskQuery.Type

/** An id as DSH and tmon spell theirs. */
export const normalizeId = (id: string): string => id.normalize('NFKC').toLowerCase()

/** Undefined for a list. */
export const getQueryId = ({ id }: TaskQuery): string | undefined => id?.trim() || undefined

/** DSH's ids have 16 hex digits, so models mistype them. `records` are the session's tasks. */
export function describeUnknownId(id: string, records: ReadonlyArray<TaskRecord>): string {
  const newest = records
    .filter(({ foreground }) => !foreground)
    .toSorted((a, b) => b.startedAt - a.startedAt)
    .slice(0, MAX_SUGGESTED_TASKS)
    .map((record) => `${record.id} (${quoteText(record.description ?? record.label, MAX_NAME_CHARS)})`)
  const suggestion = newest.length > 0 ? ` The newest tasks are ${newest.join(', ')}.` : ''
  return `No task has the id ${JSON.stringify(id)}.${suggestion} job_inspect without an id lists them.`
}
