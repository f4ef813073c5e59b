import type { TaskRecord } from './record.ts'

/**
 * `ended` is published once, and never for a task that had ended before it was added. `attention` is published when
 * the record's attention is raised or cleared while the task runs, or is acknowledged. `archived` puts a
 * record from the history. Output publishes nothing.
 */
export interface TaskChange {
  readonly type: 'added' | 'updated' | 'attention' | 'ended' | 'removed' | 'archived'
  readonly record: TaskRecord
}
