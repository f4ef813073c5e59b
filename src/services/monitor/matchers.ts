import * as Context from 'effect/Context'
import * as Effect from 'effect/Effect'
import * as Exit from 'effect/Exit'
import * as Layer from 'effect/Layer'
import { ChildProcessSpawner } from 'effect/process/ChildProcessSpawner'
import * as Scope from 'effect/Scope'
import * as Semaphore from 'effect/Semaphore'
import { type MatchResult, matchInHost, type Pattern, selectCandidates } from '../../domain/monitor/pattern.ts'
import { type OperationError, ValidationError } from '../../domain/shared/errors.ts'
import { type MatchInChild, startMatcherProcess } from './matcher-process.ts'

const MATCH_TIMEOUT_MS = 1000
/** After a stall of the host, timers fire before replies are read, so a late reply gets this much more time. */
const GRACE_MS = 50

export type Matcher = (text: string) => Effect.Effect<MatchResult, OperationError>

const createMatchers = Effect.fnUntraced(function* (script: string) {
  const spawner = yield* ChildProcessSpawner
  const mutex = Semaphore.makeUnsafe(1)
  let childScope: Scope.Closeable | undefined
  let match: MatchInChild | undefined
  let userCount = 0

  const stopChild = Effect.suspend(() => {
    const scope = childScope
    childScope = match = undefined
    return scope ? Scope.close(scope, Exit.void) : Effect.void
  })

  const getChild = Effect.suspend(() =>
    match
      ? Effect.succeed(match)
      : startMatcherProcess(script).pipe(
          Scope.provide((childScope = Scope.makeUnsafe())),
          Effect.provideService(ChildProcessSpawner, spawner),
          Effect.map((started) => (match = started)),
        ),
  )

  const failAfterTimeout = ({ parameter }: Pattern) =>
    Effect.flatMap(Effect.andThen(Effect.sleep(MATCH_TIMEOUT_MS), Effect.sleep(GRACE_MS)), () =>
      Effect.fail(
        new ValidationError(
          `${parameter} is too slow: it took over ${MATCH_TIMEOUT_MS} ms on one piece of output. Avoid nested repeats such as (a+)+ and a leading .*`,
        ),
      ),
    )

  const sendRequest = (pattern: Pattern, text: string) =>
    Effect.flatMap(getChild, (send) => Effect.raceFirst(send(pattern, text), failAfterTimeout(pattern))).pipe(
      // A reply that is still outstanding must not reach the next caller.
      Effect.onError(() => stopChild),
    )

  const matchInChild = (pattern: Pattern, text: string) =>
    sendRequest(pattern, text).pipe(
      // The child may have died while it was idle, through no fault of this pattern.
      Effect.catchTag('ExternalError', () => sendRequest(pattern, text)),
      mutex.withPermits(1),
    )

  return {
    open: Effect.fnUntraced(function* (pattern: Pattern): Effect.fn.Return<Matcher, OperationError, Scope.Scope> {
      const { scan } = pattern
      if (pattern.runsIn === 'host') return (text) => Effect.succeed(matchInHost(pattern, text))
      yield* Effect.acquireRelease(
        Effect.sync(() => userCount++),
        () => (--userCount === 0 ? stopChild : Effect.void),
      )
      // V8 compiles a pattern at its first use, and again at its second, so one that hangs there is refused now.
      yield* matchInChild(pattern, 'a\na\n')
      if (!scan) return (text) => matchInChild(pattern, text)
      return (text) => {
        const { candidateText, restorePositions } = selectCandidates(text, scan)
        return candidateText === ''
          ? Effect.succeed({ matches: [], groups: {} })
          : Effect.map(matchInChild(pattern, candidateText), restorePositions)
      }
    }),
  }
})

/** Runs model-supplied patterns. One child process serves all that need one, for as long as there is any. */
export class Matchers extends Context.Service<Matchers, Effect.Success<ReturnType<typeof createMatchers>>>()(
  'longrun/Matchers',
) {
  static readonly layer = (script: string) => Layer.effect(Matchers, createMatchers(script))
}
