import type { JsonSchema } from './json-schema.ts'

const NUMBER = /^[+-]?(\d+|\d{1,3}([,_]\d{3})+|(?=\.))(\.\d+)?(e[+-]?\d+)?$/
const BOOLEANS = new Map([
  ...['true', 'yes', 'on', '1'].map((word) => [word, true] as const),
  ...['false', 'no', 'off', '0'].map((word) => [word, false] as const),
])

const isRecord = (value: unknown): value is object =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

function hasType(value: unknown, { type, enum: choices }: JsonSchema): boolean {
  if (Array.isArray(choices)) return choices.includes(value)
  if (type === 'array') return Array.isArray(value)
  if (type === 'object') return isRecord(value)
  return type === 'null' ? value === null : typeof value === (type === 'integer' ? 'number' : type)
}

/** Reads values as models and people write them: a number for an id, "5" for 5, one item for a list, null for absent. */
export function coerceValue(value: unknown, schema: JsonSchema): unknown {
  const { type, properties, additionalProperties, items, anyOf, enum: choices } = schema
  if (anyOf) {
    const member =
      anyOf.find((candidate) => hasType(value, candidate)) ??
      anyOf.find((candidate) => hasType(coerceValue(value, candidate), candidate))
    return member ? coerceValue(value, member) : value
  }
  if (type === 'array') return (Array.isArray(value) ? value : [value]).map((item) => coerceValue(item, items ?? {}))
  if (type === 'object' && isRecord(value)) {
    const otherSchema: JsonSchema = isRecord(additionalProperties) ? (additionalProperties as JsonSchema) : {}
    const fields = Object.entries(value).filter(([, field]) => field !== null)
    return Object.fromEntries(
      fields.map(([name, field]) => [name, coerceValue(field, properties?.[name] ?? otherSchema)]),
    )
  }
  if (typeof value !== 'string' && typeof value !== 'number') return value
  const word = String(value).normalize('NFKC').trim().toLowerCase()
  if (Array.isArray(choices)) return choices.find((choice) => String(choice).toLowerCase() === word) ?? value
  if (type === 'string') return String(value)
  if (type === 'boolean') return BOOLEANS.get(word) ?? value
  // Adding 0 turns -0 into 0.
  const number = NUMBER.test(word) ? Number(word.replaceAll(/[,_]/g, '')) + 0 : NaN
  return (type === 'number' || type === 'integer') && Number.isFinite(number) ? number : value
}

/** `job_id`, `jobIds`, `task_id` and `id` have one stem, and so have `timeout_ms` and `timeoutMs`. */
const getNameStem = (name: string): string =>
  name
    .toLowerCase()
    .replaceAll(/[_-]/g, '')
    .replace(/^(?:job|task)?ids?$/, 'id')

/** Reads a tool's arguments. Models carry the spelling of a parameter over from another tool. */
export function coerceArguments(args: unknown, schema: JsonSchema): unknown {
  if (!isRecord(args)) return args ?? {}
  const names = Object.keys(schema.properties ?? {})
  const renamed: Record<string, unknown> = { ...args }
  for (const [key, value] of Object.entries(args)) {
    const name = names.find((candidate) => getNameStem(candidate) === getNameStem(key))
    if (name === undefined || name === key || (renamed[name] ?? undefined) !== undefined) continue
    renamed[name] = value
    delete renamed[key]
  }
  return coerceValue(renamed, schema)
}
