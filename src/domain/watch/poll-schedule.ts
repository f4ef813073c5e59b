import { getExpectedEndAt } from './job-timing.ts'
import type { Job } from './ledger.ts'
import { type Provider, isLocalProvider } from './provider.ts'
import type { Settings } from './settings.ts'

const FIRST_POLL_MS = 5000
const FIRST_RETRY_MS = 15_000
/** A preset is polled again after this share of the time since a job's last event, or until its next expected one. */
const SHARE_OF_DISTANCE = 0.1
const MIN_INTERVAL_MS = 2000
const GAPS_WHILE_FOLLOWED = 3

/** The polling state of one provider. Times are monotonic. */
export interface PollState {
  readonly createdAt: number
  readonly polledAt?: number
  /** Consecutive failed polls, and the start of the first. */
  readonly failureCount: number
  readonly failingSince: number
  readonly hasHistory?: boolean
  /** A poll is due as soon as the gap allows, and if `forced` even after a refused login. */
  readonly request?: 'soon' | 'forced'
  /** Rounds in progress that include this provider. */
  readonly roundCount: number
  /** Readers that follow the log of one of its jobs. */
  readonly followerCount: number
}

export type PollEvent =
  | { readonly type: 'requested'; readonly isForced: boolean }
  | { readonly type: 'started'; readonly at: number }
  | { readonly type: 'finished'; readonly hasFailed: boolean; readonly hasHistory?: boolean }
  | { readonly type: 'systemResumed' | 'roundOpened' | 'roundClosed' | 'followed' | 'unfollowed' }

export const createPollState = (now: number): PollState => ({
  createdAt: now,
  failureCount: 0,
  failingSince: now,
  roundCount: 0,
  followerCount: 0,
})

export function reducePollState(state: PollState, event: PollEvent): PollState {
  switch (event.type) {
    case 'requested':
      return { ...state, request: event.isForced ? 'forced' : (state.request ?? 'soon') }
    case 'started': {
      const failingSince = state.failureCount === 0 ? event.at : state.failingSince
      return { ...state, polledAt: event.at, failingSince, request: undefined }
    }
    case 'finished': {
      const failureCount = event.hasFailed ? state.failureCount + 1 : 0
      return { ...state, failureCount, hasHistory: event.hasHistory ?? state.hasHistory }
    }
    case 'systemResumed':
      return { ...state, request: state.request ?? 'soon', failureCount: 0 }
    case 'roundOpened':
    case 'roundClosed':
      return { ...state, roundCount: state.roundCount + (event.type === 'roundOpened' ? 1 : -1) }
    case 'followed':
    case 'unfollowed':
      return { ...state, followerCount: state.followerCount + (event.type === 'followed' ? 1 : -1) }
  }
}

/** The provider has failed for `outageNoticeMinutes`, as of its latest poll. */
export const isLongOutage = ({ polledAt = 0, failingSince }: PollState, settings: Settings): boolean =>
  polledAt - failingSince >= settings.longOutageMs

/** The earliest time at which `minPollGapSeconds` allows another poll. */
export const getEarliestPollAt = (
  { polledAt = -Infinity }: PollState,
  provider: Provider,
  settings: Settings,
): number => polledAt + (isLocalProvider(provider) ? 0 : settings.minPollGapMs)

export interface ScheduleInput {
  readonly provider: Provider
  /** Its unfinished jobs. */
  readonly jobs: ReadonlyArray<Job>
  readonly isLoginRefused: boolean
  /** The wall clock's time minus the monotonic one. */
  readonly wallOffsetMs: number
  readonly settings: Settings
}

/** When the next poll is due, or `Infinity` if none is. */
export function getNextPollAt(state: PollState, input: ScheduleInput): number {
  const { provider, jobs, settings } = input
  const { polledAt, request, failureCount } = state
  if (jobs.length === 0 || state.roundCount > 0 || (input.isLoginRefused && request !== 'forced')) return Infinity
  const earliestAt = getEarliestPollAt(state, provider, settings)
  if (request) return earliestAt
  if (polledAt === undefined) return state.createdAt + FIRST_POLL_MS

  let intervalMs = settings.pollMs
  if (state.hasHistory === false) intervalMs = Math.min(intervalMs, provider.lister.retentionMs ?? Infinity)
  if (failureCount > 0) intervalMs = Math.min(intervalMs, FIRST_RETRY_MS * 2 ** (failureCount - 1))
  else {
    if (state.followerCount > 0) intervalMs = Math.min(intervalMs, settings.minPollGapMs * GAPS_WHILE_FOLLOWED)
    for (const job of jobs) intervalMs = Math.min(intervalMs, getJobIntervalMs(job, polledAt, input))
  }
  return Math.max(polledAt + intervalMs, earliestAt)
}

function getJobIntervalMs(job: Job, polledAt: number, { provider, settings, wallOffsetMs }: ScheduleInput): number {
  const isAwaited = job.seenAt === undefined && job.state === 'running'
  if (provider.command !== undefined && !isAwaited) return Infinity
  const eventTimes = [job.registeredAt, job.launchedAt, job.missingSince, getExpectedEndAt(job), job.timeLimit?.at]
  const distanceMs = Math.min(...eventTimes.map((at) => Math.abs(polledAt + wallOffsetMs - (at ?? Infinity))))
  return Math.max(distanceMs * SHARE_OF_DISTANCE, Math.min(MIN_INTERVAL_MS, settings.minPollGapMs))
}
