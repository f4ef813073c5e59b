import * as Predicate from 'effect/Predicate'
import * as Result from 'effect/Result'
import * as Schema from 'effect/Schema'

export interface StoredFormat<A> {
  /** The newest value of the file's `version` field that `schema` reads. A newer file is left alone. */
  readonly version: number
  readonly schema: Schema.Codec<A, unknown>
}

const MAX_DAMAGE_CHARS = 200

const damaged = (cause: string) => ({ damage: cause.replace(/\s+/g, ' ').slice(0, MAX_DAMAGE_CHARS) })

/** What the text of a stored file holds. A file without a `version` field goes to the schema as it is. */
export function parseStored<A>(
  text: string,
  format: StoredFormat<A>,
): { readonly value: A } | { readonly newer: number } | { readonly damage: string } {
  const json = Result.try((): unknown => JSON.parse(text))
  if (Result.isFailure(json)) return damaged(String(json.failure))
  const version = Predicate.hasProperty(json.success, 'version') ? json.success.version : undefined
  if (typeof version === 'number' && version > format.version) return { newer: version }
  const decoded = Schema.decodeUnknownResult(format.schema)(json.success)
  return Result.isSuccess(decoded) ? { value: decoded.success } : damaged(decoded.failure.message)
}
