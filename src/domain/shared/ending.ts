export const OUTCOMES = ['succeeded', 'failed', 'cancelled', 'unknown'] as const
export type Outcome = (typeof OUTCOMES)[number]

export interface Ending {
  readonly outcome: Outcome
  readonly exitCode?: number
  /** The source's own word for it, such as `TIMEOUT` or `signal: SIGTERM`. */
  readonly detail?: string
  /** A code for a `detail` that is in our own words, by which the page translates it. */
  readonly reason?: string
  /** It is known that the agent or the user cancelled it. */
  readonly wasAskedFor?: true
}

const OUTCOME_PHRASES: Record<Outcome, string> = {
  succeeded: 'succeeded',
  failed: 'failed',
  cancelled: 'was cancelled',
  unknown: 'ended with an unknown outcome',
}

/** Completes a sentence about a task: `failed (exit code 2)`. */
export function describeEnding({ outcome, exitCode, detail }: Ending): string {
  const facts = [detail, exitCode === undefined ? undefined : `exit code ${exitCode}`].filter(Boolean)
  return facts.length > 0 ? `${OUTCOME_PHRASES[outcome]} (${facts.join(', ')})` : OUTCOME_PHRASES[outcome]
}
