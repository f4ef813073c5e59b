import * as Effect from 'effect/Effect'
import * as Latch from 'effect/Latch'
import * as RcRef from 'effect/RcRef'
import { getLineCount } from '../../domain/output/transcript.ts'
import type { Ending } from '../../domain/shared/ending.ts'
import type { TaskRecord } from '../../domain/task/record.ts'
import { isPromptLine } from '../../domain/task/prompt.ts'
import { FORGOTTEN_ENDING, type TmonTask, toEnding, toTaskRecord } from '../../domain/tmon/task.ts'
import { createOutputBuffer } from '../output/output-buffer.ts'
import type { OutputSource } from '../output/output-source.ts'
import { ProcessTable } from '../platform/process-table.ts'
import type { SteadyClock } from '../platform/steady-clock.ts'
import { type ActivityProbe, createActivityProbe } from '../task/activity-probe.ts'
import type { Task } from '../task/task.ts'
import { TmonApi } from './api.ts'
import { createLogReader } from './log-reader.ts'

const POLL_MS = { withReaders: 100, withoutReaders: 1000 }
/** Some endings leave no event in the file, so the API is asked too. During an outage the interval grows. */
const STATUS_INTERVAL_MS = { withReaders: 2000, withoutReaders: 5000, max: 60_000 }
/** tmon's wrapper exits just after its task. If it is a job, the host then starts a turn, which the ending should share. */
const WRAPPER_EXIT_MS = 300

export type TmonLog = Effect.Success<ReturnType<typeof openLog>>

