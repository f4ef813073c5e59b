import * as Clock from 'effect/Clock'
import * as Effect from 'effect/Effect'
import * as Latch from 'effect/Latch'
import * as Ref from 'effect/Ref'
import * as Schedule from 'effect/Schedule'
import * as Schema from 'effect/Schema'
import * as Stream from 'effect/Stream'
import { joinParts } from '../../domain/shared/format.ts'
import { SessionId } from '../../domain/shared/session.ts'
import type { TaskChange } from '../../domain/task/change.ts'
import type { FeatureViews } from '../../domain/ui/features.ts'
import { addLines, needsAction, toWebhookEvent, type WebhookEvent } from '../../domain/webhook/event.ts'
import { recordRequest } from '../../domain/webhook/rate-limit.ts'
import type { WebhookFailure, WebhookTarget } from '../../domain/webhook/request.ts'
import { Home } from '../host/home.ts'
import { Sessions } from '../host/sessions.ts'
import { hashKey, RecordDirectories } from '../storage/record-directory.ts'
import { TaskRegistry } from '../task/task-registry.ts'
import { Alerts } from '../ui/alerts.ts'
import { Features } from '../ui/features.ts'
import { sendEvents } from './sender.ts'

const MAX_PENDING_EVENTS = 200
const OUTPUT_LINE_COUNT = 10
const OUTPUT_TIMEOUT_MS = 5000
/** From 5 s, doubling: 43 minutes in all. */
const RETRY_SCHEDULE = Schedule.exponential(5000)
const MAX_RETRIES = 9
const MAX_RETRY_AFTER_MS = 600_000
const SHUTDOWN_TIMEOUT_MS = 2000
const MAX_CLAIMS = 500
const ALERT_KEY = 'webhook'

export const EventClaim = Schema.Struct({ version: Schema.Literal(1) })

export interface WebhookSettings extends WebhookTarget {
  readonly includeOutput: boolean
}

/** Returns `claimEvent`. Hosts that share a home see the same watched job end, and it is true for only one of them. */
const createEventClaims = Effect.gen(function* () {
  const path = (yield* Home).path('longrun', 'webhook')
  const claims = (yield* RecordDirectories).open({ path, version: 1, schema: EventClaim })
  return Effect.fnUntraced(function* ({ at, type, taskId }: WebhookEvent) {
    const claim = { version: 1 } as const
    const key = `${String(Math.floor(at)).padStart(15, '0')}-${hashKey(`${type} ${taskId}`)}`
    const { value } = yield* claims.update(key, (current) => current ?? claim)
    yield* Effect.forEach((yield* claims.listKeys).toSorted().slice(0, -MAX_CLAIMS), claims.remove)
    return value === claim
  })
})

