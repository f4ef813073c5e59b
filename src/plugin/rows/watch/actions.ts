import * as Effect from 'effect/Effect'
import { formatElapsed } from '../../../domain/shared/duration.ts'
import type { OperationError } from '../../../domain/shared/errors.ts'
import { formatCount, quoteText } from '../../../domain/shared/format.ts'
import type { SessionId } from '../../../domain/shared/session.ts'
import { type Job, getJobKey, hasEnded } from '../../../domain/watch/ledger.ts'
import { formatId, formatList } from '../../../domain/watch/messages.ts'
import { pid } from '../../../domain/watch/presets/pid.ts'
import type { Provider } from '../../../domain/watch/provider.ts'
import { type WatchRequest, normalizeJobId, partitionIds, splitIds } from '../../../domain/watch/job-ids.ts'
import { describePollErrors } from '../../../domain/watch/report.ts'
import { TaskRegistry } from '../../../services/task/task-registry.ts'
import { WatchLedger } from '../../../services/watch/ledger.ts'
import { PidGuard } from '../../../services/watch/pid-guard.ts'
import { type PollRound, Poller } from '../../../services/watch/poller.ts'
import { WatchSetup } from '../../../services/watch/setup.ts'
import { Watches } from '../../../services/watch/watches.ts'

export type ActionServices = WatchSetup | WatchLedger | Poller | Watches | PidGuard | TaskRegistry

interface ActionArgs {
  readonly jobIds?: ReadonlyArray<string>
  readonly provider?: string
  readonly note?: string
  readonly etaMinutes?: number
  readonly wake?: boolean
}

/** The lines before the jobs' own, and the jobs. */
interface Reply {
  readonly lines: ReadonlyArray<string | false>
  readonly jobs: ReadonlyArray<Job>
}

const listWarnings = ({ polls, deferred }: PollRound): Array<string> => [
  ...describePollErrors(polls).map((error) => `Warning: ${quoteText(error, 600)}`),
  ...deferred.map(
    ({ provider, delayMs }) =>
      `${provider.id} was asked moments ago, and will be asked again in ${formatElapsed(delayMs)}.`,
  ),
]

const describeProviders = Effect.gen(function* () {
  const ids = (yield* Poller).listAvailableProviders().map(({ id }) => id)
  const emptyMessage = 'No provider is available. The user can add one to the config of the job-watch row.'
  return [ids.length > 0 ? `Providers: ${ids.join(', ')}.` : emptyMessage, ...(yield* WatchSetup).configErrors]
})

const isSameName = (a: string, b: string): boolean =>
  normalizeJobId(a).toLowerCase() === normalizeJobId(b).toLowerCase()

function createJobFilter(
  { jobIds = [], provider }: ActionArgs,
  providers: ReadonlyArray<Provider>,
): (job: Job) => boolean {
  const given = jobIds.flatMap((id) => [id, ...splitIds(id)])
  const spellings = new Map(providers.map(({ id, lister }) => [id, new Set(given.map(lister.canonicalizeId))]))
  const ids = new Set(given)
  return (job) =>
    (!provider?.trim() || isSameName(job.provider, provider)) &&
    (ids.size === 0 ||
      ids.has(job.jobId) ||
      ids.has(getJobKey(job)) ||
      spellings.get(job.provider)?.has(job.jobId) === true)
}

/** Removes the ids that name one of DSH's own tasks, with a line for each. */
const rejectOwnTasks = Effect.fnUntraced(function* (jobIds: ReadonlyArray<string>, session: SessionId) {
  const tasks = (yield* (yield* TaskRegistry).list(session)).filter(({ kind }) => kind !== 'watch')
  const ownIds = new Set(tasks.map(({ id }) => id.toLowerCase()))
  const { rejected = [], rest = [] } = Object.groupBy(jobIds.flatMap(splitIds), (id) =>
    ownIds.has(id.toLowerCase()) ? 'rejected' : 'rest',
  )
  const ownTaskError =
    rejected.length > 0 &&
    `Refused ${formatList(rejected)}: job_watch is for jobs outside DSH, and this runs inside it. Its end is announced ` +
      'already. Use job_wait to wait for it, job_monitor for a pattern in its output, or job_inspect for its state.'
  return { rest, ownTaskError }
})

/** Removes the local pids that name no process of the user's, with a line for each reason. */
const rejectInvalidPids = Effect.fnUntraced(function* (requests: ReadonlyArray<WatchRequest>, session: SessionId) {
  const guard = yield* PidGuard
  const reasons = yield* Effect.forEach(requests, ({ jobId, providers: [provider] }) =>
    provider?.lister === pid && provider.ssh === undefined
      ? guard.getRejectionReason(session, pid.canonicalizeId(jobId)!)
      : Effect.undefined,
  )
  const groups = Map.groupBy(requests, (_request, index) => reasons[index])
  const pidErrors = [...groups].flatMap(([reason, rejected]) =>
    reason ? `Refused pid ${formatList(rejected.map(({ jobId }) => jobId))}: ${reason}.` : [],
  )
  return { accepted: groups.get(undefined) ?? [], pidErrors }
})

