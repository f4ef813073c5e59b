import * as Schema from 'effect/Schema'
import type { Notice } from '../notice/notice.ts'
import { formatElapsed } from '../shared/duration.ts'
import { formatCount, joinParts, quoteText, truncateText } from '../shared/format.ts'
import { SessionId } from '../shared/session.ts'
import { getByteLength } from '../shared/text.ts'
import type { ProcessIdentity } from './activity.ts'
import { ATTENTION_CAUSES } from './attention.ts'
import type { TaskRecord } from './record.ts'
import { OutcomeSchema } from './status-schema.ts'

export const HISTORY_VERSION = 1
export const HISTORY_RETENTION_MS = 7 * 86_400_000
export const MAX_HISTORY_TASKS = 1000
export const MAX_HISTORY_BYTES = 16 * 1024 * 1024
export const MAX_STORED_LINES = 100
const MAX_STORED_LINE_BYTES = 16_000
const MAX_STORED_LABEL_CHARS = 8000
const MAX_STORED_PROCESSES = 64
const NOTICE_TAIL_LINES = 10

const optional = Schema.optional
const Processes = Schema.Array(Schema.Struct({ pid: Schema.Int, name: Schema.String, startTime: Schema.String }))

const StoredRecord = Schema.Struct({
  id: Schema.String,
  kind: Schema.Literals(['job', 'monitor', 'tmon', 'watch']),
  session: optional(Schema.String),
  label: Schema.String,
  description: optional(Schema.String),
  startedAt: Schema.Finite,
  endedAt: optional(Schema.Finite),
  ending: optional(
    Schema.Struct({
      outcome: OutcomeSchema,
      exitCode: optional(Schema.Finite),
      detail: optional(Schema.String),
      reason: optional(Schema.String),
    }),
  ),
  interrupted: optional(Schema.Boolean),
  survivors: optional(Processes),
  attention: optional(Schema.Struct({ cause: Schema.Literals(ATTENTION_CAUSES), at: Schema.Finite })),
  lineCount: optional(Schema.Finite),
  lastLine: optional(Schema.String),
  lastOutputAt: optional(Schema.Finite),
  errorLine: optional(Schema.String),
  monitor: optional(
    Schema.Struct({
      target: Schema.String,
      pattern: optional(Schema.String),
      matches: Schema.Finite,
      heldBack: Schema.Finite,
    }),
  ),
})

/** One task's file in the history. */
export const HistoryEntry = Schema.Struct({
  version: Schema.Literal(HISTORY_VERSION),
  savedAt: Schema.Finite,
  record: StoredRecord,
  /** The last lines of its screen. */
  lines: Schema.Array(Schema.String),
  /** The host that runs it. Absent once nothing is left to report about its end. */
  hostId: optional(Schema.String),
  /** It outlives the host, and is stored while it runs only to keep its `attention`. */
  survivesRestart: optional(Schema.Boolean),
  /** A monitor promised to wake the agent when it ends. */
  isWakePromised: optional(Schema.Boolean),
  processes: optional(Processes),
})
export type HistoryEntry = typeof HistoryEntry.Type

/** An entry without its lines, which stay on disk. */
export type HistoryHeader = Omit<HistoryEntry, 'lines'> & { readonly byteCount: number }

export function createHistoryEntry({
  record,
  lines,
  processes,
  ...fields
}: Omit<HistoryEntry, 'version' | 'record'> & { readonly record: TaskRecord }): HistoryEntry {
  let remainingBytes = MAX_STORED_LINE_BYTES
  const firstIndex = lines.findLastIndex((line) => (remainingBytes -= getByteLength(line) + 1) < 0) + 1
  return {
    ...fields,
    version: HISTORY_VERSION,
    // Decoding drops the fields that are not stored.
    record: Schema.decodeSync(StoredRecord)({ ...record, label: record.label.slice(0, MAX_STORED_LABEL_CHARS) }),
    lines: lines.slice(firstIndex),
    processes: processes?.slice(0, MAX_STORED_PROCESSES),
  }
}

export function toHistoryHeader(entry: HistoryEntry): HistoryHeader {
  const { lines: _lines, ...header } = entry
  return { ...header, byteCount: getByteLength(JSON.stringify(entry)) }
}

export const toTaskRecord = ({ record }: Pick<HistoryEntry, 'record'>): TaskRecord => record as TaskRecord

/** Returns the keys of the entries that are past the age limit or, oldest first, past the caps. */
export function selectExpiredKeys(headers: ReadonlyMap<string, HistoryHeader>, now: number): Array<string> {
  let remainingBytes = MAX_HISTORY_BYTES
  const getAge = ({ record, savedAt }: HistoryHeader) => now - (record.endedAt ?? savedAt)
  return [...headers]
    .toSorted(([, a], [, b]) => getAge(a) - getAge(b))
    .filter(
      ([, header], index) =>
        (remainingBytes -= header.byteCount) < 0 || index >= MAX_HISTORY_TASKS || getAge(header) > HISTORY_RETENTION_MS,
    )
    .map(([key]) => key)
}

/** Closes the entry of a task whose host has exited. A task that DSH did not stop itself has an unknown outcome. */
export function closeInterruptedEntry(entry: HistoryEntry, survivors: ReadonlyArray<ProcessIdentity>): HistoryEntry {
  const { record, savedAt, isWakePromised } = entry
  const { endedAt = savedAt } = record
  const needsAttention = record.kind === 'job' && (!record.ending || isWakePromised || survivors.length > 0)
  const ending = record.ending
    ? { outcome: 'cancelled' as const, detail: 'DSH shut down', reason: 'host-exit' }
    : { outcome: 'unknown' as const, detail: 'DSH exited while it ran', reason: 'host-exit' }
  return {
    version: HISTORY_VERSION,
    savedAt,
    lines: entry.lines,
    record: {
      ...record,
      ending,
      endedAt,
      interrupted: true,
      survivors: survivors.length > 0 ? survivors.slice(0, MAX_STORED_PROCESSES) : undefined,
      attention: needsAttention ? { cause: 'unknown', at: endedAt } : record.attention,
    },
  }
}

/** `entry` is the result of `closeInterruptedEntry`. */
export function createRestartNotice(key: string, { record, lines }: HistoryEntry, wake: boolean): Notice | undefined {
  const { id, kind, session, label, description, startedAt, endedAt = startedAt, ending, survivors = [] } = record
  if (kind !== 'job' || session === undefined) return undefined
  const name = description ?? label
  const event =
    ending?.outcome === 'cancelled'
      ? 'was stopped when DSH shut down'
      : `${survivors.length > 0 ? 'was running' : 'ended'} when DSH exited, and its outcome is unknown`
  const survivorNames = survivors.slice(0, 10).map(({ pid, name }) => `${truncateText(name, 40)} (pid ${pid})`)
  return {
    session: SessionId(session),
    key: `restart:${key}`,
    urgency: 'ending',
    cause: 'restart',
    wake,
    tasks: [{ id, name, outcome: ending?.outcome }],
    headline: joinParts(
      [`${id} ${quoteText(name, 80)} ${event}.`, `It had run for at least ${formatElapsed(endedAt - startedAt)}.`],
      ' ',
    ),
    quoted: lines.slice(-NOTICE_TAIL_LINES),
    remarks: [
      joinParts(
        [
          survivors.length > 0 &&
            `${formatCount(survivors.length, 'process', 'processes')} of it survived: ${survivorNames.join(', ')}.`,
          `DSH has restarted, so job_output no longer has it${wake ? ', and any monitor on that id has ended' : ''}. job_inspect has its last screen.`,
        ],
        ' ',
      ),
    ],
  }
}
