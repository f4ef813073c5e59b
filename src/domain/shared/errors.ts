import * as Data from 'effect/Data'

const defineError = <Tag extends string>(tag: Tag) =>
  class extends Data.TaggedError(tag)<{ readonly message: string }> {
    constructor(message: string) {
      super({ message })
    }
  }

/** An argument, a config value or a request body is invalid, or exceeds a limit. */
export class ValidationError extends defineError('ValidationError') {}
/** No task, file or session has the given name. */
export class NotFoundError extends defineError('NotFoundError') {}
/** The session may not access the task, file or host. */
export class AccessError extends defineError('AccessError') {}
/** A file could not be read or written. */
export class StorageError extends defineError('StorageError') {}
/** DSH, a child process or another program failed or rejected a call. */
export class ExternalError extends defineError('ExternalError') {}

/** Each `message` names the cause, and is shown unchanged to the model or the user. */
export type OperationError = ValidationError | NotFoundError | AccessError | StorageError | ExternalError
