import * as Effect from 'effect/Effect'
import type * as Scope from 'effect/Scope'
import * as Semaphore from 'effect/Semaphore'
import type { OutputFacts } from '../../domain/output/facts.ts'
import { diagnoseWait } from '../../domain/supervisor/diagnosis.ts'
import { type OutputPhase, getOutputPhase } from '../../domain/supervisor/output-phase.ts'
import { type Activity, type TreeSample, classifyActivity } from '../../domain/task/activity.ts'
import { SILENT_AFTER_MS } from '../../domain/task/status.ts'
import type { ProcessTable } from '../platform/process-table.ts'
import type { SteadyClock } from '../platform/steady-clock.ts'

/** A task that printed more recently than this is evidently alive, and is not sampled. */
const QUIET_AFTER_MS = 1000
/** Work shows at once. Idleness needs a window that is long enough to catch a once-a-second writer. */
const WORK_WINDOW_MS = 250
const IDLE_WINDOW_MS = 1250
/** A task that is measured continually is classified over about this long. */
const MAX_WINDOW_MS = 10_000
const RESULT_TTL_MS = 1000
const BACKGROUND_REFRESH_MS = 5000

const UNMEASURED: Activity = { state: 'unmeasured' }

/** `quietSince` is the time of the last new content, in steady time. The result is undefined if that was just now. */
type GetActivity = (quietSince: number, facts?: OutputFacts) => Effect.Effect<Activity | undefined>

/** Measures what one task's processes do while it is silent. It samples only when it is called. */
export interface ActivityProbe {
  readonly measureActivity: GetActivity
  /** The last result, at once. For a silent task, an old result is refreshed in the background. */
  readonly getCachedActivity: GetActivity
}

export interface ProbeOptions {
  readonly table: ProcessTable['Service']
  readonly clock: SteadyClock
  readonly scope: Scope.Scope
  readonly pid: () => number | undefined
  /** The root only relays the task's output, and its own work is not the task's. */
  readonly rootIsWrapper?: boolean
}

export function createActivityProbe({ table, clock, scope, pid, rootIsWrapper }: ProbeOptions): ActivityProbe {
  const mutex = Semaphore.makeUnsafe(1)
  let history: Array<{ readonly takenAt: number; readonly sample: TreeSample }> = []
  let last: { readonly at: number; readonly activity: Activity } | undefined
  let refreshedAt = -Infinity

  const observeTree = Effect.fnUntraced(function* (root: number, quietSince: number, phase: OutputPhase) {
    const since = Math.max(quietSince, clock.now() - MAX_WINDOW_MS)
    history = history.filter(({ takenAt }) => takenAt > since)
    for (;;) {
      const { at, processes } = yield* table.sample(root)
      const sample = { at, processes: rootIsWrapper ? processes.filter((usage) => usage.pid !== root) : processes }
      if (sample.processes.length === 0) return UNMEASURED
      history.push({ takenAt: clock.now(), sample })
      const baseline = history[0]!.sample
      const windowMs = at - baseline.at
      const activity = windowMs >= WORK_WINDOW_MS ? classifyActivity(baseline, sample, phase.isAnimated) : undefined
      if (activity?.state === 'working') return activity
      if (activity && windowMs >= IDLE_WINDOW_MS) {
        const wait = diagnoseWait(baseline, sample, yield* table.readDetails(sample), phase)
        return { ...activity, ...(wait && { wait }) }
      }
      yield* Effect.sleep((activity ? IDLE_WINDOW_MS : WORK_WINDOW_MS) - windowMs + 5)
    }
  })

  const getLastActivity = (maxAgeMs: number, quietSince: number) =>
    last && last.at - quietSince >= QUIET_AFTER_MS && clock.now() - last.at < maxAgeMs ? last.activity : undefined

  const measureActivity: GetActivity = Effect.fnUntraced(function* (quietSince: number, facts: OutputFacts = {}) {
    if (clock.now() - quietSince < QUIET_AFTER_MS) return undefined
    const recent = getLastActivity(RESULT_TTL_MS, quietSince)
    if (recent) return recent
    const root = pid()
    const phase = getOutputPhase(facts, clock.toWall(clock.now()))
    const activity = root === undefined ? UNMEASURED : yield* observeTree(root, quietSince, phase)
    last = { at: clock.now(), activity }
    return activity
  }, mutex.withPermits(1))

  const getCachedActivity: GetActivity = Effect.fnUntraced(function* (quietSince, facts) {
    if (clock.now() - quietSince >= SILENT_AFTER_MS && clock.now() - refreshedAt >= BACKGROUND_REFRESH_MS) {
      refreshedAt = clock.now()
      yield* Effect.forkIn(measureActivity(quietSince, facts), scope)
    }
    return getLastActivity(MAX_WINDOW_MS, quietSince)
  })

  return { measureActivity, getCachedActivity }
}
