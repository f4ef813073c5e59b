import type { WakeView } from '../notice/views.ts'
import type { TaskRecord } from '../task/record.ts'
import { getDisplayStatus, hasHeldNotices } from './attention.ts'
import type { Alert } from './protocol.ts'
import type { FeedSnapshot } from './snapshot.ts'

/** Why a session is marked, highest priority first, with the `data-job-watch` value and the icon of each cause. */
const MARKS = {
  failure: { state: 'failed', icon: 'failed' },
  unseenWarning: { state: 'unknown', icon: 'warning' },
  running: { state: 'running', icon: 'running' },
  unlisted: { state: 'unknown', icon: 'warning' },
  unknownOutcome: { state: 'done', icon: 'unknown' },
  success: { state: 'done', icon: 'succeeded' },
  waiting: { state: 'unknown', icon: 'warning' },
} as const
type MarkCause = keyof typeof MARKS
const MARK_CAUSES = Object.keys(MARKS) as Array<MarkCause>

const ICONS = ['failed', 'warning', 'running', 'unknown', 'succeeded'] as const
export type MarkIcon = (typeof ICONS)[number]

/** A session's mark in the sidebar, and what its tooltip lists. */
export interface Mark {
  /** The documented value of `data-job-watch`. */
  readonly state: (typeof MARKS)[MarkCause]['state']
  readonly icon: MarkIcon
  /** The tasks that mark the session, highest priority first. */
  readonly tasks: ReadonlyArray<TaskRecord>
  readonly wakes?: WakeView
  readonly alerts: ReadonlyArray<Alert>
}

const CAUSE_OF_EVENT: Partial<Record<string, MarkCause>> = {
  failed: 'failure',
  unknown: 'unknownOutcome',
  succeeded: 'success',
}

function getMarkCause(task: TaskRecord): MarkCause | undefined {
  const { watch, ending, activity, attention } = task
  if (attention) return CAUSE_OF_EVENT[attention.cause] ?? 'unseenWarning'
  if (watch && !watch.acknowledged && !ending)
    return ({ running: 'running', unknown: 'unlisted', done: 'unknownOutcome' } as const)[watch.state]
  return !ending && activity?.state === 'prompt' ? 'waiting' : undefined
}

const isStalled = (task: TaskRecord): boolean => ['stale', 'blocked', 'prompt'].includes(getDisplayStatus(task))

export function computeMarks(snapshot: FeedSnapshot): Map<string, Mark> {
  const byCause = Map.groupBy(snapshot.tasks, getMarkCause)
  const tasksBySession = Map.groupBy(
    MARK_CAUSES.flatMap((cause) => byCause.get(cause) ?? []),
    ({ session }) => session,
  )
  const wakesBySession = new Map(snapshot.wakes.filter(hasHeldNotices).map((wakes) => [wakes.session, wakes]))
  const alertedSessions = snapshot.alerts.flatMap(({ sessions = [] }) => sessions)
  const marks = new Map<string, Mark>()
  for (const session of new Set([...tasksBySession.keys(), ...wakesBySession.keys(), ...alertedSessions])) {
    if (session === undefined) continue
    const tasks = tasksBySession.get(session) ?? []
    const wakes = wakesBySession.get(session)
    const alerts = snapshot.alerts.filter(({ sessions }) => sessions?.includes(session))
    const { state, icon } = MARKS[(tasks[0] && getMarkCause(tasks[0])) ?? 'waiting']
    // An outage or a held notice must not hide behind a pulsing dot or a tick.
    const hasWarning = wakes !== undefined || alerts.length > 0 || tasks.some(isStalled)
    marks.set(session, { state, icon: hasWarning && icon !== 'failed' ? 'warning' : icon, tasks, wakes, alerts })
  }
  return marks
}

/** The icon that stands for several sessions. */
export const selectHighestIcon = (marks: ReadonlyArray<Mark>): MarkIcon | undefined =>
  ICONS.find((icon) => marks.some((mark) => mark.icon === icon))
