import * as Effect from 'effect/Effect'
import * as FiberSet from 'effect/FiberSet'
import * as Layer from 'effect/Layer'
import { ExternalError } from '../../domain/shared/errors.ts'
import { SessionId } from '../../domain/shared/session.ts'
import { type AgentMessage, Agents, type HoldMode } from '../../services/host/agents.ts'
import { Ids } from '../../services/platform/ids.ts'
import { callHost, Cordis, findEnabledRow, getErrorMessage, onHostEvent } from '../cordis/context.ts'
import { type AgentRegistry, type HostAgent, type HostMessage, type HostSession, isFromPerson } from './shapes.ts'

const PLUGIN = 'dsh-longrun'
const HEADLESS_ROW_ID = 'headless-runner'
const MAX_SUMMARY_CHARS = 120

interface Decision {
  readonly kind: 'enter' | 'reject'
  readonly messages: ReadonlyArray<HostMessage>
}

interface Goals {
  get(agent: HostAgent): { readonly phase: string; readonly activation: string } | undefined
}

interface Typert {
  readonly lookups: { get(name: 'agent'): { resolve(id: string): unknown } | undefined }
}

/** Any other shape makes the session unreadable, at once or after an upgrade of DSH. */
function createSource({ header }: HostSession, fullSummary: string) {
  const cut = fullSummary.length > MAX_SUMMARY_CHARS ? `${fullSummary.slice(0, MAX_SUMMARY_CHARS - 1)}…` : fullSummary
  const summary = cut.toWellFormed()
  return header.version >= 4
    ? { kind: `plugin:${PLUGIN}`, form: 'notice', summary }
    : { kind: 'plugin', plugin: PLUGIN, form: 'notice', summary }
}

export const layer = Layer.effect(
  Agents,
  Effect.gen(function* () {
    const ctx = yield* Cordis
    const registry: AgentRegistry = ctx.get('agents')
    const unrecorded = new WeakMap<HostSession, Map<string, (messageId: string) => void>>()
    const ids = yield* Ids
    const isHeadless = findEnabledRow(ctx, HEADLESS_ROW_ID) !== undefined
    const heldTurns = new WeakMap<HostAgent, AbortController>()

    function toHostMessage({ session }: HostAgent, { text, summary, onRecorded }: AgentMessage): HostMessage {
      const id = ids.generateId()
      if (onRecorded) unrecorded.set(session, (unrecorded.get(session) ?? new Map()).set(id, onRecorded))
      const content = [{ type: 'text', text: text.toWellFormed() }]
      return { id, role: 'user', content, source: createSource(session, summary) }
    }

    yield* onHostEvent('session/event', (session: HostSession, event: { type: string; data: HostMessage }) => {
      if (event.type !== 'user/message') return
      unrecorded.get(session)?.get(event.data.id)?.(event.data.id)
      unrecorded.get(session)?.delete(event.data.id)
    })

    function getHoldMode(agent: HostAgent): HoldMode | undefined {
      const { session, inbox } = agent
      if (session.header.origin === 'subagent' || inbox.nextTurn.length + inbox.nextStep.length > 0) return undefined
      if (isHeadless) return 'headless'
      const goal = (ctx.get('goals') as Goals | undefined)?.get(agent)
      return goal?.phase === 'active' && goal.activation === 'armed' ? 'goal' : undefined
    }

    function releaseTurn({ agent }: { agent: HostAgent }): void {
      const controller = heldTurns.get(agent)
      heldTurns.delete(agent)
      controller?.abort()
    }
    yield* onHostEvent('agent/inbox/inserted', releaseTurn)
    yield* onHostEvent('goal/changed', releaseTurn)

    return {
      isHeadless,
      isLoaded: (session) => Effect.sync(() => registry.get(session) !== undefined),
      isBusy: (session) =>
        Effect.sync(() => {
          const agent = registry.get(session)
          if (!agent || heldTurns.has(agent)) return false
          return (
            agent.status === 'running' || agent.inbox.nextTurn.some(({ id }) => unrecorded.get(agent.session)?.has(id))
          )
        }),

      load: (session) =>
        Effect.tryPromise({
          async try() {
            if (registry.get(session)) return
            // A session loaded while DSH is still booting would lack tools.
            await ctx.get('loader')?.await()
            await (ctx.get('typert') as Typert | undefined)?.lookups.get('agent')?.resolve(session)
            if (!registry.get(session)) throw new Error('this profile cannot load a stored session')
          },
          catch: (error) => new ExternalError(getErrorMessage(error)),
        }),

      startTurn: (session, message) =>
        callHost(() => {
          const agent = registry.get(session)
          if (!agent) throw new Error('the session is not loaded')
          agent[heldTurns.has(agent) ? 'steer' : 'followup'](toHostMessage(agent, message))
        }),

      holdTurns: Effect.fnUntraced(
        function* (hold) {
          const fork = yield* FiberSet.makeRuntime()
          yield* onHostEvent('agent/turn-stopping', async (event: { agent: HostAgent; signal: AbortSignal }) => {
            const { agent } = event
            const mode = getHoldMode(agent)
            if (!mode) return
            const controller = new AbortController()
            heldTurns.set(agent, controller)
            // A fault of ours must not fail the user's turn.
            const fiber = fork(Effect.catchDefect(hold(SessionId(agent.id), mode), Effect.logError), {
              signal: AbortSignal.any([event.signal, controller.signal]),
            })
            await new Promise((resolve) => fiber.addObserver(resolve))
            heldTurns.delete(agent)
          })
        },
        Effect.provideService(Cordis, ctx),
      ),

      joinSteps: (getMessages) =>
        onHostEvent(
          'agent/pre-step',
          async (
            { agent, turn, step }: { agent: HostAgent; turn: number; step: number },
            next: () => Promise<Decision>,
          ) => {
            const decision = await next()
            // A turn that opens with no message ends there, and one of ours must not revive it.
            if (decision.kind !== 'enter' || (step === 1 && decision.messages.length === 0)) return decision
            const fromUser = decision.messages.some((message) => isFromPerson(agent.session, message))
            const ours = await Effect.runPromise(
              getMessages({ session: SessionId(agent.id), turn, fromUser }).pipe(
                // A fault of ours must not fail the user's turn.
                Effect.catchCause((cause) => Effect.as(Effect.logError(cause), [])),
              ),
            )
            if (ours.length === 0) return decision
            return { ...decision, messages: [...decision.messages, ...ours.map((one) => toHostMessage(agent, one))] }
          },
        ).pipe(Effect.provideService(Cordis, ctx)),
    }
  }),
)
