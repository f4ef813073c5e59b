import * as Context from 'effect/Context'
import * as Effect from 'effect/Effect'
import * as Fiber from 'effect/Fiber'
import * as FiberMap from 'effect/FiberMap'
import { memoize } from 'effect/Function'
import * as Latch from 'effect/Latch'
import * as Layer from 'effect/Layer'
import * as RcMap from 'effect/RcMap'
import type * as Scope from 'effect/Scope'
import type { OutputRead } from '../../domain/shared/chunk.ts'
import { truncateText } from '../../domain/shared/format.ts'
import { type Job, getJobKey, hasEnded, hasOwnLog, listVisibleJobs } from '../../domain/watch/ledger.ts'
import { type LogTarget, findTargetJob, getTargetEnding, listSampledMembers } from '../../domain/watch/log-target.ts'
import { isLocalProvider } from '../../domain/watch/provider.ts'
import { combineMemberFacts } from '../../domain/watch/sweep-facts.ts'
import type { LiveFacts } from '../../domain/watch/views.ts'
import { createMergedSource } from '../output/combine-sources.ts'
import { createOutputBuffer } from '../output/output-buffer.ts'
import type { OutputSource } from '../output/output-source.ts'
import { type OutputView, openOutputView } from '../output/output-view.ts'
import { WatchLedger, logFailure } from './ledger.ts'
import { createLogInputs, mapSourceReads } from './log-inputs.ts'
import { Poller } from './poller.ts'
import { PresetOutput } from './preset-output.ts'
import { RemoteLogs } from './remote-logs.ts'
import { WatchSetup } from './setup.ts'

/** This many logs of the newest running jobs are followed all the time, and any other while someone reads it. */
const MAX_FOLLOWED_LOGS = 64
const IDLE_TIME_TO_LIVE_MS = 60_000
const REFRESH_TIMEOUT_MS = 1500
/** Enough for a traceback where the output cannot be read again, and for an error line where it can. */
const STORED_LINES = { unrepeatable: 40, failed: 10 }
const MAX_STORED_LINE_CHARS = 300

type LogFacts = Pick<LiveFacts, 'output' | 'log'>

/** The rendered output of one job or member. It ends when the job does. */
export interface JobLog {
  readonly source: OutputSource
  readonly view: OutputView
  /** Completes after the first read. */
  readonly awaitLoaded: Effect.Effect<void>
  /** With `isFresh`, it first reads a remote log again if that is due, and measures the job's activity. */
  readonly getFacts: (isFresh: boolean) => Effect.Effect<LogFacts>
}

function createStoredSource(lines: ReadonlyArray<string>): OutputSource {
  const buffer = createOutputBuffer()
  buffer.append({ text: lines.map((line) => `${line}\n`).join(''), channel: 'stdout' })
  return buffer.source
}

