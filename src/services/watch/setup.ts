import * as Context from 'effect/Context'
import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import { homedir } from 'node:os'
import { createConfigAlert } from '../../domain/watch/alerts.ts'
import { AUTOMATIC_PROVIDERS, type Provider, readProviders } from '../../domain/watch/provider.ts'
import { type Settings, type WatchConfig, resolveSettings } from '../../domain/watch/settings.ts'
import { Alerts } from '../ui/alerts.ts'
import { Home } from '../host/home.ts'
import { Environment } from '../platform/environment.ts'
import { isOnPath } from '../platform/program-search.ts'
import { installAskpass } from './askpass.ts'

/** The row's config, resolved against this machine. */
export class WatchSetup extends Context.Service<
  WatchSetup,
  {
    readonly settings: Settings
    readonly providers: ReadonlyArray<Provider>
    /** One message for each error in the config's providers. */
    readonly configErrors: ReadonlyArray<string>
    readonly ledgerPath: string
    /** Distinguishes this host from others that share the ledger. */
    readonly host: number
  }
>()('longrun/WatchSetup') {
  static readonly layer = (config: WatchConfig) =>
    Layer.effect(
      WatchSetup,
      Effect.gen(function* () {
        const alerts = yield* Alerts
        const home = yield* Home
        const { providers, faults } = readProviders(config.providers ?? [])
        const configAlerts = faults.map(createConfigAlert)
        for (const alert of configAlerts)
          yield* Effect.acquireRelease(alerts.raise(alert), () => alerts.clear(alert.key))
        const askpass = providers.some(({ ssh }) => ssh) ? yield* installAskpass : undefined
        const configured = providers.map((provider) => ({ ...provider, askpass }))
        return {
          settings: resolveSettings(config),
          providers: config.providers?.length ? configured : yield* findInstalledProviders,
          configErrors: configAlerts.map(({ message }) => message),
          ledgerPath: config.statePath?.trim().replace(/^~(?=[\\/])/, homedir) || home.path('job-watch.json'),
          host: (yield* Environment).pid,
        }
      }),
    )
}

/** Searches PATH, because an idle row starts no process. */
const findInstalledProviders = Effect.gen(function* () {
  const { platform } = yield* Environment
  // On Windows only `github` runs without a POSIX shell.
  const usable = AUTOMATIC_PROVIDERS.filter(({ id }) => platform !== 'win32' || id === 'github')
  return yield* Effect.filter(usable, ({ lister }) => isOnPath(lister.program!), { concurrency: 'unbounded' })
})
