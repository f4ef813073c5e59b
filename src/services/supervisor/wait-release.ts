import * as Context from 'effect/Context'
import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import type * as Scope from 'effect/Scope'
import type { SessionId } from '../../domain/shared/session.ts'
import type { ReleaseReason } from '../../domain/supervisor/release.ts'
import { NotificationQueue } from '../notice/notification-queue.ts'
import { addWhileInScope } from '../platform/scoped-member.ts'

/** Completes when a call of `session` that is blocked on the tasks `taskIds` should return. It may never complete. */
export type ReleaseTrigger = (session: SessionId, taskIds: ReadonlyArray<string>) => Effect.Effect<ReleaseReason>

/** Decides when a blocked call gives control back to the model. Each row adds the reasons that it knows. */
export class WaitRelease extends Context.Service<
  WaitRelease,
  {
    /** Race this with the wait itself. */
    readonly awaitRelease: ReleaseTrigger
    readonly addTrigger: (trigger: ReleaseTrigger) => Effect.Effect<void, never, Scope.Scope>
  }
>()('longrun/WaitRelease') {
  static readonly layer = Layer.effect(
    WaitRelease,
    Effect.map(NotificationQueue, (queue) => {
      const awaitNotice: ReleaseTrigger = (session, taskIds) =>
        Effect.as(queue.awaitWakingNotice(session, taskIds), { type: 'notice' })
      const triggers = new Set([awaitNotice])
      return {
        awaitRelease: (session, taskIds) =>
          Effect.suspend(() => Effect.raceAll([...triggers].map((trigger) => trigger(session, taskIds)))),
        addTrigger: (trigger) => addWhileInScope(triggers, trigger),
      }
    }),
  )
}
