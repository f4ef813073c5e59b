import * as Context from 'effect/Context'
import * as Effect from 'effect/Effect'
import type { FileSystem } from 'effect/FileSystem'
import * as Layer from 'effect/Layer'
import type { Path } from 'effect/Path'
import { ChildProcessSpawner, make } from 'effect/process/ChildProcessSpawner'
import type { Scope } from 'effect/Scope'

/** Node's spawner, loaded at the first command: it adds to every boot of DSH, and most sessions run none. */
export const layer = Layer.effect(
  ChildProcessSpawner,
  Effect.gen(function* () {
    const built = yield* Effect.promise(() => import('@effect/platform-node/NodeChildProcessSpawner')).pipe(
      Effect.flatMap((node) => Layer.build(node.layer)),
      Effect.provide(yield* Effect.context<FileSystem | Path | Scope>()),
      Effect.cached,
    )
    // An interruption would be cached too.
    const spawner = Effect.map(Effect.uninterruptible(built), Context.get(ChildProcessSpawner))
    return make((command) => Effect.flatMap(spawner, (loaded) => loaded.spawn(command)))
  }),
)
