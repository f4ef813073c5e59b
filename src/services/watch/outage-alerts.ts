import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import { createOutageAlerts } from '../../domain/watch/alerts.ts'
import { Alerts } from '../ui/alerts.ts'
import { WatchLedger } from './ledger.ts'
import { WatchSetup } from './setup.ts'

/** Shows the user which providers are not answering. */
export const layer = Layer.effectDiscard(
  Effect.gen(function* () {
    const { providers } = yield* WatchSetup
    const ledger = yield* WatchLedger
    const alerts = yield* Alerts
    let raisedKeys: ReadonlyArray<string> = []

    const showOutages = Effect.fnUntraced(function* (outages: ReturnType<typeof createOutageAlerts>) {
      const keys = outages.map(({ key }) => key)
      for (const key of raisedKeys) if (!keys.includes(key)) yield* alerts.clear(key)
      raisedKeys = keys
      for (const outage of outages) yield* alerts.raise(outage)
    })

    yield* Effect.addFinalizer(() => showOutages([]))
    yield* ledger.follow(Effect.suspend(() => showOutages(createOutageAlerts(ledger.current(), providers))))
  }),
)
