// The job-watch row with its real ledger file and clock, over a shell that only prints a given listing.
import * as NodeFileSystem from '@effect/platform-node/NodeFileSystem'
import * as NodePath from '@effect/platform-node/NodePath'
import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import * as ManagedRuntime from 'effect/ManagedRuntime'
import { jobWatch } from '../../src/plugin/rows/watch/tool.ts'
import { Alerts } from '../../src/services/ui/alerts.ts'
import { Home } from '../../src/services/host/home.ts'
import { JsonStores } from '../../src/services/storage/json-store.ts'
import { LogFiles } from '../../src/services/output/log-files.ts'
import { createOutputBuffer } from '../../src/services/output/output-buffer.ts'
import { ProcessTable } from '../../src/services/platform/process-table.ts'
import { Shell } from '../../src/services/platform/shell.ts'
import { TaskRegistry } from '../../src/services/task/task-registry.ts'
import * as Watching from '../../src/services/watch/layer.ts'
import { WatchSetup } from '../../src/services/watch/setup.ts'
import { createFakeHostJobs } from './fake-host-jobs.ts'
import { createFakeNotificationQueue } from './fake-notification-queue.ts'
import { createFakeSessions } from './fake-sessions.ts'

export async function createDiskWatchLayer(statePath, provider, getListing = (_command) => '') {
  const run = ({ command }) => Effect.sync(() => ({ stdout: getListing(String(command)), stderr: '', exitCode: 0 }))
  const dependencies = Layer.mergeAll(
    ...[createFakeSessions(), createFakeNotificationQueue(), createFakeHostJobs()].map((fake) => fake.layer),
    Layer.succeed(Shell, { run }),
    Layer.succeed(Home, { path: (name) => name }),
    Layer.succeed(LogFiles, { source: () => createOutputBuffer().source }),
    Layer.succeed(ProcessTable, {}),
    JsonStores.layer,
    TaskRegistry.layer,
  ).pipe(Layer.provideMerge(Layer.mergeAll(Alerts.layer, NodeFileSystem.layer, NodePath.layer)))
  const config = { statePath, providers: [provider], minPollGapSeconds: 0.001 }
  const runtime = ManagedRuntime.make(
    Watching.layer.pipe(Layer.provideMerge(WatchSetup.layer(config)), Layer.provideMerge(dependencies)),
  )
  await runtime.context()
  return {
    run: (effect) => runtime.runPromise(effect),
    callTool: (args) => runtime.runPromise(jobWatch.run(args, 's1')),
    stop: () => runtime.dispose(),
  }
}
