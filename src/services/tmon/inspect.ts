import * as Effect from 'effect/Effect'
import * as Schema from 'effect/Schema'
import { InspectResult, selectTasks } from '../../domain/task/inspect-result.ts'
import { quoteText } from '../../domain/shared/format.ts'
import { type TaskQuery, getQueryId, normalizeId } from '../../domain/task/query.ts'
import type { TmonStatus } from '../../domain/tmon/status.ts'
import { isTmonId } from '../../domain/tmon/task.ts'
import { inspectTaskList, inspectTask } from '../task/inspect.ts'
import { TmonApi, type TmonUnavailableError } from './api.ts'
import { TmonLogs } from './logs.ts'

/** `port` is null while tmon has no port file. */
export const TmonResult = Schema.Struct({
  reachable: Schema.Boolean,
  port: Schema.NullOr(Schema.Finite),
  ...InspectResult.fields,
})
export type TmonResult = typeof TmonResult.Type

const describeOutage = ({ port, message }: TmonUnavailableError) => ({
  reachable: false as const,
  port,
  reason: message,
})

const inspectAll = Effect.fnUntraced(function* (query: TaskQuery) {
  const logs = yield* TmonLogs
  const { port, value } = yield* (yield* TmonApi).listTasks
  const newestFirst = value.toSorted((a, b) => b.startedAt - a.startedAt)
  const { shown, totals } = selectTasks(newestFirst, ({ status }) => status, query)
  const records = shown.map((status) => Effect.flatMap(logs.getLog(status), ({ task }) => task.record))
  return { reachable: true, port, ...(yield* inspectTaskList(records, totals)) }
})

const inspectOne = Effect.fnUntraced(function* (id: string, query: TaskQuery) {
  const { port, value } = yield* (yield* TmonApi).findTask(id)
  const createErrorResult = (reason: string) => ({ reachable: true, port, tasks: [], reason })
  if (value === undefined) {
    const hint = isTmonId(id) ? 'Without an id, tmon_tasks lists them.' : 'Its ids are 8 hex digits.'
    return createErrorResult(`tmon has no task ${quoteText(id, 60)}. ${hint}`)
  }
  const { task } = yield* (yield* TmonLogs).getLog(value)
  return yield* Effect.match(inspectTask(task, query), {
    onSuccess: (result) => ({ reachable: true, port, ...result }),
    onFailure: ({ message }) => createErrorResult(message),
  })
})

/** The result of `tmon_tasks`. A problem comes back as its `reason`. */
export const inspectTmon = Effect.fnUntraced(
  function* (query: TaskQuery): Effect.fn.Return<TmonResult, TmonUnavailableError, TmonApi | TmonLogs> {
    const id = getQueryId(query)
    return id ? yield* inspectOne(normalizeId(id), query) : yield* inspectAll(query)
  },
  Effect.catch((error) => Effect.succeed({ ...describeOutage(error), tasks: [] })),
)

/** The result of `GET /tmon/status`. */
export const getTmonStatus: Effect.Effect<TmonStatus, never, TmonApi> = TmonApi.use((api) =>
  Effect.match(api.getVersion, {
    onSuccess: ({ port, value }) => ({ reachable: true as const, port, version: value }),
    onFailure: (error) => ({ ...describeOutage(error), version: null, reasonCode: error.code }),
  }),
)
