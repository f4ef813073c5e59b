import { constants } from 'node:fs'
import { open } from 'node:fs/promises'
import { basename } from 'node:path'
import { crc32 } from 'node:zlib'
import * as Clock from 'effect/Clock'
import * as Effect from 'effect/Effect'
import * as FiberMap from 'effect/FiberMap'
import * as Latch from 'effect/Latch'
import * as Stream from 'effect/Stream'
import { MARK_BYTES } from '../../domain/output/log-state.ts'
import { findLastLineEnd, isBinary } from '../../domain/output/log-text.ts'
import type { NamedRedirect } from './named-redirects.ts'
import type { OutputRead } from '../../domain/shared/chunk.ts'
import type { OperationError } from '../../domain/shared/errors.ts'
import type { SessionId } from '../../domain/shared/session.ts'
import { type HostJob, HostJobs } from '../host/jobs.ts'
import { pipeSource } from './combine-sources.ts'
import { createFileSource } from './file-source.ts'
import { type AccessCheck, callFileSystem } from './log-access.ts'
import { closeHandle } from './log-reader.ts'
import { getWrittenBytes, listOutputFiles, listProcessTree, tryStat } from './process-files.ts'

const MAX_FILES_PER_JOB = 16
const MIN_SAMPLE_INTERVAL_MS = 20
const MAX_SAMPLE_INTERVAL_MS = 2000
/** Most foreground commands end sooner, and so cost nothing. */
const FOREGROUND_DELAY_MS = 1000
/** A file can have a write time this much before the start of the job that wrote it. */
const CLOCK_TOLERANCE_MS = 20
const DRAIN_TIMEOUT_MS = 60_000
const PROBE_BYTES = 1024

interface Redirect extends NamedRedirect {
  /** What to open. `path` is the job's own view, which a sandbox may hide from the host. */
  readonly link: string
  readonly key: string
}

const getFileKey = (stats: { readonly dev: bigint; readonly ino: bigint }) => `${stats.dev}:${stats.ino}`

/** Finds the files that a job's output is redirected to. Each call gives those that are new. */
function createRedirectFinder(job: HostJob) {
  const found = new Set<string>()
  let previousKeys = new Set<string>()
  const isNew = (key: string) => !found.has(key) && found.size < MAX_FILES_PER_JOB && Boolean(found.add(key))

  function findOpenFiles(): Array<Redirect> {
    const pids = job.pid === undefined || job.ending ? [] : listProcessTree(job.pid)
    const files = pids.flatMap(listOutputFiles)
    // Scripts and build tools redirect into many short-lived files, which are not the job's log.
    const lasting = files.filter(
      ({ path, stats }) => job.label.includes(basename(path)) || previousKeys.has(getFileKey(stats)),
    )
    previousKeys = new Set(files.map(({ stats }) => getFileKey(stats)))
    return lasting
      .filter(({ stats }) => isNew(getFileKey(stats)))
      .map(({ stats, isAppend, ...file }) => {
        const isOlder = isAppend && Number(stats.birthtimeMs) < job.startedAt
        const getEarliestStart = () => pids.reduce((size, pid) => size - getWrittenBytes(pid), Number(stats.size))
        const start = isOlder
          ? (job.namedRedirects?.find(({ path }) => path === file.path)?.start ?? getEarliestStart())
          : 0
        return { ...file, key: getFileKey(stats), start: Math.max(0, start) }
      })
  }

  /** For a system without /proc, and for a command that ends between two samples. */
  const findNamedFiles = (): Array<Redirect> =>
    (job.namedRedirects ?? []).flatMap((redirect) => {
      const stats = tryStat(redirect.path)
      const isWritten =
        stats?.isFile() && stats.size > redirect.start && stats.mtimeMs >= job.startedAt - CLOCK_TOLERANCE_MS
      const key = isWritten && getFileKey(stats!)
      return key && isNew(key) ? { ...redirect, key, link: redirect.path } : []
    })

  return () => [...findOpenFiles(), ...findNamedFiles()]
}

