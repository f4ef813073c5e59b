import * as Schema from 'effect/Schema'

const fields = {
  inode: Schema.String,
  offset: Schema.Natural,
  mark: Schema.Natural,
  modifiedAt: Schema.optional(Schema.Finite),
}

/** The stored form of a `ResumePosition`. */
export const ResumePositionSchema = Schema.Struct({
  ...fields,
  isPrivate: Schema.optional(Schema.Boolean),
  members: Schema.optional(Schema.Record(Schema.String, Schema.Struct(fields))),
})
