import * as Effect from 'effect/Effect'
import * as Option from 'effect/Option'
import * as PubSub from 'effect/PubSub'
import type { SessionId } from '../../domain/shared/session.ts'
import type { HoldMode } from '../host/agents.ts'
import { Sessions } from '../host/sessions.ts'
import { addWhileInScope } from '../platform/scoped-member.ts'
import { waitUntil } from '../platform/subscription.ts'

/** How long a wait with no expected end, such as a monitor on a server, holds a turn in which nothing happens. */
export const OPEN_ENDED_LIMIT_MS: Record<HoldMode, number> = { headless: 120_000, goal: 600_000 }
/** For a notice that follows the end of its wait. */
const GRACE_MS = 1000

interface ExpectedWake {
  readonly session: SessionId
  readonly isFinite: Effect.Effect<boolean>
}

/** The wakes that agents were promised. */
export const createExpectedWakes = Effect.gen(function* () {
  const sessions = yield* Sessions
  const expectedWakes = new Set<ExpectedWake>()
  const removals = yield* PubSub.unbounded<void>()

  return {
    expectWake: (session: SessionId, isFinite: Effect.Effect<boolean>) =>
      Effect.andThen(
        Effect.addFinalizer(() => PubSub.publish(removals, undefined)),
        addWhileInScope(expectedWakes, { session, isFinite }),
      ),

    /** Returns when `session` expects no wake, or only open-ended ones whose limit has passed. */
    awaitExpectedWakes: Effect.fnUntraced(function* (session: SessionId, mode: HoldMode) {
      const parents = new Map<SessionId, SessionId | undefined>()
      // The notices of a subagent that has finished go to its parent.
      const listWakes = Effect.gen(function* () {
        const unknown = [...expectedWakes].filter((wake) => wake.session !== session && !parents.has(wake.session))
        yield* Effect.forEach(
          new Set(unknown.map((wake) => wake.session)),
          (other) => Effect.map(sessions.getParent(other), (parent) => parents.set(other, parent)),
          { concurrency: 'unbounded' },
        )
        return [...expectedWakes].filter((wake) => wake.session === session || parents.get(wake.session) === session)
      })
      const isEmpty = Effect.map(listWakes, ({ length }) => length === 0)
      while (!(yield* isEmpty)) {
        const emptied = yield* Effect.timeoutOption(waitUntil(removals, isEmpty), OPEN_ENDED_LIMIT_MS[mode])
        if (Option.isSome(emptied)) yield* Effect.sleep(GRACE_MS)
        else if (!(yield* Effect.forEach(yield* listWakes, ({ isFinite }) => isFinite)).includes(true)) return
      }
    }),
  }
})
