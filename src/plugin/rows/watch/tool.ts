import * as Clock from 'effect/Clock'
import * as Effect from 'effect/Effect'
import * as Schema from 'effect/Schema'
import { ValidationError } from '../../../domain/shared/errors.ts'
import { defineParameter } from '../../../domain/shared/parameter.ts'
import { OutcomeSchema } from '../../../domain/task/status-schema.ts'
import { JobState, hasEnded } from '../../../domain/watch/ledger.ts'
import { formatList } from '../../../domain/watch/messages.ts'
import { MAX_JOBS } from '../../../domain/watch/register.ts'
import { reportJobs, selectListedJobs } from '../../../domain/watch/report.ts'
import { summarizeJob } from '../../../domain/watch/views.ts'
import { WatchLedger } from '../../../services/watch/ledger.ts'
import { WatchTasks } from '../../../services/watch/watch-tasks.ts'
import type { Tool } from '../../cordis/tool.ts'
import { ACTIONS, type ActionServices } from './actions.ts'

const Action = Schema.Literals(['register', 'list', 'refresh', 'clear'])

const Args = Schema.Struct({
  action: defineParameter(Action, 'Default register. clear kills nothing.'),
  jobIds: defineParameter(Schema.Array(Schema.String), 'Omit to claim all unwatched running jobs.'),
  provider: defineParameter(Schema.String, 'Default: search all. A process needs "pid".'),
  note: defineParameter(Schema.String, 'Returned with the ending.'),
  etaMinutes: defineParameter(Schema.Finite, 'Expected total run time.'),
  wake: defineParameter(Schema.Boolean, 'false: tell me in a later turn.'),
})
type Args = typeof Args.Type

const Text = Schema.optionalKey(Schema.String)
const Result = Schema.Struct({
  action: Action,
  message: Schema.String,
  jobs: Schema.Array(
    Schema.Struct({
      jobId: Schema.String,
      provider: Schema.String,
      state: JobState,
      listed: Schema.optionalKey(Schema.Boolean),
      outcome: Schema.optionalKey(OutcomeSchema),
      stat: Text,
      reason: Text,
      exitCode: Schema.optionalKey(Schema.Finite),
      name: Text,
      members: Text,
      stale: Schema.optionalKey(Schema.Struct({ since: Schema.Finite, error: Schema.String })),
      sessionId: Text,
    }),
  ),
})

/** The Swedish locale formats dates as ISO 8601 does. */
const formatTime = (epochMs: number): string =>
  new Date(epochMs).toLocaleString('sv', { dateStyle: 'short', timeStyle: 'short' })

const TITLES = { register: 'Watch', list: 'List', refresh: 'Refresh', clear: 'Stop watching' }

export const jobWatch: Tool<Args, typeof Result.Type, ActionServices | WatchTasks> = {
  name: 'job_watch',
  description:
    'Watch jobs outside DSH (Slurm, LSF, PBS, Kubernetes, GitHub Actions, tmux, a pid; here or over ssh). ' +
    'Wakes you with the outcome, even after a restart.',
  parameters: Args,
  result: Result,
  render: ({ message }) => message,
  getCallTitle: ({ action = 'register', jobIds }) =>
    `${TITLES[action]} ${jobIds?.length ? formatList(jobIds) : action === 'register' ? 'all running jobs' : 'watched jobs'}`,
  run: Effect.fn('job_watch')(function* (args, session) {
    const { action = 'register', jobIds = [] } = args
    if (session === undefined) return yield* new ValidationError('job_watch needs a session.')
    if (jobIds.length > MAX_JOBS) {
      return yield* new ValidationError(`jobIds has ${jobIds.length} ids, and the limit is ${MAX_JOBS}.`)
    }
    const { lines, jobs } = yield* ACTIONS[action](args, session)
    const tasks = yield* WatchTasks
    const { listed, omitted } = selectListedJobs(jobs)
    const records = yield* Effect.forEach(
      listed,
      (job) =>
        Effect.map(tasks.getRecord(job, action !== 'register' && !hasEnded(job)), (record) => [job, record] as const),
      { concurrency: 'unbounded' },
    )
    const writeError = yield* (yield* WatchLedger).getWriteError
    const warning =
      writeError && `Warning: ${writeError}. Watches work from memory, and a restart would lose the latest.`
    const report = reportJobs(new Map(records), omitted, yield* Clock.currentTimeMillis, formatTime)
    // With a full archive the report, the summaries and their JSON each take several ms.
    yield* Effect.yieldNow
    const summaries = jobs.map((job) => Object.assign(summarizeJob(job), { sessionId: job.sessionId }))
    yield* Effect.yieldNow
    return { action, message: [...lines, warning, ...report].filter(Boolean).join('\n'), jobs: summaries }
  }),
}
