import * as Context from 'effect/Context'
import * as Deferred from 'effect/Deferred'
import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import * as RcMap from 'effect/RcMap'
import * as Semaphore from 'effect/Semaphore'
import { isUndecoded } from '../../domain/output/log-text.ts'
import type { OperationError } from '../../domain/shared/errors.ts'
import type { Provider } from '../../domain/watch/provider.ts'
import { type LogSlice, buildReadLogsCommand, parseLogSlices } from '../../domain/watch/remote-log.ts'
import { type OutputBuffer, createOutputBuffer } from '../output/output-buffer.ts'
import type { OutputSource } from '../output/output-source.ts'
import { createSteadyClock } from '../platform/steady-clock.ts'
import { createProviderCommandRunner } from './provider-command.ts'
import { WatchSetup } from './setup.ts'

/** Files beyond this many keep no history for later readers, and so are not shared. */
const MAX_SHARED_FILES = 128
/** A catch-up makes at most this many calls while files are deferred. */
const MAX_CATCH_UP_CALLS = 32

interface RemoteFile {
  readonly path: string
  readonly buffer: OutputBuffer
  offset?: number
  decoder: TextDecoder
  isMissing?: boolean
  readError?: string
  hasUndecodedText?: boolean
  nextRead: Deferred.Deferred<void>
}

/** A file on another host. */
interface RemoteLog {
  readonly source: OutputSource
  readonly isMissing: Effect.Effect<boolean>
  /** Completes after the next successful read, without causing one. */
  readonly awaitNextRead: Effect.Effect<void>
}

function setReadError(file: RemoteFile, readError: string | undefined): void {
  if (readError !== undefined && readError !== file.readError) file.buffer.report(readError)
  file.readError = readError
}

function applySlice(file: RemoteFile, slice: Exclude<LogSlice, 'deferred'>, now: number): void {
  setReadError(file, slice === 'unreadable' ? `${file.path} is not a file that can be read` : undefined)
  const { buffer, offset = 0, nextRead } = file
  Object.assign(file, { offset, isMissing: slice === 'missing', nextRead: Deferred.makeUnsafe() })
  if (typeof slice !== 'string') {
    if (slice.from !== offset) file.decoder = new TextDecoder()
    const bytes = Buffer.from(slice.base64, 'base64')
    const decoded = file.decoder.decode(bytes, { stream: true })
    const gapBefore = slice.from > 0 && slice.from !== offset
    // A requeued job starts its file again.
    const text = slice.from < offset ? `\n${decoded}` : decoded
    if (text !== '') buffer.publish({ chunks: [{ text, channel: 'stdout', gapBefore }], writtenAt: now - slice.ageMs })
    file.offset = slice.from + bytes.length
    if (!file.hasUndecodedText && isUndecoded(gapBefore ? text.slice(text.indexOf('\n')) : text)) {
      file.hasUndecodedText = true
      buffer.report('some of its text is not valid utf-8, and a pattern may miss it')
    }
  }
  Deferred.doneUnsafe(nextRead, Effect.void)
}

