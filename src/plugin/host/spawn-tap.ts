import type { ChildProcess } from 'node:child_process'
import { subscribe, unsubscribe } from 'node:diagnostics_channel'
import type * as Effect from 'effect/Effect'
import type * as Scope from 'effect/Scope'
import { listNamedRedirects, type NamedRedirect } from '../../services/output/named-redirects.ts'
import { type Cordis, withHostService } from '../cordis/context.ts'
import type { Collector } from './stream-tap.ts'

/** DSH puts two assignments before a PowerShell command. */
const POWERSHELL_PREAMBLE = /^\[Console\]::OutputEncoding [^;]*; \$OutputEncoding [^;]*; /

interface SpawnSpec {
  readonly argv: ReadonlyArray<string>
  readonly cwd?: string
  readonly env?: Readonly<Record<string, string | undefined>>
}

interface ProcessHandle {
  readonly pid?: number
  readonly collected?: { readonly stdout?: Collector; readonly stderr?: Collector }
}

export interface Spawn {
  readonly spec: SpawnSpec
  readonly handle: ProcessHandle
  readonly child: ChildProcess | undefined
  readonly namedRedirects: ReadonlyArray<NamedRedirect>
}

interface Subprocess {
  spawn(spec: SpawnSpec): ProcessHandle
}

/** Reports each process that the host starts. Its job records have neither the process nor all of the output. */
export const tapSpawns = (onSpawn: (spawn: Spawn) => void): Effect.Effect<void, never, Cordis | Scope.Scope> =>
  withHostService<Record<symbol, Subprocess>>('subprocess', (proxy) => {
    const service = proxy[Symbol.for('cordis.original')]!
    // oxlint-disable-next-line typescript/unbound-method -- it is called with the caller's own `this`
    const { spawn } = service
    let isTapped = true
    const tapped: typeof spawn = function (this: unknown, spec) {
      const command = spec.argv.at(-1)?.replace(POWERSHELL_PREAMBLE, '') ?? ''
      const namedRedirects = isTapped ? listNamedRedirects(command, spec.cwd) : []
      let child: ChildProcess | undefined
      const recordChild = (message: unknown) => void (child = (message as { process: ChildProcess }).process)
      subscribe('child_process', recordChild)
      try {
        const handle = spawn.call(this, spec)
        if (isTapped) onSpawn({ spec, handle, child, namedRedirects })
        return handle
      } finally {
        unsubscribe('child_process', recordChild)
      }
    }
    service.spawn = tapped
    return () => {
      isTapped = false
      // Another plugin may have wrapped ours since, and then ours must stay in its chain.
      if (service.spawn === tapped) service.spawn = spawn
    }
  })
