import * as Context from 'effect/Context'
import type * as Effect from 'effect/Effect'
import type * as Scope from 'effect/Scope'
import type { Language, SessionId } from '../../domain/shared/session.ts'

export type SessionEvent = { readonly session: SessionId } & (
  | { readonly type: 'loaded' }
  | { readonly type: 'unloaded' }
  /** DSH has no such event: it is published when `getState` or an hourly listing finds the session gone. */
  | { readonly type: 'deleted' }
  /** A person typed there: never a plugin's notice, injected context or a subagent's prompt. */
  | { readonly type: 'userSpoke' }
  | { readonly type: 'turnStarted'; readonly turn: number }
  | { readonly type: 'turnEnded'; readonly turn: number; readonly stoppedByUser: boolean }
  | { readonly type: 'idle' }
  /** A `bash` or `pwsh` call returned. `jobId` is set when it went on as a background job. */
  | {
      readonly type: 'shellReturned'
      readonly command: string
      readonly output: string
      readonly exitCode: number | undefined
      readonly jobId: string | undefined
    }
)

export type SessionState = 'loaded' | 'stored' | 'archived' | 'deleted'

export type SandboxMode = 'read-only' | 'workspace-write' | 'danger-full-access'

export class Sessions extends Context.Service<
  Sessions,
  {
    /** Events reach each handler in order, soon after they happen. */
    readonly subscribe: (
      handle: (event: SessionEvent) => Effect.Effect<void>,
    ) => Effect.Effect<void, never, Scope.Scope>
    readonly getState: (session: SessionId) => Effect.Effect<SessionState>
    /** For a subagent's session, the one that delegated to it. */
    readonly getParent: (session: SessionId) => Effect.Effect<SessionId | undefined>
    /** The directory in which the session was created. */
    readonly getWorkspace: (session: SessionId) => Effect.Effect<string | undefined>
    /** The base of its relative paths, if it has changed directory. Newer hosts have a tool for that. */
    readonly getWorkingDirectory: (session: SessionId) => Effect.Effect<string | undefined>
    /** The mode of its shell calls. For a session that is not loaded, or for none, it is the host's default. */
    readonly getSandboxMode: (session: SessionId | undefined) => Effect.Effect<SandboxMode>
    /** The language that the user last wrote in there, else that of DSH's settings or the system. */
    readonly getLanguage: (session: SessionId | undefined) => Effect.Effect<Language>
  }
>()('longrun/Sessions') {}
