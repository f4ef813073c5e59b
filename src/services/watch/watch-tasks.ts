import * as Context from 'effect/Context'
import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import { AccessError, NotFoundError } from '../../domain/shared/errors.ts'
import type { SessionId } from '../../domain/shared/session.ts'
import type { TaskRecord } from '../../domain/task/record.ts'
import { selectJobsToArchive } from '../../domain/watch/archive.ts'
import { expandIndexes, splitClusterId, splitMemberId } from '../../domain/watch/indexes.ts'
import {
  type Job,
  findCurrentJob,
  getJobKey,
  getProviderIds,
  hasEnded,
  isTentative,
} from '../../domain/watch/ledger.ts'
import { type LogTarget, findTargetJob, getTargetEnding } from '../../domain/watch/log-target.ts'
import { UNRESOLVED_PROVIDER } from '../../domain/watch/provider.ts'
import { toTaskRecord } from '../../domain/watch/views.ts'
import type { OutputView } from '../output/output-view.ts'
import { TaskRegistry } from '../task/task-registry.ts'
import type { ProvidedTask } from '../task/task.ts'
import { JobLogs } from './job-logs.ts'
import { createJobOutput } from './job-output.ts'
import { WatchLedger } from './ledger.ts'
import { Poller } from './poller.ts'
import { WatchSetup } from './setup.ts'
import { Watches } from './watches.ts'

const MAX_RESTORABLE_JOBS = 50
const PUTS_PER_YIELD = 200

