import * as Clock from 'effect/Clock'
import * as Effect from 'effect/Effect'
import * as Schema from 'effect/Schema'
import { SessionId } from '../../domain/shared/session.ts'
import { Alerts } from '../ui/alerts.ts'
import { Home } from '../host/home.ts'
import { JsonStores } from '../storage/json-store.ts'

/** Past this many, the oldest task no longer belongs to a session. `tmon_tasks` still has it. */
const MAX_OWNED_TASKS = 500
const ALERT_KEY = 'tmon-owners'

export const Owners = Schema.Struct({
  version: Schema.Literal(1),
  tasks: Schema.Array(Schema.Struct({ id: Schema.String, session: Schema.String, at: Schema.Finite })),
})

/** Stores across restarts which session started which tmon task, oldest first. */
export const openOwnerStore = Effect.gen(function* () {
  const alerts = yield* Alerts
  const store = (yield* JsonStores).open({
    path: (yield* Home).path('longrun', 'tmon-owners.json'),
    version: 1,
    schema: Owners,
    empty: { version: 1, tasks: [] } as typeof Owners.Type,
  })
  const raiseAlert = ({ message }: { readonly message: string }) =>
    alerts.raise({ key: ALERT_KEY, message, messageZh: `无法保存 tmon 任务所属的会话。${message}` })

  const stored = yield* store.read.pipe(
    Effect.map(({ tasks }) => tasks.map(({ id, session }) => ({ id, session: SessionId(session) }))),
    Effect.catch((error) => Effect.as(raiseAlert(error), [])),
  )
  let ids = stored.map(({ id }) => id)

  return {
    /** The owners at start-up. */
    stored,
    hasOwner: (id: string) => ids.includes(id),
    addOwner: Effect.fnUntraced(function* (id: string, session: SessionId) {
      ids = [...ids, id].slice(-MAX_OWNED_TASKS)
      const at = yield* Clock.currentTimeMillis
      yield* store.update((owners) =>
        owners.tasks.some((task) => task.id === id)
          ? owners
          : { ...owners, tasks: [...owners.tasks, { id, session, at }].slice(-MAX_OWNED_TASKS) },
      )
      yield* alerts.clear(ALERT_KEY)
    }, Effect.catch(raiseAlert)),
  }
})