/** Posts the task registry's failures, long endings, hangs and prompts until the scope closes. */
export const startWebhook = Effect.fnUntraced(function* (settings: WebhookSettings) {
  const registry = yield* TaskRegistry
  const sessions = yield* Sessions
  const alerts = yield* Alerts
  const features = yield* Features
  const claimEvent = yield* createEventClaims
  const hasPending = yield* Latch.make()
  let view: NonNullable<FeatureViews['webhook']> = { format: settings.format }
  /** Events stay here until a request with them succeeds, so each retry also carries the later ones. */
  let pending: ReadonlyArray<WebhookEvent> = []
  let requestTimes: ReadonlyArray<number> = []

  function dropEvents(dropped: ReadonlyArray<WebhookEvent>): void {
    pending = pending.filter((event) => !dropped.includes(event))
    view = { ...view, droppedCount: (view.droppedCount ?? 0) + dropped.length }
  }

  const readLastLines = Effect.fnUntraced(
    function* (taskId: string) {
      const task = yield* registry.find(taskId, undefined)
      const { lineCount = 0 } = yield* task.record
      return task.lines ? (yield* task.lines(Math.max(0, lineCount - OUTPUT_LINE_COUNT), lineCount)).lines : []
    },
    Effect.timeout(OUTPUT_TIMEOUT_MS),
    // The event matters more than its output.
    Effect.catch((error) => Effect.as(Effect.logWarning(error.message), [])),
  )

  const enqueueChange = Effect.fnUntraced(function* (change: TaskChange) {
    const event = toWebhookEvent(change)
    if (!event || (change.record.kind === 'watch' && !(yield* claimEvent(event)))) return
    const complete = settings.includeOutput ? addLines(event, yield* readLastLines(change.record.id)) : event
    pending = [...pending, complete]
    if (pending.length > MAX_PENDING_EVENTS) dropEvents([pending.find((other) => !needsAction(other)) ?? complete])
    yield* hasPending.open
  })

  const sendAndRecord = Effect.fnUntraced(function* (events: ReadonlyArray<WebhookEvent>) {
    const session = events[0]?.session
    const pageLanguage = session === undefined ? yield* Ref.get(features.pageLanguage) : undefined
    const language = pageLanguage ?? (yield* sessions.getLanguage(session === undefined ? session : SessionId(session)))
    const failure = yield* Effect.match(sendEvents(settings, events, language), {
      onFailure: (error) => error,
      onSuccess: () => undefined,
    })
    const at = yield* Clock.currentTimeMillis
    const { failure: _, ...rest } = view
    view = failure ? { ...rest, failure: { at, ...describeFailure(failure) } } : { ...rest, lastSuccessAt: at }
    if (!failure) yield* alerts.clear(ALERT_KEY)
    return failure
  })

  let attempted: ReadonlyArray<WebhookEvent> = []
  const sendPending = Effect.gen(function* () {
    attempted = pending
    const failure = yield* sendAndRecord(attempted)
    if (!failure) pending = pending.filter((event) => !attempted.includes(event))
    return failure
  })

  const sendAtAllowedRate = Effect.gen(function* () {
    const failure = yield* sendPending
    const next = recordRequest(requestTimes, yield* Clock.currentTimeMillis)
    requestTimes = next.requestTimes
    yield* Effect.sleep(Math.max(next.delayMs, Math.min(failure?.retryAfterMs ?? 0, MAX_RETRY_AFTER_MS)))
    if (failure) return yield* Effect.fail(failure)
  })

  const reportLoss = Effect.fnUntraced(function* ({ status, code }: WebhookFailure) {
    dropEvents(attempted)
    const cause = joinParts([status !== undefined && `HTTP ${status}`, code], ', ')
    yield* alerts.raise({
      key: ALERT_KEY,
      message: `A webhook message could not be sent (${cause}). Check the config of longrun-webhook.`,
      messageZh: `Webhook 消息发送失败（${cause}）。请检查 longrun-webhook 的配置。`,
    })
  })

  // Runs after the fibers below are interrupted. A headless run exits right after its last job has ended.
  yield* Effect.addFinalizer(() =>
    Effect.andThen(
      pending.length > 0 ? Effect.timeoutOption(Effect.interruptible(sendPending), SHUTDOWN_TIMEOUT_MS) : Effect.void,
      alerts.clear(ALERT_KEY),
    ),
  )
  yield* features.announce(Effect.sync(() => ({ webhook: view })))
  yield* Effect.forkScoped(Stream.runForEach(yield* registry.subscribe, enqueueChange))
  yield* Effect.gen(function* () {
    hasPending.closeUnsafe()
    if (pending.length === 0) return yield* hasPending.await
    yield* sendAtAllowedRate.pipe(
      Effect.retry({ schedule: RETRY_SCHEDULE, times: MAX_RETRIES, while: ({ isTransient }) => isTransient }),
      Effect.catch(reportLoss),
    )
  }).pipe(Effect.forever, Effect.forkScoped)

  return {
    sendTest: Effect.gen(function* () {
      const failure = yield* sendAndRecord([{ type: 'test', at: yield* Clock.currentTimeMillis, name: 'Webhook' }])
      return failure ? { ok: false, ...describeFailure(failure) } : { ok: true }
    }),
  }
})

const describeFailure = ({ status, code }: WebhookFailure) => ({ ...(status && { status }), ...(code && { code }) })
