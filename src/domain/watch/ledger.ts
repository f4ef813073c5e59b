import * as Effect from 'effect/Effect'
import * as Predicate from 'effect/Predicate'
import * as Schema from 'effect/Schema'
import * as SchemaParser from 'effect/SchemaParser'
import * as SchemaTransformation from 'effect/SchemaTransformation'
import type { Mutable } from 'effect/Types'
import { OutcomeSchema } from '../task/status-schema.ts'
import { COMMON_STATES, PHASES, getOutcome, isQueued, lookUpPhase } from './status.ts'

export const LEDGER_VERSION = 3

const Text = Schema.optionalKey(Schema.String)
const Amount = Schema.optionalKey(Schema.Finite)
const Flag = Schema.optionalKey(Schema.Boolean)
const Texts = Schema.optionalKey(Schema.Array(Schema.String))

export const JobState = Schema.Literals(['running', 'done', 'unknown'])
/** The value is stored. */
export const UNKNOWN_STATE_TOPIC = 'doubt'
const Topic = Schema.Literals(['adopted', 'failure', 'blocked', UNKNOWN_STATE_TOPIC, 'outage', 'limit', 'end'])
export type Topic = typeof Topic.Type

const Phase = Schema.Literals(PHASES)
const statusFields = {
  stat: Text,
  exitCode: Amount,
  reason: Text,
  failedStep: Schema.optionalKey(Schema.Struct({ exitCode: Amount, signal: Amount })),
}

const MemberGroup = Schema.Struct({ phase: Phase, ...statusFields, indexes: Schema.String, count: Schema.Finite })
export type MemberGroup = typeof MemberGroup.Type

/** Array members whose log paths differ only by their index. */
const MemberLogs = Schema.Struct({ indexes: Schema.String, patterns: Schema.Array(Schema.String) })
export type MemberLogs = typeof MemberLogs.Type

const Job = Schema.Struct({
  jobId: Schema.String,
  provider: Schema.String,
  sessionId: Schema.String,
  state: JobState,
  /** Present once the job has ended, and never changed after that. */
  outcome: Schema.optionalKey(OutcomeSchema),
  ...statusFields,
  detail: Text,
  statusIfGone: Schema.optionalKey(Schema.Struct({ phase: Phase, ...statusFields })),
  name: Text,
  note: Text,
  etaMinutes: Amount,
  registeredAt: Schema.Finite,
  /** The first registration of this run. */
  startedAt: Schema.Finite,
  seenAt: Amount,
  /** When it was last seen to leave the queue and run. */
  launchedAt: Amount,
  endedAt: Amount,
  /** By the provider's own clock. */
  runMs: Amount,
  submittedAt: Amount,
  expectedStartAt: Amount,
  queuedMs: Amount,
  /** The start of the run, by this machine's clock. */
  runStartedAt: Amount,
  /** When the scheduler ends it. For an array, that is the member that has run longest. */
  timeLimit: Schema.optionalKey(Schema.Struct({ at: Schema.Finite, limitMs: Schema.Finite, member: Amount })),
  /** The end that its log's progress predicted, once that was found to be after the time limit. */
  overrunEndAt: Amount,
  acked: Schema.Boolean,
  ackedAt: Amount,
  phase: Schema.optionalKey(Phase),
  members: Schema.optionalKey(Schema.Array(MemberGroup)),
  memberLogs: Schema.optionalKey(Schema.Array(MemberLogs)),
  /** `index:start:run` for each member that has started, in seconds and separated by commas. */
  memberRuns: Text,
  isHeterogeneous: Flag,
  identity: Text,
  pid: Amount,
  logs: Texts,
  /** The last lines of a failed job, or of output that is no file and so cannot be read again. */
  lastLines: Texts,
  /** Since when accounting has been awaited for it, or for its latest member to leave the queue. */
  missingSince: Amount,
  /** Why its state is unknown although it has not ended. */
  doubt: Text,
  stale: Schema.optionalKey(Schema.Struct({ since: Schema.Finite, error: Schema.String, isLong: Schema.Boolean })),
  /** The providers that may yet list a job that has none. */
  candidates: Texts,
  /** The id as it was registered, where the provider that listed it spells it differently. */
  givenId: Text,
  /** Seen in a shell call. It is hidden until a provider lists it, and dropped if none does. */
  adopted: Flag,
  /** Shared by the jobs that wake together, such as the ids of one call. Version 1 jobs have none, and send no notice. */
  batch: Text,
  wake: Flag,
  wakes: Amount,
  told: Schema.optionalKey(Schema.Array(Topic)),
  /** The process id of the host that registered it. */
  host: Amount,
})
export type Job = typeof Job.Type
/** A copy that its owner changes by assignment. A spread per step, or `Object.assign`, makes a large poll slow. */
export type JobDraft = Mutable<Job>

