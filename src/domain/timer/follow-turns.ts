// Separate from the reducer, which the browser imports without Effect.
import * as Stream from 'effect/Stream'
import type { SessionId } from '../shared/session.ts'
import { foldTurn, NO_TURN, type TurnClock, type TurnEvent } from './turn-clock.ts'

export type RunningTurns = ReadonlyMap<SessionId, TurnClock>

/** Emits, after each event, the clocks of the sessions that have a running turn. */
export const followTurns = <E, R>(
  events: Stream.Stream<readonly [SessionId, TurnEvent], E, R>,
): Stream.Stream<RunningTurns, E, R> =>
  Stream.mapAccum(
    events,
    (): RunningTurns => new Map(),
    (turns, [session, event]) => {
      const clock = foldTurn(turns.get(session) ?? NO_TURN, event)
      const next = new Map(turns).set(session, clock)
      if (clock.turnStartedAt === null) next.delete(session)
      return [next, [next]]
    },
  )
