import { stripVTControlCharacters } from 'node:util'
import * as Deferred from 'effect/Deferred'
import * as Effect from 'effect/Effect'
import * as Latch from 'effect/Latch'
import * as PubSub from 'effect/PubSub'
import * as Stream from 'effect/Stream'
import type { ModelRead } from '../../domain/shared/chunk.ts'
import type { Ending } from '../../domain/shared/ending.ts'
import { SessionId } from '../../domain/shared/session.ts'
import type { HostJob, HostJobEvent, HostJobs, OwnJob, OwnJobSpec } from '../../services/host/jobs.ts'
import { createOutputBuffer, type OutputBuffer } from '../../services/output/output-buffer.ts'
import { subscribeScoped } from '../../services/platform/subscription.ts'
import { callHost, onHostEvent } from '../cordis/context.ts'
import { createFloodLimiter, HISTORY_CHARS, limitEndedHistories } from './output-retention.ts'
import type { JobSnapshot } from './shapes.ts'
import type { Spawn } from './spawn-tap.ts'
import { tapStream } from './stream-tap.ts'

const MAX_TIMER_MS = 2 ** 31 - 1
/** A foreground command that ends sooner and prints less is never published, and so costs its subscribers nothing. */
export const SHORT_COMMAND_MS = 200
const SHORT_COMMAND_CHARS = 16 * 1024

export type TrackedJob = { -readonly [Key in keyof HostJob]: HostJob[Key] } & {
  readonly buffer: OutputBuffer | undefined
  /** Set once the job's process streams are copied into `buffer`. Each function stops one copy. */
  taps?: ReadonlyArray<() => void>
  wasAskedToStop?: boolean
  /** The open scopes of `extendOutput`. */
  extensionCount: number
  readonly isOutputEnded: Latch.Latch
}

export const isLive = ({ status }: JobSnapshot): boolean => status === 'running' || status === 'stopping'

export const isTeardownReason = (reason: string | undefined): boolean =>
  reason === 'owner disposed' || reason === 'jobs service disposed'

/** The host calls any exit `completed`, and any signal `killed`, a crash too. */
function toEnding({ status, detail = '' }: JobSnapshot, wasAskedToStop: boolean): Ending {
  const exit = /^exit code: (-?\d+)(?:; )?/.exec(detail)
  const exitCode = exit ? Number(exit[1]) : undefined
  const rest = detail.slice(exit?.[0].length) || undefined
  if (status === 'killed' && wasAskedToStop) return { outcome: 'cancelled', detail: rest, wasAskedFor: true }
  const isCrash = /^signal: SIG(?!TERM|INT|HUP)/.test(detail)
  if (status === 'killed') return { outcome: isCrash ? 'failed' : 'cancelled', detail: rest }
  return { outcome: status === 'failed' || exitCode ? 'failed' : 'succeeded', exitCode, detail: rest }
}

export interface JobHooks {
  readonly cancel: (reason?: string) => void
  readonly done: Promise<{ readonly status: string; readonly detail: string }>
}

/** What differs between the two generations' registries. */
export interface Registry {
  start(session: SessionId, spec: OwnJobSpec, hooks: JobHooks): { readonly id: string; write: (text: string) => void }
  wait(id: string, timeoutMs: number, session: SessionId, signal?: AbortSignal): Promise<JobSnapshot>
  kill(id: string, session: SessionId | undefined): void
  reserveIds?(ids: ReadonlyArray<string>): void
}

interface ToolCall {
  readonly callId: string
  readonly name: string
  readonly agent?: { readonly id: string }
  readonly arguments?: Readonly<Record<string, unknown>>
}

interface ToolResult {
  readonly content?: ReadonlyArray<{ readonly text?: string }>
}

