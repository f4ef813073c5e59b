import type { Ending } from '../shared/ending.ts'

/** In order of priority. */
export const ATTENTION_CAUSES = ['failed', 'prompt', 'hang', 'matched', 'unknown', 'succeeded'] as const
export type AttentionCause = (typeof ATTENTION_CAUSES)[number]

/** An event that the user has not seen yet. */
export interface Attention {
  readonly cause: AttentionCause
  readonly at: number
}

/** The end of a shorter task that did not fail needs no attention. */
export const LONG_TASK_MS = 60_000

export function getEndingAttention(task: {
  readonly kind: string
  readonly startedAt: number
  readonly endedAt?: number
  readonly ending?: Ending
}): Attention | undefined {
  const { ending, startedAt, endedAt = startedAt, kind } = task
  if (ending === undefined || ending.outcome === 'cancelled') return undefined
  // The end of a monitor's target is the target's event.
  if (ending.reason === 'target-ended') return undefined
  const isLong = kind !== 'monitor' && endedAt - startedAt >= LONG_TASK_MS
  return ending.outcome === 'failed' || isLong ? { cause: ending.outcome, at: endedAt } : undefined
}
