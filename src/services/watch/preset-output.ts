import * as Context from 'effect/Context'
import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import * as RcMap from 'effect/RcMap'
import * as Semaphore from 'effect/Semaphore'
import type { Ending } from '../../domain/shared/ending.ts'
import type { Activity } from '../../domain/task/activity.ts'
import { type Job, getJobKey, hasEnded } from '../../domain/watch/ledger.ts'
import type { OutputQuery, OutputRequest, OutputUpdate } from '../../domain/watch/lister.ts'
import { type Provider, isLocalProvider } from '../../domain/watch/provider.ts'
import { type OutputBuffer, createOutputBuffer } from '../output/output-buffer.ts'
import type { OutputSource } from '../output/output-source.ts'
import { Signals } from '../platform/signals.ts'
import { createSteadyClock } from '../platform/steady-clock.ts'
import { createJobActivity } from './job-activity.ts'
import { WatchLedger, logFailure } from './ledger.ts'
import { createProviderCommandRunner } from './provider-command.ts'
import { WatchSetup } from './setup.ts'

/** A local job is checked this often, and more often while it is new, when most crashes happen. */
const INTERVAL_MS = 3000
const STARTUP_INTERVAL_MS = 1000
const STARTUP_MS = 60_000
const MAX_CONCURRENT_READS = 4

interface JobOutput {
  /** Absent if the job's output is in files. `earlier` has the first read. */
  readonly source?: OutputSource
  /** Reads again, unless the last read is newer than `maxAgeMs`. */
  readonly refresh: (maxAgeMs: number) => Effect.Effect<void>
  /** The time since the last successful read. */
  readonly getReadAgeMs: () => number
  /** Stops reading, and ends `source`. */
  readonly end: (ending: Ending) => void
  /** Measures if `isFresh`, else returns a recent result. `quietSince` is in steady time; the default is the last output. */
  readonly getActivity: (isFresh: boolean, quietSince?: number) => Effect.Effect<Activity | undefined>
}

/** The read state of one open job. Times are steady. */
interface Follower {
  readonly getJob: () => Job
  readonly buffer: OutputBuffer
  readonly requestPoll: Effect.Effect<void>
  lastUpdate?: OutputUpdate<unknown>
  readError?: string
  attemptedAt: number
  readAt: number
  lastOutputAt: number
}

function toRequest({ getJob, lastUpdate }: Follower): OutputRequest<unknown> {
  const { jobId, pid, phase } = getJob()
  return { jobId, pid, phase, cursor: lastUpdate?.cursor }
}

