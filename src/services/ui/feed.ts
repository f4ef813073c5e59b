import * as Clock from 'effect/Clock'
import * as Context from 'effect/Context'
import * as Effect from 'effect/Effect'
import * as Fiber from 'effect/Fiber'
import * as Layer from 'effect/Layer'
import * as Ref from 'effect/Ref'
import { type OperationError, ValidationError } from '../../domain/shared/errors.ts'
import { SessionId } from '../../domain/shared/session.ts'
import { createChangeLog, getChangesSince, recordEntries, serializeValue } from '../../domain/ui/change-log.ts'
import type { Action, ActionReply, Entry, FeedReply, TaskDetail } from '../../domain/ui/protocol.ts'
import { NotificationQueue } from '../notice/notification-queue.ts'
import { TaskRegistry } from '../task/task-registry.ts'
import { Alerts } from './alerts.ts'
import { Features } from './features.ts'
import { createTaskEntryLister, readTaskDetail } from './task-entries.ts'

interface FeedQuery {
  readonly since?: string
  /** The task whose screen the page shows, its session, and the stamp of the page's copy. */
  readonly task?: string
  readonly session?: string
  readonly seen?: string
  /** Sent by a visible page. */
  readonly language?: string
}

const MAX_CLAIMS = 1000
const MAX_PENDING_READS = 8
const ENTRIES_PER_YIELD = 1000
/** A task that is slow to read must not delay the marks and cards in the same reply. */
const DETAIL_TIMEOUT_MS = 700

const toSessionId = (session: string | undefined) => (session === undefined ? undefined : SessionId(session))

function evictOldest(collection: Set<string> | Map<string, unknown>, maxSize: number): void {
  const [oldest = ''] = collection.keys()
  if (collection.size > maxSize) collection.delete(oldest)
}

const createFeed = Effect.gen(function* () {
  const registry = yield* TaskRegistry
  const notices = yield* NotificationQueue
  const alerts = yield* Alerts
  const features = yield* Features
  const scope = yield* Effect.scope
  const listTaskEntries = yield* createTaskEntryLister
  const log = createChangeLog(crypto.randomUUID().slice(0, 8))
  const claims = new Set<string>()

  const listEntries = Effect.gen(function* () {
    return [
      ...(yield* listTaskEntries),
      ...(yield* notices.statuses).map((value): Entry => ({ type: 'wakes', value })),
      ...(yield* alerts.all).map((value): Entry => ({ type: 'alert', value })),
      { type: 'features', value: yield* features.views } satisfies Entry,
    ]
  })

  // A read that times out continues, and the page's next request collects its result.
  const pendingReads = new Map<string, Fiber.Fiber<TaskDetail | undefined>>()
  const readDetailWithTimeout = Effect.fnUntraced(function* (id: string, { session, seen }: FeedQuery) {
    const key = JSON.stringify([id, session, seen])
    const read =
      pendingReads.get(key) ??
      (yield* registry.find(id, toSessionId(session)).pipe(
        Effect.flatMap((task) => readTaskDetail(task, seen)),
        // The task was removed, which the same reply tells.
        Effect.orElseSucceed(() => undefined),
        Effect.forkIn(scope),
      ))
    pendingReads.delete(key)
    return yield* Effect.timeoutOrElse(Fiber.join(read), {
      duration: DETAIL_TIMEOUT_MS,
      orElse: () =>
        Effect.sync(() => evictOldest(pendingReads.set(key, read), MAX_PENDING_READS)).pipe(Effect.as(undefined)),
    })
  })

  function claimKey(key: string): boolean {
    if (claims.has(key)) return false
    evictOldest(claims.add(key), MAX_CLAIMS)
    return true
  }

  return {
    read: Effect.fnUntraced(function* (query: FeedQuery): Effect.fn.Return<FeedReply> {
      if (query.language === 'en' || query.language === 'zh') yield* Ref.set(features.pageLanguage, query.language)
      const detail = query.task === undefined ? undefined : yield* readDetailWithTimeout(query.task, query)
      const entries = yield* listEntries
      for (const [index, { value }] of entries.entries()) {
        serializeValue(value)
        if ((index + 1) % ENTRIES_PER_YIELD === 0) yield* Effect.yieldNow
      }
      recordEntries(log, entries)
      const changes = getChangesSince(log, query.since)
      if (changes.changed.length >= ENTRIES_PER_YIELD) yield* Effect.yieldNow
      return { ...changes, detail, now: yield* Clock.currentTimeMillis }
    }),
    runAction: Effect.fnUntraced(function* (request: Action): Effect.fn.Return<ActionReply, OperationError> {
      if (request.action === 'claim') return { granted: request.keys.filter(claimKey) }
      const session = toSessionId(request.session)
      if (request.action === 'pause') yield* notices.setPaused(SessionId(request.session), request.paused)
      else if (request.action === 'acknowledge') yield* registry.acknowledge(session, request.task)
      else {
        const action = (yield* registry.find(request.task, session))[request.action]
        yield* action ?? new ValidationError(`Task ${request.task} has no "${request.action}" action now.`)
      }
      return {}
    }),
  }
})

/** Everything that the browser client reads and does. It computes only on request. */
export class Feed extends Context.Service<Feed, Effect.Success<typeof createFeed>>()('longrun/Feed') {
  static readonly layer = Layer.effect(Feed, createFeed)
}
