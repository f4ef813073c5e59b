import * as Clock from 'effect/Clock'
import * as Context from 'effect/Context'
import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import * as Schema from 'effect/Schema'
import { LEASE_RENEWAL_MS, type LeaseObservation, observeLease } from '../../domain/notice/lease.ts'
import { Home } from '../host/home.ts'
import { Environment } from '../platform/environment.ts'
import { Ids } from '../platform/ids.ts'
import { Signals } from '../platform/signals.ts'
import { createSteadyClock } from '../platform/steady-clock.ts'
import { RecordDirectories } from './record-directory.ts'

const MAX_OBSERVED_HOSTS = 100

export const HostRecord = Schema.Struct({ version: Schema.Literal(1), pid: Schema.Int, renewedAt: Schema.Finite })

/**
 * Divides work between hosts that share a home. A record names its owner by host id, and that lease lasts while the
 * host's process is alive and renews its one file.
 */
export class Leases extends Context.Service<
  Leases,
  {
    /** Starts renewing this host's leases, if it has not yet, and returns the id to store in a record that it owns. */
    readonly acquireHostId: Effect.Effect<string>
    /** Whether `hostId` is another host that is still running. If not, this host may take over its records. */
    readonly isOtherLiveHost: (hostId: string | undefined) => Effect.Effect<boolean>
  }
>()('longrun/Leases') {
  static readonly layer = Layer.effect(
    Leases,
    Effect.gen(function* () {
      const scope = yield* Effect.scope
      const { pid } = yield* Environment
      const { isAlive } = yield* Signals
      const ownId = (yield* Ids).generateId()
      const path = (yield* Home).path('longrun', 'hosts')
      const hosts = (yield* RecordDirectories).open({ path, version: 1, schema: HostRecord })

      const clock = yield* createSteadyClock
      const observations = new Map<string, LeaseObservation>()

      const renewLease = Effect.flatMap(Clock.currentTimeMillis, (renewedAt) =>
        hosts.put(ownId, { version: 1, pid, renewedAt }),
      )

      const isOtherLiveHost = Effect.fnUntraced(function* (hostId: string | undefined) {
        const lease = hostId === undefined || hostId === ownId ? undefined : yield* hosts.get(hostId)
        // In a container, a restarted host gets the same pid.
        if (!hostId || !lease || lease.pid === pid || !isAlive(lease.pid)) return false
        const now = clock.now()
        const observation = observeLease(observations.get(hostId), lease.renewedAt, {
          now,
          wallTime: clock.toWall(now),
        })
        observations.set(hostId, observation)
        if (observations.size > MAX_OBSERVED_HOSTS) observations.delete(observations.keys().next().value!)
        return now < observation.expiresAt
      })

      const keepLease = Effect.gen(function* () {
        for (const hostId of yield* hosts.listKeys) {
          if (hostId !== ownId && !(yield* isOtherLiveHost(hostId))) yield* hosts.remove(hostId)
        }
        yield* Effect.forever(Effect.delay(renewLease, LEASE_RENEWAL_MS))
      }).pipe(Effect.ensuring(hosts.remove(ownId)))

      const start = yield* Effect.cached(Effect.andThen(renewLease, Effect.forkIn(keepLease, scope)))
      // An interruption would be cached too.
      return { acquireHostId: Effect.as(Effect.uninterruptible(start), ownId), isOtherLiveHost }
    }),
  )
}
