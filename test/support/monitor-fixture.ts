import { join } from 'node:path'
import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import { Matchers } from '../../src/services/monitor/matchers.ts'
import { Monitors } from '../../src/services/monitor/monitors.ts'
import * as Output from '../../src/services/output/layer.ts'
import * as Platform from '../../src/services/platform/layer.ts'
import { TaskRegistry } from '../../src/services/task/task-registry.ts'
import { createFakeAgent } from './fake-agents.ts'
import { createFakeHostJobs } from './fake-host-jobs.ts'
import { DEFAULT_SPEC, MONITOR_SETTINGS } from './monitor-simulation.ts'

export const matchersLayer = Layer.provideMerge(
  Matchers.layer(join(import.meta.dirname, '../../src/services/monitor/matcher-child.cts')),
  Platform.layer,
)

/** The real monitors and notification queue, over fake jobs and a fake agent. */
export function createMonitorFixture(agentOptions) {
  const agent = createFakeAgent(new Map(), agentOptions)
  const host = createFakeHostJobs()
  const resolve = (id) =>
    Effect.sync(() => {
      const job = host.jobs.find((job) => job.id === id)
      const record = Effect.sync(() => ({ ...job, lineCount: 0 }))
      const reportProgress = (report) => Effect.sync(() => void (job.reports ??= []).push(report))
      return job && { output: job.output, record, reportProgress }
    })
  const jobsAsTasks = Layer.effectDiscard(TaskRegistry.use((registry) => registry.openProvider({ resolve })))
  return {
    agent,
    host,
    row: Monitors.layer(MONITOR_SETTINGS),
    core: Layer.merge(Output.layer, jobsAsTasks).pipe(
      Layer.provideMerge(Layer.mergeAll(agent.layer, host.layer, TaskRegistry.layer, matchersLayer)),
    ),
    /** `target` is a job, `{ path }` or `{ url }`. */
    start: (target, spec, session = 's1') =>
      Monitors.use((monitors) =>
        monitors.start(session, target.id ? { taskId: target.id } : target, { ...DEFAULT_SPEC, ...spec }),
      ),
  }
}
