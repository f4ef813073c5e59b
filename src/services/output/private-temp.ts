/** DSH's sandbox on Linux gives each command a /tmp of its own, which the host reaches through /proc. */
import { open } from 'node:fs/promises'
import { basename, join, relative } from 'node:path'
import * as Deferred from 'effect/Deferred'
import * as Effect from 'effect/Effect'
import * as Schedule from 'effect/Schedule'
import type { Ending } from '../../domain/shared/ending.ts'
import { AccessError, NotFoundError } from '../../domain/shared/errors.ts'
import type { SessionId } from '../../domain/shared/session.ts'
import type { HostJob, HostJobs } from '../host/jobs.ts'
import { type AccessCheck, callFileSystem, statPath } from './log-access.ts'
import { closeHandle } from './log-reader.ts'
import { findPrivateTemp, tryStat } from './process-files.ts'

const SANDBOX_START = Schedule.spaced(20).pipe(Schedule.upTo({ duration: 2000 }))

export const createUnreachableError = (path: string) =>
  new NotFoundError(
    `${path} cannot be followed: the sandbox gives each command a /tmp of its own, and no running job has this file. Start the command with run_in_background and monitor its job id, or write the log inside the workspace.`,
  )

/** The newest of the session's running jobs that has `path` in its /tmp, or names it in its command. */
export const findTempOwner = Effect.fnUntraced(function* (jobs: HostJobs['Service'], session: SessionId, path: string) {
  const running = (yield* jobs.all).filter((job) => job.session === session && !job.ending).reverse()
  const getTemp = (job: HostJob) => (job.pid === undefined ? undefined : findPrivateTemp(job.pid))
  for (const job of running) {
    const temp = getTemp(job)
    if (temp && path !== '/tmp' && tryStat(join(temp, relative('/tmp', path)))) return { job, temp }
  }
  const isNamed = ({ kind, label }: HostJob) =>
    kind === 'bash' && (label.includes(path) || (label.includes('/tmp') && label.includes(basename(path))))
  const job = running.find(isNamed)
  if (!job) return undefined
  const temp = yield* Effect.repeat(
    Effect.sync(() => getTemp(job)),
    { schedule: SANDBOX_START, until: (found) => found !== undefined || job.ending !== undefined },
  ).pipe(Effect.map(() => getTemp(job)))
  return temp === undefined ? undefined : { job, temp }
})

/** Keeps a job's /tmp reachable until the scope closes, also after the job's end. */
export const openPrivateTemp = Effect.fnUntraced(function* (jobs: HostJobs['Service'], job: HostJob, temp: string) {
  const ended = yield* Deferred.make<Ending>()
  const checkEnding = Effect.suspend(() =>
    job.ending ? Effect.asVoid(Deferred.succeed(ended, job.ending)) : Effect.void,
  )
  yield* jobs.subscribe(() => checkEnding)
  yield* checkEnding
  const handle = yield* Effect.acquireRelease(
    callFileSystem(() => open(temp)),
    (opened) => (opened ? closeHandle(opened) : Effect.void),
  )
  if (!handle) return undefined
  const root = `/proc/self/fd/${handle.fd}`
  const device = (yield* statPath(root))?.dev
  // A link in there resolves against the host's root, so only the device shows where it leads.
  const check: AccessCheck = (path) =>
    Effect.flatMap(statPath(path), (stats) =>
      stats && stats.dev !== device
        ? new AccessError(
            `${join('/tmp', relative(root, path))} leads out of the job's /tmp. Monitor the file that it leads to.`,
          )
        : Effect.void,
    )
  return { root, check, ending: Deferred.await(ended) }
})
