import * as Clock from 'effect/Clock'
import * as Effect from 'effect/Effect'
import * as Fiber from 'effect/Fiber'
import type * as Scope from 'effect/Scope'
import * as Stream from 'effect/Stream'
import type { OutputFacts } from '../../domain/output/facts.ts'
import type { LineRange } from '../../domain/output/scrollback.ts'
import type { Timeline } from '../../domain/output/timeline.ts'
import {
  applyRead,
  createTranscript,
  getOutputFacts,
  getStyledLines,
  getTimeline,
  getTranscriptLines,
  renderTranscript,
  reportProgress,
  type Transcript,
} from '../../domain/output/transcript.ts'
import type { Report } from '../../domain/progress/report.ts'
import type { OutputRead } from '../../domain/shared/chunk.ts'
import type { OperationError } from '../../domain/shared/errors.ts'
import type { Size } from '../../domain/terminal/grid.ts'
import { getCursorLine } from '../../domain/terminal/screen.ts'
import { createSteadyClock, type SteadyClock } from '../platform/steady-clock.ts'
import type { OutputSource } from './output-source.ts'
import { ScrollbackBudget } from './scrollback-budget.ts'

/** A view that opens later than this after its task's start has not seen when the earlier output was printed. */
const MAX_OPEN_DELAY_MS = 2000

/** What a person watching a source would have seen. It stays readable after the source has ended. */
export interface OutputView {
  /** Rendered lines `from` (zero-based) up to `to`, with their styles on request. */
  readonly lines: (from: number, to: number, options?: { readonly styled?: boolean }) => Effect.Effect<LineRange>
  readonly timeline: Effect.Effect<Timeline>
  /** To be spread into the task's record. */
  readonly facts: Effect.Effect<OutputFacts>
  readonly reportProgress: (report: Report) => Effect.Effect<void>
  /** The unfinished line under the cursor, or ''. */
  readonly getCursorLine: () => string
  /** The last output, else the start, in the time of the view's clock. */
  readonly quietSince: () => number
  /** Polls a polled source, and waits until the result is in the view. */
  readonly catchUp: Effect.Effect<void>
  /** Waits until the source has ended and all its output is in the view. */
  readonly drained: Effect.Effect<void>
}

export interface ViewOptions {
  /** Epoch ms. The default is now. */
  readonly startedAt?: number
  readonly clock?: SteadyClock
  /** The size of the program's terminal. The default is a pipe. */
  readonly size?: Size
}

/** A view into which the caller pushes reads. */
export const createOutputView = Effect.fnUntraced(function* (options: ViewOptions = {}) {
  const budget = yield* ScrollbackBudget
  const clock = options.clock ?? (yield* createSteadyClock)
  const startedAt = options.startedAt === undefined ? clock.now() : clock.fromWall(options.startedAt)
  const transcript: Transcript = createTranscript(startedAt, options.size)
  const getEndTime = () => transcript.endedAt ?? clock.now()
  const getReadTime = ({ writtenAt }: OutputRead) =>
    writtenAt === undefined ? clock.now() : Math.min(clock.now(), clock.fromWall(writtenAt))
  budget.join(transcript.scrollback)
  yield* Effect.addFinalizer(() => Effect.sync(() => budget.leave(transcript.scrollback)))

  const view: Omit<OutputView, 'catchUp' | 'drained'> = {
    lines: (from, to, { styled } = {}) =>
      Effect.sync(() => (styled ? getStyledLines : getTranscriptLines)(transcript, from, to)),
    timeline: Effect.sync(() => getTimeline(transcript, getEndTime(), clock.toWall)),
    facts: Effect.sync(() => getOutputFacts(transcript, getEndTime(), clock.toWall)),
    reportProgress: (report) => Effect.sync(() => reportProgress(transcript, report, clock.now())),
    getCursorLine: () => getCursorLine(transcript.screen),
    quietSince: () => transcript.lastOutputAt ?? startedAt,
  }

  return {
    view,
    transcript,
    applyRead(this: void, read: OutputRead): void {
      applyRead(transcript, read, getReadTime(read))
      budget.enforce()
    },
    /** Applies `reads` as they come. */
    render: <E>(reads: Stream.Stream<OutputRead, E>) =>
      Stream.runForEach(renderTranscript(reads, transcript, getReadTime), () => Effect.sync(budget.enforce)),
    markUnobserved: () => void (transcript.timeline.observedFrom = clock.now()),
  }
})

/** Follows a source as it prints, until it ends or the scope closes. */
export const openOutputView = Effect.fnUntraced(function* (
  source: OutputSource,
  options: ViewOptions = {},
): Effect.fn.Return<OutputView, OperationError, Scope.Scope> {
  const { earlier, reads, catchUp = Effect.void } = yield* source.open
  const { view, transcript, applyRead, render, markUnobserved } = yield* createOutputView(options)
  const ageMs = (yield* Clock.currentTimeMillis) - (options.startedAt ?? Infinity)
  if (earlier.writtenAt !== undefined || ageMs > MAX_OPEN_DELAY_MS) markUnobserved()
  applyRead(earlier)
  const renderer = yield* render(reads).pipe(
    Effect.catch(({ message }) => Effect.sync(() => void (transcript.readError = message))),
    Effect.forkScoped,
  )
  return { ...view, catchUp, drained: Effect.asVoid(Fiber.await(renderer)) }
})
