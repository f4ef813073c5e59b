import { type TransitionRules, applyNeverListed, applyOutage, selectOwnRows, stepJob } from './job.ts'
import {
  type Change,
  type Job,
  type Ledger,
  getJobKey,
  getProviderIds,
  getProviderState,
  hasEnded,
  isTentative,
  isUnlisted,
  mapJobs,
  setProviderState,
} from './ledger.ts'
import { type PollResult, listClusterResults, selectClusterResult } from './poll-provider.ts'
import { type Provider, UNRESOLVED_PROVIDER, isLocalProvider } from './provider.ts'
import { mergeRegistration } from './register.ts'
import { isActive } from './status.ts'

const MAX_BANNER_LINES = 200
const MAX_CHANGES_KEPT = 100
/** How long a job seen in a shell call is looked for. */
const ADOPTION_WINDOW_MS = 120_000
const RECENT_POLL_MS = 60_000

/** A poll's result, with the jobs as they were when it began. It says nothing of those registered since. */
export interface Poll {
  readonly provider: Provider
  readonly polledJobs: ReadonlyMap<string, Job>
  readonly result: PollResult
  readonly at: number
  readonly durationMs: number
}

/** The unfinished jobs of each provider, by key. */
export function groupJobsByProvider(ledger: Ledger): ReadonlyMap<string, ReadonlyMap<string, Job>> {
  const groups = new Map<string, Map<string, Job>>()
  for (const [key, job] of ledger.jobs) {
    if (hasEnded(job)) continue
    for (const id of getProviderIds(job)) groups.set(id, (groups.get(id) ?? new Map()).set(key, job))
  }
  return groups
}

/** False if the job was registered again during the poll, or if another host has applied a newer one. */
function coversJob({ polledJobs }: Poll, job: Job, key: string): boolean {
  const polled = polledJobs.get(key)
  return polled !== undefined && polled.batch === job.batch && polled.seenAt === job.seenAt
}

/** A pid, or a session of the local tmux, exists before its id is known. */
const listsAtOnce = (provider: Provider): boolean => provider.lister.namedOnly === true || isLocalProvider(provider)

const getRules = (provider: Provider, { graceMs, missingMeans }: TransitionRules): TransitionRules => ({
  graceMs,
  missingMeans,
  listsAtOnce: listsAtOnce(provider),
})

export function applyPoll(ledger: Ledger, poll: Poll, rules: TransitionRules): Ledger {
  const { provider, result, at: now } = poll
  const providerRules = getRules(provider, rules)
  const next = mapJobs(ledger, (job, key) =>
    job.provider === provider.id && coversJob(poll, job, key) ? stepJob(job, result, now, providerRules) : job,
  )
  const banner = new Set([...(result.banner ?? []), ...getProviderState(ledger, provider.id).banner])
  const providerState = {
    id: provider.id,
    banner: [...banner].slice(0, MAX_BANNER_LINES),
    refusal: listClusterResults(result).find(({ cause }) => cause === 'login')?.error,
  }
  return {
    ...setProviderState(next, providerState),
    lastPollAt: now,
    lastPollOk: next.jobs.values().every((job) => !job.stale) && (!result.error || isProviderAbsent(poll)),
    lastPollMs: poll.durationMs,
    lastChanges: diffLedgers(ledger, next).slice(0, MAX_CHANGES_KEPT),
  }
}

/** For a login that was refused outside a poll. Polling stops, so no later poll would mark the jobs as stale. */
export const applyLoginError = (ledger: Ledger, providerId: string, error: string, now: number): Ledger =>
  mapJobs(setProviderState(ledger, { ...getProviderState(ledger, providerId), refusal: error }), (job) =>
    hasEnded(job) || !getProviderIds(job).includes(providerId)
      ? job
      : applyOutage(job, { absence: 'unproven', error }, now),
  )

/** The provider was offered without config, and does not exist on this machine. */
export const isProviderAbsent = ({ provider, result }: Poll): boolean =>
  provider.automatic === true && result.cause === 'unavailable'

export function diffLedgers(before: Ledger, after: Ledger): Array<Change> {
  const changes: Array<Change> = []
  for (const [key, { jobId, provider, state, stat, outcome }] of after.jobs) {
    const previous = before.jobs.get(key)
    if (!previous || (previous.state === state && previous.outcome === outcome)) continue
    changes.push({ jobId, provider, from: previous.state, to: state, stat, outcome })
  }
  return changes
}

