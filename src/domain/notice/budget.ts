import { MIN_MESSAGE_BYTES } from './message.ts'
import { URGENCIES, type Urgency } from './notice.ts'

export const DEFAULT_MAX_WAKES = 20
const WAKE_WINDOW_MS = 24 * 3_600_000
const BYTE_WINDOW_MS = 3_600_000
const MAX_BYTES_PER_HOUR = 64_000
/** What each priority class must leave to the higher ones. */
const RESERVED_BYTES: Record<Urgency, number> = { ending: 0, alert: 3000, news: 12_000, repeat: 32_000 }
const RESERVED_PERCENT_OF_WAKES: Record<Urgency, number> = { ending: 0, alert: 10, news: 35, repeat: 50 }

/** What can still wake the agent, by the lowest class that can. */
const REMAINING_CAUSES: Record<Exclude<Urgency, 'repeat'>, string> = {
  ending: 'only endings',
  alert: 'only endings, hangs, prompts, first matches and more severe lines',
  news: 'only endings, hangs, prompts and new lines',
}

export interface SentBytes {
  readonly at: number
  readonly bytes: number
}

export const filterRecentWakes = (wakeTimes: ReadonlyArray<number>, now: number): Array<number> =>
  wakeTimes.filter((at) => now - at < WAKE_WINDOW_MS)

export const filterRecentBytes = (sent: ReadonlyArray<SentBytes>, now: number): Array<SentBytes> =>
  sent.filter(({ at }) => now - at < BYTE_WINDOW_MS)

/** A notice of `urgency` wakes the agent only while fewer wakes than this have been used. */
export function getWakeLimit(urgency: Urgency, maxWakes: number): number {
  const reserved = (maxWakes * RESERVED_PERCENT_OF_WAKES[urgency]) / 100
  return maxWakes - (urgency === 'repeat' ? Math.ceil(reserved) : Math.floor(reserved))
}

/** The sentence for wake number `wakeCount`, if it is the last that the limit allows to some class. */
export function describeLastWake(wakeCount: number, maxWakes: number): string | undefined {
  if (!URGENCIES.some((urgency) => getWakeLimit(urgency, maxWakes) === wakeCount)) return undefined
  const lowest = URGENCIES.findLast((urgency) => getWakeLimit(urgency, maxWakes) > wakeCount)
  return lowest && lowest !== 'repeat'
    ? `This is wake ${wakeCount} of ${maxWakes}. Until the user speaks, ${REMAINING_CAUSES[lowest]} wake you.`
    : `This is the last wake that the limit of ${maxWakes} allows: until the user speaks, nothing wakes you. job_wait still waits within a turn.`
}

/** The byte limit of the next message, or 0. Each takes only a part of what is left, so that a later one still fits. */
export function getMessageByteLimit(sent: ReadonlyArray<SentBytes>, urgency: Urgency, now: number): number {
  const usedBytes = filterRecentBytes(sent, now).reduce((sum, { bytes }) => sum + bytes, 0)
  const remainingBytes = MAX_BYTES_PER_HOUR - RESERVED_BYTES[urgency] - usedBytes
  return remainingBytes < MIN_MESSAGE_BYTES ? 0 : Math.max(MIN_MESSAGE_BYTES, Math.floor(remainingBytes / 5))
}

export const selectHighestUrgency = (urgencies: ReadonlyArray<Urgency>): Urgency | undefined =>
  URGENCIES.find((urgency) => urgencies.includes(urgency))
