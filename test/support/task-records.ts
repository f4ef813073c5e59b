import { applyChanges, type FeedSnapshot, EMPTY_SNAPSHOT } from '../../src/domain/ui/snapshot.ts'
import type { Entry } from '../../src/domain/ui/protocol.ts'
import type { TaskRecord } from '../../src/domain/task/record.ts'

export const createJobRecord = (id: string, fields: object = {}): TaskRecord =>
  ({ id, kind: 'job', session: 's1', label: 'make', startedAt: 0, ...fields }) as TaskRecord

export const createEndedRecord = (outcome: string, endedAt = 1000) => ({ ending: { outcome }, endedAt })

export function createWatchRecord(
  id: string,
  { state, acknowledged = false, ...fields }: Record<string, unknown> = {},
): TaskRecord {
  const watch = {
    provider: 'slurm',
    jobId: id,
    state: state ?? ('ending' in fields ? 'done' : 'running'),
    acknowledged,
  }
  const outcome = acknowledged ? undefined : fields.ending?.outcome
  const attention = outcome && { cause: outcome === 'cancelled' ? 'failed' : outcome, at: fields.endedAt }
  return createJobRecord(id, { kind: 'watch', watch, attention, ...fields })
}

export function createSnapshot(tasks: ReadonlyArray<TaskRecord>, others: ReadonlyArray<object> = []): FeedSnapshot {
  const changed = [...tasks.map((value) => ({ type: 'task', value })), ...others] as Array<Entry>
  return applyChanges(EMPTY_SNAPSHOT, { cursor: '', reset: true, changed, removed: [] })
}
