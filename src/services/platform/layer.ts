import * as NodeFileSystem from '@effect/platform-node/NodeFileSystem'
import * as NodePath from '@effect/platform-node/NodePath'
import * as Layer from 'effect/Layer'
import * as LazySpawner from './lazy-spawner.ts'
import { ProcessTable } from './process-table.ts'
import { Shell } from './shell.ts'

/** The operating system: files, processes and the environment. */
export const layer = ProcessTable.layer.pipe(
  Layer.provideMerge(Shell.layer),
  Layer.provideMerge(LazySpawner.layer),
  Layer.provideMerge(Layer.merge(NodeFileSystem.layer, NodePath.layer)),
)
