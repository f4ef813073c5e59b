import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import * as Option from 'effect/Option'
import * as Queue from 'effect/Queue'
import * as Schema from 'effect/Schema'
import * as Stream from 'effect/Stream'
import { SessionId } from '../../domain/shared/session.ts'
import { followTurns, type RunningTurns } from '../../domain/timer/follow-turns.ts'
import { foldTurn, NO_TURN, type TurnClock, type TurnEvent } from '../../domain/timer/turn-clock.ts'
import { isReminderSummary } from '../../domain/timer/messages.ts'
import { TurnClocks } from '../../services/timer/turn-clocks.ts'
import { Cordis, onHostEvent, withHostService } from '../cordis/context.ts'
import type { AgentRegistry, HostMessage, HostSession } from './shapes.ts'

const KEY = 'watchdog'
const STATE_VERSION = 3

type Message = HostMessage & { readonly source: { readonly plugin?: string; readonly summary?: string } }

type LoggedEvent = { readonly time: number } & (
  | { readonly type: 'turn/start' | 'turn/end'; readonly data: { readonly turn: number } }
  | { readonly type: 'user/message'; readonly data: Message }
)

interface Projections {
  /** Gives a disposer up to 0.2.1, and later an object that has one. */
  register(definition: object): (() => void) | { dispose(): void }
  snapshot(session: HostSession, keys: ReadonlyArray<string>): { readonly values: { readonly [KEY]?: TurnClock } }
}

function isReminder({ source: { kind, plugin, summary } }: Message): boolean {
  const sender = plugin ?? kind.replace(/^plugin:/, '')
  return sender === 'dsh-time-watchdog' || (sender === 'dsh-longrun' && isReminderSummary(summary ?? ''))
}

function toTurnEvent({ type, time: at, data }: LoggedEvent): TurnEvent | undefined {
  if (type === 'turn/start') return { type: 'started', turn: data.turn, at }
  if (type === 'turn/end') return { type: 'ended', turn: data.turn, at }
  if (type !== 'user/message' || !isReminder(data)) return undefined
  return { type: 'reminded', text: data.content.map(({ text }) => text ?? '').join(''), at }
}

const Time = Schema.NullOr(Schema.Finite)
const decodeClock = Schema.decodeUnknownOption(
  Schema.Struct({
    turn: Schema.Finite,
    turnStartedAt: Time,
    lastTurnElapsedMs: Time,
    injectSeq: Schema.Finite,
    lastInjectionAt: Time,
    lastNoticeText: Schema.NullOr(Schema.String),
  }),
)

/** The host may hand us a state that dsh-time-watchdog cached. A throw here would keep the session from opening. */
const schema = { parse: (value: unknown): TurnClock => Option.getOrElse(decodeClock(value), () => NO_TURN) }

const getView = (clock: TurnClock): TurnClock => clock

/** 0.1 reads `schema` and `view`, and newer hosts `stateSchema` and `wire`. */
export const turnProjection = {
  key: KEY,
  stateVersion: STATE_VERSION,
  init: () => NO_TURN,
  apply(clock: TurnClock, logged: LoggedEvent): TurnClock {
    const event = toTurnEvent(logged)
    return event ? foldTurn(clock, event) : clock
  },
  schema,
  view: getView,
  stateSchema: schema,
  wire: { viewSchema: schema, view: getView },
}

export const layer = Layer.effect(
  TurnClocks,
  Effect.gen(function* () {
    const ctx = yield* Cordis
    yield* withHostService<Projections>('sessionProjections', (projections) => {
      const registration = projections.register(turnProjection)
      return 'dispose' in registration ? () => registration.dispose() : registration
    })
    // Two events a turn, each consumed at once.
    const events = yield* Queue.unbounded<readonly [SessionId, TurnEvent]>()
    yield* onHostEvent('session/event', ({ header }: HostSession, logged: LoggedEvent) => {
      const event = logged.type !== 'user/message' && toTurnEvent(logged)
      if (event) Queue.offerUnsafe(events, [SessionId(header.id), event])
    })
    let runningTurns: RunningTurns = new Map()
    yield* followTurns(Stream.fromQueue(events)).pipe(
      Stream.runForEach((turns) => Effect.sync(() => (runningTurns = turns))),
      Effect.forkScoped,
    )

    /** For a turn that has ended, or that began before this row was loaded. */
    const getProjectedClock = (id: SessionId) => {
      const session = (ctx.get('agents') as AgentRegistry).get(id)?.session
      const projections: Projections | undefined = ctx.get('sessionProjections')
      return session && projections?.snapshot(session, [KEY]).values[KEY]
    }
    return { getClock: (id) => Effect.sync(() => runningTurns.get(id) ?? getProjectedClock(id) ?? NO_TURN) }
  }),
)
