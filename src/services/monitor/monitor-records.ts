import * as Effect from 'effect/Effect'
import * as Schema from 'effect/Schema'
import * as SchemaTransformation from 'effect/SchemaTransformation'
import { MonitorSpec } from '../../domain/monitor/monitor.ts'
import { ResumePositionSchema } from '../../domain/output/position-schema.ts'
import { Home } from '../host/home.ts'
import { JsonStores } from '../storage/json-store.ts'
import { Alerts } from '../ui/alerts.ts'

/** It has `path` or `url`. */
const MonitorRecord = Schema.Struct({
  id: Schema.optional(Schema.String),
  /** The host that runs it. */
  hostId: Schema.optional(Schema.String),
  session: Schema.String,
  /** The session that owns it now, if it was started by a subagent that has finished. */
  heir: Schema.optional(Schema.String),
  path: Schema.optional(Schema.String),
  directory: Schema.optional(Schema.String),
  encoding: Schema.optional(Schema.String),
  url: Schema.optional(Schema.String),
  spec: MonitorSpec,
  resume: Schema.optional(ResumePositionSchema),
  matches: Schema.optional(Schema.Natural),
  reportedPrefixes: Schema.optional(Schema.Record(Schema.String, Schema.String)),
  /** The file's length during the silence that was last reported, unless it has printed since. */
  silenceToldAt: Schema.optional(Schema.Natural),
  urlState: Schema.optional(Schema.Literals(['up', 'down'])),
})
export type MonitorRecord = typeof MonitorRecord.Type

export const MONITOR_FILE_VERSION = 2
/** Version 2 only adds fields, but a release that reads version 1 requires `path`. */
export const MonitorFile = Schema.Struct({
  version: Schema.Literals([1, MONITOR_FILE_VERSION]).pipe(
    Schema.decodeTo(
      Schema.Literal(MONITOR_FILE_VERSION),
      SchemaTransformation.transform<2, 1 | 2>({ decode: () => MONITOR_FILE_VERSION, encode: (version) => version }),
    ),
  ),
  monitors: Schema.Record(Schema.String, MonitorRecord),
})
type RecordsByKey = (typeof MonitorFile.Type)['monitors']

/** A stored monitor is its record: its job and its fibers are recreated from that. */
export const createMonitorRecords = Effect.gen(function* () {
  const alerts = yield* Alerts
  const path = (yield* Home).path('longrun', 'monitors.json')
  const version = MONITOR_FILE_VERSION
  const store = (yield* JsonStores).open({ path, version, schema: MonitorFile, empty: { version, monitors: {} } })

  const modify = (edit: (monitors: RecordsByKey) => RecordsByKey) =>
    store.update((file) => {
      const monitors = edit(file.monitors)
      return monitors === file.monitors ? file : { version, monitors }
    })

  const alertOnFailure = <A>(effect: Effect.Effect<A, { readonly message: string }>) =>
    Effect.matchEffect(effect, {
      onFailure: ({ message }) => Effect.as(alerts.raise({ key: 'monitor-records', message }), undefined),
      onSuccess: (value) => Effect.as(alerts.clear('monitor-records'), value),
    })

  return {
    readAll: Effect.map(alertOnFailure(store.read), (file) => Object.entries(file?.monitors ?? {})),
    add: (key: string, record: MonitorRecord) => modify((monitors) => ({ ...monitors, [key]: record })),
    /** Applies `getChanges` to each record in one write, and returns the records as they were saved. */
    update: (getChanges: (key: string, record: MonitorRecord) => Partial<MonitorRecord> | undefined) =>
      alertOnFailure(
        modify((monitors) => {
          const changed = Object.entries(monitors).flatMap(([key, record]) => {
            const changes = getChanges(key, record)
            return changes ? [[key, { ...record, ...changes }] as const] : []
          })
          return changed.length > 0 ? { ...monitors, ...Object.fromEntries(changed) } : monitors
        }),
      ).pipe(Effect.map((file) => file?.monitors ?? {})),
    remove: (key: string) => Effect.asVoid(alertOnFailure(modify(({ [key]: _removed, ...others }) => others))),
  }
})
