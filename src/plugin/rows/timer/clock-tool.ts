import * as Clock from 'effect/Clock'
import * as Effect from 'effect/Effect'
import * as Schema from 'effect/Schema'
import type { SessionId } from '../../../domain/shared/session.ts'
import { NO_TURN, readTurn } from '../../../domain/timer/turn-clock.ts'
import { describeTurn } from '../../../domain/timer/messages.ts'
import { Budgets } from '../../../services/timer/budgets.ts'
import { Sessions } from '../../../services/host/sessions.ts'
import { TurnClocks } from '../../../services/timer/turn-clocks.ts'
import type { Tool } from '../../cordis/tool.ts'

const Reading = Schema.Struct({
  summary: Schema.String,
  turn: Schema.Finite,
  running: Schema.Boolean,
  elapsedMs: Schema.Finite,
  elapsedSeconds: Schema.Finite,
  elapsedText: Schema.String,
  budgetMs: Schema.optionalKey(Schema.Finite),
  remainingMs: Schema.optionalKey(Schema.Finite),
  overdueMs: Schema.optionalKey(Schema.Finite),
})

const readClock = Effect.fnUntraced(function* (session: SessionId | undefined) {
  const clock = session ? yield* (yield* TurnClocks).getClock(session) : NO_TURN
  const reading = readTurn(clock, yield* Clock.currentTimeMillis)
  const status = session && (yield* (yield* Budgets).getStatuses).get(session)
  const budget = reading.running && status?.turn === reading.turn ? status : undefined
  return {
    summary: describeTurn(reading, budget, yield* (yield* Sessions).getLanguage(session)),
    ...reading,
    ...(budget && {
      budgetMs: budget.plan.budget * 1000,
      [budget.leftMs > 0 ? 'remainingMs' : 'overdueMs']: Math.abs(budget.leftMs),
    }),
  }
})

export const clockTool: Tool<object, typeof Reading.Type, Budgets | Sessions | TurnClocks> = {
  name: 'clock_elapsed',
  description: 'How long this turn has run, and the time left or over if the user set a time budget.',
  parameters: Schema.Struct({}),
  result: Reading,
  run: (_, session) => readClock(session),
  render: ({ summary, ...fields }) => `${summary}\n${JSON.stringify(fields)}`,
}
