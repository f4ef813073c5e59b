import * as Effect from 'effect/Effect'
import * as Schema from 'effect/Schema'
import { SessionId } from '../../domain/shared/session.ts'
import type { Plan } from '../../domain/timer/plan.ts'
import { Home } from '../host/home.ts'
import { JsonStores } from '../storage/json-store.ts'
import { Alerts } from '../ui/alerts.ts'

/** Beyond this count, the oldest plan is kept in memory only. */
const MAX_STORED_PLANS = 500
const ALERT_KEY = 'time-budgets'

const Seconds = Schema.Int.check(Schema.isGreaterThan(0))

export const PlanFile = Schema.Struct({
  version: Schema.Literal(1),
  plans: Schema.Array(
    Schema.Struct({ session: Schema.String, every: Seconds, budget: Seconds, overdueEvery: Schema.Natural }),
  ),
})

/** Stores the plans that wait for the user's next turn. A storage failure raises an alert, and nothing else. */
export const openPlanStore = Effect.gen(function* () {
  const alerts = yield* Alerts
  const store = (yield* JsonStores).open({
    path: (yield* Home).path('longrun', 'time-budgets.json'),
    version: 1,
    schema: PlanFile,
    empty: { version: 1, plans: [] } as typeof PlanFile.Type,
  })
  const raiseAlert = ({ message }: { readonly message: string }) =>
    alerts.raise({
      key: ALERT_KEY,
      message: `Time budgets will not survive a restart. ${message}`,
      messageZh: `时间预算在重启后将不会保留。${message}`,
    })

  return {
    readAll: store.read.pipe(
      Effect.map(({ plans }) => plans.map(({ session, ...plan }) => [SessionId(session), plan] as const)),
      Effect.catch((error) => Effect.as(raiseAlert(error), [])),
    ),
    /** `getPlan` is called under the file lock, so that concurrent saves all write the current plan. */
    save: (session: SessionId, getPlan: () => Plan | undefined) =>
      store
        .update((file) => {
          const plan = getPlan()
          const others = file.plans.filter((stored) => stored.session !== session)
          return { ...file, plans: [...others, ...(plan ? [{ session, ...plan }] : [])].slice(-MAX_STORED_PLANS) }
        })
        .pipe(Effect.andThen(alerts.clear(ALERT_KEY)), Effect.catch(raiseAlert)),
  }
})
