import * as Clock from 'effect/Clock'
import * as Context from 'effect/Context'
import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import * as Stream from 'effect/Stream'
import * as SubscriptionRef from 'effect/SubscriptionRef'
import type { SessionId } from '../../domain/shared/session.ts'
import { formatReminder } from '../../domain/timer/messages.ts'
import { type Plan, capReminderCount } from '../../domain/timer/plan.ts'
import {
  type BudgetStatus,
  type Schedule,
  type ScheduleEvent,
  advanceSchedule,
  getBudgetStatus,
  isDeadlinePending,
  TICK_MS,
} from '../../domain/timer/schedule.ts'
import { resolveTemplates } from '../../domain/timer/settings.ts'
import { type SessionEvent, Sessions } from '../host/sessions.ts'
import { NotificationQueue, type Step } from '../notice/notification-queue.ts'
import { openPlanStore } from './plan-store.ts'
import { TimerSettingsStore } from './settings-store.ts'
import { TurnClocks } from './turn-clocks.ts'

type Schedules = ReadonlyMap<SessionId, Schedule>

const getMonotonicMs = Effect.map(Clock.monotonicTimeNanos, (nanos) => Number(nanos / 1_000_000n))

const listRunningSessions = (schedules: Schedules): Array<SessionId> =>
  [...schedules].flatMap(([session, { phase }]) => (phase === 'running' ? [session] : []))

const getWaitingPlan = (schedule: Schedule | undefined): Plan | undefined =>
  schedule?.phase === 'waiting' ? schedule.plan : undefined

/** Each session's time budget, which applies to one turn, and its reminders. */
export class Budgets extends Context.Service<
  Budgets,
  {
    /** Replaces the session's plan, with its intervals stretched to fit the cap on reminders. */
    readonly setPlan: (session: SessionId, plan: Plan) => Effect.Effect<BudgetStatus>
    readonly cancelPlan: (session: SessionId) => Effect.Effect<void>
    readonly getStatuses: Effect.Effect<ReadonlyMap<SessionId, BudgetStatus>>
    /** Completes once the running turn is past its deadline, unless the agent was already reminded of that. */
    readonly awaitDeadline: (session: SessionId) => Effect.Effect<void>
  }
>()('longrun/Budgets') {
  static readonly layer = Layer.effect(
    Budgets,
    Effect.gen(function* () {
      const sessions = yield* Sessions
      const notices = yield* NotificationQueue
      const clocks = yield* TurnClocks
      const settings = yield* TimerSettingsStore
      const scope = yield* Effect.scope
      const store = yield* openPlanStore
      const state = yield* SubscriptionRef.make<Schedules>(
        new Map((yield* store.readAll).map(([session, plan]) => [session, { phase: 'waiting', plan }])),
      )
      const getSchedule = (session: SessionId) => SubscriptionRef.getUnsafe(state).get(session)

      const dispatch = Effect.fnUntraced(function* (session: SessionId, event: ScheduleEvent) {
        const previous = getSchedule(session)
        if (event.type !== 'set' && !previous) return undefined
        const input = { ...event, at: yield* getMonotonicMs }
        const due = yield* SubscriptionRef.modify(state, (schedules) => {
          const [schedule, due] = advanceSchedule(schedules.get(session), input)
          const next = new Map(schedules)
          if (schedule) next.set(session, schedule)
          else next.delete(session)
          return [due, next]
        })
        const getPlan = () => getWaitingPlan(getSchedule(session))
        if (getPlan() === getWaitingPlan(previous)) return due
        // A command's reply waits for the disk, and a model step does not.
        const save = store.save(session, getPlan)
        yield* event.type === 'step' ? Effect.forkIn(save, scope) : save
        return due
      })

      const getReminder = Effect.fnUntraced(function* ({ session, turn, fromUser }: Step) {
        const due = yield* dispatch(session, { type: 'step', turn, fromUser })
        if (!due) return undefined
        const language = yield* sessions.getLanguage(session)
        return formatReminder(due, resolveTemplates(yield* settings.readOrCached, language), language)
      })

      const handleSessionEvent = Effect.fnUntraced(function* (event: SessionEvent) {
        const { session } = event
        if (event.type === 'turnStarted' || event.type === 'turnEnded') yield* dispatch(session, event)
        if ((event.type !== 'unloaded' && event.type !== 'deleted') || !getSchedule(session)) return
        const isKept = getWaitingPlan(getSchedule(session)) && (yield* sessions.getState(session)) !== 'deleted'
        if (!isKept) yield* dispatch(session, { type: 'cancel' })
      })

      yield* sessions.subscribe(handleSessionEvent)
      yield* notices.beforeStep(getReminder)
      // Looking up a session publishes its deletion, if that happened while DSH was down.
      yield* Effect.forkScoped(Effect.forEach(SubscriptionRef.getUnsafe(state).keys(), sessions.getState))

      // Some monotonic clocks keep running while the machine sleeps. A gap between ticks detects sleep on every system.
      yield* Effect.gen(function* () {
        yield* Stream.runHead(
          Stream.filter(SubscriptionRef.changes(state), (schedules) => listRunningSessions(schedules).length > 0),
        )
        yield* Effect.sleep(TICK_MS)
        for (const session of listRunningSessions(yield* SubscriptionRef.get(state))) {
          yield* dispatch(session, { type: 'tick' })
        }
      }).pipe(Effect.forever, Effect.forkScoped)

      const sleepUntilDeadline = Effect.fnUntraced(function* (schedule: Schedule | undefined) {
        if (!schedule || !isDeadlinePending(schedule)) return yield* Effect.never
        const { leftMs } = getBudgetStatus(schedule, yield* getMonotonicMs)
        // A later tick restarts this wait, with any time that the machine slept deducted.
        if (leftMs > TICK_MS) return yield* Effect.never
        return yield* Effect.sleep(Math.max(0, leftMs + 1))
      })

      return {
        setPlan: Effect.fnUntraced(function* (session, requested) {
          const clock = yield* clocks.getClock(session)
          const turn = clock.turnStartedAt === null ? undefined : clock.turn
          const plan = capReminderCount(requested)
          yield* dispatch(session, { type: 'set', plan, runningTurn: turn })
          return { plan, turn, leftMs: plan.budget * 1000 }
        }),
        cancelPlan: (session) => Effect.asVoid(dispatch(session, { type: 'cancel' })),
        getStatuses: Effect.zipWith(
          SubscriptionRef.get(state),
          getMonotonicMs,
          (schedules, at) =>
            new Map(Array.from(schedules, ([session, schedule]) => [session, getBudgetStatus(schedule, at)])),
        ),
        awaitDeadline: (session) =>
          SubscriptionRef.changes(state).pipe(
            Stream.switchMap((schedules) => Stream.fromEffect(sleepUntilDeadline(schedules.get(session)))),
            Stream.runHead,
            Effect.asVoid,
          ),
      }
    }),
  )
}
