import * as Effect from 'effect/Effect'
import type * as Scope from 'effect/Scope'

/** Keeps `member` in `set` until the scope closes. */
export const addWhileInScope = <A>(set: Set<A>, member: A): Effect.Effect<void, never, Scope.Scope> =>
  Effect.acquireRelease(
    Effect.sync(() => void set.add(member)),
    () => Effect.sync(() => set.delete(member)),
  )
