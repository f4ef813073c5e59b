import * as Context from 'effect/Context'
import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import * as Ref from 'effect/Ref'
import type * as Scope from 'effect/Scope'
import type { Language } from '../../domain/shared/session.ts'
import type { FeatureViews } from '../../domain/ui/features.ts'
import { addWhileInScope } from '../platform/scoped-member.ts'

/** Which feature rows are loaded, for the browser client. */
export class Features extends Context.Service<
  Features,
  {
    /** The browser asks every second, so `view` must be cheap. */
    readonly announce: (view: Effect.Effect<FeatureViews>) => Effect.Effect<void, never, Scope.Scope>
    readonly views: Effect.Effect<FeatureViews>
    /** The language of the page that was visible last. Text for the user, such as a command's reply, follows it. */
    readonly pageLanguage: Ref.Ref<Language | undefined>
  }
>()('longrun/Features') {
  static readonly layer = Layer.sync(Features, () => {
    const announced = new Set<Effect.Effect<FeatureViews>>()
    return {
      pageLanguage: Ref.makeUnsafe<Language | undefined>(undefined),
      announce: (view) => addWhileInScope(announced, view),
      views: Effect.suspend(() => Effect.all([...announced])).pipe(
        Effect.map((views) => views.reduce((all, view) => ({ ...all, ...view }), {})),
      ),
    }
  })
}
