import * as Deferred from 'effect/Deferred'
import * as Effect from 'effect/Effect'
import * as Latch from 'effect/Latch'

const MIN_POLL_MS = 100
const MAX_POLL_MS = 1000
const MAX_POLL_WITH_EVENTS_MS = 30_000

/** Polls slow down while a file stays unchanged, and much further where change events also report it. */
export const getPollIntervalMs = (unchangedMs: number, hasEvents: boolean): number =>
  Math.max(
    MIN_POLL_MS,
    hasEvents ? Math.min(2 * unchangedMs, MAX_POLL_WITH_EVENTS_MS) : Math.min(unchangedMs / 5, MAX_POLL_MS),
  )

/** The pauses of a polled source, which a change event or a `catchUp` ends early. */
export function createPollTimer() {
  const isDue = Latch.makeUnsafe()
  let nextRound = Deferred.makeUnsafe<void>()
  let currentRound = Deferred.makeUnsafe<void>()
  return {
    wake: (): void => void isDue.openUnsafe(),
    /** To be called after each poll that reached the end of the output. */
    rest: Effect.fnUntraced(function* (ms: number) {
      yield* Deferred.succeed(currentRound, undefined)
      yield* Effect.timeoutOption(isDue.await, ms)
      isDue.closeUnsafe()
      currentRound = nextRound
      nextRound = Deferred.makeUnsafe()
    }),
    catchUp: Effect.suspend(() => {
      const round = nextRound
      isDue.openUnsafe()
      return Deferred.await(round)
    }),
  }
}
