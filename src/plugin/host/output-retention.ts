/** How much raw output each job keeps for a monitor that starts after it, as nearly all do. */
import type { OutputBuffer } from '../../services/output/output-buffer.ts'

export const HISTORY_CHARS = 2 * 1024 * 1024
/** The newest ended jobs keep all of that, older ones a part, and the rest none. */
const MAX_ENDED_JOBS_WITH_FULL_HISTORY = 4
const MAX_ENDED_JOBS_WITH_HISTORY = 50
const PARTIAL_HISTORY_CHARS = 64 * 1024
/** A job that prints `FLOOD_CHARS` within `FLOOD_WINDOW_MS` keeps less, until it slows down. */
const FLOOD_CHARS = 32 * 1024 * 1024
const FLOOD_WINDOW_MS = 30_000
const FLOOD_HISTORY_CHARS = 256 * 1024

/** `buffers` are of ended jobs, newest first, with one just added. Returns those that still have a history. */
export function limitEndedHistories(buffers: ReadonlyArray<OutputBuffer>): ReadonlyArray<OutputBuffer> {
  buffers[MAX_ENDED_JOBS_WITH_FULL_HISTORY]?.setHistoryLimit(PARTIAL_HISTORY_CHARS)
  buffers[MAX_ENDED_JOBS_WITH_HISTORY]?.setHistoryLimit(0)
  return buffers.slice(0, MAX_ENDED_JOBS_WITH_HISTORY)
}

/**
 * Returns a function to call after each append. A full history outlives V8's young generation, so much of a flood
 * would pass through the old one.
 */
export function createFloodLimiter(buffer: OutputBuffer): (now: number) => void {
  let windowStart = { time: -Infinity, length: 0 }
  return (now) => {
    const length = buffer.getLength()
    const hasExpired = now - windowStart.time > FLOOD_WINDOW_MS
    if (!hasExpired && length - windowStart.length < FLOOD_CHARS) return
    buffer.setHistoryLimit(hasExpired ? HISTORY_CHARS : FLOOD_HISTORY_CHARS)
    windowStart = { time: now, length }
  }
}
