import * as Effect from 'effect/Effect'
import * as Ref from 'effect/Ref'
import { ValidationError } from '../../../domain/shared/errors.ts'
import type { Language, SessionId } from '../../../domain/shared/session.ts'
import { parseClock, parseSetTime } from '../../../domain/timer/arguments.ts'
import {
  describeArgumentError,
  describeBudget,
  describeCard,
  describeNewBudget,
} from '../../../domain/timer/messages.ts'
import { PHRASES } from '../../../domain/timer/phrases.ts'
import { Sessions } from '../../../services/host/sessions.ts'
import { Budgets } from '../../../services/timer/budgets.ts'
import { CommandReplies } from '../../../services/timer/replies.ts'
import { TimerSettingsStore } from '../../../services/timer/settings-store.ts'
import { Features } from '../../../services/ui/features.ts'
import type { Command } from '../../cordis/command.ts'

type Services = Budgets | CommandReplies | Features | Sessions | TimerSettingsStore

interface Reply {
  readonly kind: 'success' | 'error'
  readonly format: (language: Language) => string
}

const succeedWith = (format: Reply['format']): Reply => ({ kind: 'success', format })
const failWith = (format: Reply['format']): Reply => ({ kind: 'error', format })

/** Replies to the chat in the language of the open page or else the session, and to the page's feed in both. */
const withReply = (getReply: (input: string, session: SessionId) => Effect.Effect<Reply, never, Services>) =>
  Effect.fnUntraced(function* (input: string, session: SessionId) {
    const { kind, format } = yield* getReply(input, session)
    yield* (yield* CommandReplies).addReply({ session, kind, text: format('en'), textZh: format('zh') })
    const pageLanguage = yield* Ref.get((yield* Features).pageLanguage)
    const text = format(pageLanguage ?? (yield* (yield* Sessions).getLanguage(session)))
    return kind === 'error' ? yield* new ValidationError(text) : text
  })

const runSetTime = Effect.fnUntraced(function* (input: string, session: SessionId) {
  const budgets = yield* Budgets
  const request = parseSetTime(input)
  const current = (yield* budgets.getStatuses).get(session)
  switch (request.type) {
    case 'error':
      return failWith((language) => describeArgumentError(request, 'setTime', language))
    case 'report':
      return succeedWith((language) => describeBudget(current, language))
    case 'cancel':
      yield* budgets.cancelPlan(session)
      return succeedWith((language) => PHRASES[language][current ? 'cancelled' : 'noPlan'])
    case 'set': {
      const status = yield* budgets.setPlan(session, request.plan)
      return succeedWith((language) => describeNewBudget(status, request, language))
    }
  }
})

const runClock = Effect.fnUntraced(function* (input: string) {
  const settings = yield* TimerSettingsStore
  const request = parseClock(input)
  if (request.type === 'error') return failWith((language) => describeArgumentError(request, 'clock', language))
  return yield* Effect.match(
    request.type === 'set' ? settings.change({ intervalSeconds: request.intervalSeconds }) : settings.read,
    {
      onSuccess: ({ intervalSeconds }) => succeedWith((language) => describeCard(intervalSeconds, language)),
      onFailure: ({ message }) => failWith((language) => PHRASES[language].settingsUnavailable(message)),
    },
  )
})

export const setTimeCommand: Command<Services> = {
  name: 'set-time',
  description: 'Give a turn a time budget · 设定本轮时间预算',
  hint: '20m | <every> <budget> <overdue every> | off',
  run: withReply(runSetTime),
}

export const clockCommand: Command<Services> = {
  name: 'clock',
  description: 'Show how long a turn has run, at an interval · 定时显示本轮用时',
  hint: '30s | 5m | off',
  run: withReply(runClock),
}
