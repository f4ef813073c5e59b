import type { Context as CordisContext } from '@deepseek-ai/cordis'
import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import { WatchConfig } from '../../../domain/watch/settings.ts'
import * as Watching from '../../../services/watch/layer.ts'
import { WatchSetup } from '../../../services/watch/setup.ts'
import { registerPromptSection, registerSkill } from '../../cordis/prompt.ts'
import { mountRow, withConfig } from '../../cordis/row.ts'
import { registerTool } from '../../cordis/tool.ts'
import { createPromptSection, skill } from './guidance.ts'
import { registerRoutes } from './routes.ts'
import { jobWatch } from './tool.ts'

export const name = 'job-watch'

const registerEndpoints = Effect.gen(function* () {
  const { settings } = yield* WatchSetup
  yield* registerTool(jobWatch)
  yield* registerRoutes
  yield* registerPromptSection(createPromptSection(settings.adoptSubmissions))
  yield* registerSkill(skill)
})

const createLayer = (config: WatchConfig) =>
  Layer.effectDiscard(registerEndpoints).pipe(Layer.provide(Watching.layer), Layer.provide(WatchSetup.layer(config)))

export const apply = (ctx: CordisContext, config: unknown): Promise<void> =>
  mountRow(ctx, name, withConfig(WatchConfig, config, createLayer))
