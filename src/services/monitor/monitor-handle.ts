import * as Clock from 'effect/Clock'
import * as Context from 'effect/Context'
import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import * as Scope from 'effect/Scope'
import * as ScopedRef from 'effect/ScopedRef'
import * as Semaphore from 'effect/Semaphore'
import type * as Stream from 'effect/Stream'
import { hasReportedError } from '../../domain/monitor/batcher.ts'
import {
  appendMatches,
  countLoggedLines,
  type MatchLog,
  readMatchLog,
  sliceRetainedLines,
} from '../../domain/monitor/match-log.ts'
import { describeEnd, formatMonitorName, toEnding, toJobStatus } from '../../domain/monitor/messages.ts'
import type { MonitorEnd } from '../../domain/monitor/monitor.ts'
import type { MonitorReport, ReportingOutput, ReportingState } from '../../domain/monitor/reporting.ts'
import type { OutputFacts } from '../../domain/output/facts.ts'
import type { LineRange } from '../../domain/output/scrollback.ts'
import { describeProgress } from '../../domain/progress/messages.ts'
import type { ModelRead } from '../../domain/shared/chunk.ts'
import type { SessionId } from '../../domain/shared/session.ts'
import type { TaskRecord } from '../../domain/task/record.ts'
import { HostJobs, type OwnJob } from '../host/jobs.ts'
import { NotificationQueue } from '../notice/notification-queue.ts'
import { TaskRegistry } from '../task/task-registry.ts'
import type { ProvidedTask } from '../task/task.ts'
import type { MonitorOptions } from './monitor-options.ts'

const RECENT_LINE_COUNT = 3
const ENDED_LINE_COUNT = 50

const openProvider = TaskRegistry.use((registry) => registry.openProvider())

/** The row's one provider. Ended monitors stay in the registry until the row closes or retention removes them. */
export class MonitorTasks extends Context.Service<MonitorTasks, Effect.Success<typeof openProvider>>()(
  'longrun/MonitorTasks',
) {
  static readonly layer = Layer.effect(MonitorTasks, openProvider)
}

interface HandleOptions extends MonitorOptions {
  readonly state: ReportingState
  readonly stop: (end: MonitorEnd) => Effect.Effect<void>
  readonly followModelReads: (reads: Stream.Stream<ModelRead> | undefined) => Effect.Effect<void>
}