/** A notice that the notification queue has not stored yet. It is written with the state change that caused it. */
const OutboxEntry = Schema.Struct({
  id: Schema.String,
  sessionId: Schema.String,
  urgency: Schema.Literals(['ending', 'news']),
  wake: Schema.Boolean,
  headline: Schema.String,
  quoted: Schema.Array(Schema.String),
  remarks: Schema.Array(Schema.String),
  /** The key of the job whose last lines go with it. */
  logOf: Text,
  /** The keys of the jobs that it reports, and its highest-priority topic. */
  jobKeys: Texts,
  topic: Schema.optionalKey(Schema.Union([Topic, Schema.Literal('moved')])),
  writtenAt: Schema.Finite,
  /** The host that registered its first job, and so relays it. */
  host: Amount,
  /** Written by version 2 only. */
  heldAt: Amount,
})
export type OutboxEntry = typeof OutboxEntry.Type

const Change = Schema.Struct({
  jobId: Schema.String,
  provider: Schema.String,
  from: Text,
  to: Text,
  stat: Text,
  outcome: Schema.optionalKey(OutcomeSchema),
})
export type Change = typeof Change.Type

/** `refusal` is ssh's message for a refused login. */
const ProviderState = Schema.Struct({ id: Schema.String, banner: Schema.Array(Schema.String), refusal: Text })
export type ProviderState = typeof ProviderState.Type

const Stored = Schema.Struct({
  version: Schema.Literal(LEDGER_VERSION),
  jobs: Schema.Record(Schema.String, Job),
  outbox: Schema.Array(OutboxEntry),
  providers: Schema.Array(ProviderState),
  /** Increases after each change to the archive, so that other hosts read it again. */
  archiveRevision: Amount,
  lastPollAt: Amount,
  lastPollOk: Flag,
  lastPollMs: Amount,
  lastChanges: Schema.optionalKey(Schema.Array(Change)),
})
export type Ledger = Omit<typeof Stored.Type, 'jobs'> & {
  /** By `getJobKey`. */
  readonly jobs: ReadonlyMap<string, Job>
}

export const EMPTY_LEDGER: Ledger = { version: LEDGER_VERSION, jobs: new Map(), outbox: [], providers: [] }

const omitNulls = (record: object): Record<string, unknown> =>
  Object.fromEntries(Object.entries(record).filter(([, value]) => value !== null))

function upgradeJob(stored: unknown): unknown {
  if (!Predicate.isObject(stored)) return stored
  const job = omitNulls(stored)
  const stat = typeof job.stat === 'string' ? job.stat : ''
  return {
    acked: false,
    startedAt: job.registeredAt,
    ...job,
    jobId: typeof job.jobId === 'number' ? String(job.jobId) : job.jobId,
    ...(job.state === 'done' && { outcome: getOutcome(lookUpPhase(COMMON_STATES, stat)) ?? 'unknown' }),
  }
}

/** Version 2 lacks only optional fields. Version 1 is dsh-job-watch's: its outcomes are derived from raw states. */
function upgradeLedger(stored: unknown): unknown {
  if (Predicate.isObject(stored) && stored.version === 2) return { ...stored, version: LEDGER_VERSION }
  if (!Predicate.isObject(stored) || (stored.version ?? 1) !== 1 || !Predicate.isObject(stored.jobs)) return stored
  const jobs = Object.fromEntries(Object.entries(stored.jobs).map(([key, job]) => [key, upgradeJob(job)]))
  const { lastChanges } = stored
  const changes = Array.isArray(lastChanges) ? lastChanges.filter(Predicate.isObject).map(omitNulls) : null
  return omitNulls({ ...stored, ...EMPTY_LEDGER, jobs, lastChanges: changes })
}

