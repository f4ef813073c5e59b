import { homedir } from 'node:os'
import { join } from 'node:path'
import type { Context as CordisContext } from '@deepseek-ai/cordis'
import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import { CONFIG_PATH } from '../../../domain/timer/settings.ts'
import { WaitRelease } from '../../../services/supervisor/wait-release.ts'
import { Budgets } from '../../../services/timer/budgets.ts'
import { CommandReplies } from '../../../services/timer/replies.ts'
import { SETTINGS_FILE, TimerSettingsStore } from '../../../services/timer/settings-store.ts'
import { registerCommand } from '../../cordis/command.ts'
import * as Projection from '../../host/projection.ts'
import { registerRoute } from '../../cordis/route.ts'
import { mountRow } from '../../cordis/row.ts'
import { clockTool } from './clock-tool.ts'
import { clockCommand, setTimeCommand } from './commands.ts'
import { configHandlers } from './config-route.ts'
import { announceTimer } from './view.ts'
import { registerTool } from '../../cordis/tool.ts'

export const name = 'longrun-timer'

const register = Effect.gen(function* () {
  yield* registerTool(clockTool)
  yield* registerCommand(setTimeCommand)
  yield* registerCommand(clockCommand)
  yield* registerRoute(CONFIG_PATH, configHandlers)
  yield* announceTimer
  const budgets = yield* Budgets
  yield* (yield* WaitRelease).addTrigger((session) => Effect.as(budgets.awaitDeadline(session), { type: 'deadline' }))
})

export function apply(ctx: CordisContext): Promise<void> {
  const settings = TimerSettingsStore.layer(join(homedir(), '.dsh', ...SETTINGS_FILE))
  const services = Layer.provideMerge(Budgets.layer, Layer.mergeAll(settings, Projection.layer, CommandReplies.layer))
  return mountRow(ctx, name, Layer.provide(Layer.effectDiscard(register), services))
}
