import { tmpdir } from 'node:os'
import { join, relative } from 'node:path'
import * as Context from 'effect/Context'
import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import * as Option from 'effect/Option'
import * as RcMap from 'effect/RcMap'
import type * as Scope from 'effect/Scope'
import * as Stream from 'effect/Stream'
import type { OutputRead, ResumePosition } from '../../domain/shared/chunk.ts'
import { NotFoundError, type OperationError, ValidationError } from '../../domain/shared/errors.ts'
import type { SessionId } from '../../domain/shared/session.ts'
import { HostJobs } from '../host/jobs.ts'
import { Sessions } from '../host/sessions.ts'
import { Environment } from '../platform/environment.ts'
import { openSharedSource, type SharedSource } from './combine-sources.ts'
import { createFileSource, type FileOptions } from './file-source.ts'
import { hasGlobSyntax, openGlobSource, splitGlob } from './glob-source.ts'
import { followJobRedirects } from './job-redirects.ts'
import { createRootCheck, isInside, isInsideAny, resolveLinks, resolvePath } from './log-access.ts'
import type { OutputSource } from './output-source.ts'
import { createUnreachableError, findTempOwner, openPrivateTemp } from './private-temp.ts'
import { tryStat } from './process-files.ts'

/** How long a new reader waits for a shared log to be current, so that its `earlier` has all that was written before. */
const JOIN_TIMEOUT_MS = 500

export interface Log {
  readonly session: SessionId
  /** A file or a glob. */
  readonly path: string
  /** The base of a relative path. The default is the session's workspace. */
  readonly directory?: string | undefined
  readonly encoding?: string | undefined
  /** Continue from here, and not from the file's end. The first reader to open the source gets the backlog. */
  readonly resume?: ResumePosition | undefined
  /** `path` is a literal file name that did not come from the session's commands, so no sandbox applies to it. */
  readonly isHostPath?: boolean
}

/** Logs with equal keys have one source. */
interface LogKey {
  readonly path: string
  /** For a glob: the part below `path`. */
  readonly pattern: string | undefined
  readonly workspace: string | undefined
  readonly encoding: string | undefined
  /** The job in whose private /tmp the log is. */
  readonly owner: { readonly id: string; readonly temp: string } | undefined
  /** A backlog is one reader's own. */
  readonly resumed: { readonly sourceId: number; readonly resume: ResumePosition } | undefined
}

/** Log files as output sources: followed through rotation and truncation, within what the session may read. */
export class LogFiles extends Context.Service<
  LogFiles,
  {
    readonly source: (log: Log) => OutputSource
    /** Lets every session follow files under these directories too. */
    readonly allowRoots: (roots: ReadonlyArray<string>) => Effect.Effect<void, never, Scope.Scope>
  }
>()('longrun/LogFiles') {
  static readonly layer = Layer.effect(
    LogFiles,
    Effect.suspend(() => createLogFiles),
  )
}

