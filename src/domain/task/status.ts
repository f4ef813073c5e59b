import { OUTCOMES } from '../shared/ending.ts'
import type { TaskRecord } from './record.ts'

/** The one status model. `status-schema.ts` has its Schema, which the browser must not import. */
export const TASK_STATUSES = ['unlisted', 'pending', 'running', ...OUTCOMES] as const
export type TaskStatus = (typeof TASK_STATUSES)[number]

/** The spellings of `job_inspect` and tmon, of `job_watch`'s `state`, and of DSH's job list. */
const STATUS_ENCODINGS = {
  unlisted: { inspect: 'unlisted', watch: 'unknown', hostJob: 'running' },
  pending: { inspect: 'running', watch: 'running', hostJob: 'running' },
  running: { inspect: 'running', watch: 'running', hostJob: 'running' },
  succeeded: { inspect: 'success', watch: 'done', hostJob: 'completed' },
  failed: { inspect: 'failed', watch: 'done', hostJob: 'failed' },
  cancelled: { inspect: 'killed', watch: 'done', hostJob: 'killed' },
  unknown: { inspect: 'error', watch: 'done', hostJob: 'completed' },
} as const satisfies Record<TaskStatus, object>
type Encodings = typeof STATUS_ENCODINGS

export const encodeStatus = <S extends TaskStatus, F extends keyof Encodings[S]>(
  status: S,
  format: F,
): Encodings[S][F] => STATUS_ENCODINGS[status][format]

/** The values of `job_inspect`'s `status` filter, which are also tmon's statuses. */
export const STATUSES = ['running', 'success', 'failed', 'killed', 'error'] as const
export type Status = Encodings[TaskStatus]['inspect']

export const VERDICTS = ['active', 'silent', 'silent-long', 'finished', 'unknown'] as const
export type Verdict = (typeof VERDICTS)[number]

export const SILENT_AFTER_MS = 30_000
const SILENT_LONG_AFTER_MS = 120_000

export const getTaskStatus = ({ ending, phase }: Pick<TaskRecord, 'ending' | 'phase'>): TaskStatus =>
  ending?.outcome ?? phase ?? 'running'

export const getStatus = (record: TaskRecord): Status => encodeStatus(getTaskStatus(record), 'inspect')

export const getElapsedMs = (record: TaskRecord, now: number): number =>
  Math.max(0, Math.round((record.endedAt ?? now) - record.startedAt))

/** Undefined once the task has ended, or when its output cannot be seen. */
export function getSilenceMs(record: TaskRecord, now: number): number | undefined {
  if (record.ending || record.lineCount === undefined) return undefined
  return Math.max(0, Math.round(now - (record.lastOutputAt ?? record.startedAt)))
}

export function getVerdict(record: TaskRecord, now: number): Verdict {
  if (record.ending) return 'finished'
  const silence = getSilenceMs(record, now)
  if (silence === undefined) return 'unknown'
  if (silence >= SILENT_LONG_AFTER_MS) return 'silent-long'
  return silence >= SILENT_AFTER_MS ? 'silent' : 'active'
}
