import * as Effect from 'effect/Effect'
import * as PubSub from 'effect/PubSub'
import type * as Scope from 'effect/Scope'

/** Runs `handle` on each later message, in order, until the scope closes. A defect is logged and skips one message. */
export const subscribeScoped = <A>(
  pubSub: PubSub.PubSub<A>,
  handle: (message: A) => Effect.Effect<void>,
): Effect.Effect<void, never, Scope.Scope> =>
  Effect.flatMap(PubSub.subscribe(pubSub), (subscription) =>
    PubSub.takeAll(subscription).pipe(
      // A subscriber resumes inside the publisher's call, which may be one of DSH's synchronous listeners.
      Effect.tap(Effect.yieldNow),
      Effect.flatMap(
        Effect.forEach((message) =>
          Effect.catchDefect(
            Effect.suspend(() => handle(message)),
            Effect.logError,
          ),
        ),
      ),
      Effect.forever,
      Effect.forkScoped,
      Effect.asVoid,
    ),
  )

/** Returns once `isDone` yields true. It is evaluated now, and after each message. */
export const waitUntil = <A>(changes: PubSub.PubSub<A>, isDone: Effect.Effect<boolean>): Effect.Effect<void> =>
  Effect.scoped(
    Effect.gen(function* () {
      const subscription = yield* PubSub.subscribe(changes)
      while (!(yield* isDone)) yield* Effect.andThen(PubSub.takeAll(subscription), Effect.yieldNow)
    }),
  )