/** The log files that are followed on one provider's host. One command reads what is new in all of them. */
const createRemoteReader = Effect.fnUntraced(function* (provider: Provider) {
  const runCommand = yield* createProviderCommandRunner
  const clock = yield* createSteadyClock
  const withLock = Semaphore.makeUnsafe(1).withPermits(1)
  /** The least recently read comes first. */
  const files = new Set<RemoteFile>()
  /** New files, and those that exceeded the last call's size limit. */
  const unread = new Set<RemoteFile>()
  const sharedByPath = new Map<string, RemoteFile>()
  let attemptedAt = -Infinity
  let readAt = -Infinity

  const readFiles = Effect.fnUntraced(function* (
    run: (command: string) => Effect.Effect<string, OperationError>,
    selected: Iterable<RemoteFile> = files,
  ) {
    const requested = [...selected]
    if (requested.length === 0) return
    const { command, included } = buildReadLogsCommand(requested)
    const startedAt = (attemptedAt = clock.now())
    const slices = yield* Effect.match(run(command), { onSuccess: parseLogSlices, onFailure: ({ message }) => message })
    if (typeof slices === 'string' || slices.length !== included.length) {
      const cause = typeof slices === 'string' ? slices : 'the reply was incomplete'
      for (const file of requested) setReadError(file, `it cannot be read just now (${cause})`)
      return unread.clear()
    }
    readAt = startedAt
    for (const file of requested) if (files.has(file)) unread.add(file)
    for (const [index, file] of included.entries()) {
      const slice = slices[index]!
      if (slice === 'deferred' || !files.delete(file)) continue
      files.add(file)
      unread.delete(file)
      applySlice(file, slice, clock.toWall(clock.now()))
      if (file.buffer.isFull() || index % 64 === 63) yield* Effect.yieldNow
    }
  })

  /** Reads all files, unless that was tried within `maxAgeMs`, and then any that are unread. */
  const catchUp = (maxAgeMs: number): Effect.Effect<void> =>
    Effect.suspend(() => {
      const cutoff = clock.now() - maxAgeMs
      const run = (command: string) => runCommand(provider, command)
      return withLock(
        Effect.gen(function* () {
          if (attemptedAt < cutoff) yield* readFiles(run)
          for (let calls = 0; unread.size > 0 && calls < MAX_CATCH_UP_CALLS; calls++) yield* readFiles(run, unread)
        }),
      )
    })

  const addFile = (path: string) =>
    Effect.acquireRelease(
      Effect.sync(() => {
        // A reader's `catchUp` makes no ssh call, and only waits for what has been read.
        const buffer = createOutputBuffer(Effect.void)
        const file: RemoteFile = { path, buffer, decoder: new TextDecoder(), nextRead: Deferred.makeUnsafe() }
        files.add(file)
        unread.add(file)
        return file
      }),
      (file) => Effect.sync(() => [files, unread].forEach((set) => set.delete(file))),
    )

  const shared = yield* RcMap.make({
    lookup: (path: string) =>
      Effect.tap(addFile(path), (file) =>
        Effect.acquireRelease(
          Effect.sync(() => sharedByPath.set(path, file)),
          () => Effect.sync(() => sharedByPath.delete(path)),
        ),
      ),
  })

  return {
    /** Follows `path` from the next read on: from its end, or if `fromStart` from its start. */
    open: Effect.fnUntraced(function* (path: string, fromStart: boolean) {
      const isShared = sharedByPath.has(path) || sharedByPath.size < MAX_SHARED_FILES
      const file = yield* isShared ? RcMap.get(shared, path) : addFile(path)
      if (!isShared) file.buffer.setHistoryLimit(0)
      if (fromStart) file.offset ??= 0
      return {
        source: file.buffer.source,
        isMissing: Effect.sync(() => file.isMissing === true),
        awaitNextRead: Effect.suspend(() => Deferred.await(file.nextRead)),
      } satisfies RemoteLog
    }),
    catchUp,
    /** Reads through `run`, so that a poll can include the command in its own ssh call. */
    readWith: (run: (command: string) => Effect.Effect<string, OperationError>) => withLock(readFiles(run)),
    getReadAgeMs: () => clock.now() - readAt,
  }
})

type RemoteReader = Effect.Success<ReturnType<typeof createRemoteReader>>

/** The reader of each provider that has `ssh` and log files, by provider id. */
export class RemoteLogs extends Context.Service<RemoteLogs, ReadonlyMap<string, RemoteReader>>()('longrun/RemoteLogs') {
  static readonly layer = Layer.effect(
    RemoteLogs,
    Effect.gen(function* () {
      const readers = new Map<string, RemoteReader>()
      for (const provider of (yield* WatchSetup).providers) {
        if (provider.ssh && provider.lister.hasLogs) readers.set(provider.id, yield* createRemoteReader(provider))
      }
      return readers
    }),
  )
}
