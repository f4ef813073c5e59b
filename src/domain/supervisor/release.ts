import { formatElapsed } from '../shared/duration.ts'
import type { Activity } from '../task/activity.ts'

/** Why a blocked call returns before its job has ended. */
export type ReleaseReason =
  | { readonly type: 'deadline' }
  | { readonly type: 'notice' }
  | { readonly type: 'idle'; readonly taskId: string; readonly idleMs: number; readonly activity?: Activity }

/** A clause that follows "because". */
export function describeReleaseReason(reason: ReleaseReason): string {
  switch (reason.type) {
    case 'deadline':
      return "the user's time budget for this turn has run out"
    case 'notice':
      return 'a notice for you is pending'
    case 'idle':
      return `${reason.taskId} has been silent and idle for ${formatElapsed(reason.idleMs)}`
  }
}
