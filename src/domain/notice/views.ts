// What the page shows of notices, as codes and values. Times are epoch milliseconds.
import type { SessionId } from '../shared/session.ts'
import type { NoticeCause, NoticeTask, Quoted } from './notice.ts'

export type HoldReason = 'budget' | 'stopped' | 'paused' | 'archived' | 'undelivered'

export interface NoticeView {
  readonly cause: NoticeCause
  readonly tasks: ReadonlyArray<NoticeTask>
  /** English text, for a notice with the cause `other` or no task. */
  readonly headline: string
  readonly postedAt: number
}

export interface WakeView {
  readonly session: SessionId
  /** Turns that we have started there. */
  readonly wakes: number
  readonly paused: boolean
  /** Notices that would have started a turn, and wait instead. */
  readonly held: ReadonlyArray<NoticeView>
  readonly heldBecause?: HoldReason | undefined
  readonly deliveryError?: string | undefined
}

export interface DeliveredMessage {
  /** The id of the message in DSH's session log. */
  readonly messageId: string
  readonly at: number
  readonly notices: ReadonlyArray<NoticeView & { readonly quoted: ReadonlyArray<Quoted> }>
}
