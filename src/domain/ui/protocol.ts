import type { WakeView } from '../notice/views.ts'
import type { LineRange } from '../output/scrollback.ts'
import type { Timeline } from '../output/timeline.ts'
import type { SessionId } from '../shared/session.ts'
import type { TaskRecord } from '../task/record.ts'
import type { FeatureViews } from './features.ts'

export const FEED_PATH = '/dsh-longrun/api/feed'
export const NOTICES_PATH = '/dsh-longrun/api/notices'
export const ACTION_PATH = '/dsh-longrun/api/action'

export interface Alert {
  /** Raising the same key again replaces the alert. */
  readonly key: string
  readonly message: string
  /** It may have an English cause in full-width parentheses or after its last sentence, which the page collapses. */
  readonly messageZh?: string
  /** The sessions that it concerns. Absent: it concerns the whole host. */
  readonly sessions?: ReadonlyArray<SessionId>
}

/** For each session, how many of its ended tasks the feed leaves out. */
export type OmittedCounts = Readonly<Record<string, number>>

/** The unit of change: an entry is sent whole, or not at all. */
export type Entry =
  | { readonly type: 'task'; readonly value: TaskRecord }
  | { readonly type: 'omitted'; readonly value: OmittedCounts }
  | { readonly type: 'wakes'; readonly value: WakeView }
  | { readonly type: 'alert'; readonly value: Alert }
  | { readonly type: 'features'; readonly value: FeatureViews }

export interface Changes {
  /** To be sent back as `since`. */
  readonly cursor: string
  /** The reader's cursor was unknown or too old, and `changed` holds everything. */
  readonly reset: boolean
  readonly changed: ReadonlyArray<Entry>
  readonly removed: ReadonlyArray<string>
}

export const TASK_ACTIONS = ['stop', 'refresh', 'dismiss'] as const
export type TaskAction = (typeof TASK_ACTIONS)[number]

export interface TaskDetail {
  readonly record: TaskRecord
  readonly actions: ReadonlyArray<TaskAction>
  readonly timeline?: Timeline
  /** Replaces the reader's lines from `first` on. Absent when nothing changed. `stamp` is to be sent back as `seen`. */
  readonly screen?: LineRange & { readonly stamp: string; readonly whole: boolean }
  readonly screenError?: string
}

export interface FeedReply extends Changes {
  /** The host's wall clock. */
  readonly now: number
  readonly detail?: TaskDetail
}

export type Action =
  | { readonly action: TaskAction | 'restore'; readonly task: string; readonly session?: string }
  /** The user has seen `task`. Without one: every task of `session`, or of all sessions. */
  | { readonly action: 'acknowledge'; readonly task?: string; readonly session?: string }
  | { readonly action: 'pause'; readonly session: string; readonly paused: boolean }
  /** Each key is granted to one caller only, so that many tabs send one desktop notification. */
  | { readonly action: 'claim'; readonly keys: ReadonlyArray<string> }

export const MAX_CLAIMED_KEYS = 200

export interface ActionReply {
  readonly granted?: ReadonlyArray<string>
}

export function getEntryKey(entry: Entry): string {
  switch (entry.type) {
    case 'task':
      return `task:${entry.value.id}`
    case 'wakes':
      return `wakes:${entry.value.session}`
    case 'alert':
      return `alert:${entry.value.key}`
    default:
      return entry.type
  }
}
