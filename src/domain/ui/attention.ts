import type { WakeView } from '../notice/views.ts'
import type { TaskRecord } from '../task/record.ts'
import { getTaskStatus, getVerdict, type TaskStatus } from '../task/status.ts'
import type { FeedSnapshot } from './snapshot.ts'

/** `TaskStatus`, refined by what is wrong with a task that has not ended. */
export type DisplayStatus = TaskStatus | 'prompt' | 'hang' | 'stale' | 'blocked'

export function getDisplayStatus(task: TaskRecord): DisplayStatus {
  const { ending, activity, attention, stale, watch } = task
  if (ending) return ending.outcome
  if (stale) return 'stale'
  if (activity?.state === 'prompt') return 'prompt'
  if (attention?.cause === 'hang') return 'hang'
  if (watch?.phase === 'blocked') return 'blocked'
  if (watch?.state === 'done') return 'unknown'
  return watch?.state === 'unknown' ? 'unlisted' : getTaskStatus(task)
}

const PRIORITY = { prompt: 0, failed: 1, warning: 2, silent: 3, running: 4, unseenSuccess: 5, ended: 6 }

/** The lowest value is listed first. */
export function getPriority(task: TaskRecord, now: number): number {
  const status = getDisplayStatus(task)
  const cause = task.attention?.cause
  if (status === 'prompt') return PRIORITY.prompt
  if (cause === 'failed') return PRIORITY.failed
  if (cause === 'succeeded') return PRIORITY.unseenSuccess
  if (cause || status === 'stale' || status === 'blocked' || status === 'hang') return PRIORITY.warning
  if (task.ending) return PRIORITY.ended
  return getVerdict(task, now) === 'silent-long' && !task.monitor ? PRIORITY.silent : PRIORITY.running
}

export const needsAttention = (task: TaskRecord, now: number): boolean => getPriority(task, now) <= PRIORITY.warning

/** By priority, and within one priority the newest first. */
export const compareByPriority =
  (getTaskPriority: (task: TaskRecord) => number) =>
  (a: TaskRecord, b: TaskRecord): number =>
    getTaskPriority(a) - getTaskPriority(b) || b.startedAt - a.startedAt || Number(a.id > b.id) - Number(a.id < b.id)

export const findNewestWithOutput = (tasks: ReadonlyArray<TaskRecord>): TaskRecord | undefined =>
  tasks
    .filter((task) => !task.ending && !task.monitor && task.lineCount)
    .reduce<TaskRecord | undefined>(
      (newest, task) => (newest && newest.startedAt >= task.startedAt ? newest : task),
      undefined,
    )

export const hasHeldNotices = ({ held, deliveryError }: WakeView): boolean =>
  held.length > 0 || deliveryError !== undefined

/** The time of an event can precede the reply that first lists it by this much. */
const EVENT_DELAY_MS = 5000

/** Identifies a task's unseen event. Undefined if it has none. */
export const getEventKey = ({ id, attention }: TaskRecord): string | undefined =>
  attention && `${id}@${attention.cause}@${attention.at}`

/** The tasks that gained an unseen event since `before` was read at `beforeAt`. */
export const findNewEvents = (before: FeedSnapshot, beforeAt: number, after: FeedSnapshot): Array<TaskRecord> =>
  after.tasks.filter((task) => {
    if (!task.attention) return false
    const known = before.tasksById.get(task.id)
    // A row that was just loaded lists old tasks for the first time.
    return known ? getEventKey(known) !== getEventKey(task) : task.attention.at >= beforeAt - EVENT_DELAY_MS
  })
