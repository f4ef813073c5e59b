import * as Clock from 'effect/Clock'
import * as Deferred from 'effect/Deferred'
import * as Effect from 'effect/Effect'
import * as Latch from 'effect/Latch'
import * as Scope from 'effect/Scope'
import * as Semaphore from 'effect/Semaphore'
import * as Stream from 'effect/Stream'
import type { MonitorEnd } from '../../domain/monitor/monitor.ts'
import {
  createReporting,
  finishReporting,
  getCheckpoint,
  getReportingDueAt,
  type ReportingInput,
  type ReportingOutput,
  reduceReporting,
  searchEarlierOutput,
} from '../../domain/monitor/reporting.ts'
import { getLastLines } from '../../domain/monitor/tail.ts'
import type { ModelRead } from '../../domain/shared/chunk.ts'
import { createSteadyClock } from '../platform/steady-clock.ts'
import { openMatchedReads } from './matched-reads.ts'
import { createMonitorHandle } from './monitor-handle.ts'
import type { MonitorOptions } from './monitor-options.ts'
import type { MonitorRecord } from './monitor-records.ts'
import { watchSilence } from './silence-watch.ts'

/** Runs the reporting reducer on one target's output and on the clock. */
export const createMonitor = Effect.fnUntraced(function* (options: MonitorOptions) {
  const { spec, settings, target, storage } = options
  const scope = yield* Scope.Scope
  const clock = yield* createSteadyClock
  const { readNext, hasGrepAlternation } = yield* openMatchedReads(target, spec)
  const deadlineAt = clock.now() + spec.startedAt + (spec.timeoutMs ?? Infinity) - (yield* Clock.currentTimeMillis)
  const state = createReporting(spec, settings, deadlineAt, storage.saved)
  const earlierBatch = searchEarlierOutput(state, yield* readNext, clock.now())
  const ending = Deferred.makeUnsafe<MonitorEnd>()
  const finished = Deferred.makeUnsafe<void>()
  const rescheduled = Latch.makeUnsafe()
  const printed = Latch.makeUnsafe()
  const mutex = Semaphore.makeUnsafe(1)
  let scheduledAt = Infinity
  let silenceToldAt = storage.saved.silenceToldAt

  const stop = (end: MonitorEnd) => Effect.asVoid(Deferred.succeed(ending, end))
  const followModelReads = (reads: Stream.Stream<ModelRead> | undefined) =>
    reads
      ? Effect.asVoid(
          Effect.forkIn(
            Stream.runForEach(reads, (modelRead) => dispatch({ type: 'modelRead', modelRead })),
            scope,
            { startImmediately: true },
          ),
        )
      : Effect.void
  const handle = yield* createMonitorHandle({ ...options, state, stop, followModelReads })

  /** Undefined while a restart would have to read a match again. */
  function getSavedFields(): Partial<MonitorRecord> | undefined {
    const checkpoint = getCheckpoint(state)
    const urlState = target.getUrlFacts?.().state
    return checkpoint && { ...checkpoint, silenceToldAt, urlState: urlState === 'unknown' ? undefined : urlState }
  }

  const applyOutput = Effect.fnUntraced(function* (output: ReportingOutput) {
    if (output.matchedLines.length > 0 || output.reports.length > 0) yield* handle.publish(output)
    if (output.end) return yield* stop(output.end)
    if (getReportingDueAt(state) < scheduledAt) rescheduled.openUnsafe()
    const fields = getSavedFields()
    if (fields) yield* output.reports.length > 0 ? storage.save(fields) : storage.saveLater(fields)
  })

  /** One input at a time, so that a position is saved only after the notices before it are in the queue. */
  const dispatch = (input: ReportingInput): Effect.Effect<void> =>
    Effect.suspend(() =>
      Deferred.isDoneUnsafe(ending) ? Effect.void : applyOutput(reduceReporting(state, input, clock.now())),
    ).pipe(Effect.uninterruptible, mutex.withPermits(1))

  const followOutput = Effect.flatMap(readNext, (matched) => {
    // After a restart, an unfinished last line is read a second time.
    if (matched.read.chunks.length > 0 && matched.read.offset !== silenceToldAt) printed.openUnsafe()
    return dispatch({ type: 'read', ...matched })
  }).pipe(
    Effect.forever({ disableYield: true }),
    Effect.catch(({ message }) => Effect.succeed<MonitorEnd>({ type: 'failed', reason: message })),
  )

  /** An idle monitor has no timer. */
  const runTimer = Effect.forever(
    Effect.suspend(() => {
      scheduledAt = getReportingDueAt(state)
      rescheduled.closeUnsafe()
      const delayMs = scheduledAt - clock.now()
      if (delayMs <= 0) return dispatch({ type: 'tick' })
      return delayMs === Infinity ? rescheduled.await : Effect.raceFirst(rescheduled.await, Effect.sleep(delayMs))
    }),
  )

  const reportSilences = (silenceMs: number) =>
    watchSilence({
      target,
      silenceMs,
      isReported: silenceToldAt !== undefined,
      awaitOutput: Effect.andThen(printed.await, printed.close),
      report: (summary) =>
        Effect.suspend(() => {
          silenceToldAt = state.offset
          printed.closeUnsafe()
          return dispatch({ type: 'silence', summary })
        }),
      onContent: Effect.suspend(() => storage.save({ silenceToldAt: (silenceToldAt = undefined) })),
    })

  const finish = Effect.fnUntraced(function* (end: MonitorEnd, claimEnd: () => boolean) {
    yield* stop(end)
    // A stored monitor continues when its row comes back.
    if (end.type === 'closed' && storage.survivesRestart) yield* handle.finish(end, undefined)
    else {
      const isEndReported = end.type === 'targetEnded' && !claimEnd()
      yield* handle.finish(end, finishReporting(state, end, clock.now(), isEndReported))
      yield* storage.remove
    }
    yield* Deferred.succeed(finished, undefined)
  }, mutex.withPermits(1))

  /** The history reports a job that ended with its session. */
  const classifyEnd = (end: MonitorEnd): Effect.Effect<MonitorEnd> =>
    end.type === 'targetEnded'
      ? Effect.map(target.getFacts, ({ interrupted }) => (interrupted ? { type: 'tornDown' } : end))
      : Effect.succeed(end)

  const awaitFinish = Deferred.await(finished)
  const { catchUp } = target.output
  return {
    ...options,
    handle,
    getSavedFields,
    awaitFinish,
    isEnding: () => Deferred.isDoneUnsafe(ending),
    hasGrepAlternation,
    earlierBatch,
    getLastLines: () => getLastLines(state.tail),
    stop: (end: MonitorEnd) => Effect.andThen(stop(end), awaitFinish),
    /** What is pending joins the user's own request, at no cost in wakes. */
    onUserMessage: dispatch({ type: 'userSpoke' }),
    /** For a target that is polled: posts all that it has printed up to now. */
    catchUp:
      catchUp &&
      Effect.raceFirst(
        Effect.all([
          catchUp,
          dispatch({ type: 'flush' }),
          Effect.suspend(() => (Deferred.isDoneUnsafe(ending) ? awaitFinish : Effect.void)),
        ]),
        awaitFinish,
      ),
    /** `claimEnd` returns whether this monitor is the one to report its target's end. */
    run: (claimEnd: () => boolean) =>
      Effect.andThen(
        followModelReads(target.modelReads),
        Effect.raceAllFirst([
          Deferred.await(ending),
          followOutput,
          runTimer,
          spec.silenceMs === undefined ? Effect.never : reportSilences(spec.silenceMs),
        ]),
      ).pipe(
        Effect.flatMap(classifyEnd),
        Effect.catchDefect((defect) => Effect.succeed<MonitorEnd>({ type: 'failed', reason: String(defect) })),
        Effect.onExit((exit) => finish(exit._tag === 'Success' ? exit.value : { type: 'closed' }, claimEnd)),
      ),
  }
})

export type Monitor = Effect.Success<ReturnType<typeof createMonitor>>
