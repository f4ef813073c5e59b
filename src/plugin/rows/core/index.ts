import type { Context as CordisContext } from '@deepseek-ai/cordis'
import * as Context from 'effect/Context'
import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import * as Feed from './feed-routes.ts'
import * as Tasks from './tasks.ts'
import { Cordis } from '../../cordis/context.ts'
import { runWithServices, SHARED } from '../../cordis/row.ts'
import * as Shared from './shared-services.ts'

export const name = 'longrun'

export const apply = (ctx: CordisContext): Promise<void> =>
  runWithServices(ctx, ['jobs', 'agents'], (host) =>
    Layer.merge(Tasks.layer, Feed.layer).pipe(
      Layer.provideMerge(Shared.layer),
      Layer.build,
      // Without the memo map, a row that is reloaded builds its Layers afresh.
      Effect.map((built) => void host.provide(SHARED, { services: Context.omit(Layer.CurrentMemoMap, Cordis)(built) })),
    ),
  )
