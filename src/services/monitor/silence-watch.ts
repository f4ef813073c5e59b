import * as Clock from 'effect/Clock'
import * as Effect from 'effect/Effect'
import { formatElapsed } from '../../domain/shared/duration.ts'
import { describeEvidence } from '../../domain/task/evidence.ts'
import { createSteadyClock } from '../platform/steady-clock.ts'
import type { MonitorTarget } from './monitor-target.ts'

/** A spinner's frames are examined for new content at most this often. */
const CONTENT_CHECK_INTERVAL_MS = 1000

interface SilenceWatch {
  readonly target: MonitorTarget
  readonly silenceMs: number
  /** The current silence was reported before a restart. */
  readonly isReported: boolean
  /** Completes at the target's next output, which need not be new content. */
  readonly awaitOutput: Effect.Effect<void>
  readonly report: (summary: string) => Effect.Effect<void>
  readonly onContent: Effect.Effect<void>
}

/** Reports each period of `silenceMs` without new content once. A spinner or a ticking clock is no content. */
export const watchSilence = Effect.fnUntraced(function* (watch: SilenceWatch): Effect.fn.Return<never> {
  const { target, silenceMs } = watch
  const clock = yield* createSteadyClock
  const openedAt = clock.now()

  const getSilentMs = Effect.gen(function* () {
    const { lastContentAt, lastOutputAt, startedAt } = yield* target.getFacts
    const contentAt = lastContentAt ?? lastOutputAt ?? startedAt
    const ageMs = contentAt === undefined ? Infinity : (yield* Clock.currentTimeMillis) - contentAt
    // A file has no start. It may be old and about to be written to, so its silence counts from now.
    return startedAt === undefined ? Math.min(ageMs, clock.now() - openedAt) : ageMs
  })

  const awaitContent = Effect.gen(function* () {
    const reportedAt = clock.now()
    do yield* Effect.andThen(watch.awaitOutput, Effect.sleep(Math.min(silenceMs, CONTENT_CHECK_INTERVAL_MS)))
    while ((yield* getSilentMs) > clock.now() - reportedAt + silenceMs / 2)
    yield* watch.onContent
  })

  if (watch.isReported) yield* awaitContent
  while (true) {
    const remainingMs = silenceMs - (yield* getSilentMs)
    if (remainingMs > 0) {
      yield* Effect.sleep(remainingMs)
      continue
    }
    const facts = yield* target.measureFacts
    // Sampling takes a second, in which the target may have printed.
    if ((yield* getSilentMs) < silenceMs) continue
    const record = {
      id: target.name,
      kind: 'monitor',
      label: target.name,
      startedAt: clock.toWall(openedAt),
      ...facts,
    } as const
    yield* watch.report(
      `silent for ${formatElapsed(silenceMs)}: ${describeEvidence(record, yield* Clock.currentTimeMillis)}`,
    )
    yield* awaitContent
  }
})
