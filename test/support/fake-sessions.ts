import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import * as PubSub from 'effect/PubSub'
import { Sessions } from '../../src/services/host/sessions.ts'
import { subscribeScoped } from '../../src/services/platform/subscription.ts'
import { waitForIdle } from './wait-for-idle.ts'

export function createFakeSessions() {
  const events = Effect.runSync(PubSub.unbounded())
  const states = new Map()
  const service = {
    subscribe: (handle) => subscribeScoped(events, handle),
    getState: (session) => Effect.sync(() => states.get(session) ?? 'loaded'),
    getParent: (session) => Effect.sync(() => fake.parents.get(session)),
    getWorkingDirectory: () => Effect.undefined,
    getWorkspace: () => Effect.sync(() => fake.workspace),
    getSandboxMode: () => Effect.sync(() => fake.sandboxMode),
    getLanguage: () => Effect.sync(() => fake.language),
  }
  const fake = {
    states,
    parents: new Map(),
    workspace: undefined,
    sandboxMode: 'danger-full-access',
    language: 'en',
    publish: (event) => void PubSub.publishUnsafe(events, event),
    emit: (event) => Effect.andThen(PubSub.publish(events, event), waitForIdle),
    layer: Layer.succeed(Sessions, service),
  }
  return fake
}
