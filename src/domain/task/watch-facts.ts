import { formatElapsed } from '../shared/duration.ts'
import { appendParenthetical, joinParts, quoteText, truncateText } from '../shared/format.ts'

export interface FailedStep {
  readonly exitCode?: number
  readonly signal?: number
}

/** The members of an array, or the components of a heterogeneous job, that are in the same state. */
export interface MemberGroupFacts {
  /** `odd` is an unrecognised state. `left` and `ended` have an unknown outcome. */
  readonly phase: 'running' | 'waiting' | 'blocked' | 'odd' | 'failed' | 'cancelled' | 'left' | 'ended' | 'succeeded'
  readonly stat?: string
  readonly exitCode?: number
  readonly reason?: string
  /** In the syntax of `--array`, such as `1,3,5-7`. `expandIndexes` expands it. */
  readonly indexes: string
  readonly count: number
}

/** Times are epoch ms. Text fields hold the provider's own words, except for `members` and `note`. */
export interface WatchFacts {
  readonly provider: string
  readonly jobId: string
  /** The documented spelling. `phase` is more precise. */
  readonly state: 'running' | 'done' | 'unknown'
  /** `unlisted` has never been listed. `accounting` has left the queue, and accounting has no outcome yet. */
  readonly phase?: 'unlisted' | 'pending' | 'blocked' | 'running' | 'accounting' | 'unknown' | 'ended'
  readonly rawState?: string
  /** Why it is pending or blocked. */
  readonly reason?: string
  /** Why the state or the outcome is unknown. It is the code for the English `ending.detail`. */
  readonly unknownReason?:
    | 'not-listed-yet'
    | 'never-listed'
    | 'no-longer-listed'
    | 'unrecognised-state'
    | 'ambiguous-listing'
  readonly failedStep?: FailedStep
  readonly note?: string
  /** `memberGroups` in English, for the model. */
  readonly members?: string
  readonly memberGroups?: ReadonlyArray<MemberGroupFacts>
  /** A pid or a tmux session, which no scheduler ends. */
  readonly isProcess?: boolean
  /** The root of its process tree, if that is on this machine. */
  readonly localPid?: number
  /** Where members have logs: `id` with `{}` replaced by a member's index is that member's task id. */
  readonly memberIdTemplate?: string
  /** The time from submission to start. The record's `startedAt` is the start of the run once that is known. */
  readonly queuedMs?: number
  readonly expectedStartAt?: number
  /** From `etaMinutes`. It is left out when the record's `progress` has an ETA for the whole run. */
  readonly expectedEndAt?: number
  /** When the scheduler will end it. */
  readonly timeLimitAt?: number
  readonly lastPollAt?: number
  readonly nextPollAt?: number
  /** `none`: the provider gives no output. `loading`: not read yet, and `Task.record` reads it. */
  readonly log?: 'none' | 'not-started' | 'loading' | 'missing' | 'available'
  readonly acknowledged: boolean
}

export const countMembers = (groups: ReadonlyArray<MemberGroupFacts>): number =>
  groups.reduce((total, { count }) => total + count, 0)

export const describeFailedStep = ({ exitCode, signal }: FailedStep): string =>
  signal ? `a step was killed by signal ${signal}` : `a step failed with exit code ${exitCode}`

/** Queue time, expected start and time limit, as far as they are known. `now` is undefined for an ended job. */
export function describeSchedule(watch: WatchFacts, now: number | undefined): Array<string> {
  const { queuedMs = 0, expectedStartAt, timeLimitAt } = watch
  const formatUntil = (at: number) => formatElapsed(at - now!)
  return [
    queuedMs >= 1000 && `queued for ${formatElapsed(queuedMs)}`,
    now !== undefined && expectedStartAt !== undefined && `expected to start in ${formatUntil(expectedStartAt)}`,
    now !== undefined && timeLimitAt !== undefined && `${formatUntil(timeLimitAt)} left before its time limit`,
  ].filter((part) => part !== false)
}

/** One line for `job_inspect`. `now` is undefined for an ended job. */
export function describeWatch(watch: WatchFacts, now: number | undefined): string {
  const remainingMs = now === undefined || watch.expectedEndAt === undefined ? undefined : watch.expectedEndAt - now
  const state = `${truncateText(watch.provider, 30)} state ${truncateText(watch.rawState ?? watch.state, 40)}`
  return joinParts(
    [
      watch.phase !== 'unlisted' && appendParenthetical(state, [watch.phase === 'blocked' && 'blocked', watch.reason]),
      watch.failedStep && describeFailedStep(watch.failedStep),
      watch.members && truncateText(watch.members, 80),
      watch.memberIdTemplate && `inspect a member as ${watch.memberIdTemplate.replace('{}', 'INDEX')}`,
      ...describeSchedule(watch, now),
      remainingMs !== undefined &&
        (remainingMs >= 0
          ? `expected to end in ${formatElapsed(remainingMs)}`
          : `${formatElapsed(-remainingMs)} past its expected end`),
      watch.note && `note ${quoteText(watch.note, 60)}`,
    ],
    ', ',
  )
}
