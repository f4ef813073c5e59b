import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import { addUnread, createUnread, takeUnread } from '../../domain/output/unread.ts'
import { HostJobs } from '../../services/host/jobs.ts'
import { Cordis, registerScoped } from '../cordis/context.ts'
import { type JobHooks, createJobTable, isTeardownReason, type TrackedJob } from './job-table.ts'
import type { AgentRegistry, HostAgent, JobSnapshot } from './shapes.ts'
import { type Spawn, tapSpawns } from './spawn-tap.ts'

type Snapshot = JobSnapshot & { readonly ownerSession?: string }

interface Jobs {
  onJobsChanged(listener: (owner: HostAgent | undefined) => void): () => void
  list(caller: HostAgent | undefined): ReadonlyArray<Snapshot>
  start(spec: { kind: string; label: string; owner: HostAgent; run(): JobHooks & { readOutput(): string } }): string
  wait(id: string, timeoutMs: number, caller: HostAgent | undefined, signal?: AbortSignal): Promise<Snapshot>
  kill(id: string, caller: HostAgent | undefined): unknown
}

/** Private state. Without it, ids are not reused, and a teardown reads as a kill. */
interface PrivateJobs {
  readonly counters?: Map<string, number>
  readonly store?: Map<string, { cancel: JobHooks['cancel'] }>
}

/** DSH 0.1.0: the registry has only a consuming read, so output is copied from the process below it. */
export const layer = Layer.effect(
  HostJobs,
  Effect.gen(function* () {
    const ctx = yield* Cordis
    const host: Jobs = ctx.get('jobs')
    const agents: AgentRegistry = ctx.get('agents')
    const { counters, store } = host as PrivateJobs

    /** Raises the counter of the id's kind to the id's number, and returns the number. */
    function reserveId(id: string): number | undefined {
      const [, kind, digits] = /^(.+)-(\d{1,9})$/.exec(id) ?? []
      if (kind === undefined) return undefined
      counters?.set(kind, Math.max(counters.get(kind) ?? 0, Number(digits)))
      return Number(digits)
    }

    const table = yield* createJobTable({
      start(session, { id, kind, label, maxUnreadBytes }, hooks) {
        const owner = agents.get(session)
        if (!owner) throw new Error('the session is not loaded')
        const unread = createUnread()
        const run = () => ({ ...hooks, readOutput: () => takeUnread(unread) })
        const number = id === undefined || store?.has(id) !== false ? undefined : reserveId(id)
        const lastNumber = counters?.get(kind) ?? 0
        if (number !== undefined) counters?.set(kind, number - 1)
        try {
          return {
            id: host.start({ kind, label, owner, run }),
            write: (text) => addUnread(unread, text, maxUnreadBytes),
          }
        } finally {
          reserveId(`${kind}-${lastNumber}`)
        }
      },
      wait: (id, timeoutMs, session, signal) => host.wait(id, timeoutMs, agents.get(session), signal),
      kill: (id, session) => host.kill(id, session && agents.get(session)),
      reserveIds: (ids) => ids.forEach(reserveId),
    })

    // A job is registered in the same synchronous run as its process starts, which is what pairs them.
    let lastSpawn: Spawn | undefined
    yield* tapSpawns((spawn) => {
      table.recordSandbox(spawn)
      lastSpawn = spawn
      queueMicrotask(() => (lastSpawn = undefined))
    })

    /** Only the reason that the host passes to `cancel` distinguishes a teardown from a kill. */
    function detectTeardown(job: TrackedJob): void {
      const record = store?.get(job.id)
      if (!record) return
      const { cancel } = record
      record.cancel = (reason) => {
        job.wasTornDown = isTeardownReason(reason)
        cancel(reason)
      }
    }

    function add(snapshot: Snapshot): TrackedJob {
      const spawn = lastSpawn
      lastSpawn = undefined
      const job = table.add(snapshot, snapshot.ownerSession, spawn?.handle.collected?.stdout !== undefined)
      if (spawn) table.attachProcess(job, spawn)
      detectTeardown(job)
      return job
    }

    function refresh(owner: HostAgent | undefined): void {
      const listedIds = new Set<string>()
      for (const snapshot of host.list(owner)) {
        listedIds.add(snapshot.id)
        table.update(table.jobs.get(snapshot.id) ?? add(snapshot), snapshot)
      }
      for (const job of table.jobs.values()) if (job.session === owner?.id && !listedIds.has(job.id)) table.remove(job)
    }

    yield* registerScoped(() => host.onJobsChanged(refresh))
    agents.list().forEach(refresh)
    return table.service
  }),
)