const createPresetOutput = Effect.gen(function* () {
  const { settings, providers } = yield* WatchSetup
  const ledger = yield* WatchLedger
  const clock = yield* createSteadyClock
  const signals = yield* Signals
  const runCommand = yield* createProviderCommandRunner
  const openActivity = yield* createJobActivity

  function applyUpdate(follower: Follower, update: OutputUpdate<unknown>): void {
    const { text, gapBefore, writtenAt } = update
    Object.assign(follower, { lastUpdate: update, readAt: clock.now(), readError: undefined })
    if (text === '') return
    follower.lastOutputAt = Math.min(clock.now(), writtenAt === undefined ? Infinity : clock.fromWall(writtenAt))
    follower.buffer.publish({ chunks: [{ text, channel: 'stdout', gapBefore }], writtenAt })
  }

  function reportError(follower: Follower, message: string): void {
    if (follower.readError !== message) follower.buffer.report(`it cannot be read just now (${message})`)
    follower.readError = message
  }

  function createReader(provider: Provider, query: OutputQuery) {
    const followers = new Set<Follower>()

    const readBatch = (batch: ReadonlyArray<Follower>): Effect.Effect<void> =>
      Effect.gen(function* () {
        const requests = batch.map(toRequest)
        for (const follower of batch) follower.attemptedAt = clock.now()
        const stdout = yield* runCommand(provider, query.buildCommand(requests, provider.args ?? []))
        for (const [index, follower] of batch.entries()) applyUpdate(follower, query.parse(stdout, requests[index]!))
        const incomplete = batch.filter(({ lastUpdate }) => lastUpdate?.needsReread)
        if (incomplete.length > 0) yield* readBatch(incomplete)
      }).pipe(
        Effect.catch(({ message }) => Effect.sync(() => batch.forEach((follower) => reportError(follower, message)))),
      )

    const withLock = Semaphore.makeUnsafe(1).withPermits(1)
    /** Reads those of `selected` that were last read `maxAgeMs` or more before this call. */
    const read = Effect.fnUntraced(function* (selected: Iterable<Follower>, maxAgeMs: number) {
      const cutoff = clock.now() - maxAgeMs
      const isReadable = (follower: Follower) => followers.has(follower) && query.isReadable(toRequest(follower))
      yield* withLock(
        Effect.suspend(() => {
          const due = [...selected].filter((follower) => follower.attemptedAt <= cutoff && isReadable(follower))
          if (due.length === 0) return Effect.void
          const batches = query.isBatched ? [[...followers].filter(isReadable)] : due.map((follower) => [follower])
          return Effect.forEach(batches, readBatch, { concurrency: MAX_CONCURRENT_READS, discard: true })
        }),
      )
    })

    const readAndPoll = Effect.gen(function* () {
      const isStarting = ({ getJob }: Follower) => clock.now() - clock.fromWall(getJob().startedAt) < STARTUP_MS
      yield* Effect.sleep(followers.values().some(isStarting) ? STARTUP_INTERVAL_MS : INTERVAL_MS)
      // A read for another caller may have been the one that saw the change.
      const findChanged = () => followers.values().find(({ lastUpdate }) => lastUpdate?.needsPoll)
      const changedEarlier = findChanged()
      yield* read(followers, STARTUP_INTERVAL_MS / 2)
      yield* (findChanged() ?? changedEarlier)?.requestPoll ?? Effect.void
    })
    return { followers, read, readAndPoll }
  }

  const readers = new Map(
    providers.flatMap((provider) =>
      provider.lister.output ? [[provider.id, createReader(provider, provider.lister.output)]] : [],
    ),
  )
  /** One fiber per local provider, while it has an open job. */
  const readLoops = yield* RcMap.make({
    lookup: (providerId: string) => Effect.forkScoped(Effect.forever(logFailure(readers.get(providerId)!.readAndPoll))),
  })

  /** The poll interval grows with a job's age, whereas testing a pid costs nothing. */
  const pollAtExit = Effect.fnUntraced(function* (job: Job, requestPoll: Effect.Effect<void>) {
    if (job.pid === undefined || hasEnded(job)) return
    do yield* Effect.sleep(INTERVAL_MS)
    while (signals.isAlive(job.pid))
    yield* requestPoll
  })

  return {
    supports: ({ lister }: Provider) => lister.output !== undefined || lister.hasProcesses === true,
    /** Reads the output of all open jobs of `provider`. */
    readAfterPoll(provider: Provider) {
      const reader = readers.get(provider.id)
      return reader?.read(reader.followers, settings.minPollGapMs / 2) ?? Effect.void
    },
    /** `requestPoll` runs when the output suggests that the job has ended. */
    open: Effect.fnUntraced(function* (job: Job, provider: Provider, requestPoll: Effect.Effect<void>) {
      let latestJob = job
      function getJob(): Job {
        const stored = ledger.current().jobs.get(getJobKey(job))
        return (latestJob = stored?.startedAt === job.startedAt ? stored : latestJob)
      }
      const follower: Follower = {
        getJob,
        // With a `pollProducer`, the end of a merged source waits for the last read to be consumed.
        buffer: createOutputBuffer(Effect.void),
        requestPoll,
        attemptedAt: -Infinity,
        readAt: -Infinity,
        lastOutputAt: clock.fromWall(job.startedAt),
      }
      const getActivity = yield* openActivity(provider, getJob, () => follower.lastUpdate?.prompt)
      const reader = readers.get(provider.id)
      const refresh = (maxAgeMs: number) => reader?.read([follower], maxAgeMs) ?? Effect.void
      reader?.followers.add(follower)
      yield* Effect.addFinalizer(() => Effect.sync(() => reader?.followers.delete(follower)))
      if (isLocalProvider(provider)) {
        yield* reader ? RcMap.get(readLoops, provider.id) : Effect.forkScoped(pollAtExit(job, requestPoll))
      }
      yield* refresh(0)
      const output: JobOutput = {
        source: reader && follower.buffer.source,
        refresh,
        getReadAgeMs: () => clock.now() - follower.readAt,
        end(ending) {
          reader?.followers.delete(follower)
          follower.buffer.end(ending)
        },
        getActivity: (isFresh, quietSince = follower.lastOutputAt) => getActivity(isFresh, quietSince),
      }
      return output
    }),
  }
})

/** The output and activity of jobs whose preset reads them with a command: a tmux pane, a pod's log, a CI step. */
export class PresetOutput extends Context.Service<PresetOutput, Effect.Success<typeof createPresetOutput>>()(
  'longrun/PresetOutput',
) {
  static readonly layer = Layer.effect(PresetOutput, createPresetOutput)
}
