import * as Deferred from 'effect/Deferred'
import * as Effect from 'effect/Effect'
import * as Exit from 'effect/Exit'
import * as Scope from 'effect/Scope'
import { findMaskedFailure } from '../../domain/supervisor/pipeline.ts'
import { findErrorLine } from '../../domain/task/error-line.ts'
import type { TaskRecord } from '../../domain/task/record.ts'
import { type HostJob, HostJobs } from '../host/jobs.ts'
import { openOutputView } from '../output/output-view.ts'
import { ProcessTable } from '../platform/process-table.ts'
import { createSteadyClock } from '../platform/steady-clock.ts'
import { type ActivityProbe, createActivityProbe } from './activity-probe.ts'
import { type TaskProvider, TaskRegistry } from './task-registry.ts'
import { type ProvidedTask, readLastLines } from './task.ts'

const DRAIN_TIMEOUT_MS = 1000
const ERROR_SEARCH_LINES = 50

export const isShellJob = (job: HostJob) => job.kind === 'bash' || job.kind === 'pwsh'

/** Renders one job's output until the scope closes. `finish` completes its record once the job has ended. */
const openJobTask = Effect.fnUntraced(function* (job: HostJob, { put }: TaskProvider, release: Effect.Effect<void>) {
  const jobs = yield* HostJobs
  const table = yield* ProcessTable
  const clock = yield* createSteadyClock
  const probe = createActivityProbe({ table, clock, scope: yield* Effect.scope, pid: () => job.pid })
  const startedAt = clock.fromWall(job.startedAt)
  const view =
    job.output &&
    (yield* openOutputView(job.output, { startedAt: job.startedAt, clock }).pipe(
      Effect.catch((error) => Effect.as(Effect.logError(`Cannot read ${job.id}: ${error.message}`), undefined)),
    ))
  const finished = Deferred.makeUnsafe<void>()
  let finalFacts: Partial<TaskRecord> | undefined

  const getActivity = Effect.fnUntraced(function* (method: keyof ActivityProbe) {
    if (!view || job.ending) return undefined
    const before = yield* view.facts
    const activity = yield* probe[method](clock.fromWall(before.lastContentAt ?? clock.toWall(startedAt)), before)
    return !job.ending && (yield* view.facts).lastContentAt === before.lastContentAt ? activity : undefined
  })

  const getRecord = Effect.fnUntraced(function* (method?: keyof ActivityProbe): Effect.fn.Return<TaskRecord> {
    const activity = method && (yield* getActivity(method))
    if (job.ending && method === 'measureActivity') yield* Deferred.await(finished)
    return {
      id: job.id,
      kind: 'job',
      label: job.label,
      startedAt: clock.toWall(startedAt),
      ...(job.session !== undefined && { session: job.session }),
      ...(job.description && { description: job.description }),
      ...(job.isForeground && { foreground: true }),
      ...(isShellJob(job) && { piped: true }),
      ...(view && (yield* view.facts)),
      ...(activity && { activity }),
      ...finalFacts,
    }
  })

  const task: ProvidedTask = {
    record: getRecord('measureActivity'),
    cachedRecord: getRecord('getCachedActivity'),
    unsampledRecord: getRecord(),
    ...(view && { lines: view.lines, timeline: view.timeline, reportProgress: view.reportProgress }),
    ...(job.output && { output: job.output }),
    listProcesses: Effect.suspend(() => (job.pid === undefined ? Effect.succeed([]) : table.identifyTree(job.pid))),
    stop: jobs.kill(job.id),
    release,
  }

  const finish = Effect.gen(function* () {
    const { ending, endedAt, isForeground, wasTornDown } = job
    if (view) yield* Effect.timeoutOption(view.drained, DRAIN_TIMEOUT_MS)
    // The result of a foreground call has all that the model needs, and the job is about to be removed.
    const survivors = isForeground || wasTornDown ? [] : yield* task.listProcesses!
    const hasFailed = ending?.outcome === 'failed'
    const mayHaveFailed = hasFailed || (!isForeground && ending?.exitCode === 0)
    const lastLines = mayHaveFailed ? yield* readLastLines(task, yield* getRecord(), ERROR_SEARCH_LINES) : []
    const errorLine = hasFailed ? findErrorLine(lastLines) : findMaskedFailure(job.label, lastLines)
    finalFacts = {
      ending,
      endedAt,
      ...(wasTornDown && { interrupted: true }),
      ...(survivors.length > 0 && { survivors }),
      ...(errorLine && { errorLine }),
    }
    yield* put(task)
    yield* Deferred.succeed(finished, undefined)
  })

  return { task, finish, finished: Deferred.await(finished) }
})

/** Puts DSH's own jobs into the registry. The monitor row puts its own. */
export const provideJobTasks = Effect.gen(function* () {
  const jobs = yield* HostJobs
  const provider = yield* (yield* TaskRegistry).openProvider()
  const services = yield* Effect.context<HostJobs | ProcessTable>()
  const rowScope = yield* Effect.scope
  const opened = new Map<string, Effect.Success<ReturnType<typeof openJobTask>>>()

  const addJob = Effect.fnUntraced(function* (job: HostJob) {
    if (job.kind === 'monitor' || opened.has(job.id)) return
    const scope = yield* Scope.fork(rowScope)
    const release = Effect.suspend(() => (opened.delete(job.id), Scope.close(scope, Exit.void)))
    const entry = yield* openJobTask(job, provider, release).pipe(Scope.provide(scope), Effect.provideContext(services))
    opened.set(job.id, entry)
    return entry
  })

  yield* jobs.subscribe(
    Effect.fnUntraced(function* ({ type, job }) {
      const entry = type === 'started' ? yield* addJob(job) : opened.get(job.id)
      if (!entry) return
      if (type === 'started' || type === 'promoted') return yield* provider.put(entry.task)
      const removeJob = Effect.all([
        job.ending ? entry.finished : Effect.void,
        provider.remove(job.id),
        entry.task.release!,
      ])
      yield* Effect.forkIn(type === 'ended' ? entry.finish : removeJob, rowScope, { startImmediately: true })
    }),
  )
  for (const job of yield* jobs.all) {
    const entry = yield* addJob(job)
    if (entry) yield* job.ending ? entry.finish : provider.put(entry.task)
  }
})
