import * as Effect from 'effect/Effect'
import * as Schema from 'effect/Schema'
import { ValidationError } from '../../../domain/shared/errors.ts'
import { inferFormat, WEBHOOK_FORMATS } from '../../../domain/webhook/request.ts'
import type { WebhookSettings } from '../../../services/webhook/webhook.ts'

const optional = Schema.optional

/** `optional`, because an environment variable that is not set gives undefined. */
const WebhookOptions = Schema.Struct({
  url: optional(Schema.String),
  format: optional(Schema.Literals(WEBHOOK_FORMATS)),
  secret: optional(Schema.String),
  includeOutput: optional(Schema.Boolean),
})

export const WebhookConfig = Schema.Struct({ webhook: optional(Schema.Union([WebhookOptions, Schema.String])) })

/** Undefined while no URL is set. No error repeats the URL or the secret. */
export const resolveSettings = Effect.fnUntraced(function* ({ webhook = {} }: typeof WebhookConfig.Type) {
  const options = typeof webhook === 'string' ? { url: webhook } : webhook
  if (!options.url?.trim()) return undefined
  const url = URL.parse(options.url)
  if (url?.protocol !== 'https:' && url?.protocol !== 'http:')
    return yield* new ValidationError('Invalid config: webhook.url must be a URL that starts with https:// or http://.')
  const format = options.format ?? inferFormat(url)
  const secret = options.secret?.trim() || undefined
  if (secret && (format === 'slack' || format === 'wecom'))
    return yield* new ValidationError(`Invalid config: the format ${format} takes no webhook.secret.`)
  if (secret && /[^ -~]/.test(secret))
    return yield* new ValidationError('Invalid config: webhook.secret must be one line of ASCII characters.')
  return { url, format, secret, includeOutput: options.includeOutput ?? false } satisfies WebhookSettings
})
