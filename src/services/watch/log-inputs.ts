import * as Effect from 'effect/Effect'
import * as FileSystem from 'effect/FileSystem'
import type * as Scope from 'effect/Scope'
import * as Stream from 'effect/Stream'
import type { OutputRead } from '../../domain/shared/chunk.ts'
import { SessionId } from '../../domain/shared/session.ts'
import type { Job } from '../../domain/watch/ledger.ts'
import type { MergeInput } from '../output/combine-sources.ts'
import { LogFiles } from '../output/log-files.ts'
import type { OutputSource } from '../output/output-source.ts'
import { RemoteLogs } from './remote-logs.ts'

/** The position in a file that did not exist yet. */
const BEFORE_CREATION = { inode: '', offset: 0, mark: 0 }

/** One of a job's log files, here or over ssh. */
export interface LogInput extends MergeInput {
  readonly isMissing: Effect.Effect<boolean>
  /** Completes when the file has been read again, for a file that is read only with a poll. */
  readonly awaitNextRead: Effect.Effect<void>
}

/** Applies `transform` to `earlier` and to each later read. A failure to open becomes a `readError`. */
export const mapSourceReads = (source: OutputSource, transform: (read: OutputRead) => OutputRead): OutputSource => ({
  open: Effect.match(source.open, {
    onSuccess: (it) => ({ ...it, earlier: transform(it.earlier), reads: Stream.map(it.reads, transform) }),
    onFailure: ({ message }) => ({
      earlier: transform({ chunks: [], offset: 0, readError: message }),
      reads: Stream.empty,
    }),
  }),
})

/** Creates a function that gives the log files of a job. `fromStart` is for a job that started after its reader. */
export const createLogInputs = Effect.gen(function* () {
  const logFiles = yield* LogFiles
  const remoteLogs = yield* RemoteLogs
  const fs = yield* FileSystem.FileSystem

  return ({ provider, sessionId, logs = [] }: Job, fromStart = false) =>
    Effect.forEach(logs, (path, index): Effect.Effect<LogInput, never, Scope.Scope> => {
      const channel = index === 0 ? 'stdout' : 'stderr'
      const reader = remoteLogs.get(provider)
      if (reader) return Effect.map(reader.open(path, fromStart), (log) => ({ ...log, channel }))
      const resume = fromStart ? BEFORE_CREATION : undefined
      return Effect.succeed({
        source: logFiles.source({ session: SessionId(sessionId), path, isHostPath: true, resume }),
        channel,
        // The source reports any other error.
        isMissing: Effect.match(fs.exists(path), { onSuccess: (exists) => !exists, onFailure: () => false }),
        awaitNextRead: Effect.void,
      })
    })
})
