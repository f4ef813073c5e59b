import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import * as PubSub from 'effect/PubSub'
import { type Language, detectLanguage, SessionId } from '../../domain/shared/session.ts'
import { type SandboxMode, type SessionEvent, Sessions } from '../../services/host/sessions.ts'
import { subscribeScoped } from '../../services/platform/subscription.ts'
import { Cordis, onHostEvent } from '../cordis/context.ts'
import {
  type AgentRegistry,
  type HostAgent,
  type HostMessage,
  type HostSession,
  isFromPerson,
  type SessionHeader,
} from './shapes.ts'

type LoggedEvent =
  | { type: 'user/message'; data: HostMessage }
  | { type: 'turn/start'; data: { turn: number } }
  | { type: 'turn/end'; data: { turn: number; reason?: { kind: string; reason?: { kind: string } } } }

interface Turn {
  readonly turn: number
  readonly signal: AbortSignal
}

interface ToolCall {
  readonly name: string
  readonly agent?: HostAgent
  readonly arguments?: { readonly command?: unknown }
}

interface ShellValue {
  readonly jobId?: string
  readonly exitCode?: number | null
  readonly output?: string
  readonly stdout?: { readonly text: string }
  readonly stderr?: { readonly text: string }
}

/** 0.1 lists headers, and newer hosts wrap them. */
interface Persistence {
  list(): Promise<ReadonlyArray<SessionHeader | { header: SessionHeader }>>
}

interface Directories {
  get(session: HostSession): string
}

interface SandboxPolicy {
  resolve(request: { session: HostSession | undefined }): { mode: SandboxMode }
}

interface Settings {
  describe(): ReadonlyArray<{ ns: string; value?: { preference?: string } }>
}

const DELETION_CHECK_INTERVAL = '1 hour'

const getSystemLocale = (): string => Intl.DateTimeFormat().resolvedOptions().locale

const getSettingsLocale = (settings: Settings): string =>
  settings.describe().find(({ ns }) => ns === 'locale')?.value?.preference ?? getSystemLocale()

