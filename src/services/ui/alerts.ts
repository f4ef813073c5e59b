import * as Console from 'effect/Console'
import * as Context from 'effect/Context'
import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import type { Alert } from '../../domain/ui/protocol.ts'

/** Faults that the person must see. They show in the Tasks tab, and once in the host's terminal. */
export class Alerts extends Context.Service<
  Alerts,
  {
    readonly raise: (alert: Alert) => Effect.Effect<void>
    readonly clear: (key: string) => Effect.Effect<void>
    readonly all: Effect.Effect<ReadonlyArray<Alert>>
  }
>()('longrun/Alerts') {
  static readonly layer = Layer.sync(Alerts, () => {
    const alerts = new Map<string, Alert>()
    return {
      raise: (alert) =>
        Effect.suspend(() => {
          const isNew = alerts.get(alert.key)?.message !== alert.message
          alerts.set(alert.key, alert)
          // DSH's own logger prints nothing to the terminal.
          return isNew ? Console.error(`dsh-longrun: ${alert.message}`) : Effect.void
        }),
      clear: (key) => Effect.sync(() => void alerts.delete(key)),
      all: Effect.sync(() => [...alerts.values()]),
    }
  })
}
