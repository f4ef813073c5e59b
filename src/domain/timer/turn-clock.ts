import { formatElapsed } from '../shared/duration.ts'

/** The session projection `watchdog`. Times are epoch ms, from the session's own log. */
export interface TurnClock {
  readonly turn: number
  /** Null between turns. */
  readonly turnStartedAt: number | null
  readonly lastTurnElapsedMs: number | null
  /** How many reminders the session has been sent. */
  readonly injectSeq: number
  readonly lastInjectionAt: number | null
  readonly lastNoticeText: string | null
}

export type TurnEvent = { readonly at: number } & (
  | { readonly type: 'started'; readonly turn: number }
  | { readonly type: 'ended'; readonly turn: number }
  | { readonly type: 'reminded'; readonly text: string }
)

export const NO_TURN: TurnClock = {
  turn: 0,
  turnStartedAt: null,
  lastTurnElapsedMs: null,
  injectSeq: 0,
  lastInjectionAt: null,
  lastNoticeText: null,
}

/** Returns `clock` itself when the event changes nothing, which spares the host a push to the browser. */
export function foldTurn(clock: TurnClock, event: TurnEvent): TurnClock {
  switch (event.type) {
    case 'started':
      return { ...clock, turn: event.turn, turnStartedAt: event.at }
    case 'ended':
      if (clock.turnStartedAt === null || event.turn !== clock.turn) return clock
      return { ...clock, turnStartedAt: null, lastTurnElapsedMs: getElapsedMs(clock, event.at) }
    case 'reminded':
      return { ...clock, injectSeq: clock.injectSeq + 1, lastInjectionAt: event.at, lastNoticeText: event.text }
  }
}

const getElapsedMs = (clock: TurnClock, now: number): number =>
  clock.turnStartedAt === null ? (clock.lastTurnElapsedMs ?? 0) : Math.max(0, now - clock.turnStartedAt)

export interface TurnReading {
  readonly turn: number
  readonly running: boolean
  readonly elapsedMs: number
  readonly elapsedSeconds: number
  readonly elapsedText: string
}

export function readTurn(clock: TurnClock, now: number): TurnReading {
  const elapsedMs = getElapsedMs(clock, now)
  return {
    turn: clock.turn,
    running: clock.turnStartedAt !== null,
    elapsedMs,
    elapsedSeconds: Math.floor(elapsedMs / 1000),
    elapsedText: formatElapsed(elapsedMs),
  }
}
