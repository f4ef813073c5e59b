import * as Schema from 'effect/Schema'

const DEFAULTS = {
  pollMinutes: 30,
  heartbeatSeconds: 60,
  commandTimeoutSeconds: 45,
  minPollGapSeconds: 20,
  requestStaleSeconds: 300,
  unknownAfterSeconds: 420,
  pruneDays: 7,
  outageNoticeMinutes: 15,
}

const optional = <S extends Schema.Top>(schema: S) => Schema.optionalKey(Schema.NullOr(schema))
const Amount = optional(Schema.Union([Schema.Number, Schema.String]))

export const WatchConfig = Schema.Struct({
  ...(Object.fromEntries(Object.keys(DEFAULTS).map((key) => [key, Amount])) as Record<
    keyof typeof DEFAULTS,
    typeof Amount
  >),
  missingMeans: optional(Schema.Literals(['done', 'unknown'])),
  statePath: optional(Schema.String),
  adoptSubmissions: optional(Schema.Boolean),
  /** Each is checked on its own, so that a bad one leaves the others working. */
  providers: optional(Schema.Array(Schema.Unknown)),
})
export type WatchConfig = typeof WatchConfig.Type

export type Settings = ReturnType<typeof resolveSettings>

export function resolveSettings(config: WatchConfig) {
  const getAmount = (key: keyof typeof DEFAULTS): number => {
    const given = Number(config[key])
    return given > 0 && Number.isFinite(given) ? given : DEFAULTS[key]
  }
  return {
    pollMinutes: getAmount('pollMinutes'),
    pollMs: getAmount('pollMinutes') * 60_000,
    heartbeatMs: getAmount('heartbeatSeconds') * 1000,
    commandTimeoutMs: getAmount('commandTimeoutSeconds') * 1000,
    minPollGapMs: getAmount('minPollGapSeconds') * 1000,
    requestStaleMs: getAmount('requestStaleSeconds') * 1000,
    graceMs: getAmount('unknownAfterSeconds') * 1000,
    pruneMs: getAmount('pruneDays') * 86_400_000,
    longOutageMs: getAmount('outageNoticeMinutes') * 60_000,
    missingMeans: config.missingMeans ?? 'done',
    adoptSubmissions: config.adoptSubmissions ?? true,
  }
}
