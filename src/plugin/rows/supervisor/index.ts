import type { Context as CordisContext } from '@deepseek-ai/cordis'
import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import { getCallNotes } from '../../../services/supervisor/call-notes.ts'
import { awaitCallRelease } from '../../../services/supervisor/call-release.ts'
import { reportHangs } from '../../../services/supervisor/hang-detector.ts'
import { releaseIdleWaits } from '../../../services/supervisor/idle-release.ts'
import { superviseJobEndings } from '../../../services/supervisor/job-endings.ts'
import { mountRow, withConfig } from '../../cordis/row.ts'
import { interceptBlockedCalls } from '../../host/blocked-calls.ts'
import type { SharedServices } from '../core/shared-services.ts'
import { SupervisorConfig } from './config.ts'

export const name = 'longrun-supervisor'

const startSupervisor = Effect.fnUntraced(function* (config: typeof SupervisorConfig.Type) {
  yield* superviseJobEndings
  if (config.reportHangs) yield* reportHangs(config.hangSeconds * 1000)
  if (config.releaseCalls) yield* releaseIdleWaits(config.releaseIdleSeconds * 1000)
  yield* interceptBlockedCalls<SharedServices>({
    awaitRelease: config.releaseCalls ? awaitCallRelease : () => Effect.never,
    getNotes: getCallNotes,
  })
})

export const apply = (ctx: CordisContext, config: unknown): Promise<void> =>
  mountRow(
    ctx,
    name,
    withConfig(SupervisorConfig, config, (decoded) => Layer.effectDiscard(startSupervisor(decoded))),
  )
