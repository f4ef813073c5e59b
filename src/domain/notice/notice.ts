import type { SessionId } from '../shared/session.ts'

/**
 * Priority classes, highest first. Each leaves a part of the wake limit to those above it. An `alert` is news that
 * noise must not block: a monitor's first match, a more severe line, a hang or a prompt.
 */
export const URGENCIES = ['ending', 'alert', 'news', 'repeat'] as const
export type Urgency = (typeof URGENCIES)[number]

export const NOTICE_CAUSES = [
  'match',
  'silence',
  'ended',
  'timeout',
  'failure',
  'hang',
  'prompt',
  'up',
  'down',
  'time-limit',
  'blocked',
  'outage',
  'output-lost',
  'restart',
  'other',
] as const
/** Why a notice was posted, for the page. `failure` is that of a part, such as a sweep's member. */
export type NoticeCause = (typeof NOTICE_CAUSES)[number]

/** A line of a job's text, a count of lines that were cut here, or a count of repeats with the latest of them. */
export type Quoted = string | { readonly leftOut: number } | { readonly repeats: number; readonly latest: string }

export interface NoticeTask {
  /** The id in the task registry. */
  readonly id: string
  /** The model's description of the task, else its command. */
  readonly name?: string | undefined
  readonly outcome?: 'succeeded' | 'failed' | 'cancelled' | 'unknown' | undefined
  readonly exitCode?: number | undefined
}

export interface Notice {
  readonly session: SessionId
  /**
   * Identifies one event on every host. Posting it again replaces the waiting notice, and does nothing while another
   * host has it or for an hour after its delivery.
   */
  readonly key?: string | undefined
  /** Names a sender of many notices. When space is short, its older news may be left out; any other news waits. */
  readonly source?: string | undefined
  readonly urgency: Urgency
  /** False: it starts no turn, and arrives with the next one. */
  readonly wake: boolean
  /** Defaults to `other`. A notice with `ended` is dropped once `job_wait` has reported all of its `tasks`. */
  readonly cause?: NoticeCause | undefined
  readonly tasks?: ReadonlyArray<NoticeTask> | undefined
  /** One line in our own words. It is also the row that the chat shows, cut to 120 characters. */
  readonly headline: string
  /** A job's own text, line by line. It reaches the model quoted as data. */
  readonly quoted?: ReadonlyArray<Quoted> | undefined
  /** More lines in our own words, after the quotation. */
  readonly remarks?: ReadonlyArray<string> | undefined
}
