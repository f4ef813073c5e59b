import * as Schema from 'effect/Schema'

export interface JsonSchema {
  readonly type?: string
  readonly properties?: Readonly<Record<string, JsonSchema>>
  readonly items?: JsonSchema
  readonly anyOf?: ReadonlyArray<JsonSchema>
  readonly [keyword: string]: unknown
}

// DSH refuses a result schema with any other keyword.
const RESULT_KEYWORDS = new Set(['type', 'properties', 'required', 'items', 'enum', 'const'])
const PARAMETER_KEYWORDS = new Set([...RESULT_KEYWORDS, 'description', 'anyOf', 'minimum', 'maximum'])
const INPUT_KEYWORDS = new Set([...RESULT_KEYWORDS, 'anyOf', 'additionalProperties'])

/** Effect adds these to every integer, and they would cost tokens in every request. */
const isSafeIntegerBound = (value: unknown) => value === Number.MAX_SAFE_INTEGER || value === Number.MIN_SAFE_INTEGER

function keepKeywords(schema: JsonSchema, keywords: ReadonlySet<string>): JsonSchema {
  // Effect puts a refinement's bounds and description into `allOf`.
  const flat: JsonSchema = Object.assign({}, schema, ...((schema.allOf as Array<JsonSchema> | undefined) ?? []))
  const kept = Object.fromEntries(
    Object.entries(flat).filter(([keyword, value]) => keywords.has(keyword) && !isSafeIntegerBound(value)),
  )
  if (flat.items) kept.items = keepKeywords(flat.items, keywords)
  if (flat.anyOf && kept.anyOf) kept.anyOf = flat.anyOf.map((member) => keepKeywords(member, keywords))
  if (flat.properties) {
    const properties = Object.entries(flat.properties)
    kept.properties = Object.fromEntries(properties.map(([name, value]) => [name, keepKeywords(value, keywords)]))
  }
  return kept
}

const generateJsonSchema = (schema: Schema.Top): JsonSchema => Schema.toJsonSchemaDocument(schema).schema

export function toParameterSchema(schema: Schema.Top): JsonSchema {
  const { properties = {}, required } = keepKeywords(generateJsonSchema(schema), PARAMETER_KEYWORDS)
  return { type: 'object', properties, ...(required ? { required } : {}) }
}

export const toResultSchema = (schema: Schema.Top): JsonSchema =>
  keepKeywords(generateJsonSchema(schema), RESULT_KEYWORDS)

/** The schema of the encoded side, with references and `allOf` inlined. */
export function toInputSchema(schema: Schema.Top): JsonSchema {
  const document = Schema.toJsonSchemaDocument(schema, { referencePolicy: () => undefined })
  return keepKeywords(document.schema, INPUT_KEYWORDS)
}
