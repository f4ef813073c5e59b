import * as Clock from 'effect/Clock'
import * as Effect from 'effect/Effect'
import * as FiberSet from 'effect/FiberSet'
import { SessionId } from '../../domain/shared/session.ts'
import type { ReleaseReason } from '../../domain/supervisor/release.ts'
import type { CallResult } from '../../services/supervisor/call-notes.ts'
import { onHostEvent, withHostService } from '../cordis/context.ts'
import { SHORT_COMMAND_MS } from './job-table.ts'

const SHELL_TOOL = /^(?:bash|pwsh)$/
/** The host's text gives the call's whole timeout. */
const PROMOTED_TEXT = /\[still running after \d+ms(?=; moved to background job [^\n]*\n[^\n]*$)/

interface ToolCall {
  readonly name: string
  readonly signal: AbortSignal
  readonly agent?: { readonly id: string }
  readonly arguments?: {
    readonly command?: unknown
    readonly job_id?: unknown
    readonly wait?: unknown
    readonly sandbox_permissions?: unknown
  }
}

const isSupervised = ({ name }: ToolCall) => name === 'job_output' || SHELL_TOOL.test(name)

type Content = ReadonlyArray<{ readonly type: string; readonly text?: string }>

interface ToolResult {
  readonly isError?: boolean
  readonly content: Content
  readonly value?: {
    readonly kind?: string
    readonly jobId?: string
    readonly exitCode?: number | null
    readonly stdout?: { readonly text: string }
    readonly stderr?: { readonly text: string }
  }
}

interface Decision {
  readonly kind: string
  readonly content?: Content
}

interface Jobs {
  wait(id: string, timeoutMs: number, caller: unknown, signal?: AbortSignal): Promise<{ readonly status: string }>
}

interface BlockedCallHandlers<R> {
  /** Completes when a call of `session` that waits for the job should return. */
  readonly awaitRelease: (session: SessionId, jobId: string) => Effect.Effect<ReleaseReason, never, R>
  /** Lines to add to a call's result. */
  readonly getNotes: (result: CallResult) => Effect.Effect<ReadonlyArray<string>, never, R>
}

/**
 * Foreground shell calls and `job_output` block in `jobs.wait`. When that returns a job that still runs, the host
 * moves the command to the background. Replacing `wait` is private API: without it, calls block until their timeout.
 */
export const interceptBlockedCalls = Effect.fnUntraced(function* <R>({
  awaitRelease,
  getNotes,
}: BlockedCallHandlers<R>) {
  const run = yield* FiberSet.makeRuntimePromise<R>()
  const clock = yield* Clock.Clock
  const runningCalls = new Set<ToolCall>()
  const releases = new WeakMap<ToolCall, NonNullable<CallResult['release']> & { readonly jobId: string }>()

  yield* onHostEvent('tools/execute', (call: ToolCall, next: () => Promise<unknown>) => {
    if (!isSupervised(call)) return next()
    runningCalls.add(call)
    return next().finally(() => runningCalls.delete(call))
  })

  /** Other plugins' waits are left alone. Calls that run in parallel may share a signal. */
  const findCall = (jobId: string, signal: AbortSignal) =>
    runningCalls
      .values()
      .find((call) => call.signal === signal && (call.name !== 'job_output' || call.arguments?.job_id === jobId))

  yield* withHostService<Record<symbol, Jobs | undefined>>('jobs', (proxy) => {
    const service = proxy[Symbol.for('cordis.original')]
    if (!service) return () => {}
    // oxlint-disable-next-line typescript/unbound-method -- it is called with the caller's own `this`
    const { wait } = service
    const wrapped: typeof wait = async function (this: unknown, jobId, timeoutMs, caller, signal) {
      const call = signal && findCall(jobId, signal)
      if (!call?.agent) return wait.call(this, jobId, timeoutMs, caller, signal)
      const startedAt = clock.monotonicTimeNanosUnsafe()
      // Aborting the call's own signal would kill the command.
      const released = new AbortController()
      const finished = new AbortController()
      const session = SessionId(call.agent.id)
      const startRelease = () =>
        void run(awaitRelease(session, jobId), { signal: finished.signal }).then(
          (reason) => released.abort(reason),
          () => {}, // Interrupted: the wait ended first.
        )
      const timer = setTimeout(startRelease, SHORT_COMMAND_MS)
      try {
        return await wait.call(this, jobId, timeoutMs, caller, AbortSignal.any([call.signal, released.signal]))
      } catch (error) {
        if (call.signal.aborted || !released.signal.aborted) throw error
        const view = await wait.call(this, jobId, 1, caller, call.signal)
        const waitedMs = Number((clock.monotonicTimeNanosUnsafe() - startedAt) / 1_000_000n)
        if (view.status === 'running') releases.set(call, { jobId, reason: released.signal.reason, waitedMs })
        return view
      } finally {
        clearTimeout(timer)
        // The default reason is a DOMException, whose stack trace is costly.
        finished.abort('finished')
      }
    }
    service.wait = wrapped
    return () => {
      // Another plugin may have wrapped ours since, and then ours must stay in its chain.
      if (service.wait === wrapped) service.wait = wait
    }
  })

  yield* onHostEvent(
    'tools/post-execute',
    async (call: ToolCall, result: ToolResult, next: () => Promise<Decision>) => {
      const decision = await next()
      const release = releases.get(call)
      if (decision.kind !== 'accept' || 'value' in decision || result.isError || !isSupervised(call)) return decision
      const isShell = SHELL_TOOL.test(call.name)
      const { kind, jobId, exitCode, stdout, stderr } = result.value ?? {}
      const notes = await run(
        getNotes({
          session: call.agent && !call.arguments?.sandbox_permissions ? SessionId(call.agent.id) : undefined,
          jobId: isShell ? (kind === 'promoted' ? jobId : release?.jobId) : String(call.arguments?.job_id),
          hasWaited: isShell || call.arguments?.wait === true,
          release,
          succeeded:
            isShell && exitCode === 0
              ? { command: String(call.arguments?.command), outputs: [stdout?.text ?? '', stderr?.text ?? ''] }
              : undefined,
        }),
      ).catch(() => []) // Interrupted: the row was unloaded.
      const content = decision.content ?? result.content
      const last = content.at(-1)
      if (notes.length === 0 || last?.text === undefined) return decision
      const text = release ? last.text.replace(PROMOTED_TEXT, `[still running after ${release.waitedMs}ms`) : last.text
      return { ...decision, content: content.with(-1, { ...last, text: [text.trimEnd(), ...notes].join('\n') }) }
    },
  )
})
