import type { Context as CordisContext } from '@deepseek-ai/cordis'
import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import { registerRoute } from '../../cordis/route.ts'
import { mountRow, withConfig } from '../../cordis/row.ts'
import { resolveSettings, WebhookConfig } from './config.ts'

export const name = 'longrun-webhook'

const TEST_PATH = '/dsh-longrun/api/webhook/test'

const startRow = Effect.fnUntraced(function* (config: typeof WebhookConfig.Type) {
  const settings = yield* resolveSettings(config)
  if (!settings) return
  // Loaded on demand, since it is off by default and every module adds to DSH's boot.
  const { startWebhook } = yield* Effect.promise(() => import('../../../services/webhook/webhook.ts'))
  const { sendTest } = yield* startWebhook(settings)
  yield* registerRoute(TEST_PATH, { POST: () => sendTest })
})

export const apply = (ctx: CordisContext, config: unknown): Promise<void> =>
  mountRow(
    ctx,
    name,
    withConfig(WebhookConfig, config, (decoded) => Layer.effectDiscard(startRow(decoded))),
  )
