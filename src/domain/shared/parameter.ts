import * as Schema from 'effect/Schema'

/** An optional parameter of a tool, with what the model reads about it. */
export const defineParameter = <S extends Schema.Top>(schema: S, description: string) =>
  Schema.optionalKey(schema.annotate({ description }))
