import * as Effect from 'effect/Effect'
import { type OperationError, ValidationError } from '../../../domain/shared/errors.ts'
import { PHRASES } from '../../../domain/timer/phrases.ts'
import { resolveTemplates, type TimerSettings } from '../../../domain/timer/settings.ts'
import { SettingsChangeBody } from '../../../domain/timer/settings-schema.ts'
import { DEFAULT_TEMPLATES, TEMPLATE_KEYS } from '../../../domain/timer/templates.ts'
import { Sessions } from '../../../services/host/sessions.ts'
import { TimerSettingsStore } from '../../../services/timer/settings-store.ts'
import { HttpError, type RouteRequest } from '../../cordis/route.ts'

const getRequestedLanguage = (query: URLSearchParams) =>
  (['en', 'zh'] as const).find((language) => language === query.get('language'))

/** The page names its language, and gets a message for the user. Other callers get the path of each invalid field. */
function localizeError(error: ValidationError, query: URLSearchParams): ValidationError {
  const language = getRequestedLanguage(query)
  const messages = Object.entries(language ? PHRASES[language].invalidSetting : {}).flatMap(([field, message]) =>
    error.message.includes(`["${field}"]`) ? [message] : [],
  )
  return messages.length > 0 ? new ValidationError(messages.join(' ')) : error
}

const createResponse = Effect.fnUntraced(function* (
  query: URLSearchParams,
  stored: Effect.Effect<TimerSettings, OperationError>,
) {
  const language = getRequestedLanguage(query) ?? (yield* (yield* Sessions).getLanguage(undefined))
  // The request was valid, so a storage failure is a server error.
  const settings = yield* Effect.mapError(stored, ({ message }) => new HttpError({ status: 500, message }))
  const { intervalSeconds, toastOnPrompt, toastDetail } = settings
  return {
    ok: true,
    intervalSeconds,
    toastOnPrompt,
    toastDetail,
    templates: resolveTemplates(settings, language),
    defaults: DEFAULT_TEMPLATES[language],
    templateKeys: TEMPLATE_KEYS,
  }
})

const getConfig = ({ query }: RouteRequest) => TimerSettingsStore.use((store) => createResponse(query, store.read))

const putConfig = Effect.fnUntraced(function* ({ query, body }: RouteRequest) {
  const store = yield* TimerSettingsStore
  const change = yield* Effect.catchTag(body(SettingsChangeBody), 'ValidationError', (error) =>
    localizeError(error, query),
  )
  return yield* createResponse(query, store.change(change))
})

export const configHandlers = { GET: getConfig, POST: getConfig, PUT: putConfig }
