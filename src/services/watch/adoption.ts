import * as Effect from 'effect/Effect'
import * as Fiber from 'effect/Fiber'
import * as FiberSet from 'effect/FiberSet'
import * as Layer from 'effect/Layer'
import * as Stream from 'effect/Stream'
import type { SessionId } from '../../domain/shared/session.ts'
import { HostJobs } from '../host/jobs.ts'
import { Sessions } from '../host/sessions.ts'
import { NotificationQueue } from '../notice/notification-queue.ts'
import { createSteadyClock } from '../platform/steady-clock.ts'
import { logFailure } from './ledger.ts'
import { OutboxRelay } from './outbox-relay.ts'
import { createProviderCommandRunner } from './provider-command.ts'
import { WatchSetup } from './setup.ts'
import { Watches } from './watches.ts'

/** A longer command is writing a file, and is not parsed. */
const MAX_COMMAND_CHARS = 64 * 1024
/** The parser's time grows quadratically with nested substitutions. */
const MAX_SUBSTITUTIONS = 100
const MAX_OUTPUT_CHARS = 256 * 1024
/** `ps` rounds a process's age to seconds. */
const AGE_TOLERANCE_MS = 2000

/** A cheap test that spares almost every shell call the parser. */
const maySubmit = (command: string): boolean =>
  command.length <= MAX_COMMAND_CHARS &&
  /sbatch|bsub|qsub|tmux|nohup|setsid|workflow run/.test(command) &&
  command.split('$(').length <= MAX_SUBSTITUTIONS

interface ShellCall {
  readonly session: SessionId
  readonly command: string
  /** The start of the step that made the call, in steady time. */
  readonly startedAt: number
}

/** Watches the jobs that the agent's shell calls submit or detach. */
export const layer = Layer.effectDiscard(
  Effect.gen(function* () {
    const { settings, providers } = yield* WatchSetup
    if (!settings.adoptSubmissions) return
    const watches = yield* Watches
    const relay = yield* OutboxRelay
    const hostJobs = yield* HostJobs
    const sessions = yield* Sessions
    const clock = yield* createSteadyClock
    const runCommand = yield* createProviderCommandRunner
    const fork = yield* FiberSet.makeRuntime()
    const steps = new Map<SessionId, { readonly startedAt: number; readonly adoptions: Array<Fiber.Fiber<void>> }>()
    // The shell parser is large, so it is loaded by the first call that needs it.
    const loadParsers = yield* Effect.cached(Effect.promise(() => import('../../domain/watch/submission.ts')))

    const findDetachedProcesses = Effect.fnUntraced(function* (
      { session, command, startedAt }: ShellCall,
      output: string,
    ) {
      const { LIST_PROCESSES_SCRIPT, findDetachedLaunches, selectDetachedPids } = yield* loadParsers
      // The sandbox has pids of its own, and kills a call's children when the call ends.
      const isSandboxed = (yield* sessions.getSandboxMode(session)) !== 'danger-full-access'
      const launches = findDetachedLaunches(command, providers).filter(({ provider }) => provider.ssh || !isSandboxed)
      const requests = yield* Effect.forEach(launches, ({ provider, calls }) =>
        runCommand(provider, LIST_PROCESSES_SCRIPT).pipe(
          Effect.map((listing) => {
            const maxAgeMs = clock.now() - startedAt + AGE_TOLERANCE_MS
            const pids = selectDetachedPids(listing, calls, maxAgeMs, command.includes('$!') ? output : '')
            return pids.map((jobId) => ({ jobId, providers: [provider], group: jobId }))
          }),
          Effect.catch((error) => Effect.as(logFailure(Effect.fail(error)), [])),
        ),
      )
      return requests.flat()
    })

    const adopt = Effect.fnUntraced(function* (call: ShellCall, output: string, hasSucceeded: boolean) {
      const { findSubmissions } = yield* loadParsers
      // A detached process is adopted whatever the exit code of the call that started it.
      const requests = [
        ...(hasSucceeded ? findSubmissions(call.command, output, providers) : []),
        ...(yield* findDetachedProcesses(call, output)),
      ]
      if (requests.length === 0) return
      yield* watches.register(requests, { sessionId: call.session, wake: true, adopted: true })
      yield* relay.deliverTo(call.session)
    })

    const adoptWhenEnded = Effect.fnUntraced(function* (call: ShellCall, jobId: string) {
      const source = (yield* hostJobs.all).find(({ id }) => id === jobId)?.output
      if (!source) return
      const { earlier, reads } = yield* source.open
      const { output, hasSucceeded } = yield* Stream.runFold(
        Stream.concat(Stream.make(earlier), reads),
        () => ({ output: '', hasSucceeded: false }),
        (state, { chunks, ending }) => ({
          output: (state.output + chunks.map(({ text }) => text).join('')).slice(-MAX_OUTPUT_CHARS),
          hasSucceeded: ending?.outcome === 'succeeded',
        }),
      )
      yield* adopt(call, output, hasSucceeded)
    }, Effect.scoped)

    yield* sessions.subscribe((event) =>
      Effect.sync(() => {
        if (event.type === 'unloaded') steps.delete(event.session)
        if (event.type !== 'shellReturned' || !maySubmit(event.command)) return
        const { session, command, output, exitCode, jobId } = event
        const step = steps.get(session) ?? { startedAt: clock.now(), adoptions: [] }
        steps.set(session, step)
        const call = { session, command, startedAt: step.startedAt }
        if (jobId !== undefined) fork(logFailure(adoptWhenEnded(call, jobId)))
        // A persistent shell reports no exit code.
        else step.adoptions.push(fork(logFailure(adopt(call, output.slice(-MAX_OUTPUT_CHARS), !exitCode))))
      }),
    )
    // The next request waits for the notice that a job is watched.
    yield* (yield* NotificationQueue).beforeStep(
      Effect.fnUntraced(function* ({ session }) {
        yield* Effect.yieldNow
        const adoptions = steps.get(session)?.adoptions ?? []
        steps.set(session, { startedAt: clock.now(), adoptions: [] })
        yield* Fiber.awaitAll(adoptions)
      }),
    )
  }),
)
