import * as Effect from 'effect/Effect'
import * as Schema from 'effect/Schema'
import { DEFAULT_MAX_WAKES } from '../../../domain/notice/budget.ts'

const defineInteger = (minimum: number, fallback: number) =>
  Schema.Int.check(Schema.isGreaterThanOrEqualTo(minimum)).pipe(Schema.withDecodingDefaultKey(Effect.succeed(fallback)))

const StringList = Schema.Array(Schema.NonEmptyString).pipe(Schema.withDecodingDefaultKey(Effect.succeed([])))

export const MonitorConfig = Schema.Struct({
  batchWindowMs: defineInteger(25, 100),
  maxBatchBytes: defineInteger(256, 8192),
  maxBufferedBytes: defineInteger(1024, 64_000),
  maxConsecutiveWakes: defineInteger(1, DEFAULT_MAX_WAKES),
  followRoots: StringList,
  urlHosts: StringList,
})
