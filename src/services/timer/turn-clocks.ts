import * as Context from 'effect/Context'
import type * as Effect from 'effect/Effect'
import type { SessionId } from '../../domain/shared/session.ts'
import type { TurnClock } from '../../domain/timer/turn-clock.ts'

/** The turn fold over each session's log. A session that is not loaded has had no turn. */
export class TurnClocks extends Context.Service<
  TurnClocks,
  { readonly getClock: (session: SessionId) => Effect.Effect<TurnClock> }
>()('longrun/TurnClocks') {}
