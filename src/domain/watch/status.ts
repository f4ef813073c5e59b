import type { Outcome } from '../shared/ending.ts'
import type { FailedStep } from '../task/watch-facts.ts'

/**
 * The phases of a job or an array member, highest priority first. The names are stored. `blocked` does not start unless
 * someone intervenes, `odd` is an unrecognised state, `ended` has no reported outcome, and `left` is no longer listed.
 */
export const PHASES = [
  'running',
  'waiting',
  'blocked',
  'odd',
  'failed',
  'cancelled',
  'left',
  'ended',
  'succeeded',
] as const
export type Phase = (typeof PHASES)[number]

export interface Status {
  readonly phase: Phase
  /** The provider's own word. */
  readonly stat?: string
  readonly exitCode?: number
  /** The provider's word for why it is waiting or blocked, such as `Priority` or `ImagePullBackOff`. */
  readonly reason?: string
  /** The worst result of a step in a job that succeeded. */
  readonly failedStep?: FailedStep
}

/** One line of a listing. */
export interface Row extends Status {
  readonly id: string
  /** The array members that the row stands for, as the listing spells them: `3` or `[3-10%2]`. */
  readonly indexes?: string
  readonly name?: string
  /** Run time by the provider's clock, without queue time. */
  readonly runMs?: number
  /** The limit on `runMs`. */
  readonly limitMs?: number
  /** Epoch ms by the provider's clock. For a job that waits, `startAt` is the expected start. */
  readonly submittedAt?: number
  readonly startAt?: number
  /** Free text about the state, such as a scheduler's message or the name of a failed CI step. */
  readonly detail?: string
  /** Its status if it leaves the listing, for a provider that announces an ending before it reports it. */
  readonly statusIfGone?: Status
  /** The id that a member has as a job of its own. */
  readonly rawId?: string
  /** `indexes` names a component of a heterogeneous job. */
  readonly isHeterogeneous?: boolean
  /** The root of its process tree, on the provider's host. */
  readonly pid?: number
  /** Tells a job from a later one that has been given the same id. */
  readonly identity?: string
  /** Its output file, then its error file if that is another. */
  readonly logs?: ReadonlyArray<string>
  /** An array member's `logs`, as patterns for `expandIndexPattern`. They may be known before it starts. */
  readonly logPatterns?: ReadonlyArray<string>
}

const OUTCOMES: Partial<Record<Phase, Outcome>> = {
  failed: 'failed',
  cancelled: 'cancelled',
  left: 'unknown',
  ended: 'unknown',
  succeeded: 'succeeded',
}

/** Undefined for a phase that is not an ending. */
export const getOutcome = (phase: Phase): Outcome | undefined => OUTCOMES[phase]

export const isActive = ({ phase }: Status): boolean =>
  phase === 'running' || phase === 'waiting' || phase === 'blocked'

export const isQueued = ({ phase }: Partial<Status>): boolean => phase === 'waiting' || phase === 'blocked'

export const isFailure = (word: Phase | Outcome | undefined): boolean => word === 'failed' || word === 'cancelled'

/** Unfinished phases have priority over endings, and a failure over a success. */
export function selectHighestPriority<S extends Status>(statuses: Iterable<S>): S | undefined {
  let first: S | undefined
  for (const status of statuses) {
    if (!first || PHASES.indexOf(status.phase) < PHASES.indexOf(first.phase)) first = status
  }
  return first
}

export type StateTable = ReadonlyMap<string, Phase>

export const createStateTable = (words: Partial<Record<Phase, string>>): StateTable =>
  new Map(PHASES.flatMap((phase) => words[phase]?.split(' ').map((word) => [word, phase] as const) ?? []))

/** Reads `cancelled`, `CANCELLED+` and `CANCELLED by 54321` alike. */
export function lookUpPhase(table: StateTable, stat: string): Phase {
  const whole = stat.trim().toUpperCase()
  return table.get(whole) ?? table.get(whole.replace(/[+ ].*/s, '')) ?? 'odd'
}

/** The state names that schedulers have in common. */
export const COMMON_STATES = createStateTable({
  running: 'RUN RUNNING START STARTING COMPLETING RESIZING SIGNALING STAGE_OUT',
  waiting:
    'WAIT WAITING PEND PENDING QUEUE QUEUED REQUEUE REQUEUED SUSP SUSPENDED DEPEND CONFIGURING STOPPED ' +
    'EXPEDITING REQUEUE_HOLD REQUEUE_FED RESV_DEL_HOLD SPECIAL_EXIT PROV PSUSP USUSP SSUSP',
  succeeded: 'DONE COMPLETE COMPLETED SUCCESS SUCCEEDED',
  failed: 'EXIT FAIL FAILED FAILURE ABORT ABORTED TIMEOUT OUT_OF_MEMORY NODE_FAIL BOOT_FAIL DEADLINE',
  cancelled: 'KILL KILLED CANCEL CANCELLED CANCELED',
  ended: 'EXITED',
})
