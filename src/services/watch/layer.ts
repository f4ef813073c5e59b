import * as Layer from 'effect/Layer'
import * as Adoption from './adoption.ts'
import { JobLogs } from './job-logs.ts'
import { WatchLedger } from './ledger.ts'
import * as OutageAlerts from './outage-alerts.ts'
import { OutboxRelay } from './outbox-relay.ts'
import { PidGuard } from './pid-guard.ts'
import { Poller } from './poller.ts'
import { PresetOutput } from './preset-output.ts'
import { RemoteLogs } from './remote-logs.ts'
import * as TimeLimits from './time-limits.ts'
import { WatchTasks } from './watch-tasks.ts'
import { Watches } from './watches.ts'

/** Everything that watches jobs, given a `WatchSetup`. */
export const layer = Layer.mergeAll(Adoption.layer, WatchTasks.layer, TimeLimits.layer, OutageAlerts.layer).pipe(
  Layer.provideMerge(Layer.mergeAll(OutboxRelay.layer, Watches.layer, PidGuard.layer)),
  Layer.provideMerge(JobLogs.layer),
  Layer.provideMerge(Poller.layer),
  Layer.provideMerge(Layer.merge(RemoteLogs.layer, PresetOutput.layer)),
  Layer.provideMerge(WatchLedger.layer),
)
