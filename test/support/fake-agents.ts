import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import { ExternalError } from '../../src/domain/shared/errors.ts'
import { Environment } from '../../src/services/platform/environment.ts'
import { Signals } from '../../src/services/platform/signals.ts'
import { Agents } from '../../src/services/host/agents.ts'
import { Alerts } from '../../src/services/ui/alerts.ts'
import * as NoticeDelivery from '../../src/services/notice/delivery.ts'
import { createFakeSessions } from './fake-sessions.ts'
import { createMemoryStorage } from './memory-storage.ts'
import { waitForIdle } from './wait-for-idle.ts'

/** The real `NotificationQueue` over one session, `s1`, whose agent answers at once. `files` carries stores over a restart. */
export function createFakeAgent(files = new Map(), { isHeadless = false, pid = 1, livePids = [] } = {}) {
  const sessions = createFakeSessions()
  const session = 's1'
  let getMessages
  let holdTurn
  const record = (message) => {
    agent.receivedTexts.push(message.text)
    message.onRecorded?.(`message-${agent.receivedTexts.length}`)
  }
  const agent = {
    sessions,
    files,
    receivedTexts: [],
    wakes: 0,
    failuresLeft: 0,
    dropsLeft: 0,
    loading: Effect.void,
    startTurn: sessions.emit({ type: 'turnStarted', session, turn: 1 }),
    step: (fromUser = false) =>
      Effect.suspend(() => Effect.map(getMessages({ session, turn: 1, fromUser }), (all) => all.forEach(record))),
    /** Returns when the queue lets the turn end. */
    holdTurn: (mode) => Effect.suspend(() => holdTurn(session, mode)),
    endTurn: (stoppedByUser = false) =>
      Effect.andThen(
        sessions.emit({ type: 'turnEnded', session, turn: 1, stoppedByUser }),
        sessions.emit({ type: 'idle', session }),
      ),
    userSpeaks: Effect.suspend(() =>
      Effect.all([
        agent.startTurn,
        agent.step(true),
        sessions.emit({ type: 'userSpoke', session }),
        agent.endTurn(),
        waitForIdle,
      ]),
    ),
    layer: Layer.fresh(NoticeDelivery.layer).pipe(
      Layer.provideMerge(
        Layer.mergeAll(
          sessions.layer,
          Alerts.layer,
          Layer.provide(createMemoryStorage(files), [
            Layer.succeed(Environment, { ...Environment.defaultValue(), pid }),
            Layer.succeed(Signals, { isAlive: (other) => livePids.includes(other) }),
          ]),
          Layer.succeed(Agents, {
            isHeadless,
            isLoaded: (id) => Effect.sync(() => (sessions.states.get(id) ?? 'loaded') === 'loaded'),
            holdTurns: (hold) => Effect.sync(() => void (holdTurn = hold)),
            isBusy: () => Effect.succeed(false),
            load: () => agent.loading,
            joinSteps: (hook) => Effect.sync(() => void (getMessages = hook)),
            startTurn: (id, message) =>
              Effect.suspend(() => {
                if (agent.failuresLeft-- > 0) return Effect.fail(new ExternalError('agent closed'))
                agent.wakes++
                if (agent.dropsLeft-- <= 0) record(message)
                sessions.publish({ type: 'idle', session: id })
                return Effect.void
              }),
          }),
        ),
      ),
    ),
  }
  return agent
}
