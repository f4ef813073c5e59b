import * as Layer from 'effect/Layer'
import * as Notice from '../../../services/notice/layer.ts'
import * as Output from '../../../services/output/layer.ts'
import * as Platform from '../../../services/platform/layer.ts'
import { JsonStores } from '../../../services/storage/json-store.ts'
import { WaitRelease } from '../../../services/supervisor/wait-release.ts'
import { TaskRegistry } from '../../../services/task/task-registry.ts'
import { Alerts } from '../../../services/ui/alerts.ts'
import { Features } from '../../../services/ui/features.ts'
import * as Host from '../../host/layer.ts'

/** The services that the core row builds once, for every row. Each may use those below it. */
export const layer = Layer.merge(TaskRegistry.layer, WaitRelease.layer).pipe(
  Layer.provideMerge(Layer.merge(Notice.layer, Output.layer)),
  Layer.provideMerge(JsonStores.layer),
  Layer.provideMerge(Host.layer),
  Layer.provideMerge(Layer.mergeAll(Platform.layer, Alerts.layer, Features.layer)),
)

export type SharedServices = Layer.Success<typeof layer>
