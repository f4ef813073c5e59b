import * as Effect from 'effect/Effect'
import * as Schema from 'effect/Schema'

const MAX_SECONDS = 86_400

const enabledByDefault = Schema.Boolean.pipe(Schema.withDecodingDefaultKey(Effect.succeed(true)))
const createSecondsField = (fallback: number) =>
  Schema.Finite.check(Schema.isBetween({ minimum: 1, maximum: MAX_SECONDS })).pipe(
    Schema.withDecodingDefaultKey(Effect.succeed(fallback)),
  )

export const SupervisorConfig = Schema.Struct({
  releaseCalls: enabledByDefault,
  releaseIdleSeconds: createSecondsField(60),
  reportHangs: enabledByDefault,
  hangSeconds: createSecondsField(120),
})
