import * as Schema from 'effect/Schema'
import type { OutputChunk } from '../shared/chunk.ts'
import type { Report } from '../progress/report.ts'
import { STATUSES } from '../task/status.ts'
import { ExitCode } from './task.ts'

const ts = Schema.Finite

/** One line of a task's `stream.jsonl`. Its `seq` is not read, because it repeats and goes backwards. */
const StoredEvent = Schema.Union([
  Schema.Struct({ type: Schema.Literal('output'), ts, data: Schema.String }),
  Schema.Struct({
    type: Schema.Literal('progress'),
    ts,
    pct: Schema.optionalKey(Schema.NullOr(Schema.Finite)),
    msg: Schema.optionalKey(Schema.NullOr(Schema.String)),
  }),
  Schema.Struct({ type: Schema.Literal('stage'), ts, name: Schema.String }),
  Schema.Struct({ type: Schema.Literal('status'), ts, status: Schema.Literals(STATUSES), exitCode: ExitCode }),
])
const isStoredEvent = Schema.is(StoredEvent)
const isOtherEvent = Schema.is(Schema.Struct({ type: Schema.String.check(Schema.isPattern(/^(?!output$)/)) }))

/** `damaged` stands for a line that may have held output and cannot be read. */
export type TmonEvent = typeof StoredEvent.Type | { readonly type: 'damaged' }

export type StatusEvent = Extract<TmonEvent, { type: 'status' }>

export const DAMAGED: TmonEvent = { type: 'damaged' }

/** Reads whole lines. Events of a kind that we do not know are skipped. */
export function parseEvents(text: string): Array<TmonEvent> {
  const events: Array<TmonEvent> = []
  for (const line of text.split('\n')) {
    if (line.trim() === '') continue
    const json = parseJson(line)
    if (isStoredEvent(json)) events.push(json)
    else if (!isOtherEvent(json)) events.push(DAMAGED)
  }
  return events
}

function parseJson(line: string): unknown {
  try {
    return JSON.parse(line)
  } catch {
    return undefined
  }
}

/** What an event puts on the screen. A terminal has one stream, so all of it is stdout. */
export function toOutputChunk(event: TmonEvent): OutputChunk | undefined {
  if (event.type === 'damaged') return { text: '', channel: 'stdout', gapBefore: true }
  return event.type === 'output' ? { text: event.data, channel: 'stdout' } : undefined
}

function toReport(event: TmonEvent): Report | undefined {
  if (event.type === 'stage') return { stage: event.name }
  if (event.type !== 'progress') return undefined
  // tmon stores any number that it is sent.
  const percent = typeof event.pct === 'number' && event.pct >= 0 && event.pct <= 100 ? event.pct : undefined
  return { percent, message: event.msg ?? undefined }
}

const MIN_GROUP_SPAN_MS = 250
/** The time resolution falls with age, so that the cost of a log grows only logarithmically with its duration. */
const GROUP_SPAN_PER_AGE = 1 / 30

export interface EventGroup {
  /** The time of its last event that has one. */
  at?: number
  readonly chunks: Array<OutputChunk>
  readonly reports: Array<Report>
}

/** Groups consecutive events that are close in time. `convertTime` converts an event's `ts` to the clock of `now`. */
export function groupEvents(
  events: ReadonlyArray<TmonEvent>,
  now: number,
  convertTime: (ts: number) => number,
): Array<EventGroup> {
  const groups: Array<EventGroup> = []
  let groupEnd = -Infinity
  for (const event of events) {
    const [chunk, report] = [toOutputChunk(event), toReport(event)]
    if (!chunk && !report) continue
    const at = 'ts' in event ? convertTime(event.ts) : groups.at(-1)?.at
    if (groups.length === 0 || (at !== undefined && at > groupEnd)) {
      groups.push({ chunks: [], reports: [] })
      if (at !== undefined) groupEnd = at + Math.max(MIN_GROUP_SPAN_MS, GROUP_SPAN_PER_AGE * (now - at))
    }
    const group = groups.at(-1)!
    group.at = at
    if (chunk) group.chunks.push(chunk)
    if (report) group.reports.push(report)
  }
  return groups
}
