import * as Context from 'effect/Context'
import * as Effect from 'effect/Effect'
import * as Exit from 'effect/Exit'
import * as Layer from 'effect/Layer'
import * as Scope from 'effect/Scope'
import * as Semaphore from 'effect/Semaphore'
import { halveCheckpoints } from '../../domain/tmon/checkpoints.ts'
import type { TmonTask } from '../../domain/tmon/task.ts'
import type { ProcessTable } from '../platform/process-table.ts'
import { createSteadyClock } from '../platform/steady-clock.ts'
import type { TmonApi } from './api.ts'
import { openLog, type TmonLog } from './follower.ts'
import type { TmonStreams } from './streams.ts'

/** Beyond this count, the least recently used log is closed, and is read again when it is next requested. */
export const MAX_OPEN_LOGS = 128
/** A log that was requested more recently than this may still be in use. */
const IN_USE_MS = 5000
/** In addition to the one at the start of each log. */
const MAX_TOTAL_CHECKPOINTS = 512

/** The cache that gives every user of a tmon task the same log. */
export class TmonLogs extends Context.Service<
  TmonLogs,
  /** Also updates the log's status to `status`. */
  { readonly getLog: (status: TmonTask) => Effect.Effect<TmonLog> }
>()('longrun/TmonLogs') {
  static readonly layer = Layer.effect(
    TmonLogs,
    Effect.gen(function* () {
      const services = yield* Effect.context<TmonApi | TmonStreams | ProcessTable>()
      const rowScope = yield* Effect.scope
      const clock = yield* createSteadyClock
      const withLock = (yield* Semaphore.make(1)).withPermits(1)
      const entries = new Map<string, { log: TmonLog; scope: Scope.Closeable; usedAt: number }>()

      function capCheckpoints(): void {
        const indexes = Array.from(entries.values(), ({ log }) => log.getIndex())
        while (indexes.reduce((total, { checkpoints }) => total + checkpoints.length - 1, 0) > MAX_TOTAL_CHECKPOINTS) {
          halveCheckpoints(indexes.reduce((a, b) => (b.checkpoints.length > a.checkpoints.length ? b : a)))
        }
      }

      const openEntry = Effect.fnUntraced(function* (status: TmonTask) {
        const scope = yield* Scope.fork(rowScope)
        return { scope, log: yield* Scope.provide(openLog(status, clock, capCheckpoints), scope) }
      }, Effect.provideContext(services))

      const getLog = Effect.fnUntraced(function* (status: TmonTask) {
        const entry = entries.get(status.id) ?? (yield* openEntry(status))
        entries.delete(status.id)
        entries.set(status.id, { ...entry, usedAt: clock.now() })
        for (const [id, { log, scope, usedAt }] of entries) {
          if (entries.size <= MAX_OPEN_LOGS || clock.now() - usedAt < IN_USE_MS) break
          if (!log.isFollowed() && entries.delete(id)) yield* Scope.close(scope, Exit.void)
        }
        entry.log.setStatus(status)
        return entry.log
      }, withLock)
      return { getLog }
    }),
  )
}
