import * as Context from 'effect/Context'
import * as Effect from 'effect/Effect'
import * as FileSystem from 'effect/FileSystem'
import * as Layer from 'effect/Layer'
import type { SessionId } from '../../domain/shared/session.ts'
import { findPrintedPids, getPidRejectionReason } from '../../domain/watch/pid-check.ts'
import { Sessions } from '../host/sessions.ts'
import { Environment } from '../platform/environment.ts'

const MAX_PIDS_PER_SESSION = 1000

const createPidGuard = Effect.gen(function* () {
  const sessions = yield* Sessions
  const fs = yield* FileSystem.FileSystem
  const { platform } = yield* Environment
  const printedPids = new Map<SessionId, ReadonlyArray<string>>()
  const checkSandboxed = (session: SessionId) =>
    Effect.map(sessions.getSandboxMode(session), (mode) => mode !== 'danger-full-access')

  yield* sessions.subscribe(
    Effect.fnUntraced(function* (event) {
      if (event.type === 'unloaded') printedPids.delete(event.session)
      const pids = event.type === 'shellReturned' ? findPrintedPids(event.command, event.output) : []
      if (pids.length === 0 || !(yield* checkSandboxed(event.session))) return
      printedPids.set(event.session, [...(printedPids.get(event.session) ?? []), ...pids].slice(-MAX_PIDS_PER_SESSION))
    }),
  )

  return {
    /** Why `session` may not watch the local process `pid`, if there is a reason. Only Linux has pid namespaces. */
    getRejectionReason: Effect.fnUntraced(function* (session: SessionId, pid: string) {
      if (platform !== 'linux') return undefined
      return getPidRejectionReason(pid, {
        // The read fails if there is no such process.
        stat: yield* Effect.orElseSucceed(fs.readFileString(`/proc/${pid}/stat`), () => undefined),
        isSandboxed: yield* checkSandboxed(session),
        wasPrintedInSandbox: printedPids.get(session)?.includes(pid) ?? false,
      })
    }),
  }
})

/** Keeps a pid from the sandbox's own pid namespace from being taken for a process of the host. */
export class PidGuard extends Context.Service<PidGuard, Effect.Success<typeof createPidGuard>>()('longrun/PidGuard') {
  static readonly layer = Layer.effect(PidGuard, createPidGuard)
}
