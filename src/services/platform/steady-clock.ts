import * as Clock from 'effect/Clock'
import * as Effect from 'effect/Effect'

/**
 * Epoch milliseconds that never jump: they start at the wall clock and then follow the monotonic one. Stamps are
 * kept in steady time and converted when they are shown, so that an age stays true when the wall clock is set.
 */
export interface SteadyClock {
  readonly now: () => number
  readonly toWall: (steady: number) => number
  readonly fromWall: (wall: number) => number
}

export const createSteadyClock: Effect.Effect<SteadyClock> = Clock.clockWith((clock) => {
  const getMonotonicMs = () => Number(clock.monotonicTimeNanosUnsafe() / 1_000_000n)
  const origin = clock.currentTimeMillisUnsafe() - getMonotonicMs()
  const now = () => origin + getMonotonicMs()
  // In whole seconds, so that one stamp converts to the same value every time.
  const getDriftMs = () => Math.round((clock.currentTimeMillisUnsafe() - now()) / 1000) * 1000
  return Effect.succeed({ now, toWall: (steady) => steady + getDriftMs(), fromWall: (wall) => wall - getDriftMs() })
})