/** An id that was refused, because more than one provider lists it. */
export interface Conflict {
  readonly job: Job
  readonly providers: ReadonlyArray<string>
}

const getListedId = ({ provider }: Poll, { jobId }: Job): string => provider.lister.canonicalizeId(jobId) ?? jobId

/** A recent poll from before a job's registration can show that it runs, but an ending there may be an earlier job's. */
function listsJob(poll: Poll, job: Job, key: string, now: number): boolean {
  const { queue, history } = selectOwnRows(job, poll.result, getListedId(poll, job))
  if (coversJob(poll, job, key)) return queue.length + history.length > 0
  return now - poll.at < RECENT_POLL_MS && (queue.some(isActive) || history.some(isActive))
}

/** Looks for unlisted jobs in each provider's latest poll, and assigns a provider to those that had none. */
export function locateJobs(
  ledger: Ledger,
  polls: ReadonlyMap<string, Poll>,
  now: number,
  rules: TransitionRules,
): { readonly ledger: Ledger; readonly conflicts: ReadonlyArray<Conflict> } {
  const conflicts: Array<Conflict> = []
  const located: Array<Job> = []

  const rest = mapJobs(ledger, (job, key) => {
    if (!isUnlisted(job)) return job
    const latestPolls = getProviderIds(job)
      .map((id) => polls.get(id))
      .filter((poll) => poll !== undefined)
    const matches = latestPolls.filter((poll) => listsJob(poll, job, key, now))
    const [match, otherMatch] = matches
    if (!match) return job.provider === UNRESOLVED_PROVIDER ? stepUnresolved(job, key, latestPolls, now, rules) : job
    if (otherMatch) {
      if (!isTentative(job)) conflicts.push({ job, providers: matches.map(({ provider }) => provider.id) })
      return undefined
    }
    const jobId = getListedId(match, job)
    const givenId = jobId === job.jobId ? undefined : job.jobId
    const applyMatch = (next: Job) => stepJob(next, match.result, match.at, getRules(match.provider, rules))
    if (job.provider === match.provider.id && givenId === undefined) return applyMatch(job)
    const resolved = { ...job, provider: match.provider.id, jobId, givenId, candidates: undefined }
    const earlier = job.provider === UNRESOLVED_PROVIDER ? ledger.jobs.get(getJobKey(resolved)) : undefined
    if (!(job.adopted && earlier?.state === 'running')) located.push(applyMatch(mergeRegistration(earlier, resolved)))
    return undefined
  })
  if (located.length === 0) return { ledger: rest, conflicts }
  const jobs = new Map(rest.jobs)
  for (const job of located) jobs.set(getJobKey(job), job)
  return { ledger: { ...rest, jobs }, conflicts }
}

/** The next state of a job that none of its candidate providers lists. */
function stepUnresolved(
  job: Job,
  key: string,
  polls: ReadonlyArray<Poll>,
  now: number,
  rules: TransitionRules,
): Job | undefined {
  const covering = polls.filter((poll) => coversJob(poll, job, key))
  if (isTentative(job)) return covering.length > 0 && now - job.registeredAt > ADOPTION_WINDOW_MS ? undefined : job
  if (covering.length === 0) return job
  const present = covering.filter((poll) => !isProviderAbsent(poll))
  const results = present.map(({ result }) => selectClusterResult(result, job.jobId))
  const failure = results.find(({ absence }) => absence === 'unproven')
  if (failure) return applyOutage(job, failure, now)
  const isFinal =
    covering.length === getProviderIds(job).length &&
    present.length > 0 &&
    present.every(({ provider }) => listsAtOnce(provider))
  const next = applyNeverListed({ ...job, stale: undefined }, now, { ...rules, listsAtOnce: isFinal })
  return next.state === job.state && !hasEnded(next) && !job.stale ? job : next
}

/** Shows the jobs that none of `providers` serves as stale. It is not stored, since another host may serve them. */
export const markOrphans = (ledger: Ledger, providers: ReadonlyArray<Provider>): Ledger =>
  mapJobs(ledger, (job) => {
    if (hasEnded(job) || providers.some(({ id }) => getProviderIds(job).includes(id))) return job
    const error = `the config has no valid provider ${getProviderIds(job).join(' or ')}`
    // `isLong` keeps a headless run from waiting for a job that this host never polls.
    return applyOutage(job, { absence: 'unproven', error, isLong: true }, job.seenAt ?? job.registeredAt)
  })
