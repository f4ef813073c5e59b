// The stored forms of notices. Times are epoch milliseconds.
import * as Schema from 'effect/Schema'
import { NOTICE_CAUSES, URGENCIES } from './notice.ts'

const optional = Schema.optional
const Cause = Schema.Literals(NOTICE_CAUSES)

const Quotation = Schema.Array(
  Schema.Union([
    Schema.String,
    Schema.Struct({ leftOut: Schema.Finite }),
    Schema.Struct({ repeats: Schema.Finite, latest: Schema.String }),
  ]),
)

const Tasks = Schema.Array(
  Schema.Struct({
    id: Schema.String,
    name: optional(Schema.String),
    outcome: optional(Schema.Literals(['succeeded', 'failed', 'cancelled', 'unknown'])),
    exitCode: optional(Schema.Finite),
  }),
)

export const StoredNotice = Schema.Struct({
  version: Schema.Literal(1),
  /** When it was posted, or, without `notice`, when it was delivered. */
  at: Schema.Finite,
  /** The host that holds the lease. */
  hostId: optional(Schema.String),
  /** That host cannot deliver it, so one that has the session loaded may take it. */
  isUndeliverable: optional(Schema.Boolean),
  /** Absent from a tombstone, which keeps a delivered key from being posted again. */
  notice: optional(
    Schema.Struct({
      session: Schema.String.pipe(Schema.brand('SessionId')),
      key: optional(Schema.String),
      source: optional(Schema.String),
      urgency: Schema.Literals(URGENCIES),
      wake: Schema.Boolean,
      cause: optional(Cause),
      tasks: optional(Tasks),
      headline: Schema.String,
      quoted: optional(Quotation),
      remarks: optional(Schema.Array(Schema.String)),
    }),
  ),
})
export type StoredNotice = typeof StoredNotice.Type

export const StoredMessage = Schema.Struct({
  version: Schema.Literal(1),
  messageId: Schema.String,
  at: Schema.Finite,
  notices: Schema.Array(
    Schema.Struct({ cause: Cause, tasks: Tasks, headline: Schema.String, postedAt: Schema.Finite, quoted: Quotation }),
  ),
})

const WakeRecord = Schema.Struct({
  total: Schema.Finite,
  /** The times of the wakes since the user last spoke. */
  unattended: Schema.Array(Schema.Finite),
  stopped: Schema.Boolean,
  paused: Schema.Boolean,
})
export type WakeRecord = typeof WakeRecord.Type

export const WakeFile = Schema.Struct({
  version: Schema.Literal(1),
  sessions: Schema.Record(Schema.String, WakeRecord),
})
