import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import { HostJobs } from '../../services/host/jobs.ts'
import { Cordis, registerScoped } from '../cordis/context.ts'
import { type JobHooks, createJobTable, type TrackedJob } from './job-table.ts'
import type { AgentRegistry, JobSnapshot } from './shapes.ts'
import { type Spawn, tapSpawns } from './spawn-tap.ts'

type Snapshot = JobSnapshot & { readonly owner?: string }
type JobEvent =
  | { type: 'output'; id: string }
  | { type: 'registered' | 'progress' | 'stopping' | 'settled' | 'removed'; job: Snapshot; cause?: string }

interface Jobs {
  readonly events: { subscribe(filter: { owners: 'all' }, listener: (event: JobEvent) => void): () => void }
  list(caller: string): ReadonlyArray<Snapshot>
  readAt(
    id: string,
    from: number,
    caller: string | undefined,
  ): { chunks: ReadonlyArray<{ text: string; channel?: string; gapBefore?: true }>; next: number; lossy: boolean }
  start(spec: {
    kind: string
    label: string
    owner: string
    outputLimitBytes: number
    run(job: { append(text: string): void }): JobHooks
  }): string
  wait(id: string, timeoutMs: number, caller: string, signal?: AbortSignal): Promise<Snapshot>
  kill(id: string, caller: string | undefined): unknown
}

type Store = Map<string, { id: string }>

/**
 * Runs `start` so that its job has `id`. The registry draws ids at random, and puts a job into its private store
 * before it announces it. Without that store the job keeps the new id.
 */
function startWithId(store: Store | undefined, id: string | undefined, start: () => string): string {
  if (id === undefined || !(store instanceof Map) || store.has(id)) return start()
  store.set = (_, job) => {
    Reflect.deleteProperty(store, 'set')
    return store.set(id, Object.assign(job, { id }))
  }
  try {
    const newId = start()
    return store.has(id) ? id : newId
  } finally {
    Reflect.deleteProperty(store, 'set')
  }
}

/**
 * DSH 0.1.7 and later. The registry keeps only about 64 kB of each 150 ms of a stream, so output is copied from the
 * job's process. Where that cannot be done, it comes from the public `readAt`, with its gaps marked.
 */
export const layer = Layer.effect(
  HostJobs,
  Effect.gen(function* () {
    const ctx = yield* Cordis
    const host: Jobs & { readonly store?: Store } = ctx.get('jobs')
    const offsets = new WeakMap<TrackedJob, number>()
    const table = yield* createJobTable({
      start(owner, { id, kind, label, maxUnreadBytes }, hooks) {
        let write!: (text: string) => void
        const run = (job: { append(text: string): void }) => {
          write = (text) => job.append(text)
          return hooks
        }
        const start = () => host.start({ kind, label, owner, outputLimitBytes: maxUnreadBytes, run })
        return { id: startWithId(host.store, id, start), write }
      },
      wait: (id, timeoutMs, session, signal) => host.wait(id, timeoutMs, session, signal),
      kill: (id, session) => host.kill(id, session),
    })

    // The error of a process that did not start is only in the registry's copy.
    const hasFailedToStart = (job: TrackedJob) => job.pid === undefined && job.buffer?.getLength() === 0

    // Runs inside the host's listener, because the host trims its copy straight after.
    function copyOutput(job: TrackedJob | undefined): void {
      if (!job?.buffer || job.ending || (job.taps && !hasFailedToStart(job))) return
      const { chunks, next, lossy } = host.readAt(job.id, offsets.get(job) ?? 0, job.session)
      offsets.set(job, next)
      let isAfterGap = lossy
      for (const { text, channel, gapBefore } of chunks) {
        isAfterGap ||= gapBefore === true
        if (channel === 'log') continue
        job.buffer.append({ text, channel: channel === 'stderr' ? 'stderr' : 'stdout', gapBefore: isAfterGap })
        isAfterGap = false
      }
    }

    function track(snapshot: Snapshot, cause?: string): void {
      const hasOutput = snapshot.kind !== 'monitor' && snapshot.kind !== 'subagent'
      const job = table.jobs.get(snapshot.id) ?? table.add(snapshot, snapshot.owner, hasOutput)
      job.wasTornDown ||= cause === 'teardown'
      copyOutput(job)
      table.update(job, snapshot)
    }

    yield* registerScoped(() =>
      host.events.subscribe({ owners: 'all' }, (event) => {
        if (event.type === 'output') return copyOutput(table.jobs.get(event.id))
        if (event.type !== 'removed') return track(event.job, event.cause)
        const job = table.jobs.get(event.job.id)
        if (job) table.remove(job)
      }),
    )
    for (const { id } of (ctx.get('agents') as AgentRegistry).list())
      for (const snapshot of host.list(id)) track(snapshot)
    const olderJobs = new WeakSet(table.jobs.values())
    const isAwaitingProcess = (job: TrackedJob) =>
      /^(bash|pwsh)$/.test(job.kind) && !job.ending && !job.taps && !job.pid && !offsets.get(job) && !olderJobs.has(job)

    /** A shell job's label is its command, which its process has at the end of its last argument. */
    function findJob({ spec }: Spawn): TrackedJob | undefined {
      const command = spec.argv.at(-1) ?? ''
      const session = spec.env?.DSH_SESSION_ID
      const candidates = [...table.jobs.values()].filter(
        (job) => isAwaitingProcess(job) && (session ?? job.session) === job.session && command.endsWith(job.label),
      )
      return candidates.find(({ label }) => label === command) ?? candidates[0]
    }

    // The process may start just before its job is registered. No output arrives within a microtask.
    yield* tapSpawns((spawn) =>
      queueMicrotask(() => {
        const job = findJob(spawn)
        table.recordSandbox(spawn)
        if (job) table.attachProcess(job, spawn)
      }),
    )
    return table.service
  }),
)
