import * as Effect from 'effect/Effect'
import * as Exit from 'effect/Exit'
import * as Scope from 'effect/Scope'
import type { OperationError } from '../../domain/shared/errors.ts'
import type { SessionId } from '../../domain/shared/session.ts'
import { type HostJob, HostJobs } from '../host/jobs.ts'
import { NotificationQueue } from '../notice/notification-queue.ts'
import type { Monitor } from './running-monitor.ts'

/** A log in a flood is never caught up with. */
const CATCH_UP_TIMEOUT_MS = 500

interface PreparedMonitor {
  readonly monitor: Monitor
  /** Gives it a job and a task. It is not interrupted, so that a stopped call leaves no job without a monitor. */
  readonly confirm: Effect.Effect<boolean, OperationError>
}

/** The row's running monitors. */
export const createMonitorTable = Effect.gen(function* () {
  const hostJobs = yield* HostJobs
  const rowScope = yield* Scope.Scope
  const running = new Set<Monitor>()
  /** Monitors whose target's end another monitor has reported. */
  const endReported = new WeakSet<Monitor>()
  const caughtUpJobs = new WeakSet<HostJob>()

  const listInSession = (session: SessionId) => [...running].filter(({ handle }) => handle.getSession() === session)
  const listOnTarget = ({ handle, target }: Monitor) =>
    listInSession(handle.getSession()).filter((other) => other.target.identity === target.identity)

  /** A report that wakes nobody does not stand in for one that was promised to. */
  function claimEnd(monitor: Monitor): boolean {
    const others = listOnTarget(monitor).filter((other) => other !== monitor)
    if (endReported.has(monitor) || (!monitor.spec.wake && others.some(({ spec }) => spec.wake))) return false
    for (const other of others) endReported.add(other)
    return true
  }

  yield* (yield* NotificationQueue).beforeStep(
    Effect.fnUntraced(function* ({ session, fromUser }) {
      const monitors = listInSession(session)
      if (monitors.length === 0) return
      if (fromUser) yield* Effect.all(monitors.map(({ onUserMessage }) => onUserMessage))
      // The host wakes the agent as a job ends. Waiting for its monitors puts their last notices in the same turn.
      const endedJobs = (yield* hostJobs.all).filter(
        (job) => job.ending && job.session === session && job.kind !== 'monitor',
      )
      const endedIds = new Set(endedJobs.map(({ id }) => id))
      const closing = monitors.filter(
        (monitor) => endedIds.has(monitor.target.name) || monitor.isEnding() || endReported.has(monitor),
      )
      yield* Effect.all(closing.map(({ awaitFinish }) => awaitFinish))
      // The job may also have been a log's writer, or tmon's wrapper.
      if (endedJobs.every((job) => caughtUpJobs.has(job))) return
      for (const job of endedJobs) caughtUpJobs.add(job)
      const polls = monitors.flatMap(({ catchUp }) => catchUp ?? [])
      yield* Effect.timeoutOption(Effect.all(polls, { concurrency: 'unbounded' }), CATCH_UP_TIMEOUT_MS)
    }),
  )

  return {
    listInSession,

    /** The running monitors that `monitor` replaces. */
    findDuplicates: (monitor: Monitor) =>
      listOnTarget(monitor).filter(({ spec }) => spec.description === monitor.spec.description),

    /** Runs a monitor in a Scope that lasts as long as it does, unless `confirm` returns false. */
    launch: Effect.fnUntraced(function* <R>(prepare: Effect.Effect<PreparedMonitor, OperationError, R>) {
      const scope = yield* Scope.fork(rowScope)
      const close = Scope.close(scope, Exit.void)
      const { monitor, confirm } = yield* Effect.onError(
        Effect.interruptible(Scope.provide(prepare, scope)),
        () => close,
      )
      const prepared = { monitor, isRunning: yield* Effect.onError(confirm, () => close) }
      if (!prepared.isRunning) return yield* Effect.as(close, prepared)
      running.add(monitor)
      const remove = Effect.suspend(() => (running.delete(monitor), close))
      yield* Effect.forkIn(
        Effect.ensuring(
          monitor.run(() => claimEnd(monitor)),
          remove,
        ),
        rowScope,
        { startImmediately: true },
      )
      return prepared
    }, Effect.uninterruptible),
  }
})

export type MonitorTable = Effect.Success<typeof createMonitorTable>
