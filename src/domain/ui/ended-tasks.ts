import type { TaskRecord } from '../task/record.ts'
import { compareByPriority, getPriority } from './attention.ts'

export const MAX_ENDED_PER_SESSION = 200
export const MAX_ENDED_IN_FEED = 2000

/** Each session's ended tasks in the page's order. It is kept sorted, so that one change costs no full sort. */
export interface EndedTasks {
  readonly byId: Map<string, TaskRecord>
  readonly bySession: Map<string, Array<TaskRecord>>
}

export const createEndedTasks = (): EndedTasks => ({ byId: new Map(), bySession: new Map() })

const compareEnded = compareByPriority((task) => getPriority(task, 0))

/** The index of `task` in `sorted`, or the index at which it belongs. */
function findSortedIndex(sorted: ReadonlyArray<TaskRecord>, task: TaskRecord): number {
  let low = 0
  for (let high = sorted.length; low < high;) {
    const middle = (low + high) >> 1
    if (compareEnded(sorted[middle]!, task) < 0) low = middle + 1
    else high = middle
  }
  return low
}

/** Replaces the task `id` with `next`. It is only removed if `next` is absent or has not ended. */
export function updateEndedTask({ byId, bySession }: EndedTasks, id: string, next: TaskRecord | undefined): void {
  const previous = byId.get(id)
  if (previous) {
    const sorted = bySession.get(previous.session ?? '')!
    sorted.splice(findSortedIndex(sorted, previous), 1)
    if (sorted.length === 0) bySession.delete(previous.session ?? '')
    byId.delete(id)
  }
  if (!next?.ending) return
  const sorted = bySession.get(next.session ?? '') ?? []
  sorted.splice(findSortedIndex(sorted, next), 0, next)
  bySession.set(next.session ?? '', sorted)
  byId.set(id, next)
}

/**
 * The ended tasks that the page lists, and the count left out of each session. The sessions with the most tasks are
 * cut first. Each session keeps at least one task, so that none loses its mark.
 */
export function selectEndedTasks({ bySession }: EndedTasks) {
  const groups = [...bySession]
  const countListed = (limit: number) => groups.reduce((sum, [, tasks]) => sum + Math.min(tasks.length, limit), 0)
  let limit = MAX_ENDED_PER_SESSION
  while (limit > 1 && countListed(limit) > MAX_ENDED_IN_FEED) limit--
  return {
    tasks: groups.flatMap(([, tasks]) => tasks.slice(0, limit)),
    omittedCounts: Object.fromEntries(
      groups.filter(([, tasks]) => tasks.length > limit).map(([session, tasks]) => [session, tasks.length - limit]),
    ),
  }
}
