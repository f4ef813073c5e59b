import * as Effect from 'effect/Effect'
import { ExternalError } from '../../domain/shared/errors.ts'
import { describeFailure } from '../../domain/watch/command-result.ts'
import { getProviderState } from '../../domain/watch/ledger.ts'
import type { Command } from '../../domain/watch/lister.ts'
import type { Provider } from '../../domain/watch/provider.ts'
import { buildInvocation, stripLoginOutput } from '../../domain/watch/remote.ts'
import { Shell } from '../platform/shell.ts'
import { WatchLedger } from './ledger.ts'
import { WatchSetup } from './setup.ts'

/**
 * Creates a function that runs a command on a provider's host and returns its stdout. A refused login is recorded,
 * and no further login is attempted until the poller clears it.
 */
export const createProviderCommandRunner = Effect.gen(function* () {
  const { settings } = yield* WatchSetup
  const ledger = yield* WatchLedger
  const shell = yield* Shell

  return Effect.fnUntraced(function* (provider: Provider, command: Command) {
    const { refusal } = getProviderState(ledger.current(), provider.id)
    if (refusal !== undefined) return yield* new ExternalError(refusal)
    const request = { ...buildInvocation(provider, command), timeoutMs: settings.commandTimeoutMs }
    const result = stripLoginOutput(provider, yield* shell.run(request))
    if (result.failure === undefined && result.exitCode === 0) return result.stdout
    const { error = '', cause } = describeFailure(result)
    if (cause === 'login') {
      yield* ledger.dispatch({ type: 'loginRefused', providerId: provider.id, error })
    }
    return yield* new ExternalError(error)
  })
})