/** Adds the files that a job's stdout and stderr point to, where `getCheck` allows them, to the job's own output. */
export const followJobRedirects = Effect.fnUntraced(function* (
  getCheck: (session: SessionId) => Effect.Effect<AccessCheck>,
) {
  const jobs = yield* HostJobs
  const followers = yield* FiberMap.make<string>()
  const changes = new WeakMap<HostJob, Latch.Latch>()

  const followJob = Effect.fnUntraced(function* (job: HostJob, session: SessionId, hasChanged: Latch.Latch) {
    const buffer = yield* job.extendOutput!
    const findRedirects = createRedirectFinder(job)
    const catchUps: Array<Effect.Effect<void>> = []

    const followFile = Effect.fnUntraced(function* ({ link, path, key, channel, start }: Redirect) {
      const check = yield* getCheck(session)
      yield* check(path)
      const handle = yield* Effect.acquireRelease(
        callFileSystem(() => open(link, constants.O_RDONLY | constants.O_NONBLOCK)),
        (opened) => (opened ? closeHandle(opened) : Effect.void),
      )
      const stats = handle && (yield* callFileSystem(() => handle.stat({ bigint: true })))
      if (!handle || !stats || getFileKey(stats) !== key) return
      const from = Math.max(0, start - PROBE_BYTES)
      const before = Buffer.alloc(start - from)
      yield* callFileSystem(() => handle.read({ buffer: before, position: from }))
      // An estimated start may be inside a line that was there before the job.
      const end = findLastLineEnd(before, from, 'utf-8') || before.length
      const offset = end >= MARK_BYTES || from === 0 ? from + end : start
      const mark = crc32(before.subarray(Math.max(0, offset - from - MARK_BYTES), offset - from))
      // The descriptor outlives the process and its sandbox, so the last lines can be read after the job's end.
      const target = link === path ? { path, check } : { path: `/proc/self/fd/${handle.fd}`, check: () => Effect.void }
      const file = createFileSource({
        ...target,
        label: path,
        resume: { inode: String(stats.ino), offset, mark },
        earlierBytes: 0,
      })
      // An archive or a dump that goes to stdout is no log.
      const isText = ({ chunks }: OutputRead) => !chunks.some(({ text }) => isBinary(text))
      const source = {
        open: Effect.map(file.open, (opened) => ({ ...opened, reads: Stream.takeWhile(opened.reads, isText) })),
      }
      const member = basename(path)
      const mapRead = ({ chunks, readError }: OutputRead) => {
        const written = chunks.filter(({ text }) => text !== '').map((chunk) => ({ ...chunk, channel, member }))
        if (written.length > 0) job.outputPaths?.add(path)
        return { chunks: written, readError: readError && `${member}: ${readError}` }
      }
      catchUps.push(yield* pipeSource(source, buffer, mapRead, reportError(path)))
    })

    const reportError = (path: string) => (error: OperationError) =>
      buffer.report(`its output goes to ${path}, which cannot be followed: ${error.message}`)
    const followNewFiles = Effect.suspend(() =>
      Effect.forEach(findRedirects(), (redirect) =>
        Effect.catch(followFile(redirect), (error) => Effect.sync(() => reportError(redirect.path)(error))),
      ),
    )

    while (!job.ending) {
      hasChanged.closeUnsafe()
      yield* followNewFiles
      const ageMs = (yield* Clock.currentTimeMillis) - job.startedAt
      if (!job.ending)
        yield* Effect.timeoutOption(
          hasChanged.await,
          Math.min(Math.max(ageMs / 4, MIN_SAMPLE_INTERVAL_MS), MAX_SAMPLE_INTERVAL_MS),
        )
    }
    if (job.isForeground) return
    yield* followNewFiles
    yield* Effect.timeoutOption(Effect.all(catchUps), DRAIN_TIMEOUT_MS)
  }, Effect.scoped)

  function startFollower(job: HostJob): Effect.Effect<unknown> {
    if (!job.extendOutput || job.session === undefined || changes.has(job)) return Effect.void
    changes.set(job, Latch.makeUnsafe())
    return FiberMap.run(followers, job.id, followJob(job, job.session, changes.get(job)!))
  }

  // One fiber for all foreground jobs, so that a short command does not pay for a fiber and a timer of its own.
  const hasForegroundJob = Latch.makeUnsafe()
  yield* Effect.gen(function* () {
    yield* hasForegroundJob.await
    hasForegroundJob.closeUnsafe()
    const candidates = yield* jobs.all
    yield* Effect.sleep(FOREGROUND_DELAY_MS)
    for (const job of candidates) if (job.isForeground && !job.ending) yield* startFollower(job)
  }).pipe(Effect.forever, Effect.forkScoped)

  yield* jobs.subscribe(({ type, job }) => {
    const hasChanged = changes.get(job)
    if (hasChanged) return type === 'removed' ? FiberMap.remove(followers, job.id) : Effect.asVoid(hasChanged.open)
    if (type === 'ended' || type === 'removed') return Effect.void
    return Effect.asVoid(job.isForeground ? hasForegroundJob.open : startFollower(job))
  })
})
