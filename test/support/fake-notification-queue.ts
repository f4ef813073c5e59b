import * as Effect from 'effect/Effect'
import * as Latch from 'effect/Latch'
import * as Layer from 'effect/Layer'
import { NotificationQueue } from '../../src/services/notice/notification-queue.ts'
import { addWhileInScope } from '../../src/services/platform/scoped-member.ts'

/** Records each call. `createFakeAgent` has the real queue. */
export function createFakeNotificationQueue() {
  const hooks = new Set()
  const fake = {
    posted: [],
    withdrawnSources: [],
    suppressedTaskIds: [],
    /** The open `expectWake` registrations, as `{ session, isFinite }`. */
    expectedWakes: new Set(),
    /** Open it to complete `awaitWakingNotice`. */
    wakingNotice: Latch.makeUnsafe(),
    headlessLimitMs: undefined,
    /** What `post` returns. */
    isStored: true,
    statuses: [],
    delivered: [],
    /** Runs the hooks as before a model request, and returns their reminders. */
    step: (step) => Effect.forEach([...hooks], (hook) => hook(step)).pipe(Effect.map((all) => all.filter(Boolean))),
    layer: Layer.succeed(NotificationQueue, {
      post: (notice) => Effect.sync(() => (fake.posted.push(notice), fake.isStored)),
      withdraw: (source) => Effect.sync(() => void fake.withdrawnSources.push(source)),
      suppressEndings: (_, taskIds) => Effect.sync(() => void fake.suppressedTaskIds.push(...taskIds)),
      beforeStep: (hook) => addWhileInScope(hooks, hook),
      expectWake: (session, isFinite) => addWhileInScope(fake.expectedWakes, { session, isFinite }),
      getHeadlessLimitMs: Effect.sync(() => fake.headlessLimitMs),
      awaitWakingNotice: () => fake.wakingNotice.await,
      limitWakes: () => Effect.void,
      setPaused: () => Effect.void,
      statuses: Effect.sync(() => fake.statuses),
      getDelivered: () => Effect.sync(() => fake.delivered),
    }),
  }
  return fake
}