const createLogFiles = Effect.gen(function* () {
  const sessions = yield* Sessions
  const jobs = Option.getOrUndefined(yield* Effect.serviceOption(HostJobs))
  const { platform } = yield* Environment
  // On macOS `tmpdir()` is a directory of the user's, and people write to /tmp all the same.
  const tempDirectories = platform === 'win32' ? [tmpdir()] : [tmpdir(), '/tmp']
  let extraRoots: ReadonlyArray<string> = []
  let sourceCount = 0

  const createCheck = (workspace: string | undefined) =>
    createRootCheck(() => [...(workspace ? [workspace] : []), ...tempDirectories, ...extraRoots])

  const openTarget = (options: FileOptions, pattern: string | undefined) =>
    pattern === undefined ? openSharedSource(createFileSource(options)) : openGlobSource({ ...options, pattern })

  const openLog = Effect.fnUntraced(function* (
    key: LogKey,
  ): Effect.fn.Return<SharedSource, OperationError, Scope.Scope> {
    const { path, pattern, workspace, encoding, owner, resumed } = key
    if (!owner || !jobs)
      return yield* openTarget({ path, encoding, resume: resumed?.resume, check: createCheck(workspace) }, pattern)
    const job = (yield* jobs.all).find(({ id }) => id === owner.id)
    const temp = job && (yield* openPrivateTemp(jobs, job, owner.temp))
    if (!temp) return yield* createUnreachableError(path)
    const source = yield* openTarget(
      { path: join(temp.root, relative('/tmp', path)), label: path, encoding, check: temp.check },
      pattern,
    )
    yield* Effect.forkScoped(Effect.flatMap(temp.ending, source.end))
    return source
  })
  const logs = yield* RcMap.make({ lookup: openLog })

  /** Whether the session's commands see another file at `path` than the host does. */
  const isInPrivateTemp = Effect.fnUntraced(function* (
    session: SessionId,
    path: string,
    workspace: string | undefined,
  ) {
    if (platform !== 'linux' || !jobs || !isInside('/tmp', path)) return false
    if ((yield* sessions.getSandboxMode(session)) !== 'workspace-write' || (yield* jobs.hasPrivateTemp) === false)
      return false
    return !(yield* isInsideAny(workspace ? [workspace] : [], yield* resolveLinks(path)))
  })

  const open = Effect.fnUntraced(function* (log: Log, sourceId: number) {
    const { session, encoding, resume, isHostPath } = log
    if (log.path.includes('\0')) return yield* new ValidationError('The path contains a NUL character.')
    const workspace = yield* sessions.getWorkspace(session)
    const base = log.directory ?? workspace
    const absolutePath = resolvePath(log.path, base)
    const isGlob = resume
      ? resume.members !== undefined
      : !isHostPath && hasGlobSyntax(log.path) && !tryStat(absolutePath)
    const [path, pattern] = isGlob ? splitGlob(absolutePath, base ?? '') : [absolutePath, undefined]
    if (resume?.isPrivate)
      return yield* new NotFoundError(`${absolutePath} was in the private /tmp of a job that has ended.`)

    const isPrivate = !resume && !isHostPath && (yield* isInPrivateTemp(session, path, workspace))
    const found = isPrivate && jobs ? yield* findTempOwner(jobs, session, path) : undefined
    if (isPrivate && !found && (path === '/tmp' || !tryStat(path))) return yield* createUnreachableError(absolutePath)
    const owner = found && { id: found.job.id, temp: found.temp }
    const key = { path, pattern, workspace, encoding, owner, resumed: resume && { sourceId, resume } }
    const isOpen = yield* RcMap.has(logs, key)
    const forgetFailure = <A>(opening: Effect.Effect<A, OperationError, Scope.Scope>) =>
      Effect.tapError(opening, () => RcMap.invalidate(logs, key))
    const source = yield* forgetFailure(RcMap.get(logs, key))
    if (isOpen && !resume) yield* Effect.timeoutOption(source.poll, JOIN_TIMEOUT_MS)
    const subscription = yield* forgetFailure(source.open)
    if (!isPrivate) return subscription
    const { earlier } = subscription
    return {
      ...subscription,
      earlier: found ? markPrivate(earlier) : { ...earlier, remark: HOST_TEMP_REMARK },
      ...(found && { reads: Stream.map(subscription.reads, markPrivate) }),
    }
  })

  if (jobs) {
    const getCheck = (session: SessionId) => Effect.map(sessions.getWorkspace(session), createCheck)
    yield* Effect.provideService(followJobRedirects(getCheck), HostJobs, jobs)
  }

  return LogFiles.of({
    source: (log) => ({ open: open(log, sourceCount++) }),
    allowRoots: (roots) =>
      Effect.acquireRelease(
        Effect.sync(() => void (extraRoots = roots.map((root) => resolvePath(root)))),
        () => Effect.sync(() => (extraRoots = [])),
      ),
  })
})

const HOST_TEMP_REMARK =
  "This is the host's /tmp. A sandboxed command has a /tmp of its own, so what it writes there does not reach this monitor."

const markPrivate = (read: OutputRead): OutputRead =>
  read.resume ? { ...read, resume: { ...read.resume, isPrivate: true } } : read
