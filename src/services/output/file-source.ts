import { basename, dirname } from 'node:path'
import * as Clock from 'effect/Clock'
import * as Effect from 'effect/Effect'
import * as Stream from 'effect/Stream'
import { createLogFollower, type FollowOptions, type PollResult } from '../../domain/output/log-follower.ts'
import { NO_FILE } from '../../domain/output/log-state.ts'
import type { OutputRead } from '../../domain/shared/chunk.ts'
import { StorageError } from '../../domain/shared/errors.ts'
import { createEntryWatch, throttle } from './entry-watch.ts'
import type { AccessCheck } from './log-access.ts'
import { createLogReader } from './log-reader.ts'
import type { OutputSource } from './output-source.ts'
import { createPollTimer, getPollIntervalMs } from './poll-timer.ts'

/** A build that removes its output directory and creates it again is no error. */
const MISSING_DIRECTORY_TIMEOUT_MS = 5000

export interface FileOptions extends FollowOptions {
  readonly path: string
  /** The path in messages. */
  readonly label?: string
  readonly check: AccessCheck
}

/** Follows one file for one reader: at each change event, and by polling where no event comes. */
export const createFileSource = ({ path, label = path, check, ...options }: FileOptions): OutputSource => ({
  open: Effect.gen(function* () {
    const timer = createPollTimer()
    const onChange = throttle(timer.wake)
    let isWrittenInPlace = false
    yield* check(path)
    const updateWatch = yield* createEntryWatch(dirname(path), basename(path), (type) => {
      isWrittenInPlace = type === 'change'
      onChange()
    })
    let watch = yield* updateWatch
    let hadDirectory = watch.hasDirectory
    let inode: string | undefined
    let modifiedAt: number | undefined
    let changedAt = yield* Clock.currentTimeMillis
    let isBacklog = options.resume !== undefined
    let hasMore = isBacklog
    let lastError: string | undefined

    const reader = yield* createLogReader(path, check, onChange)
    const statLog = Effect.tap(
      reader.statLog,
      Effect.fnUntraced(function* (status) {
        if (!status || status.inode !== inode) watch = yield* updateWatch
        if (status?.modifiedAt !== modifiedAt) changedAt = yield* Clock.currentTimeMillis
        ;[inode, modifiedAt] = [status?.inode, status?.modifiedAt]
      }),
    )
    const follower = yield* createLogFollower({ ...reader, statLog, isWrittenInPlace: () => isWrittenInPlace }, options)
    let { offset } = follower.earlier

    const describeMissingDirectory = (now: number) => {
      hadDirectory ||= watch.hasDirectory
      if (watch.hasDirectory || !hadDirectory || now - changedAt < MISSING_DIRECTORY_TIMEOUT_MS) return undefined
      return `its directory ${dirname(label)} was deleted. The file is followed again if it reappears`
    }

    const pollOnce = Effect.gen(function* () {
      const hasEvents = watch.hasEvents && (!inode || reader.hasEvents())
      if (!hasMore) yield* timer.rest(getPollIntervalMs((yield* Clock.currentTimeMillis) - changedAt, hasEvents))
      const now = yield* Clock.currentTimeMillis
      const result: PollResult & { readonly error?: string } = yield* Effect.catchTag(
        follower.poll(now),
        'StorageError',
        ({ message }) =>
          Effect.succeed({ read: undefined, hasMore: false, error: `it cannot be read just now (${message})` }),
      )
      const { read, error = describeMissingDirectory(now) } = result
      const readError = error === lastError ? read?.readError : (error ?? read?.readError)
      // The mtime is on the file server's clock, so it is used only for what was written long before the read.
      const writtenAt = isBacklog ? read?.writtenAt : undefined
      const endsBacklog = isBacklog && !result.hasMore
      hasMore = result.hasMore
      isBacklog &&= hasMore
      lastError = error
      offset = read?.offset ?? offset
      const isEmpty = !read && readError === undefined && !endsBacklog
      return isEmpty
        ? undefined
        : ({ chunks: [], offset, ...read, writtenAt, readError, isBacklog } satisfies OutputRead)
    })

    const remark = `${label} does not exist yet${watch.hasDirectory ? '' : ', nor does its directory'}.`
    const isMissing = !isBacklog && follower.earlier.resume === NO_FILE
    return {
      earlier: isMissing ? { ...follower.earlier, remark } : follower.earlier,
      reads: Stream.filter(Stream.fromEffectRepeat(pollOnce), (read) => read !== undefined),
      catchUp: timer.catchUp,
    }
  }).pipe(Effect.catchTag('StorageError', ({ message }) => new StorageError(`Cannot read the file: ${message}`))),
})
