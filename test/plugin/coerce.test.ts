import * as Effect from 'effect/Effect'
import * as Schema from 'effect/Schema'
import { describe, expect, it } from 'vitest'
import { coerceArguments } from '../../src/plugin/cordis/coerce.ts'
import { decodeConfig } from '../../src/plugin/cordis/decode.ts'

const { optionalKey } = Schema
const Provider = Schema.Struct({
  id: Schema.String,
  port: Schema.optional(Schema.Number),
  command: optionalKey(Schema.Union([Schema.String, Schema.Array(Schema.String)])),
}).annotate({ identifier: 'Provider' })
const Config = Schema.Struct({
  limit: Schema.Int.check(Schema.isGreaterThan(0)).pipe(Schema.withDecodingDefaultKey(Effect.succeed(20))),
  ratio: optionalKey(Schema.Finite),
  enabled: optionalKey(Schema.Boolean),
  format: optionalKey(Schema.Literals(['json', 'ntfy'])),
  roots: optionalKey(Schema.Array(Schema.String)),
  providers: optionalKey(Schema.Array(Provider)),
  env: optionalKey(Schema.Record(Schema.String, Schema.String)),
})
const decode = (config) => Effect.runSync(decodeConfig(Config, config))

describe('a row’s config', () => {
  it.each([
    [{ limit: '40' }, { limit: 40 }],
    [{ limit: ' ４０ ' }, { limit: 40 }],
    [{ limit: '10,000' }, { limit: 10_000 }],
    [
      { limit: '1e3', ratio: '.5' },
      { limit: 1000, ratio: 0.5 },
    ],
    [{ ratio: '-0' }, { ratio: 0 }],
    [{ limit: null }, { limit: 20 }],
    [{ enabled: 'No' }, { enabled: false }],
    [{ enabled: 1 }, { enabled: true }],
    [{ format: 'NTFY' }, { format: 'ntfy' }],
    [{ roots: '/data' }, { roots: ['/data'] }],
    [{ env: { PORT: 22 } }, { env: { PORT: '22' } }],
    [
      { providers: { id: 7, port: '22', command: ['sleep', 1] } },
      { providers: [{ id: '7', port: 22, command: ['sleep', '1'] }] },
    ],
    [{ limit: '1', providers: [{ id: '007', command: '42' }] }, { providers: [{ id: '007', command: '42' }] }],
  ])('reads %j as %j', (config, expected) => expect(decode(config)).toMatchObject(expected))

  it.each([{ limit: '40 ms' }, { limit: '' }, { ratio: '1,5' }, { ratio: '.' }, { enabled: 'maybe' }, { limit: '0' }])(
    'rejects %j, and names the key',
    (config) => expect(() => decode(config)).toThrow(Object.keys(config)[0]),
  )
})

it.each([
  [
    { job_id: 7, timeoutMs: '5' },
    { ids: ['7'], timeout_ms: 5 },
  ],
  [{ ids: null, taskIds: ['a'] }, { ids: ['a'] }],
  [
    { ids: ['a'], id: 'b' },
    { ids: ['a'], id: 'b' },
  ],
  [{ timeout: 5 }, { timeout: 5 }],
])('reads the tool arguments %j as %j', (args, expected) => {
  const properties = { ids: { type: 'array', items: { type: 'string' } }, timeout_ms: { type: 'number' } }
  expect(coerceArguments(args, { type: 'object', properties })).toEqual(expected)
})
