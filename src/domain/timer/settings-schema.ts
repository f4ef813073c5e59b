import * as Effect from 'effect/Effect'
import * as Schema from 'effect/Schema'
import { DEFAULT_SETTINGS, MAX_CARD_INTERVAL_SECONDS, type SettingsChange, type TimerSettings } from './settings.ts'
import { MAX_TEMPLATE_CHARS } from './templates.ts'

export const SETTINGS_VERSION = 1

const Interval = Schema.NullOr(Schema.Int.check(Schema.isBetween({ minimum: 1, maximum: MAX_CARD_INTERVAL_SECONDS })))

const createTemplatesSchema = <S extends Schema.Top>(field: S) =>
  Schema.Struct({ start: field, before: field, firstOverdue: field, afterOverdue: field })

const withDefault = <A>(field: Schema.Codec<A>, value: A) =>
  field.pipe(
    Schema.catchDecoding(() => Effect.succeedSome(value)),
    Schema.withDecodingDefaultTypeKey(Effect.succeed(value)),
  )

const OptionalText = Schema.optionalKey(Schema.String).pipe(Schema.catchDecoding(() => Effect.succeedNone))

/** Also reads the file of dsh-time-watchdog. As there, a missing or invalid field takes its default. */
export const StoredSettings: Schema.Codec<TimerSettings & { readonly version: number }, unknown> = Schema.Struct({
  version: withDefault(Schema.Int, SETTINGS_VERSION),
  intervalSeconds: withDefault(Interval, DEFAULT_SETTINGS.intervalSeconds),
  toastOnPrompt: withDefault(Schema.Boolean, DEFAULT_SETTINGS.toastOnPrompt),
  toastDetail: withDefault(Schema.Boolean, DEFAULT_SETTINGS.toastDetail),
  templates: withDefault(createTemplatesSchema(OptionalText), {}),
})

/** The body of a PUT to the config route. */
export const SettingsChangeBody: Schema.Codec<SettingsChange> = Schema.Struct({
  intervalSeconds: Schema.optionalKey(Interval),
  toastOnPrompt: Schema.optionalKey(Schema.Boolean),
  toastDetail: Schema.optionalKey(Schema.Boolean),
  templates: Schema.optionalKey(
    createTemplatesSchema(
      Schema.optionalKey(Schema.NullOr(Schema.String.check(Schema.isMaxLength(MAX_TEMPLATE_CHARS)))),
    ),
  ),
})
