import * as Effect from 'effect/Effect'
import { EMPTY_WAKE_RECORD } from '../../domain/notice/delivery.ts'
import { WakeFile, type WakeRecord } from '../../domain/notice/schema.ts'
import type { SessionId } from '../../domain/shared/session.ts'
import { Home } from '../host/home.ts'
import { JsonStores } from '../storage/json-store.ts'
import { Alerts } from '../ui/alerts.ts'

const MAX_SESSIONS = 2000

/** What decides whether a session may be woken. It is stored, so that a restart resets neither Stop nor the budget. */
export const createWakeRecords = Effect.gen(function* () {
  const alerts = yield* Alerts
  const path = (yield* Home).path('longrun', 'wakes.json')
  const empty: typeof WakeFile.Type = { version: 1, sessions: {} }
  const store = (yield* JsonStores).open({ path, version: 1, schema: WakeFile, empty })
  const reportError = ({ message }: { message: string }) => alerts.raise({ key: 'wake-records', message })
  const stored = yield* Effect.catch(store.read, (error) => Effect.as(reportError(error), empty))
  const records = new Map(Object.entries(stored.sessions) as Array<[SessionId, WakeRecord]>)

  return {
    get: (session: SessionId): WakeRecord => records.get(session) ?? EMPTY_WAKE_RECORD,
    listSessions: () => records.keys(),
    /** Takes effect at once; undefined deletes the record. */
    set: (session: SessionId, record: WakeRecord | undefined): boolean =>
      record ? Boolean(records.set(session, record)) : records.delete(session),
    save: (session: SessionId) =>
      store
        .update(({ sessions }) => {
          const others = Object.entries(sessions).filter(([id]) => id !== session)
          const excessCount = others.length + 1 - MAX_SESSIONS
          const kept = others.filter(([, { paused }], index) => paused || index >= excessCount)
          const record = records.get(session)
          return { version: 1, sessions: Object.fromEntries(record ? [...kept, [session, record]] : kept) }
        })
        .pipe(Effect.tapError(reportError), Effect.asVoid),
  }
})