const createJobLogs = Effect.gen(function* () {
  const { settings, providers } = yield* WatchSetup
  const ledger = yield* WatchLedger
  const poller = yield* Poller
  const presetOutput = yield* PresetOutput
  const remoteLogs = yield* RemoteLogs
  const openInputs = yield* createLogInputs
  const clock = yield* Effect.clockWith(Effect.succeed)
  /** The open logs, and the target from which `RcMap` is to open one, by log id. */
  const openLogs = new Map<string, JobLog>()
  const requested = new Map<string, { readonly target: LogTarget; readonly job: Job }>()

  const findProvider = (job: Job) => providers.find(({ id }) => id === job.provider)
  const findJob = (target: LogTarget) => findTargetJob(ledger.current(), target)
  const getLogId = memoize((job: Job) => JSON.stringify([getJobKey(job), job.startedAt, job.sessionId, job.logs]))

  function hasOutput(job: Job): boolean {
    const provider = findProvider(job)
    if (provider === undefined || job.seenAt === undefined) return false
    return job.logs ? hasOwnLog(job) : presetOutput.supports(provider)
  }

  const storeLastLines = Effect.fnUntraced(function* (job: Job, view: OutputView) {
    const count = job.logs ? (job.outcome === 'failed' ? STORED_LINES.failed : 0) : STORED_LINES.unrepeatable
    const { lineCount = 0 } = yield* view.facts
    if (job.lastLines || count === 0 || lineCount === 0) return
    const { lines } = yield* view.lines(Math.max(0, lineCount - count), lineCount)
    const stored = lines.map((line) => truncateText(line, MAX_STORED_LINE_CHARS))
    yield* logFailure(ledger.dispatch({ type: 'lastLinesRead', job, lines: stored }))
  })

  const openLog = Effect.fnUntraced(function* (id: string) {
    const { target, job } = requested.get(id)!
    const provider = findProvider(job)!
    const scope = yield* Effect.scope
    const remote = job.logs && remoteLogs.get(provider.id)
    const storedLines = job.logs ? undefined : job.lastLines
    const merged = createMergedSource()
    const view = yield* Effect.orDie(openOutputView(merged.source, { startedAt: job.runStartedAt ?? job.startedAt }))
    const inputs = yield* openInputs(job)
    const preset =
      presetOutput.supports(provider) && !storedLines
        ? yield* presetOutput.open(job, provider, poller.requestPoll(provider.id))
        : undefined
    const presetSource = storedLines ? createStoredSource(storedLines) : preset?.source
    // The files of one job are read in any order, so the view's own time of the last output may be the older one.
    let lastOutputAt: number | undefined
    const recordOutputTime = (read: OutputRead) => {
      const { chunks, writtenAt = clock.currentTimeMillisUnsafe() } = read
      if (chunks.some(({ text }) => text !== '')) lastOutputAt = Math.max(lastOutputAt ?? writtenAt, writtenAt)
      return read
    }
    for (const input of presetSource ? [{ source: presetSource }] : inputs) {
      yield* merged.add({ ...input, source: mapSourceReads(input.source, recordOutputTime) })
    }

    const readAgain = (maxAgeMs: number) =>
      Effect.all([remote?.catchUp(maxAgeMs) ?? Effect.void, preset?.refresh(maxAgeMs) ?? Effect.void, view.catchUp])
    let isLoaded = false
    // Members start all the time, so a sweep's files wait for the next poll's ssh call unless someone needs them.
    const isNeeded = Latch.makeUnsafe(!remote || !target.job.members)
    const loading = yield* Effect.raceFirst(
      Effect.andThen(isNeeded.await, readAgain(Infinity)),
      Latch.isOpen(isNeeded) ? Effect.never : Effect.andThen(inputs[0]!.awaitNextRead, view.catchUp),
    ).pipe(
      Effect.map(() => void (isLoaded = true)),
      Effect.forkScoped,
    )
    const awaitLoaded = Effect.asVoid(Effect.andThen(isNeeded.open, Fiber.await(loading)))
    yield* Effect.forkScoped(
      Effect.gen(function* () {
        const ending = yield* ledger.awaitValue((current) => getTargetEnding(current, target))
        // The poll that found a member's end has read its file too.
        yield* target.index === undefined ? awaitLoaded : Fiber.await(loading)
        if (!hasEnded(job) && target.index === undefined) yield* readAgain(0)
        preset?.end(ending)
        yield* merged.end(ending)
        yield* view.drained
        const ended = findJob(target)
        if (ended && target.index === undefined) yield* storeLastLines(ended, view)
      }),
    )

    const getFacts = Effect.fnUntraced(function* (isFresh: boolean): Effect.fn.Return<LogFacts> {
      const isLive = getTargetEnding(ledger.current(), target) === undefined
      const isLocal = isLocalProvider(provider)
      if (isFresh) {
        yield* isNeeded.open
        const maxAgeMs = isLocal ? 0 : settings.minPollGapMs
        const reading = isLive ? yield* Effect.forkIn(readAgain(maxAgeMs), scope) : loading
        yield* Effect.timeoutOption(Fiber.await(reading), REFRESH_TIMEOUT_MS)
      }
      const facts = yield* view.facts
      if (!isLoaded && !facts.lineCount) return { log: 'loading' }
      const isEmpty = !facts.lineCount && inputs.length > 0
      const isMissing = isEmpty && (yield* Effect.forEach(inputs, (input) => input.isMissing)).every(Boolean)
      // Silence can be claimed only of a log that has just been read.
      const readAgeMs = remote?.getReadAgeMs() ?? (preset?.source && !isLocal ? preset.getReadAgeMs() : 0)
      const isUnobserved =
        (isLive && readAgeMs > 2 * settings.minPollGapMs) ||
        (!facts.lineCount && (facts.readError !== undefined || (!presetSource && inputs.length === 0)))
      const quietSince = presetSource ? undefined : view.quietSince()
      const activity = isLive && preset ? yield* preset.getActivity(isFresh, quietSince) : undefined
      return {
        log: isMissing ? 'missing' : presetSource || inputs.length > 0 ? 'available' : 'none',
        output: {
          ...facts,
          activity,
          ...(isUnobserved ? { lineCount: undefined, lastOutputAt: undefined } : { lastOutputAt }),
        },
      }
    })

    const log: JobLog = { source: merged.source, view, awaitLoaded, getFacts }
    openLogs.set(id, log)
    yield* Effect.addFinalizer(() => Effect.sync(() => [openLogs, requested].forEach((map) => map.delete(id))))
    return log
  })

  const logs = yield* RcMap.make({ lookup: openLog, idleTimeToLive: IDLE_TIME_TO_LIVE_MS })

  /** Returns undefined for a target that has no output, or none yet. */
  const open = (target: LogTarget): Effect.Effect<JobLog | undefined, never, Scope.Scope> =>
    Effect.suspend(() => {
      const job = findJob(target)
      if (!job || !hasOutput(job)) return Effect.undefined
      const id = getLogId(job)
      requested.set(id, { target, job })
      return RcMap.get(logs, id)
    })

  const getLogFacts = Effect.fnUntraced(function* (target: LogTarget, isFresh: boolean): Effect.fn.Return<LogFacts> {
    const job = findJob(target)
    if (!job) return {}
    if (!hasOutput(job)) return { log: !hasEnded(job) && findProvider(job)?.lister.hasLogs ? 'not-started' : 'none' }
    if (isFresh)
      return yield* Effect.scoped(Effect.flatMap(open(target), (log) => log?.getFacts(true) ?? Effect.succeed({})))
    return yield* openLogs.get(getLogId(job))?.getFacts(false) ?? Effect.succeed({ log: 'loading' as const })
  })

  const holders = yield* FiberMap.make<string>()
  yield* ledger.follow(
    Effect.gen(function* () {
      const running = listVisibleJobs(ledger.current()).filter((job) => !hasEnded(job) && hasOutput(job))
      // Output that is no file comes first, because it is lost when its job ends.
      running.sort((a, b) => Number(Boolean(a.logs)) - Number(Boolean(b.logs)) || b.startedAt - a.startedAt)
      const newest = running.slice(0, MAX_FOLLOWED_LOGS)
      const targets = [...newest.map((job) => ({ job })), ...newest.flatMap(listSampledMembers)]
      const followed = new Map(
        targets.slice(0, MAX_FOLLOWED_LOGS).map((target) => [getLogId(findJob(target)!), target]),
      )
      for (const [id] of Array.from(holders)) if (!followed.has(id)) yield* FiberMap.remove(holders, id)
      for (const [id, target] of followed) {
        yield* FiberMap.run(holders, id, Effect.scoped(Effect.andThen(open(target), Effect.never)), {
          onlyIfMissing: true,
        })
      }
    }),
  )

  return {
    open,
    hasOutput,
    /** Without `isFresh`, it reads only logs that are open already. A live array's facts describe its running members. */
    getFacts: Effect.fnUntraced(function* (target: LogTarget, isFresh: boolean): Effect.fn.Return<LogFacts> {
      const job = findJob(target)
      if (!job?.memberLogs || hasEnded(job)) return yield* getLogFacts(target, isFresh)
      const targets = [target, ...listSampledMembers(job)]
      const concurrency = isFresh ? 'unbounded' : 1
      const [shown, ...members] = yield* Effect.forEach(targets, (it) => getLogFacts(it, isFresh), { concurrency })
      const sampled = members.flatMap(({ output }) => output ?? [])
      return { ...shown, output: combineMemberFacts(job, shown?.output ?? {}, sampled) }
    }),
  }
})

/** The screens, progress and activity of watched jobs. */
export class JobLogs extends Context.Service<JobLogs, Effect.Success<typeof createJobLogs>>()('longrun/JobLogs') {
  static readonly layer = Layer.effect(JobLogs, createJobLogs)
}