const registerJobs = Effect.fnUntraced(function* (args: ActionArgs, sessionId: SessionId) {
  const { jobIds = [], provider: name = '', note, etaMinutes, wake = true } = args
  const { providers } = yield* WatchSetup
  const watches = yield* Watches
  const { rest: externalIds, ownTaskError } = yield* rejectOwnTasks(jobIds, sessionId)
  if (ownTaskError && externalIds.length === 0) return { lines: ['Nothing was registered.', ownTaskError], jobs: [] }
  const named = providers.find(({ id }) => id === name) ?? providers.find(({ id }) => isSameName(id, name))
  const candidates = named ? [named] : name.trim() ? [] : providers.filter(({ lister }) => !lister.namedOnly)
  const { requests, rejected } = partitionIds(externalIds, candidates, name.trim() ? candidates : providers)
  if (candidates.length === 0 && requests.length === 0) {
    const cause = name.trim() ? `there is no provider ${quoteText(name, 80)}` : 'no provider can be searched'
    return { lines: [`Nothing was registered: ${cause}.`, ...(yield* describeProviders)], jobs: [] }
  }
  const options = { sessionId, note, etaMinutes, wake }
  const wakeNote = wake ? 'You will be told of the end, so do not poll.' : 'The end will be told in a later turn.'

  if (jobIds.length === 0) {
    if (named?.lister.namedOnly) return { lines: [`Nothing was claimed: ${named.id} needs jobIds.`], jobs: [] }
    const { jobs, ...round } = yield* watches.claim(candidates, options)
    const warnings = listWarnings(round)
    const emptySummary = warnings.length > 0 ? 'Nothing was claimed.' : 'No unwatched job is running.'
    const deferralNote =
      round.deferred.length > 0 && 'Jobs submitted since it was last asked are claimed then, and a notice names them.'
    return {
      lines: [
        jobs.length > 0 ? `Claimed ${formatCount(jobs.length, 'job')}. ${wakeNote}` : emptySummary,
        ...warnings,
        deferralNote,
      ],
      jobs,
    }
  }

  const { accepted, pidErrors } = yield* rejectInvalidPids(requests, sessionId)
  const rejection =
    rejected.length > 0 &&
    `Rejected, as not ${named ? `ids of ${named.id}` : 'job ids'}: ${formatList(rejected.map((id) => quoteText(id, 60)))}.` +
      (named?.lister.idHint ? ` Give ${named.lister.idHint}.` : '')
  const problems = [ownTaskError, rejection, ...pidErrors]
  if (accepted.length === 0) return { lines: ['Nothing was registered.', ...problems], jobs: [] }
  const { jobs, ...round } = yield* watches.register(accepted, options)
  const conflicts = [...Map.groupBy(round.conflicts, (conflict) => conflict.providers.join(' and '))].map(
    ([providerNames, group]) =>
      `Refused ${formatList(group.map(({ job }) => formatId(job.jobId)))}: listed by ${providerNames}. Name the provider.`,
  )
  const count = jobs.filter((job) => job.seenAt !== undefined || !hasEnded(job)).length
  const summary = count > 0 ? `Watching ${formatCount(count, 'job')}. ${wakeNote}` : 'Nothing was registered.'
  return { lines: [summary, ...problems, ...conflicts, ...listWarnings(round)], jobs }
})

const listJobs = Effect.fnUntraced(function* (args: ActionArgs, sessionId: SessionId) {
  const all = yield* (yield* WatchLedger).listAllJobs
  const own = all.filter((job) => job.sessionId === sessionId)
  const otherCount = all.length - own.length
  const summary = `This session watches ${formatCount(own.length, 'job')}${otherCount > 0 ? `, and other sessions ${otherCount}` : ''}.`
  const jobs = own.filter(createJobFilter(args, (yield* WatchSetup).providers))
  return { lines: [summary, ...(yield* describeProviders)], jobs }
})

const refreshJobs = Effect.fnUntraced(function* (args: ActionArgs, sessionId: SessionId) {
  const { changes, ...round } = yield* (yield* Watches).refresh()
  const { lines, jobs } = yield* listJobs(args, sessionId)
  const ownKeys = new Set(changes.length > 0 ? jobs.map(getJobKey) : [])
  const changed = changes
    .filter((change) => ownKeys.has(getJobKey(change)))
    .map(({ jobId, from, to, outcome }) => `${formatId(jobId)} ${from} -> ${to}${outcome ? ` (${outcome})` : ''}`)
  return {
    lines: [changed.length > 0 ? `Changed: ${formatList(changed)}.` : 'No change.', ...listWarnings(round), ...lines],
    jobs,
  }
})

const clearJobs = Effect.fnUntraced(function* (args: ActionArgs, sessionId: SessionId) {
  const isSelected = createJobFilter(args, (yield* WatchSetup).providers)
  const hasIds = Boolean(args.jobIds?.length)
  const count = yield* (yield* Watches).remove(
    (job) => job.sessionId === sessionId && (hasIds || !job.acked) && isSelected(job),
  )
  return { lines: [`Cleared ${formatCount(count, 'job')}.`], jobs: [] }
})

export const ACTIONS: Record<
  'register' | 'list' | 'refresh' | 'clear',
  (args: ActionArgs, session: SessionId) => Effect.Effect<Reply, OperationError, ActionServices>
> = { register: registerJobs, list: listJobs, refresh: refreshJobs, clear: clearJobs }
