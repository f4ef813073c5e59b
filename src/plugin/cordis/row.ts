import type { Context as CordisContext } from '@deepseek-ai/cordis'
import * as Cause from 'effect/Cause'
import type * as Context from 'effect/Context'
import * as Effect from 'effect/Effect'
import * as Exit from 'effect/Exit'
import * as Layer from 'effect/Layer'
import type * as Schema from 'effect/Schema'
import * as Scope from 'effect/Scope'
import type { OperationError } from '../../domain/shared/errors.ts'
import { Alerts } from '../../services/ui/alerts.ts'
import { decodeConfig } from './decode.ts'
import { Cordis, findEnabledRow, getErrorMessage } from './context.ts'
import { disableOnConflict } from './plugin-conflicts.ts'
import type { SharedServices } from '../rows/core/shared-services.ts'

/** The Cordis service through which the core row shares its Effect services. */
export const SHARED = 'longrun'

const CORE_ROW_ID = 'longrun'
const MAX_BOOT_DELAY_MS = 10_000

/**
 * Runs `start` whenever the host has all of `services`, in a Scope that closes when one of them or the row goes.
 * They are not in the row's `inject` export, where one that never appears stops all of DSH.
 * The promise holds DSH's boot until the first start, so that the first request has our tools.
 */
export function runWithServices(
  ctx: CordisContext,
  services: ReadonlyArray<string>,
  start: (ctx: CordisContext) => Effect.Effect<void, unknown, Cordis | Scope.Scope>,
): Promise<void> {
  const started = Promise.withResolvers<void>()
  ctx.inject([...services], (scoped) => {
    const scope = Scope.makeUnsafe()
    scoped.effect(() => () => Effect.runPromise(Effect.catchCause(Scope.close(scope, Exit.void), Effect.logError)))
    // A rejection would stop all of DSH too.
    const guardedStart = Effect.catchCause(start(scoped), (cause) =>
      Effect.logError('dsh-longrun could not start', cause),
    )
    return Effect.runPromise(guardedStart.pipe(Effect.provideService(Cordis, scoped), Scope.provide(scope))).then(
      started.resolve,
    )
  })
  if (!findEnabledRow(ctx, CORE_ROW_ID)) return Promise.resolve()
  const timer = setTimeout(started.resolve, MAX_BOOT_DELAY_MS)
  return started.promise.then(() => clearTimeout(timer))
}

/** Builds a feature row whenever the core row is there. One that cannot start tells the user why, and stays off. */
export const mountRow = (
  ctx: CordisContext,
  id: string,
  layer: Layer.Layer<never, OperationError, SharedServices | Cordis>,
): Promise<void> =>
  runWithServices(ctx, [SHARED], (row) => {
    const { services } = row.get(SHARED) as { services: Context.Context<SharedServices> }
    return Effect.gen(function* () {
      const alerts = yield* Alerts
      const key = `row:${id}`
      yield* Effect.addFinalizer(() => alerts.clear(key))
      yield* Effect.catchCause(Layer.build(disableOnConflict(id, layer)), (cause) => {
        const reason = getErrorMessage(Cause.squash(cause))
        return alerts.raise({ key, message: `The row ${id} is off. ${reason}`, messageZh: `${id} 未能启用。${reason}` })
      })
    }).pipe(Effect.provide(services))
  })

/** A row's Layer from its `config`. DSH's own `Config` check is not used, because one typo there stops its boot. */
export const withConfig = <A, Out, E, R>(
  schema: Schema.Codec<A, unknown>,
  config: unknown,
  createLayer: (config: A) => Layer.Layer<Out, E, R>,
): Layer.Layer<Out, E | OperationError, R> => Layer.unwrap(Effect.map(decodeConfig(schema, config), createLayer))
