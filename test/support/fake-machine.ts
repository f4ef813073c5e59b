// A wall clock that can jump, and processes whose load can be set, both over the TestClock.
import * as Clock from 'effect/Clock'
import * as Effect from 'effect/Effect'
import * as Fiber from 'effect/Fiber'
import * as Layer from 'effect/Layer'
import { ProcessTable } from '../../src/services/platform/process-table.ts'
import { advanceClock, waitForIdle } from './wait-for-idle.ts'

/** Runs `effect`, and advances the TestClock for as long as it sleeps. */
export const runWithTestClock = Effect.fnUntraced(function* (effect) {
  yield* waitForIdle
  const fiber = yield* Effect.forkChild(effect)
  for (yield* waitForIdle; fiber.pollUnsafe() === undefined;) yield* advanceClock(250)
  return yield* Fiber.join(fiber)
})

export function createFakeMachine() {
  const clock = Clock.clockWith((testClock) => {
    const getWallMs = () => testClock.currentTimeMillisUnsafe() + machine.wallJumpMs
    const overrides = { currentTimeMillisUnsafe: getWallMs, currentTimeMillis: Effect.sync(getWallMs) }
    return Effect.succeed(Object.assign(Object.create(testClock), overrides))
  })
  const table = {
    sample: (root) =>
      Effect.map(Clock.monotonicTimeNanos, (nanos) => {
        const at = Number(nanos) / 1e6
        const shell = { pid: root, parent: 1, group: root, cpuMs: 0, reapedCpuMs: 0 }
        machine.sampleCount++
        return { at, processes: [shell, { ...shell, pid: root + 1, parent: root, cpuMs: at * machine.load }] }
      }),
    readDetails: () => Effect.succeed([]),
    identifyTree: () => Effect.sync(() => machine.processes),
    findSurvivors: (known) => Effect.sync(() => (known.length > 0 ? machine.processes : [])),
  }
  const machine = {
    /** Added to the wall clock, and not to the monotonic one. */
    wallJumpMs: 0,
    /** The share of a core that every task's command uses. */
    load: 0,
    sampleCount: 0,
    /** The identities of every job's live processes. */
    processes: [],
    layer: Layer.merge(Layer.effect(Clock.Clock, clock), Layer.succeed(ProcessTable, table)),
  }
  return machine
}
