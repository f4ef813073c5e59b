import { glob } from 'node:fs/promises'
import { basename, join, sep } from 'node:path'
import { Readable } from 'node:stream'
import * as Clock from 'effect/Clock'
import * as Effect from 'effect/Effect'
import * as Exit from 'effect/Exit'
import * as Scope from 'effect/Scope'
import { NO_FILE } from '../../domain/output/log-state.ts'
import type { FilePosition, OutputRead, ResumePosition } from '../../domain/shared/chunk.ts'
import { ValidationError } from '../../domain/shared/errors.ts'
import { createMergedSource } from './combine-sources.ts'
import { createEntryWatch, throttle } from './entry-watch.ts'
import { ANY_ENTRY } from './file-events.ts'
import { createFileSource, type FileOptions } from './file-source.ts'
import { callFileSystem, statPath } from './log-access.ts'
import { getIdentity } from './log-reader.ts'
import { createPollTimer } from './poll-timer.ts'

const MAX_FILES = 256
const MAX_MATCHES = 5000
const EARLIER_BYTES_PER_FILE = 8 * 1024
const SCAN_INTERVAL_MS = 1000
const SCAN_INTERVAL_WITH_EVENTS_MS = 10_000
const MIN_SCAN_INTERVAL_MS = 50
/** Scans of a large tree take at most this share of the time. */
const MAX_SCAN_SHARE = 0.02
/** A renamed file may still be written to. */
const UNMATCHED_FILE_TIMEOUT_MS = 60_000

export const hasGlobSyntax = (path: string): boolean => /[*?]|\[.+\]|\{.*,.*\}/.test(path)

/** Splits an absolute glob into the directory before its first wildcard, and the rest. `literalRoot` has no wildcard. */
export function splitGlob(path: string, literalRoot: string): readonly [directory: string, pattern: string] {
  const segments = path.split(sep)
  const rootLength = path.startsWith(literalRoot + sep) ? literalRoot.split(sep).length : 0
  const index = segments.findIndex((segment, at) => at >= rootLength && hasGlobSyntax(segment))
  return [segments.slice(0, index).join(sep) || sep, segments.slice(index).join('/')]
}

const isExcluded = (path: string) => ['node_modules', '.git'].includes(basename(path))

interface GlobOptions extends Omit<FileOptions, 'resume'> {
  readonly pattern: string
  readonly resume?: ResumePosition | undefined
}

