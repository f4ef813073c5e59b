import * as Clock from 'effect/Clock'
import * as Context from 'effect/Context'
import * as Effect from 'effect/Effect'
import * as FiberMap from 'effect/FiberMap'
import * as Latch from 'effect/Latch'
import * as Layer from 'effect/Layer'
import type { NoticeCause, NoticeTask } from '../../domain/notice/notice.ts'
import { SessionId } from '../../domain/shared/session.ts'
import { SEARCHED_LINE_COUNT, selectFinalLines } from '../../domain/watch/final-lines.ts'
import { type Job, type OutboxEntry, getJobKey, hasEnded } from '../../domain/watch/ledger.ts'
import { listAwaitedJobs, mayRelayEntry } from '../../domain/watch/outbox.ts'
import { Sessions } from '../host/sessions.ts'
import { NotificationQueue } from '../notice/notification-queue.ts'
import { Signals } from '../platform/signals.ts'
import { createExpectedEndCheck } from '../task/expected-end.ts'
import { TaskRegistry } from '../task/task-registry.ts'
import { JobLogs } from './job-logs.ts'
import { WatchLedger, logFailure } from './ledger.ts'
import { WatchSetup } from './setup.ts'

const LOG_TIMEOUT_MS = 15_000
const RETRY_INTERVAL_MS = 60_000
const MAX_NOTICE_TASKS = 1000

const CAUSES: Partial<Record<OutboxEntry['topic'] & string, NoticeCause>> = {
  end: 'ended',
  failure: 'failure',
  limit: 'time-limit',
  blocked: 'blocked',
  outage: 'outage',
}

const toNoticeTask = (id: string, job: Job | undefined): NoticeTask => ({
  id,
  name: job?.name ?? job?.jobId,
  outcome: job?.outcome,
  exitCode: job?.exitCode,
})

