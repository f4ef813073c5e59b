import * as Effect from 'effect/Effect'
import * as Result from 'effect/Result'
import type { ValidationError } from '../shared/errors.ts'
import { type Conflict, type Poll, applyLoginError, applyPoll, locateJobs } from './apply-poll.ts'
import type { WatchRequest } from './job-ids.ts'
import { type Job, type Ledger, findCurrentJob, getJobKey, mapJobs } from './ledger.ts'
import { type OutboxInput, addTakeoverEntries, createOutboxEntries } from './outbox-entries.ts'
import { pruneOutbox, removeOutboxEntries } from './outbox.ts'
import {
  type Registration,
  acknowledgeJobs,
  listTakenOverJobs,
  listUnclaimedJobs,
  pruneJobs,
  registerJobs,
  removeJobs,
} from './register.ts'
import type { Settings } from './settings.ts'

export type JobPredicate = (job: Job) => boolean

/** Everything that changes the ledger. */
export type WatchEvent =
  | { readonly type: 'registered'; readonly requests: ReadonlyArray<WatchRequest>; readonly registration: Registration }
  /** Registers the unwatched jobs that `polls` list. */
  | { readonly type: 'claimed'; readonly polls: ReadonlyArray<Poll>; readonly registration: Registration }
  | { readonly type: 'polled'; readonly poll: Poll }
  /** All providers have answered. The conflicts of `callerBatch` are returned, and cause no notice. */
  | { readonly type: 'settled'; readonly polls: ReadonlyArray<Poll>; readonly callerBatch?: string }
  | { readonly type: 'loginRefused'; readonly providerId: string; readonly error: string }
  | { readonly type: 'overrunPredicted'; readonly job: Job; readonly endAt: number }
  | { readonly type: 'lastLinesRead'; readonly job: Job; readonly lines: ReadonlyArray<string> }
  | { readonly type: 'relayed'; readonly entryId: string }
  | { readonly type: 'acknowledged' | 'removed'; readonly isSelected: JobPredicate }
  | { readonly type: 'restored'; readonly job: Job }
  /** The archive has changed, and now has `jobs`. */
  | { readonly type: 'archived'; readonly jobs: ReadonlyArray<Job> }

export interface EventContext extends Pick<OutboxInput, 'now' | 'idPrefix' | 'listArchivedJobs'> {
  readonly settings: Settings
}

export interface Transition {
  readonly before: Ledger
  readonly ledger: Ledger
  readonly conflicts: ReadonlyArray<Conflict>
}

type Step = Result.Result<Pick<Transition, 'ledger'> & Partial<Transition>, ValidationError>

function register(before: Ledger, requests: ReadonlyArray<WatchRequest>, options: Registration, context: EventContext) {
  return Result.map(registerJobs(before, requests, options, context.now), (ledger) =>
    addTakeoverEntries(ledger, { ...context, conflicts: [], takenOver: listTakenOverJobs(before, ledger) }),
  )
}

function settle(before: Ledger, polls: ReadonlyArray<Poll>, callerBatch: string | undefined, context: EventContext) {
  const { now, settings } = context
  const pollsByProvider = new Map(polls.map((poll) => [poll.provider.id, poll]))
  const { ledger: located, conflicts } = locateJobs(before, pollsByProvider, now, settings)
  const { returned = [], reported = [] } = Object.groupBy(conflicts, ({ job }) =>
    job.batch === callerBatch ? 'returned' : 'reported',
  )
  const input = { ...context, conflicts: reported, takenOver: listTakenOverJobs(before, located) }
  const ledger = createOutboxEntries(addTakeoverEntries(located, input), input)
  return { ledger: pruneOutbox(pruneJobs(ledger, now, settings.pruneMs), now), conflicts: returned }
}

function updateJob(ledger: Ledger, job: Job, fields: Partial<Job>): Ledger {
  const current = findCurrentJob(ledger, job)
  return mapJobs(ledger, (other) => (other === current ? { ...other, ...fields } : other))
}

function removeArchivedJobs(ledger: Ledger, jobs: ReadonlyArray<Job>): Ledger {
  const archived = new Map(jobs.map((job) => [getJobKey(job), job]))
  const rest = removeJobs(ledger, (job) => {
    const copy = archived.get(getJobKey(job))
    return copy !== undefined && copy.batch === job.batch && copy.acked === job.acked && copy.endedAt === job.endedAt
  })
  return { ...rest, archiveRevision: (ledger.archiveRevision ?? 0) + 1 }
}

/** The reducer. It returns `ledger` itself when `event` changes nothing. */
function reduceLedger(ledger: Ledger, event: WatchEvent, context: EventContext): Step {
  const accept = (next: Ledger) => Result.succeed({ ledger: next })
  const report = (next: Ledger) => settle(next, [], undefined, context).ledger
  switch (event.type) {
    case 'registered':
      return Result.flatMap(register(ledger, event.requests, event.registration, context), accept)
    case 'claimed': {
      const requests = event.polls.flatMap(({ provider, result }) => listUnclaimedJobs(ledger, provider, result))
      const registered = registerJobs(ledger, requests, event.registration, context.now)
      return Result.map(registered, (next) => settle(next, event.polls, undefined, context))
    }
    case 'polled':
      return accept(applyPoll(ledger, event.poll, context.settings))
    case 'settled':
      return Result.succeed(settle(ledger, event.polls, event.callerBatch, context))
    case 'loginRefused':
      return accept(report(applyLoginError(ledger, event.providerId, event.error, context.now)))
    case 'overrunPredicted':
      return accept(report(updateJob(ledger, event.job, { overrunEndAt: event.endAt })))
    case 'lastLinesRead':
      return accept(updateJob(ledger, event.job, { lastLines: event.lines }))
    case 'relayed':
      return accept(removeOutboxEntries(ledger, ({ id }) => id === event.entryId))
    case 'acknowledged':
      return accept(acknowledgeJobs(ledger, event.isSelected, context.now))
    case 'removed':
      return accept(removeJobs(ledger, event.isSelected))
    case 'restored':
      return accept({ ...ledger, jobs: new Map([[getJobKey(event.job), event.job], ...ledger.jobs]) })
    case 'archived':
      // The round that found an ending may not have settled yet, and only jobs in the ledger are reported.
      return accept(removeArchivedJobs(report(ledger), event.jobs))
  }
}

/** Applies `change` to the stored ledger atomically. It may call `change` again, and the last call counts. */
export type Transact<E> = (change: (ledger: Ledger) => Ledger) => Effect.Effect<unknown, E>

/** The watch state machine: one event is one transaction, with the outbox entries that it causes. */
export const runWatchEvent = Effect.fnUntraced(function* <E>(
  event: WatchEvent,
  context: EventContext,
  transact: Transact<E>,
): Effect.fn.Return<Transition, E | ValidationError> {
  let outcome!: Result.Result<Transition, ValidationError>
  yield* transact((before) => {
    outcome = Result.map(reduceLedger(before, event, context), (step) => ({ before, conflicts: [], ...step }))
    return Result.isSuccess(outcome) ? outcome.success.ledger : before
  })
  return yield* Effect.fromResult(outcome)
})