const createWatchTasks = Effect.gen(function* () {
  const { providers } = yield* WatchSetup
  const ledger = yield* WatchLedger
  const poller = yield* Poller
  const watches = yield* Watches
  const logs = yield* JobLogs
  const getOutput = yield* createJobOutput
  const cachedRecords = new WeakMap<Job, { readonly signature: string; readonly record: TaskRecord }>()
  const dismissed = new Map<string, Job>()

  const getRecord = Effect.fnUntraced(function* (target: LogTarget, lastKnown: Job, isFresh: boolean) {
    const { log, output } = yield* logs.getFacts(target, isFresh)
    const job = findTargetJob(ledger.current(), target) ?? lastKnown
    const pollTimes = hasEnded(job) ? undefined : poller.getPollTimes(getProviderIds(job)[0]!)
    const provider = providers.find(({ id }) => id === job.provider)
    const isProcess = provider?.lister.hasProcesses
    const localPid = isProcess && provider.ssh === undefined ? job.pid : undefined
    const createRecord = () => toTaskRecord(job, { log, output, ...pollTimes, isProcess, localPid })
    if (output) return createRecord()
    // The page reads every running task each second, and skips a record that has kept its identity.
    const signature = `${log} ${pollTimes?.lastPollAt} ${pollTimes?.nextPollAt}`
    if (cachedRecords.get(job)?.signature !== signature) cachedRecords.set(job, { signature, record: createRecord() })
    return cachedRecords.get(job)!.record
  })

  const dismissJob = Effect.fnUntraced(function* (job: Job) {
    const key = getJobKey(job)
    dismissed.set(key, findCurrentJob(ledger.current(), job) ?? job)
    if (dismissed.size > MAX_RESTORABLE_JOBS) dismissed.delete(dismissed.keys().next().value!)
    yield* watches.remove((other) => getJobKey(other) === key)
  })

  const restoreJob = Effect.fnUntraced(function* (job: Job) {
    yield* ledger.dispatch({ type: 'restored', job })
    dismissed.delete(getJobKey(job))
    yield* poller.reschedule
  })

  function createTask(target: LogTarget, job = target.job): ProvidedTask {
    const key = getJobKey(job)
    const unresolvedKey = getJobKey({ provider: UNRESOLVED_PROVIDER, jobId: job.givenId ?? job.jobId })
    const useView = <A>(use: (view: OutputView) => Effect.Effect<A>, fallback: A) =>
      Effect.scoped(Effect.flatMap(logs.open(target), (log) => (log ? use(log.view) : Effect.succeed(fallback))))
    const mayHaveOutput = providers.some(
      ({ id, lister }) => getProviderIds(job).includes(id) && (lister.hasLogs ?? lister.output),
    )
    return {
      cachedRecord: getRecord(target, job, false),
      record: getRecord(target, job, true),
      ...(logs.hasOutput(job) && {
        lines: (...range) => useView((view) => view.lines(...range), { first: 0, lines: [] }),
        timeline: useView((view) => view.timeline, { startAt: job.startedAt, spanMs: 1000, amounts: [] }),
      }),
      ...(mayHaveOutput && {
        output: getOutput(target),
        reportProgress: (report) => useView((view) => view.reportProgress(report), undefined),
      }),
      refresh: Effect.asVoid(watches.refresh(getProviderIds(job))),
      dismiss: target.index === undefined ? dismissJob(job) : undefined,
      acknowledge: Effect.asVoid(watches.acknowledge((other) => getJobKey(other) === key)),
      aliases: job.givenId === undefined ? [job.jobId] : [job.jobId, job.givenId],
      previousId: ledger.current().jobs.has(unresolvedKey) ? undefined : unresolvedKey,
      survivesRestart: true,
    }
  }

  /** Finds a job by any spelling of its id, or a member of an array. */
  function findTarget(id: string, isVisible: (job: Job) => boolean): LogTarget | undefined {
    const named = providers.find((provider) => id.startsWith(`${provider.id}:`))
    const givenId = named ? id.slice(named.id.length + 1) : id
    const findJob = (provider: string, jobId: string) => {
      const key = getJobKey({ provider, jobId })
      const job = ledger.current().jobs.get(key) ?? ledger.getArchivedJob(key)
      return job && (named !== undefined || isVisible(job)) ? job : undefined
    }
    for (const { id: provider, lister } of named ? [named] : providers) {
      const jobId = lister.canonicalizeId(givenId) ?? givenId
      const job = findJob(provider, jobId)
      if (job) return { job }
      const { id: localId, cluster } = splitClusterId(jobId)
      const { id: arrayId, indexes } = splitMemberId(localId)
      const array = indexes && findJob(provider, cluster === undefined ? arrayId : `${arrayId};${cluster}`)
      if (array) return { job: array, index: expandIndexes(indexes)[0] }
    }
    const unresolved = ledger.current().jobs.get(getJobKey({ provider: UNRESOLVED_PROVIDER, jobId: givenId }))
    return unresolved && isVisible(unresolved) ? { job: unresolved } : undefined
  }

  /** Gives the tasks that are not put: members, archived and dismissed jobs, and those adopted but not yet listed. */
  const resolve = Effect.fnUntraced(function* (id: string, session: SessionId | undefined) {
    const isVisible = (job: Job) => session === undefined || job.sessionId === session
    const dismissedJob = dismissed.get(id)
    const target = findTarget(id, isVisible)
    if (!target) {
      if (!dismissedJob || session !== undefined) return undefined
      return { record: Effect.succeed(toTaskRecord(dismissedJob)), restore: restoreJob(dismissedJob) }
    }
    if (!isVisible(target.job)) return yield* new AccessError(`${id} is watched by another session.`)
    const job = findTargetJob(ledger.current(), target)
    if (!job) return yield* new NotFoundError(`${getJobKey(target.job)} has no member ${target.index}.`)
    const task = createTask(target, job)
    const awaitEnd = Effect.andThen(
      ledger.awaitValue((current) => getTargetEnding(current, target)),
      task.cachedRecord,
    )
    return { ...task, awaitEnd }
  })

  const { put, remove } = yield* (yield* TaskRegistry).openProvider({ resolve })
  /** For each task that is put: the fields whose change the registry must hear of. */
  const signatures = new Map<string, string>()

  yield* ledger.follow(
    Effect.gen(function* () {
      const current = ledger.current()
      const leaving = new Set(selectJobsToArchive(current))
      let putCount = 0
      for (const [key, job] of current.jobs) {
        if (isTentative(job) || (leaving.has(job) && !signatures.has(key))) continue
        const { sessionId, startedAt, state, phase, outcome, acked, stale, lastLines } = job
        const signature = [
          sessionId,
          startedAt,
          state,
          phase,
          outcome,
          acked,
          !stale,
          !lastLines,
          logs.hasOutput(job),
        ].join()
        if (signatures.get(key) === signature) continue
        signatures.set(key, signature)
        yield* put(createTask({ job }))
        if (++putCount % PUTS_PER_YIELD === 0) yield* Effect.yieldNow
      }
      for (const key of signatures.keys()) if (!current.jobs.has(key) && signatures.delete(key)) yield* remove(key)
    }),
  )

  return {
    /** The record that `job_inspect` would show. With `isFresh`, it reads the job's log. */
    getRecord: (job: Job, isFresh: boolean) => getRecord({ job }, job, isFresh),
  }
})

/** Offers watched jobs as tasks, under `provider:id`, and to their own session under the bare id too. */
export class WatchTasks extends Context.Service<WatchTasks, Effect.Success<typeof createWatchTasks>>()(
  'longrun/WatchTasks',
) {
  static readonly layer = Layer.effect(WatchTasks, createWatchTasks)
}