/** Our copy of the host's job list, which each generation's Layer keeps current. */
export const createJobTable = Effect.fnUntraced(function* (registry: Registry) {
  const jobs = new Map<string, TrackedJob>()
  /** Newest first. */
  let endedBuffers: ReadonlyArray<OutputBuffer> = []
  /** Running shell calls by agent and call id, with the job that each has started. */
  const shellCalls = new Map<string, { readonly call: ToolCall; job?: TrackedJob }>()
  const events = yield* PubSub.unbounded<HostJobEvent>()
  const modelReads = yield* PubSub.unbounded<ModelRead & { readonly id: string }>()
  let hasPrivateTemp: boolean | undefined

  /** Foreground commands that may yet prove short, each with the timer that publishes it. */
  const unpublished = new Map<TrackedJob, NodeJS.Timeout>()

  function publish(type: HostJobEvent['type'], job: TrackedJob): void {
    if (!unpublished.has(job)) PubSub.publishUnsafe(events, { type, job })
  }

  function cancelDeferral(job: TrackedJob): boolean {
    clearTimeout(unpublished.get(job))
    return unpublished.delete(job)
  }

  function publishDeferred(job: TrackedJob): void {
    if (!cancelDeferral(job)) return
    publish('started', job)
    if (job.ending) publish('ended', job)
  }

  const getModelReads = (id: string) => Stream.filter(Stream.fromPubSub(modelReads), (read) => read.id === id)

  function endOutput(job: TrackedJob): void {
    if (!job.ending || job.extensionCount > 0) return
    job.buffer?.end(job.ending)
    job.isOutputEnded.openUnsafe()
  }

  function claimShellCall(job: TrackedJob): void {
    const isSource = ({ agent, arguments: args }: ToolCall) => agent?.id === job.session && args?.command === job.label
    const entry = shellCalls.values().find((candidate) => !candidate.job && isSource(candidate.call))
    if (!entry) return
    const { description, run_in_background } = entry.call.arguments ?? {}
    entry.job = job
    job.description = typeof description === 'string' ? description.trim() || undefined : undefined
    job.isForeground = job.beganInForeground = run_in_background !== true
  }

  function add({ id, kind, label, startedAt }: JobSnapshot, owner: string | undefined, hasOutput: boolean): TrackedJob {
    const isOutputEnded = Latch.makeUnsafe()
    // Redirected output is read to its end after the job has ended.
    const poll: Effect.Effect<void> = Effect.suspend(() => (job.ending ? isOutputEnded.await : Effect.void))
    const buffer = hasOutput ? createOutputBuffer(poll) : undefined
    buffer?.setHistoryLimit(HISTORY_CHARS)
    const job: TrackedJob = {
      id,
      kind,
      label,
      startedAt,
      session: owner === undefined ? undefined : SessionId(owner),
      endedAt: undefined,
      ending: undefined,
      pid: undefined,
      buffer,
      output: buffer && { ...buffer.source, modelReads: getModelReads(id) },
      outputPaths: new Set(),
      extensionCount: 0,
      isOutputEnded,
      extendOutput:
        buffer &&
        Effect.acquireRelease(
          Effect.sync(() => (job.extensionCount++, buffer)),
          () => Effect.sync(() => (job.extensionCount--, endOutput(job))),
        ),
    }
    claimShellCall(job)
    jobs.set(id, job)
    if (job.isForeground) unpublished.set(job, setTimeout(publishDeferred, SHORT_COMMAND_MS, job).unref())
    publish('started', job)
    return job
  }

  /** Only bubblewrap mounts a /tmp. The other Linux sandbox, Landlock, shares the host's. */
  function recordSandbox({ spec: { argv } }: Spawn): void {
    if (argv.includes('--tmpfs')) hasPrivateTemp = true
    else if (argv[0]?.includes('landlock')) hasPrivateTemp = false
  }

  function attachProcess(job: TrackedJob, { handle, child, namedRedirects }: Spawn): void {
    const { buffer } = job
    job.pid = handle.pid ?? child?.pid
    job.namedRedirects = namedRedirects
    if (!buffer || !handle.collected?.stdout) return
    const limitFlood = createFloodLimiter(buffer)
    const append: OutputBuffer['append'] = (chunk) => {
      buffer.append(chunk)
      limitFlood(performance.now())
      if (buffer.getLength() > SHORT_COMMAND_CHARS) publishDeferred(job)
    }
    job.taps = (['stdout', 'stderr'] as const).flatMap((channel) => {
      const collector = handle.collected?.[channel]
      return collector ? [tapStream(collector, channel, { ...buffer, append }, child?.[channel])] : []
    })
  }

  function stopTaps(job: TrackedJob): void {
    for (const stop of job.taps ?? []) stop()
    job.taps &&= []
  }

  function update(job: TrackedJob, snapshot: JobSnapshot): void {
    job.wasAskedToStop ||= snapshot.status === 'stopping'
    if (isLive(snapshot) || job.ending) return
    stopTaps(job)
    job.ending = toEnding(snapshot, job.wasAskedToStop)
    job.endedAt = snapshot.finishedAt
    endOutput(job)
    // The job of a foreground command is removed at once, and must not displace another.
    if (job.buffer && !job.isForeground) endedBuffers = limitEndedHistories([job.buffer, ...endedBuffers])
    publish('ended', job)
  }

  function remove(job: TrackedJob): void {
    jobs.delete(job.id)
    endedBuffers = endedBuffers.filter((buffer) => buffer !== job.buffer)
    publish('removed', job)
    cancelDeferral(job)
  }

  const getCallKey = ({ agent, callId }: ToolCall) => `${agent?.id} ${callId}`
  yield* onHostEvent('tools/pre-execute', (call: ToolCall, next: () => unknown) => {
    if (call.name === 'bash' || call.name === 'pwsh') shellCalls.set(getCallKey(call), { call })
    return next()
  })
  yield* onHostEvent('tools/result', (call: ToolCall, { content = [] }: ToolResult) => {
    const { job } = shellCalls.get(getCallKey(call)) ?? {}
    shellCalls.delete(getCallKey(call))
    if (job?.isForeground && jobs.has(job.id)) {
      job.isForeground = false
      publishDeferred(job)
      publish('promoted', job)
    }
    const read = call.name === 'job_output' ? jobs.get(String(call.arguments?.job_id)) : undefined
    if (!read || read.session !== call.agent?.id) return
    const text = stripVTControlCharacters(content.map((part) => part.text ?? '').join('\n'))
    PubSub.publishUnsafe(modelReads, { id: read.id, offset: read.buffer?.getLength() ?? 0, text })
  })
  yield* Effect.addFinalizer(() => Effect.sync(() => jobs.forEach(stopTaps)))

  // A pending wait keeps the host from announcing the job's end. It rejects when aborted, or when the job is gone.
  const holdWait = (id: string, session: SessionId, signal?: AbortSignal): void =>
    void registry.wait(id, MAX_TIMER_MS, session, signal).then(
      (snapshot) => isLive(snapshot) && holdWait(id, session, signal),
      () => {},
    )

  function startOwnJob(session: SessionId, spec: OwnJobSpec): OwnJob {
    const cancelled = Deferred.makeUnsafe<'kill' | 'teardown'>()
    const done = Promise.withResolvers<Awaited<JobHooks['done']>>()
    const { id, write } = registry.start(session, spec, {
      done: done.promise,
      cancel(reason) {
        Deferred.doneUnsafe(cancelled, Effect.succeed(isTeardownReason(reason) ? 'teardown' : 'kill'))
        done.resolve({ status: 'killed', detail: 'stopped' })
      },
    })
    holdWait(id, session)
    return {
      id,
      modelReads: getModelReads(id),
      write: (text) => Effect.sync(() => write(text)),
      finish: (status, detail) => Effect.sync(() => done.resolve({ status, detail })),
      cancelled: Deferred.await(cancelled),
    }
  }

  const service: HostJobs['Service'] = {
    all: Effect.sync(() => [...jobs.values()].filter((job) => !unpublished.has(job))),
    subscribe: (handle) => subscribeScoped(events, handle),
    start: (session, spec) => callHost(() => startOwnJob(session, spec)),
    reserveIds: (ids) => Effect.sync(() => registry.reserveIds?.(ids)),
    suppressCompletionNotice: (id) =>
      Effect.map(Effect.abortSignal, (signal) => {
        const job = jobs.get(id)
        if (job?.session && !job.ending) holdWait(id, job.session, signal)
      }),
    hasPrivateTemp: Effect.sync(() => hasPrivateTemp),
    kill: (id) => callHost(() => registry.kill(id, jobs.get(id)?.session)),
  }

  return { jobs: jobs as ReadonlyMap<string, TrackedJob>, add, recordSandbox, attachProcess, update, remove, service }
})