/** A monitor as others see it: its job in the host, its task in the registry and its notices. */
export const createMonitorHandle = Effect.fnUntraced(function* (options: HandleOptions) {
  const { key, spec, settings, target, storage, state, stop } = options
  const scope = yield* Scope.Scope
  const hostJobs = yield* HostJobs
  const queue = yield* NotificationQueue
  const registry = yield* TaskRegistry
  const tasks = yield* MonitorTasks
  const wakeExpectation = yield* ScopedRef.make(() => {})
  const label = `${spec.description} ← ${target.name}`
  const matchLog: MatchLog = { first: 0, lines: [] }
  const fallbackId = `monitor-${key}`
  let { session } = options
  /** The id of its first job, which it keeps when a restart gives it another job. */
  let id = storage.saved.id
  let job: OwnJob | undefined
  let hasEnded = false

  const getId = () => id ?? fallbackId
  const getRecentLines = () => readMatchLog(matchLog, countLoggedLines(matchLog) - RECENT_LINE_COUNT).lines
  const getLines =
    target.screen?.lines ?? ((from: number, to: number) => Effect.sync(() => readMatchLog(matchLog, from, to)))
  const getOutputFacts: Effect.Effect<OutputFacts> = target.screen
    ? target.getFacts
    : Effect.map(target.getFacts, ({ lastOutputAt }) => ({
        lineCount: countLoggedLines(matchLog),
        lastLine: getRecentLines().at(-1),
        lastOutputAt,
      }))

  const record = Effect.map(getOutputFacts, (output): TaskRecord => ({
    ...output,
    id: getId(),
    kind: 'monitor',
    session,
    label,
    description: spec.description,
    startedAt: spec.startedAt,
    monitor: {
      target: target.name,
      targetKind: target.kind,
      targetId: target.kind === 'task' ? target.name : undefined,
      pattern: spec.pattern,
      wake: spec.wake,
      matches: state.batcher.matchCount,
      heldBack: state.heldBackCount,
      recentLines: getRecentLines(),
      url: target.getUrlFacts?.(),
    },
  }))

  const putTask = Effect.suspend(() =>
    tasks.put({
      record,
      cachedRecord: record,
      lines: getLines,
      timeline: target.screen?.timeline,
      stop: stop({ type: 'killed' }),
      aliases: job && job.id !== id ? [job.id] : [],
      previousId: fallbackId,
      survivesRestart: storage.survivesRestart,
    }),
  )

  const isFinite = spec.once || spec.timeoutMs !== undefined ? Effect.succeed(true) : target.isFinite
  const register = Effect.suspend(() =>
    Effect.andThen(
      putTask,
      spec.wake ? ScopedRef.set(wakeExpectation, queue.expectWake(session, isFinite)) : Effect.void,
    ),
  )

  const postReport = Effect.fnUntraced(function* (original: MonitorReport, end: MonitorEnd | undefined, index: number) {
    const { summary, remarks = [], ...report } = target.adaptReport?.(original) ?? original
    const { progress, description, label } = yield* target.getFacts
    const showsProgress = progress && index === 0 && report.cause !== 'silence' && (!end || end.type === 'timedOut')
    const progressText = showsProgress ? describeProgress(progress, true) : ''
    const { outcome, exitCode } = end?.type === 'targetEnded' ? end.ending : {}
    const currentJob = job && job.id !== id ? ` (now job ${job.id})` : ''
    const { resume, batcher } = state
    yield* queue.post({
      ...report,
      session,
      source: key,
      // A crash between this post and the next save makes a file monitor read the same lines again.
      key: end
        ? `${key}:end:${index}`
        : report.cause === 'match' && resume
          ? `${key}:${batcher.matchCount}:${resume.offset}:${resume.mark}`
          : undefined,
      headline: `${formatMonitorName(getId() + currentJob, spec, target.name)}: ${summary}`,
      remarks: progressText === '' ? remarks : [...remarks, `Target: ${progressText}.`],
      tasks: [
        outcome
          ? { id: target.name, name: description ?? label, outcome, exitCode }
          : { id: getId(), name: spec.description },
      ],
    })
  })

  /** Together, so that they share one wake. */
  const postReports = ({ reports, end }: ReportingOutput) =>
    Effect.forEach(reports, (report, index) => postReport(report, end, index), {
      concurrency: 'unbounded',
      discard: true,
    })

  const recordMatches = Effect.fnUntraced(function* ({ matchedLines, reports }: ReportingOutput) {
    appendMatches(matchLog, matchedLines)
    if (job && matchedLines.length > 0) yield* job.write(`${matchedLines.join('\n')}\n`)
    // A `once` match is usually the awaited success, such as "ready".
    const needsAttention = ({ cause }: MonitorReport) =>
      cause === 'silence' || (cause === 'match' && (!spec.once || hasReportedError(state.batcher)))
    if (reports.some(needsAttention)) yield* registry.raiseAttention(getId(), 'matched')
  })

  return {
    getId,
    getSession: () => session,
    register,
    transferTo: (ownerSession: SessionId) => Effect.suspend(() => ((session = ownerSession), register)),

    publish: (output: ReportingOutput) =>
      output.reports.length > 0 ? Effect.andThen(recordMatches(output), postReports(output)) : recordMatches(output),

    /** Starts its job in the host, unless it has one. */
    attachJob: Effect.gen(function* () {
      if (job || hasEnded) return
      const attached = yield* hostJobs.start(session, {
        kind: 'monitor',
        label,
        maxUnreadBytes: settings.maxBufferedBytes,
        id,
      })
      job = attached
      if (id === undefined) yield* storage.save({ id: (id = attached.id) })
      const onCancel = (cause: 'kill' | 'teardown') => {
        if (cause === 'kill') return stop({ type: 'killed' })
        return storage.survivesRestart ? Effect.sync(() => void (job = undefined)) : stop({ type: 'tornDown' })
      }
      yield* Effect.forkIn(Effect.flatMap(attached.cancelled, onCancel), scope)
      yield* options.followModelReads(attached.modelReads)
      yield* register
    }).pipe(Semaphore.makeUnsafe(1).withPermits(1)),

    /** Without `output`, only its job ends, and it continues when its row comes back. */
    finish: Effect.fnUntraced(function* (end: MonitorEnd, output: ReportingOutput | undefined) {
      hasEnded = true
      if (output) yield* recordMatches(output)
      yield* job?.finish(toJobStatus(end), describeEnd(end, spec)) ?? Effect.void
      if (!output) return
      const current = yield* record
      const lineCount = current.lineCount ?? 0
      const lastLines = yield* Effect.orDie(getLines(Math.max(0, lineCount - ENDED_LINE_COUNT), lineCount))
      const interrupted = end.type === 'tornDown' || undefined
      const ended = { ...current, interrupted, ending: toEnding(end, spec), endedAt: yield* Clock.currentTimeMillis }
      yield* tasks.put(createEndedTask(ended, lastLines, job ? [job.id] : []))
      // Last, so that a job_wait which this notice releases finds the monitor ended.
      yield* postReports(output)
    }),
  }
})

/** Outside the monitor's closure, so that everything else that the monitor held is released. */
const createEndedTask = (record: TaskRecord, lastLines: LineRange, aliases: ReadonlyArray<string>): ProvidedTask => ({
  record: Effect.succeed(record),
  cachedRecord: Effect.succeed(record),
  lines: (from, to) => Effect.succeed(sliceRetainedLines(lastLines, from, to)),
  aliases,
})