/** Follows each file below the directory `path` that matches `pattern`. One that appears later is read from its start. */
export const openGlobSource = Effect.fnUntraced(function* (options: GlobOptions) {
  const { path: directory, label = directory, pattern, resume, check } = options
  const scope = yield* Effect.scope
  const members = new Map<string, { readonly scope: Scope.Closeable; matchedAt: number }>()
  const positions = new Map<string, FilePosition>(Object.entries(resume?.members ?? {}))
  const backlogs = new Set(positions.keys())
  /** Files that were followed under some name, so that a rotation to another matching name repeats nothing. */
  let knownFiles = new Set<string>()
  const timer = createPollTimer()
  let hasReportedError = false

  const getProgress = (): Partial<OutputRead> => ({
    resume: { ...NO_FILE, members: Object.fromEntries(positions) },
    offset: positions.values().reduce((total, { offset }) => total + offset, 0),
    isBacklog: backlogs.size > 0,
  })
  const merged = createMergedSource({
    pollInputs: timer.catchUp,
    getProgress(member, read) {
      if (read?.resume) positions.set(member, read.resume)
      if (!read?.isBacklog) backlogs.delete(member)
      return getProgress()
    },
  })

  const listFiles = Effect.gen(function* () {
    const matches = glob(pattern, { cwd: directory, exclude: isExcluded })
    const names =
      (yield* callFileSystem(
        () =>
          Readable.from(matches)
            .take(MAX_MATCHES + 1)
            .toArray() as Promise<Array<string>>,
      )) ?? []
    if (names.length > MAX_MATCHES) return yield* createLimitError()
    // The pattern may also be the literal name of a file that did not exist at first.
    const files = yield* Effect.forEach(new Set([...names, pattern]), (name) =>
      Effect.match(statPath(join(directory, name)), {
        onSuccess: (stats) => (stats?.isFile() ? [{ name, stats }] : []),
        onFailure: () => [],
      }),
    )
    return files.flat().toSorted((a, b) => Number(a.stats.mtimeNs - b.stats.mtimeNs))
  })
  const createLimitError = () =>
    new ValidationError(`${pattern} matches more than ${MAX_FILES} files, which is the limit. Use a narrower glob.`)

  const addMember = Effect.fnUntraced(function* (member: string, position: FilePosition | undefined) {
    const entry = { scope: yield* Scope.fork(scope), matchedAt: yield* Clock.currentTimeMillis }
    members.set(member, entry)
    const file = { path: join(directory, member), label: join(label, member), resume: position }
    const source = createFileSource({ ...options, ...file, earlierBytes: EARLIER_BYTES_PER_FILE })
    yield* Scope.provide(merged.add({ source, member }), entry.scope)
  })

  const scan = Effect.gen(function* () {
    const files = yield* listFiles
    const now = yield* Clock.currentTimeMillis
    for (const { name, stats } of files) {
      const member = members.get(name)
      if (member) member.matchedAt = now
      else if (knownFiles.has(getIdentity(stats))) continue
      else if (members.size < MAX_FILES) yield* addMember(name, NO_FILE)
      else return yield* createLimitError()
    }
    knownFiles = new Set(files.map(({ stats }) => getIdentity(stats)))
    for (const [name, member] of members) {
      const isRenamedToMatch =
        positions.has(name) && files.some(({ stats }) => `${stats.ino}` === positions.get(name)?.inode)
      if (now - member.matchedAt < UNMATCHED_FILE_TIMEOUT_MS || isRenamedToMatch) continue
      members.delete(name)
      positions.delete(name)
      yield* Scope.close(member.scope, Exit.void)
    }
    hasReportedError = false
  })

  yield* check(directory)
  const onRename = throttle(timer.wake, MIN_SCAN_INTERVAL_MS)
  const updateWatch = yield* createEntryWatch(directory, ANY_ENTRY, (type) => type === 'rename' && onRename())
  const { hasDirectory } = yield* updateWatch
  const files = yield* listFiles
  if (!resume && files.length > MAX_FILES) return yield* createLimitError()
  const storedInodes = new Set(positions.values().map(({ inode }) => inode))
  const starts = new Map<string, FilePosition | undefined>(positions)
  for (const { name, stats } of files) {
    knownFiles.add(getIdentity(stats))
    if (starts.has(name) || storedInodes.has(String(stats.ino)) || starts.size >= MAX_FILES) continue
    starts.set(name, resume && NO_FILE)
    if (resume) backlogs.add(name)
  }
  for (const [name, position] of starts) yield* addMember(name, position)
  const remark = `No file matches ${join(label, pattern)} yet${hasDirectory ? '' : ', and its directory does not exist'}.`
  merged.publish({ ...getProgress(), ...(files.length === 0 && { remark }) })

  let scanMs = 0
  yield* Effect.gen(function* () {
    const { hasEvents } = yield* updateWatch
    const intervalMs = hasEvents && !pattern.includes('/') ? SCAN_INTERVAL_WITH_EVENTS_MS : SCAN_INTERVAL_MS
    yield* timer.rest(Math.max(intervalMs, scanMs / MAX_SCAN_SHARE))
    const startedAt = yield* Clock.currentTimeMillis
    yield* scan
    scanMs = (yield* Clock.currentTimeMillis) - startedAt
  }).pipe(
    Effect.catch(({ message }) => {
      if (!hasReportedError) merged.publish({ ...getProgress(), readError: message })
      hasReportedError = true
      return timer.rest(SCAN_INTERVAL_MS)
    }),
    Effect.forever,
    Effect.forkScoped,
  )
  return merged.source
})