export const layer = Layer.effect(
  Sessions,
  Effect.gen(function* () {
    const ctx = yield* Cordis
    const agents: AgentRegistry = ctx.get('agents')
    const events = yield* PubSub.unbounded<SessionEvent>()
    const publish = (event: SessionEvent) => void PubSub.publishUnsafe(events, event)
    const openTurns = new WeakMap<HostSession, Turn>()
    const languages = new WeakMap<HostSession, Language>()

    yield* onHostEvent('session/event', (host: HostSession, event: LoggedEvent) => {
      const session = SessionId(host.header.id)
      if (event.type === 'turn/start') publish({ type: 'turnStarted', session, turn: event.data.turn })
      else if (event.type === 'turn/end') {
        const { turn, reason } = event.data
        openTurns.delete(host)
        const stoppedByUser = reason?.kind === 'aborted' && reason.reason?.kind === 'user'
        publish({ type: 'turnEnded', session, turn, stoppedByUser })
      } else if (event.type === 'user/message' && isFromPerson(host, event.data)) {
        publish({ type: 'userSpoke', session })
      }
    })
    // Earlier than the log, so that a reminder in the message's own step is in its language.
    yield* onHostEvent('agent/inbox/claimed', ({ agent, message }: { agent: HostAgent; message: HostMessage }) => {
      if (!isFromPerson(agent.session, message)) return
      const language = detectLanguage(message.content.map(({ text }) => text ?? '').join(' '))
      if (language) languages.set(agent.session, language)
    })
    for (const [name, type] of [
      ['agent/created', 'loaded'],
      ['agent/disposed', 'unloaded'],
    ] as const) {
      yield* onHostEvent(name, ({ agent }: { agent: HostAgent }) => publish({ type, session: SessionId(agent.id) }))
    }
    yield* onHostEvent(
      'agent/pre-step',
      ({ agent, turn, signal }: Turn & { agent: HostAgent }, next: () => unknown) => {
        openTurns.set(agent.session, { turn, signal })
        return next()
      },
    )
    yield* onHostEvent('agent/status', ({ agent }: { agent: HostAgent }) => {
      if (agent.status !== 'idle') return
      const session = SessionId(agent.id)
      // On recent Node versions, 0.1 fails to log the end of a turn that is stopped during a model request.
      const open = openTurns.get(agent.session)
      if (open)
        publish({ type: 'turnEnded', session, turn: open.turn, stoppedByUser: open.signal.reason?.kind === 'user' })
      openTurns.delete(agent.session)
      publish({ type: 'idle', session })
    })
    yield* onHostEvent('tools/result', (call: ToolCall, { value }: { value?: ShellValue | string }) => {
      const command = call.arguments?.command
      if (!/^(bash|pwsh)$/.test(call.name) || !call.agent || !value || typeof command !== 'string') return
      // The persistent shell tools of some presets give plain text.
      const { jobId, exitCode, output, stdout, stderr } =
        typeof value === 'string' ? ({ output: value } as ShellValue) : value
      publish({
        type: 'shellReturned',
        session: SessionId(call.agent.id),
        command,
        output: output ?? [stdout?.text, stderr?.text].filter(Boolean).join('\n'),
        exitCode: exitCode ?? undefined,
        jobId,
      })
    })

    let storedIds = new Set<string>()
    let listing: ReturnType<Persistence['list']> | undefined
    /** Fails when the host cannot list its sessions, which must never read as a deletion. */
    const listHeaders = Effect.tryPromise(async () => {
      await ctx.get('loader')?.await()
      // Concurrent callers share one listing, which reads every session's header.
      listing ??= (ctx.get('sessionPersistence') as Persistence).list().finally(() => (listing = undefined))
      const headers = (await listing).map((entry) => ('header' in entry ? entry.header : entry))
      const ids = new Set(headers.map(({ id }) => id))
      for (const id of storedIds)
        if (!ids.has(id) && !agents.get(id)) publish({ type: 'deleted', session: SessionId(id) })
      storedIds = ids
      return headers
    })
    yield* listHeaders.pipe(
      Effect.ignore({ log: 'Warn' }),
      Effect.delay(DELETION_CHECK_INTERVAL),
      Effect.forever,
      Effect.forkScoped,
    )

    const findHeader = (session: SessionId) =>
      Effect.suspend(() => {
        const header = agents.get(session)?.session.header
        return header ? Effect.succeed(header) : Effect.map(listHeaders, (all) => all.find(({ id }) => id === session))
      }).pipe(Effect.tapError(Effect.logWarning))
    const getHeader = (session: SessionId) => Effect.orElseSucceed(findHeader(session), () => undefined)

    // Describing the settings takes about 10 ms, so the answer is kept until they change.
    let locale: string | undefined
    yield* onHostEvent('settings/document-updated', () => void (locale = undefined))
    const getSettingsLanguage = Effect.try(() => (locale ??= getSettingsLocale(ctx.get('settings')))).pipe(
      Effect.orElseSucceed(getSystemLocale),
      Effect.map((name): Language => (name.startsWith('zh') ? 'zh' : 'en')),
    )

    return {
      subscribe: (handle) => subscribeScoped(events, handle),
      getState: Effect.fnUntraced(function* (session) {
        if (!(yield* Effect.orElseSucceed(findHeader(session), () => true))) {
          publish({ type: 'deleted', session })
          return 'deleted'
        }
        if (ctx.get('workspaceRegistry')?.archivedSessionIds.includes(session)) return 'archived'
        return agents.get(session) ? 'loaded' : 'stored'
      }),
      getWorkspace: (session) => Effect.map(getHeader(session), (header) => header?.cwd),
      getWorkingDirectory: (session) =>
        Effect.sync(() => {
          const host = agents.get(session)?.session
          return host && (ctx.get('workingDirectory') as Directories | undefined)?.get(host)
        }),
      getParent: (session) =>
        Effect.map(getHeader(session), (header) =>
          header?.origin === 'subagent' && header.parentSession ? SessionId(header.parentSession) : undefined,
        ),
      getSandboxMode: (session) =>
        Effect.sync(() => {
          const policy: SandboxPolicy | undefined = ctx.get('sandboxPolicy')
          return policy?.resolve({ session: session && agents.get(session)?.session }).mode ?? 'danger-full-access'
        }),
      getLanguage: (session) =>
        Effect.suspend(() => {
          const host = session && agents.get(session)?.session
          const language = host && languages.get(host)
          return language ? Effect.succeed(language) : getSettingsLanguage
        }),
    }
  }),
)