/** One tmon task: its status from the API, and its output from its file. However many use it, one fiber polls both. */
export const openLog = Effect.fnUntraced(function* (initial: TmonTask, clock: SteadyClock, onGrowth: () => void) {
  const api = yield* TmonApi
  const scope = yield* Effect.scope
  const hasEnded = Latch.makeUnsafe()
  const hasReaders = Latch.makeUnsafe()
  let status = initial
  let hasReadStatus = false
  let isForgotten = false
  let statusReadAt = clock.now()
  let stale: TaskRecord['stale']
  let readError: string | undefined
  let endedAt: number | undefined
  let readerCount = 0
  let isFollowed = false

  const buffer = createOutputBuffer(Effect.suspend(() => poll))
  const reader = yield* createLogReader(initial, {
    clock,
    buffer,
    onGrowth,
    onStatus({ ts, ...event }) {
      hasReadStatus = event.status !== 'running'
      if (status.status === 'running')
        status = { ...status, status: event.status, exitCode: event.exitCode, endedAt: ts }
    },
  })
  const { view, transcript } = reader
  const table = yield* ProcessTable
  const probe = createActivityProbe({ table, clock, scope, pid: () => initial.pid ?? undefined, rootIsWrapper: true })

  const getEnding = (): Ending | undefined => toEnding(status) ?? (isForgotten ? FORGOTTEN_ENDING : undefined)
  const setStatus = (latest: TmonTask) => {
    // A response that was in flight while the task ended is out of date.
    if (latest.status !== 'running' || status.status === 'running') status = latest
  }

  /** An outage leaves the last status in place. */
  const refreshStatus = Effect.match(api.findTask(initial.id), {
    onSuccess({ value }) {
      statusReadAt = clock.now()
      stale = undefined
      if (value) setStatus(value)
      else isForgotten = true
    },
    onFailure({ message }) {
      statusReadAt = clock.now()
      if (!stale) buffer.report(message)
      stale = { since: stale?.since ?? clock.toWall(statusReadAt), error: message }
    },
  })

  /** Returns the ending that was known before the read, or that the file holds, so that it never overtakes output. */
  const readOutput = Effect.gen(function* () {
    const known = getEnding()
    yield* Effect.match(reader.readNewEvents, {
      onSuccess: () => void (readError = undefined),
      onFailure({ message }) {
        if (readError === undefined) buffer.report(message)
        readError = message
      },
    })
    return known ?? (hasReadStatus ? getEnding() : undefined)
  })

  function publishEnding(ending: Ending | undefined): void {
    if (!ending || endedAt !== undefined) return
    endedAt = typeof status.endedAt === 'number' ? reader.toSteadyTime(status.endedAt) : clock.now()
    reader.closeView(ending, endedAt)
    buffer.end(ending)
    hasEnded.openUnsafe()
  }

  const poll: Effect.Effect<void> = Effect.map(readOutput, publishEnding)

  const pollUntilEnded = Effect.gen(function* () {
    while (!(yield* readOutput)) {
      yield* Effect.sleep(POLL_MS.withReaders)
      if (readerCount === 0) yield* Effect.timeoutOption(hasReaders.await, POLL_MS.withoutReaders - POLL_MS.withReaders)
      const outageMs = stale ? clock.now() - clock.fromWall(stale.since) : 0
      const usualMs = STATUS_INTERVAL_MS[readerCount > 0 ? 'withReaders' : 'withoutReaders']
      const intervalMs = Math.min(STATUS_INTERVAL_MS.max, Math.max(usualMs, outageMs / 2))
      if (clock.now() - statusReadAt >= intervalMs) yield* refreshStatus
    }
    yield* Effect.sleep(WRAPPER_EXIT_MS)
    yield* poll
  })

  const follower = yield* RcRef.make({
    acquire: Effect.andThen(
      Effect.acquireRelease(
        Effect.sync(() => (isFollowed = true)),
        () => Effect.sync(() => (isFollowed = false)),
      ),
      Effect.forkScoped(pollUntilEnded),
    ),
  })

  const countReader = (change: number) =>
    Effect.sync(() => ((readerCount += change) > 0 ? hasReaders.openUnsafe() : hasReaders.closeUnsafe()))

  const output: OutputSource = {
    open: Effect.gen(function* () {
      yield* poll
      yield* Effect.acquireRelease(countReader(1), () => countReader(-1))
      const subscription = yield* buffer.source.open
      if (endedAt === undefined) yield* RcRef.get(follower)
      return subscription
    }),
  }

  const getPrompt = () => [view.getCursorLine()].find(isPromptLine)

  const getRecord = Effect.fnUntraced(function* (method: keyof ActivityProbe) {
    const shouldPoll = method === 'measureActivity'
    if (shouldPoll) yield* poll
    const quietSince = view.quietSince()
    const measured = getEnding() ? undefined : yield* probe[method](quietSince, yield* view.facts)
    if (measured && shouldPoll) yield* poll
    const activity = view.quietSince() === quietSince && !getEnding() ? measured : undefined
    const prompt = activity?.state === 'idle' ? getPrompt() : undefined
    const ending = getEnding()
    return {
      ...toTaskRecord(status),
      startedAt: clock.toWall(transcript.timeline.startAt),
      ...(ending ? { ending } : stale && { stale }),
      ...(endedAt !== undefined && { endedAt: clock.toWall(endedAt) }),
      ...(readError === undefined ? yield* view.facts : { readError }),
      ...(activity && { activity: prompt ? { ...activity, state: 'prompt', prompt } : activity }),
    } satisfies TaskRecord
  })

  const record = getRecord('measureActivity')
  return {
    task: {
      record,
      lines: reader.getLines,
      timeline: view.timeline,
      output,
      reportProgress: view.reportProgress,
    } satisfies Task,
    cachedRecord: getRecord('getCachedActivity'),
    getStatus: () => status,
    setStatus,
    refreshStatus,
    /** Polls the task until it has ended. */
    followUntilEnded: Effect.scoped(Effect.andThen(RcRef.get(follower), hasEnded.await)),
    isFollowed: () => isFollowed,
    /** Identifies the unfinished last line, if it reads as a prompt. */
    getPromptLineIndex: () => (getPrompt() === undefined ? undefined : getLineCount(transcript)),
    getOffset: reader.getOffset,
    getIndex: reader.getIndex,
  }
})
