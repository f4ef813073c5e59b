import * as Effect from 'effect/Effect'
import * as FiberSet from 'effect/FiberSet'
import * as Layer from 'effect/Layer'
import { LogFiles } from '../../../services/output/log-files.ts'
import { Monitors } from '../../../services/monitor/monitors.ts'
import { NotificationQueue } from '../../../services/notice/notification-queue.ts'
import { withHostService } from '../../cordis/context.ts'
import { registerPromptSection } from '../../cordis/prompt.ts'
import { registerTool } from '../../cordis/tool.ts'
import type { MonitorConfig } from './config.ts'
import { jobMonitor } from './tool.ts'

// The default sandbox has its own /tmp, and kills whatever a call detaches.
const GUIDANCE =
  'To wait for an error or "ready", use run_in_background, call job_monitor on the job and end your turn. ' +
  'Never sleep or poll. Match failure too. Keep logs in the workspace.'

export const layer = (config: typeof MonitorConfig.Type) =>
  Layer.effectDiscard(
    Effect.gen(function* () {
      const monitors = yield* Monitors
      const fork = yield* FiberSet.makeRuntime()
      yield* (yield* NotificationQueue).limitWakes(config.maxConsecutiveWakes)
      yield* (yield* LogFiles).allowRoots(config.followRoots)
      yield* registerTool(jobMonitor)
      yield* registerPromptSection({ name: 'tool:monitor', orderOffset: 1, text: GUIDANCE })
      // Only a host that stays up can wake stored sessions. A headless run on the same home leaves them alone.
      yield* withHostService('webServer', () => {
        fork(monitors.restoreAll)
        return () => {}
      })
    }),
  ).pipe(Layer.provide(Monitors.layer(config)))