const decodeStored = SchemaParser.decodeUnknownEffect(Stored)

/** A file is checked as it is read. What we write has been checked by the compiler, and is written often. */
export const Ledger: Schema.Codec<Ledger, unknown> = Schema.Unknown.pipe(
  Schema.decodeTo(
    Schema.declare((ledger): ledger is Ledger => Predicate.hasProperty(ledger, 'jobs')),
    SchemaTransformation.transformEffect({
      decode: (json) =>
        Effect.map(decodeStored(upgradeLedger(json)), (stored): Ledger => ({
          ...stored,
          jobs: new Map(Object.values(stored.jobs).map((job) => [getJobKey(job), job])),
        })),
      encode: (ledger) => Effect.succeed<unknown>({ ...ledger, jobs: Object.fromEntries(ledger.jobs) }),
    }),
  ),
)

export const getJobKey = ({ provider, jobId }: Pick<Job, 'provider' | 'jobId'>): string => `${provider}:${jobId}`

export const hasEnded = (job: Job): boolean => job.outcome !== undefined

/** Until a job has run, the file at its path is missing, or an earlier job's. */
export const hasOwnLog = ({ logs, members, phase, runMs }: Job): boolean =>
  logs !== undefined && (members !== undefined || (!isQueued({ phase }) && !(phase === 'cancelled' && runMs === 0)))

/** No provider has listed it so far. */
export const isUnlisted = (job: Job): boolean => job.seenAt === undefined && !hasEnded(job)

export const isTentative = (job: Job): boolean => job.adopted === true && job.seenAt === undefined

/** The jobs that people and the model are shown. */
export const listVisibleJobs = (ledger: Ledger): Array<Job> =>
  [...ledger.jobs.values()].filter((job) => !isTentative(job))

export const getProviderState = (ledger: Ledger, id: string): ProviderState =>
  ledger.providers.find((state) => state.id === id) ?? { id, banner: [] }

export const setProviderState = (ledger: Ledger, state: ProviderState): Ledger => ({
  ...ledger,
  providers: [...ledger.providers.filter(({ id }) => id !== state.id), state],
})

/** The providers that are asked about a job. */
export const getProviderIds = (job: Job): ReadonlyArray<string> => job.candidates ?? [job.provider]

/** ssh's message, if polling for `job` has stopped after a refused login. */
export const getLoginError = (ledger: Ledger, job: Job): string | undefined =>
  getProviderIds(job)
    .map((id) => getProviderState(ledger, id).refusal)
    .find(Boolean)

/** Its provider is in a long outage, or has refused the login. */
export const isUnreachable = (ledger: Ledger, job: Job): boolean =>
  job.stale !== undefined && (job.stale.isLong || getLoginError(ledger, job) !== undefined)

/** Finds the current state of `job`. Its key changes when a provider first lists it. */
export function findCurrentJob(ledger: Ledger, job: Job): Job | undefined {
  const current = ledger.jobs.get(getJobKey(job))
  if (current) return current.startedAt === job.startedAt || isUnlisted(job) ? current : undefined
  if (!job.candidates) return undefined
  return ledger.jobs.values().find((other) => other.batch === job.batch && (other.givenId ?? other.jobId) === job.jobId)
}

/** Replaces each job by what `change` gives, or drops it for undefined. With no change it gives the same ledger. */
export function mapJobs(ledger: Ledger, change: (job: Job, key: string) => Job | undefined): Ledger {
  let jobs: Map<string, Job> | undefined
  ledger.jobs.forEach((job, key) => {
    const changed = change(job, key)
    if (changed === job) return
    jobs ??= new Map(ledger.jobs)
    if (changed) jobs.set(key, changed)
    else jobs.delete(key)
  })
  return jobs ? { ...ledger, jobs } : ledger
}
