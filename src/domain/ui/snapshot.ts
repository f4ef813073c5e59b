import type { WakeView } from '../notice/views.ts'
import type { TaskRecord } from '../task/record.ts'
import type { FeatureViews } from './features.ts'
import { type Alert, type Changes, type Entry, getEntryKey, type OmittedCounts } from './protocol.ts'

/** The page's copy of the host's state. An entry that did not change keeps its identity. */
export interface FeedSnapshot {
  readonly entries: ReadonlyMap<string, Entry>
  readonly tasks: ReadonlyArray<TaskRecord>
  readonly tasksById: ReadonlyMap<string, TaskRecord>
  readonly omittedCounts: OmittedCounts
  readonly wakes: ReadonlyArray<WakeView>
  readonly alerts: ReadonlyArray<Alert>
  readonly features: FeatureViews
}

function createSnapshot(entries: ReadonlyMap<string, Entry>): FeedSnapshot {
  const all = [...entries.values()]
  const tasks = all.filter((entry) => entry.type === 'task').map(({ value }) => value)
  return {
    entries,
    tasks,
    tasksById: new Map(tasks.map((task) => [task.id, task])),
    omittedCounts: all.find((entry) => entry.type === 'omitted')?.value ?? {},
    wakes: all.filter((entry) => entry.type === 'wakes').map(({ value }) => value),
    alerts: all.filter((entry) => entry.type === 'alert').map(({ value }) => value),
    features: all.find((entry) => entry.type === 'features')?.value ?? {},
  }
}

export const EMPTY_SNAPSHOT = createSnapshot(new Map())

export function applyChanges(snapshot: FeedSnapshot, { reset, changed, removed }: Changes): FeedSnapshot {
  if (!reset && changed.length === 0 && removed.length === 0) return snapshot
  const entries = new Map(reset ? [] : snapshot.entries)
  for (const key of removed) entries.delete(key)
  for (const entry of changed) entries.set(getEntryKey(entry), entry)
  return createSnapshot(entries)
}
