// The parts of DSH's objects that we rely on, as both generations have them.

export interface HostMessage {
  readonly id: string
  readonly role: 'user'
  readonly content: ReadonlyArray<{ readonly type: string; readonly text?: string }>
  readonly source: { readonly kind: string }
}

export interface SessionHeader {
  readonly id: string
  readonly version: number
  readonly cwd?: string
  readonly origin?: string
  readonly parentSession?: string
}

export interface HostSession {
  readonly header: SessionHeader
}

export interface HostAgent {
  readonly id: string
  readonly status: 'idle' | 'running'
  readonly session: HostSession
  readonly inbox: { readonly nextTurn: ReadonlyArray<HostMessage>; readonly nextStep: ReadonlyArray<HostMessage> }
  followup(message: HostMessage): void
  steer(message: HostMessage): void
}

export interface AgentRegistry {
  get(id: string): HostAgent | undefined
  list(): ReadonlyArray<HostAgent>
}

export interface JobSnapshot {
  readonly id: string
  readonly kind: string
  readonly label: string
  readonly status: 'running' | 'stopping' | 'completed' | 'killed' | 'failed'
  readonly detail?: string
  readonly startedAt: number
  readonly finishedAt?: number
}

/** A subagent's prompt has the source `user` too, but no person wrote it. */
export const isFromPerson = (session: HostSession, message: HostMessage): boolean =>
  message.source.kind === 'user' && session.header.origin !== 'subagent'
