import * as Schema from 'effect/Schema'
import type { Ending } from '../shared/ending.ts'
import type { TaskRecord } from '../task/record.ts'

/** What the model asked a monitor to do. Stored monitors have this shape. */
export const MonitorSpec = Schema.Struct({
  description: Schema.String,
  pattern: Schema.optional(Schema.String),
  progress: Schema.optional(Schema.String),
  /** Lines before and after a match. Without it, a match comes with its whole event. */
  context: Schema.optional(Schema.Natural),
  caseSensitive: Schema.Boolean,
  wake: Schema.Boolean,
  once: Schema.Boolean,
  silenceMs: Schema.optional(Schema.Finite),
  timeoutMs: Schema.optional(Schema.Finite),
  /** Epoch ms. */
  startedAt: Schema.Finite,
})
export type MonitorSpec = typeof MonitorSpec.Type

/** Without a pattern every line matches, unless the monitor was started for something else. */
export const matchesNoLine = ({ pattern, silenceMs, progress }: MonitorSpec): boolean =>
  pattern === undefined && (silenceMs !== undefined || progress !== undefined)

export type MonitorEnd =
  | { readonly type: 'targetEnded'; readonly ending: Ending }
  | { readonly type: 'failed'; readonly reason: string }
  /** `killed` is `job_kill` or the Tasks tab. `tornDown` is its session or DSH closing, and `closed` its row. */
  | { readonly type: 'matched' | 'timedOut' | 'killed' | 'replaced' | 'tornDown' | 'closed' }

export interface MonitorSettings {
  readonly batchWindowMs: number
  readonly maxBatchBytes: number
  readonly maxBufferedBytes: number
  /** Hosts other than loopback that `url` may name. */
  readonly urlHosts: ReadonlyArray<string>
}

/** A job that only prints may be a worker that never ends, so printing counts for this long after its start. */
const MAX_PRINTING_JOB_MS = 3_600_000
const RECENT_CONTENT_MS = 120_000

/** A server or a file watcher runs until it is stopped. A job that is queued, advancing or computing will end. */
export function isExpectedToEnd(record: TaskRecord, now: number): boolean {
  const { kind, watch, activity, progress, startedAt, lastContentAt = -Infinity } = record
  if (activity?.wait?.kind === 'listen' || activity?.wait?.kind === 'fileEvents') return false
  if (kind === 'watch' && !watch?.isProcess) return true
  // A tmux session is pending while its shell has run no command.
  if (watch?.phase === 'pending') return false
  // A watched process need not print: on another host, nothing else tells an idle server from a job that sleeps.
  const isPrinting = watch !== undefined || now - lastContentAt < RECENT_CONTENT_MS
  const isRecent = now - startedAt < MAX_PRINTING_JOB_MS || now < (watch?.expectedEndAt ?? 0)
  const hasEta = (progress?.etaMs ?? progress?.stageEtaMs) !== undefined
  return activity?.state === 'working' || hasEta || (isPrinting && isRecent)
}
