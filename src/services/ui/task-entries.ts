import * as Effect from 'effect/Effect'
import * as Stream from 'effect/Stream'
import { truncateText } from '../../domain/shared/format.ts'
import type { TaskRecord } from '../../domain/task/record.ts'
import { createEndedTasks, selectEndedTasks, updateEndedTask } from '../../domain/ui/ended-tasks.ts'
import { type Entry, TASK_ACTIONS, type TaskDetail } from '../../domain/ui/protocol.ts'
import { getScreenStamp, selectLinesToSend } from '../../domain/ui/screen-window.ts'
import { TaskRegistry } from '../task/task-registry.ts'
import type { Task } from '../task/task.ts'

/** Only the detail of the selected task has its whole command. */
const MAX_LISTED_LABEL_CHARS = 300

const toEntry = (record: TaskRecord): Entry => ({
  type: 'task',
  value:
    record.label.length > MAX_LISTED_LABEL_CHARS
      ? { ...record, label: truncateText(record.label, MAX_LISTED_LABEL_CHARS) }
      : record,
})

/** Gives an effect that lists the feed's task entries. It reads running tasks each time, and ended ones on a change. */
export const createTaskEntryLister = Effect.gen(function* () {
  const registry = yield* TaskRegistry
  const endedTasks = createEndedTasks()
  let endedEntries: ReadonlyArray<Entry> | undefined
  let previousRunning: ReadonlyArray<TaskRecord> = []

  function updateTask(id: string, record: TaskRecord | undefined): void {
    if (record?.ending || endedTasks.byId.has(id)) endedEntries = undefined
    updateEndedTask(endedTasks, id, record)
  }

  function listEndedEntries(): Array<Entry> {
    const { tasks, omittedCounts } = selectEndedTasks(endedTasks)
    return [...tasks.map(toEntry), { type: 'omitted', value: omittedCounts }]
  }

  const changes = yield* registry.subscribe
  for (const record of yield* registry.list(undefined)) updateTask(record.id, record)
  yield* changes.pipe(
    Stream.runForEach(({ type, record }) =>
      Effect.sync(() => updateTask(record.id, type === 'removed' ? undefined : record)),
    ),
    Effect.forkScoped,
  )

  return Effect.gen(function* () {
    const running = yield* registry.listRunning
    const runningIds = new Set(running.map(({ id }) => id))
    // An ending can still be queued in `changes`, and the task must not be missing from this reply.
    if (previousRunning.some(({ id }) => !runningIds.has(id) && !endedTasks.byId.has(id))) yield* Effect.yieldNow
    previousRunning = running
    return [...(endedEntries ??= listEndedEntries()), ...running.map(toEntry)]
  })
})

/** `seen` is the stamp of the page's copy of the screen. */
export const readTaskDetail = Effect.fnUntraced(function* (
  task: Task,
  seen: string | undefined,
): Effect.fn.Return<TaskDetail> {
  const record = yield* task.record
  const detail = {
    record,
    actions: TASK_ACTIONS.filter((action) => task[action] && !(action !== 'dismiss' && record.ending)),
    timeline: task.timeline && (yield* task.timeline),
  }
  const stamp = getScreenStamp(record)
  if (!task.lines || record.lineCount === undefined || stamp === seen) return detail
  const { from, whole } = selectLinesToSend(record.lineCount, seen)
  // In a flood the record, the styles and the reply's JSON each take several ms, so each has its own event loop turn.
  yield* Effect.yieldNow
  return yield* Effect.match(Effect.tap(task.lines(from, record.lineCount, { styled: true }), Effect.yieldNow), {
    onSuccess: (range) => ({ ...detail, screen: { ...range, stamp, whole: whole || range.first > from } }),
    onFailure: ({ message }) => ({ ...detail, screenError: message }),
  })
})
