import * as Effect from 'effect/Effect'
import * as Latch from 'effect/Latch'
import * as Semaphore from 'effect/Semaphore'
import type { OutputRead } from '../../domain/shared/chunk.ts'
import { type Job, hasEnded, hasOwnLog } from '../../domain/watch/ledger.ts'
import { type LogTarget, findTargetJob, getTargetEnding } from '../../domain/watch/log-target.ts'
import { getMemberJobs } from '../../domain/watch/members.ts'
import { createMergedSource } from '../output/combine-sources.ts'
import type { OutputSource } from '../output/output-source.ts'
import { JobLogs } from './job-logs.ts'
import { WatchLedger } from './ledger.ts'
import { createLogInputs, mapSourceReads } from './log-inputs.ts'
import { Poller } from './poller.ts'
import { RemoteLogs } from './remote-logs.ts'

/** Each local file needs a few system calls to open. */
const MAX_CONCURRENT_OPENS = 8

const yieldAfterBatch = (count: number) => (count % MAX_CONCURRENT_OPENS === 0 ? Effect.yieldNow : Effect.void)

type ReadFilter = (read: OutputRead) => OutputRead

/** Until `job` has run, the text in its file is an earlier job's, unless it was written after the submission. */
function createEarlierRunFilter(job: Job): ReadFilter {
  let isChecked = hasOwnLog(job)
  return (read) => {
    if (isChecked || read.chunks.length === 0) return read
    isChecked = true
    return (read.writtenAt ?? Infinity) < (job.submittedAt ?? job.startedAt) ? { ...read, chunks: [] } : read
  }
}

/** An outage affects the logs of all members alike, and is passed on once. */
function createErrorFilter(): ReadFilter {
  let previousError: string | undefined
  return (read) => {
    const error = read.readError?.replace(/\d+/g, '0')
    const isRepeat = error !== undefined && error === previousError
    if (error !== undefined || read.chunks.length > 0) previousError = error
    return isRepeat ? { ...read, readError: undefined } : read
  }
}

/**
 * Creates a function that gives all the output of a watched job as one source, for monitors. It adds each log as the
 * provider reports it, so it may be opened before the job is listed, and an array's has every member's log.
 */
export const createJobOutput = Effect.gen(function* () {
  const ledger = yield* WatchLedger
  const poller = yield* Poller
  const logs = yield* JobLogs
  const remoteLogs = yield* RemoteLogs
  const openInputs = yield* createLogInputs

  const open = Effect.fnUntraced(function* (target: LogTarget) {
    const scope = yield* Effect.scope
    const findJob = () => findTargetJob(ledger.current(), target) ?? target.job
    const merged = createMergedSource()
    const filterErrors = createErrorFilter()
    const withOpenPermit = Semaphore.makeUnsafe(MAX_CONCURRENT_OPENS).withPermits(1)
    const followedPaths = new Set<string>()
    const closedPaths = new Set<string>()
    const memberEnds = new Map<number, Latch.Latch>()
    const allOpened = Latch.makeUnsafe(true)
    let openingCount = 0

    /** Follows the log of `job`. A member's is closed once it has been read after the member's end. */
    const followLog = Effect.fnUntraced(function* (job: Job, fromStart: boolean, index: number | undefined) {
      const member = index === undefined ? undefined : job.jobId
      const catchUps: Array<Effect.Effect<void>> = []
      const inputs = yield* openInputs(job, fromStart && hasOwnLog(job))
      const presetLog = job.logs ? undefined : yield* logs.open(target)
      for (const input of presetLog ? [presetLog] : inputs) {
        const filtered = mapSourceReads(mapSourceReads(input.source, createEarlierRunFilter(job)), filterErrors)
        const source: OutputSource = {
          open: Effect.tap(filtered.open, ({ catchUp }) => Effect.sync(() => catchUp && catchUps.push(catchUp))),
        }
        yield* withOpenPermit(Effect.andThen(Effect.yieldNow, merged.add({ ...input, source, member })))
      }
      if (--openingCount === 0) allOpened.openUnsafe()
      if (index === undefined) return yield* Effect.never
      yield* memberEnds.get(index)?.await ?? Effect.void
      yield* Effect.all([...inputs.map((input) => input.awaitNextRead).slice(0, 1), ...catchUps], { discard: true })
    }, Effect.scoped)

    const withFollowLock = Semaphore.makeUnsafe(1).withPermits(1)
    const followNewLogs = Effect.fnUntraced(function* (fromStart: boolean) {
      const job = findJob()
      const units = job.memberLogs ? [...getMemberJobs(job)] : [[undefined, job] as const]
      const withOutput = units.filter(([, unit]) => unit.logs ?? logs.hasOutput(unit))
      let changeCount = 0
      const sharedPaths = new Set(
        job.memberLogs?.flatMap(({ indexes, patterns }) => (/\D/.test(indexes) ? patterns.join('\0') : [])),
      )
      for (const [index, unit] of withOutput) {
        const paths = unit.logs?.join('\0') ?? ''
        if (index !== undefined && hasEnded(unit)) {
          memberEnds.get(index)?.openUnsafe()
          if (memberEnds.delete(index)) yield* yieldAfterBatch(++changeCount)
        }
        // An ended member runs again after a requeue.
        const isRequeued = !hasEnded(unit) && closedPaths.delete(paths)
        if (followedPaths.has(paths) && !isRequeued) continue
        if (index !== undefined && !hasEnded(unit)) memberEnds.set(index, Latch.makeUnsafe())
        followedPaths.add(paths)
        openingCount++
        allOpened.closeUnsafe()
        // A file that members share belongs to none of them.
        const following = followLog(unit, fromStart, sharedPaths.has(paths) ? undefined : index)
        yield* Effect.forkIn(
          Effect.map(following, () => closedPaths.add(paths)),
          scope,
        )
        yield* yieldAfterBatch(++changeCount)
      }
    }, withFollowLock)

    const readRemoteLogs = Effect.fnUntraced(function* (maxAgeMs: number) {
      yield* allOpened.await
      yield* remoteLogs.get(findJob().provider)?.catchUp(maxAgeMs) ?? Effect.void
    })
    const loadLogs = Effect.andThen(followNewLogs(false), readRemoteLogs(Infinity))

    const hadEnded = getTargetEnding(ledger.current(), target) !== undefined
    const followToEnd = Effect.gen(function* () {
      yield* ledger.follow(followNewLogs(true))
      yield* ledger.awaitValue(
        (current) => getTargetEnding(current, target) ?? (findJob().candidates ? undefined : true),
      )
      yield* poller.addFollower(findJob().provider)
      const ending = yield* ledger.awaitValue((current) => getTargetEnding(current, target))
      yield* followNewLogs(true)
      yield* readRemoteLogs(hadEnded ? Infinity : 0)
      const presetLog = findJob().logs ? undefined : yield* logs.open(target)
      yield* presetLog?.view.drained ?? Effect.void
      yield* merged.end(ending)
    }).pipe(Effect.scoped)

    // `earlier` is too small for the logs of all members, so a sweep's earlier output follows as ordinary reads.
    if (findJob().memberLogs) {
      const subscription = yield* merged.source.open
      yield* Effect.forkScoped(Effect.andThen(loadLogs, followToEnd))
      return subscription
    }
    // With the first read made already, `earlier` has it.
    yield* (yield* logs.open(target))?.awaitLoaded ?? Effect.void
    yield* loadLogs
    yield* hadEnded ? followToEnd : Effect.forkScoped(followToEnd)
    return yield* merged.source.open
  })

  return (target: LogTarget): OutputSource => ({ open: open(target) })
})
