import * as Effect from 'effect/Effect'
import * as Schema from 'effect/Schema'
import { type OperationError, ValidationError } from '../../domain/shared/errors.ts'
import { coerceValue } from './coerce.ts'
import { toInputSchema } from './json-schema.ts'

/** Checks input where it enters. The error names each field that is wrong or unknown. */
export function createDecoder<A>(
  schema: Schema.Codec<A, unknown>,
  inputName: string,
): (input: unknown) => Effect.Effect<A, OperationError> {
  const decode = Schema.decodeUnknownEffect(schema, { errors: 'all', onExcessProperty: 'error' })
  return (input) =>
    Effect.mapError(
      decode(input),
      ({ message }) =>
        new ValidationError(
          `Invalid ${inputName}: ${message
            .replaceAll(/\n\s+at /g, ' at ')
            .replaceAll('\n', '; ')
            .slice(0, 1000)}`,
        ),
    )
}

/** Values are coerced only if `config` is invalid as written, which keeps the JSON Schema out of a normal boot. */
export function decodeConfig<A>(schema: Schema.Codec<A, unknown>, config: unknown): Effect.Effect<A, OperationError> {
  const decode = createDecoder(schema, 'config')
  return Effect.catch(decode(config ?? {}), () => decode(coerceValue(config ?? {}, toInputSchema(schema))))
}