const createOutboxRelay = Effect.gen(function* () {
  const { host } = yield* WatchSetup
  const ledger = yield* WatchLedger
  const logs = yield* JobLogs
  const queue = yield* NotificationQueue
  const sessions = yield* Sessions
  const registry = yield* TaskRegistry
  const checkExpectedEnd = yield* createExpectedEndCheck
  const { isAlive } = yield* Signals
  const relays = yield* FiberMap.make<string>()
  /** For each entry that is being relayed: opens once it is posted, or once this host is found unable to. */
  const firstAttempts = new Map<string, Latch.Latch>()
  /** Entries that the queue has. They stay in the outbox until it has written them to disk. */
  const postedIds = new Set<string>()

  const findJob = (key: string) => ledger.current().jobs.get(key) ?? ledger.getArchivedJob(key)
  const isInOutbox = (id: string) => ledger.current().outbox.some((entry) => entry.id === id)

  const listUnpostedWakes = () => ledger.current().outbox.filter(({ id, wake }) => wake && !postedIds.has(id))

  /** False if all that `session` waits for is open-ended, such as a server in a tmux session. */
  const checkFiniteWait = Effect.fnUntraced(function* (session: string) {
    for (const job of listAwaitedJobs(ledger.current())) {
      if (job.sessionId !== session) continue
      // A job without a task is about to be listed or dropped.
      const task = yield* registry.get(getJobKey(job))
      if (!task || (yield* Effect.flatMap(task.record, checkExpectedEnd))) return true
    }
    return listUnpostedWakes().some(({ sessionId }) => sessionId === session)
  })

  const expectations = yield* FiberMap.make<string>()
  const updateExpectations = Effect.gen(function* () {
    const waiting = new Set([...listAwaitedJobs(ledger.current()), ...listUnpostedWakes()].map((it) => it.sessionId))
    for (const [session] of Array.from(expectations)) {
      if (!waiting.has(session)) yield* FiberMap.remove(expectations, session)
    }
    for (const session of waiting) {
      const expectWake = Effect.andThen(queue.expectWake(SessionId(session), checkFiniteWait(session)), Effect.never)
      yield* FiberMap.run(expectations, session, Effect.scoped(expectWake), { onlyIfMissing: true })
    }
  })

  const readFinalLines = Effect.fnUntraced(
    function* (job: Job) {
      const log = yield* logs.open({ job })
      if (!log) return { quoted: [] }
      yield* hasEnded(job) ? log.view.drained : Effect.andThen(log.awaitLoaded, log.getFacts(true))
      const { lineCount = 0, readError } = yield* log.view.facts
      const { lines } = yield* log.view.lines(Math.max(0, lineCount - SEARCHED_LINE_COUNT), lineCount)
      if (lines.length === 0) return { quoted: [], remark: readError && `Its log is not shown: ${readError}` }
      const { quoted, hasTraceback } = selectFinalLines(lines)
      const finding = hasTraceback && job.outcome !== 'failed' ? ', and they end with a traceback' : ''
      return { quoted, remark: `Those are the last lines of ${getJobKey(job)}${finding}. job_inspect has more.` }
    },
    Effect.scoped,
    Effect.timeoutOrElse({
      duration: LOG_TIMEOUT_MS,
      orElse: () => Effect.succeed({ quoted: [], remark: 'Its log could not be read in time.' }),
    }),
    // The notice must go out without its last lines.
    Effect.catchDefect((defect) => Effect.as(Effect.logError(defect), { quoted: [], remark: undefined })),
  )

  const createNotice = Effect.fnUntraced(function* (entry: OutboxEntry) {
    const { id, sessionId, urgency, topic, wake, headline, quoted, remarks, logOf, jobKeys } = entry
    const job = logOf === undefined ? undefined : findJob(logOf)
    const final = job?.sessionId === sessionId ? yield* readFinalLines(job) : undefined
    const tasks = jobKeys?.slice(0, MAX_NOTICE_TASKS).map((key) => toNoticeTask(key, findJob(key)))
    return {
      session: SessionId(sessionId),
      key: `watch:${id}`,
      // Each kind of event is reported once for a job, so none is noise.
      urgency: urgency === 'ending' ? urgency : ('alert' as const),
      wake,
      cause: topic ? CAUSES[topic] : urgency === 'ending' ? ('ended' as const) : undefined,
      tasks,
      headline,
      quoted: [...quoted, ...(final?.quoted ?? [])],
      remarks: [...(final?.remark ? [final.remark] : []), ...remarks],
    }
  })

  /** Returns whether the queue has stored `entry`. A host without its session leaves it to another. */
  const postEntry = Effect.fnUntraced(function* (entry: OutboxEntry) {
    const isOwnerAlive = entry.host !== undefined && isAlive(entry.host)
    if (!mayRelayEntry(entry, host, isOwnerAlive, yield* Clock.currentTimeMillis)) return false
    if ((yield* sessions.getState(SessionId(entry.sessionId))) === 'deleted') return false
    const notice = yield* createNotice(entry)
    if (!isInOutbox(entry.id)) return false
    const isStored = yield* queue.post(notice)
    postedIds.add(entry.id)
    yield* updateExpectations
    return isStored
  })

  const relayEntry = Effect.fnUntraced(function* (entry: OutboxEntry, firstAttempt: Latch.Latch) {
    yield* Effect.addFinalizer(() =>
      Effect.sync(() => [firstAttempts, postedIds].forEach((ids) => ids.delete(entry.id))),
    )
    while (isInOutbox(entry.id)) {
      const isStored = yield* Effect.ensuring(postEntry(entry), firstAttempt.open)
      if (isStored) yield* logFailure(ledger.dispatch({ type: 'relayed', entryId: entry.id }))
      if (isInOutbox(entry.id)) yield* Effect.sleep(RETRY_INTERVAL_MS)
    }
    yield* firstAttempt.open
  }, Effect.scoped)

  const startRelays = Effect.gen(function* () {
    for (const entry of ledger.current().outbox) {
      if (firstAttempts.has(entry.id)) continue
      const firstAttempt = Latch.makeUnsafe()
      firstAttempts.set(entry.id, firstAttempt)
      yield* FiberMap.run(relays, entry.id, relayEntry(entry, firstAttempt))
    }
  })

  const deliverTo = Effect.fnUntraced(function* (session: SessionId) {
    yield* startRelays
    for (const { id, sessionId } of ledger.current().outbox) {
      if (sessionId === session) yield* firstAttempts.get(id)?.await ?? Effect.void
    }
  })

  yield* ledger.follow(Effect.andThen(updateExpectations, startRelays))
  // An ending that the model's own call has found joins its next step. A moment later it would start another turn.
  yield* queue.beforeStep(({ session }) => deliverTo(session))
  return {
    /** Returns when the session's outbox entries have been posted. */
    deliverTo,
  }
})

/** Posts outbox entries to the notification queue, and declares the wakes that watched jobs promise. */
export class OutboxRelay extends Context.Service<OutboxRelay, Effect.Success<typeof createOutboxRelay>>()(
  'longrun/OutboxRelay',
) {
  static readonly layer = Layer.effect(OutboxRelay, createOutboxRelay)
}
