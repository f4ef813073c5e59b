import type { Context as CordisContext } from '@deepseek-ai/cordis'
import * as Context from 'effect/Context'
import * as Effect from 'effect/Effect'
import type * as Scope from 'effect/Scope'
import { type OperationError, ExternalError } from '../../domain/shared/errors.ts'

/** The Cordis context of the row that is running. */
export class Cordis extends Context.Service<Cordis, CordisContext>()('longrun/Cordis') {}

type Dispose = () => unknown

/** Disposes of a registration with the host when the Scope closes. */
export const registerScoped = (register: () => Dispose): Effect.Effect<void, never, Scope.Scope> =>
  Effect.asVoid(Effect.acquireRelease(Effect.sync(register), (dispose) => Effect.sync(dispose)))

/** Uses a host service whenever it is there. A profile that lacks it, such as headless for `webServer`, goes on. */
export const withHostService = <Service>(
  name: string,
  use: (service: Service) => Dispose,
): Effect.Effect<void, never, Cordis | Scope.Scope> =>
  Cordis.use((ctx) =>
    registerScoped(() => ctx.inject([name], (scoped) => void scoped.effect(() => use(scoped.get(name)))).dispose),
  )

/** DSH's events are not in Cordis's own types, and DSH's packages cannot be imported from a linked install. */
export const onHostEvent = <Args extends Array<unknown>>(
  name: string,
  listener: (...args: Args) => unknown,
): Effect.Effect<void, never, Cordis | Scope.Scope> =>
  Cordis.use((ctx) => registerScoped(() => (ctx.on as (name: string, listener: unknown) => Dispose)(name, listener)))

export const getErrorMessage = (error: unknown): string => (error instanceof Error ? error.message : String(error))

/** A call into the host, which reports failure by throwing. */
export const callHost = <A>(call: () => A): Effect.Effect<A, OperationError> =>
  Effect.try({ try: call, catch: (error) => new ExternalError(getErrorMessage(error)) })

interface Loader {
  entries(): Iterable<{ readonly disabled: boolean; readonly options: { readonly id: string; readonly name: string } }>
}

/** The module name of the profile's row with this id, unless it has none or it is disabled. */
export const findEnabledRow = (ctx: CordisContext, id: string): string | undefined =>
  [...((ctx.get('loader') as Loader | undefined)?.entries() ?? [])].find(
    ({ disabled, options }) => options.id === id && !disabled,
  )?.options.name
