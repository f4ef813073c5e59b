import * as Option from 'effect/Option'
import * as Schema from 'effect/Schema'
import { type Lister, type Listing, type OutputQuery, joinPortableWords, splitLines, splitSections } from '../lister.ts'
import { type Row, createStateTable, getOutcome, isFailure, lookUpPhase } from '../status.ts'

const MAX_LOG_LINES = 2000

const STATES = createStateTable({
  waiting: 'QUEUED REQUESTED PENDING',
  // A deployment or a first-time contributor's run needs a reviewer's approval.
  blocked: 'WAITING ACTION_REQUIRED',
  running: 'IN_PROGRESS',
  succeeded: 'SUCCESS',
  failed: 'FAILURE TIMED_OUT STARTUP_FAILURE STALE',
  cancelled: 'CANCELLED',
  ended: 'NEUTRAL SKIPPED',
})

/** The URL's host is dropped: gh's own configuration chooses the server. */
const RUN_ID =
  /^(?:(?:https?:\/\/[^/]+\/)?(\w[\w-]*\/[\w.-]+)\/(?:actions\/runs\/)?)?(\d{1,15})(?:\/(?:job|attempts)\/\d+)?\/?$/

const Step = Schema.Struct({ name: Schema.String, conclusion: Schema.String })
const Run = Schema.Struct({
  status: Schema.String,
  conclusion: Schema.String,
  workflowName: Schema.String,
  startedAt: Schema.String,
  updatedAt: Schema.String,
  jobs: Schema.Array(Schema.Struct({ ...Step.fields, steps: Schema.Array(Step) })),
})
const decodeRun = Schema.decodeUnknownOption(Schema.fromJsonString(Run))

/** A run is `OWNER/REPO/NUMBER`, or a bare number in the repository that `args` select. */
function canonicalizeId(id: string): string | undefined {
  const [, repository, runNumber] = RUN_ID.exec(id) ?? []
  return repository ? `${repository}/${runNumber}` : runNumber
}

function buildViewCall(id: string, args: ReadonlyArray<string>): [string, ...Array<string>] {
  const [, repository, runNumber = ''] = RUN_ID.exec(id) ?? []
  return ['gh', 'run', 'view', runNumber, ...args, ...(repository ? ['-R', repository] : [])]
}

/** `gh run list` has only the newest runs, so each run is queried by its id. The syntax suits both sh and cmd.exe. */
function buildScript(ids: ReadonlyArray<string>, args: ReadonlyArray<string>): string {
  const calls = ids.map((id) => {
    const call = joinPortableWords([...buildViewCall(id, args), '--json', Object.keys(Run.fields).join(',')])
    return `echo @${id} && (${call} 2>&1 || echo gh failed)`
  })
  return ['echo runs', ...calls].join(' && ')
}

function toRow(id: string, run: typeof Run.Type): Row {
  const stat = run.status === 'completed' ? run.conclusion : run.status
  const phase = lookUpPhase(STATES, stat)
  const hasFailed = ({ conclusion }: typeof Step.Type) => lookUpPhase(STATES, conclusion) === 'failed'
  const failedSteps = run.jobs
    .filter(hasFailed)
    .map(({ name, steps }) => [name, steps.find(hasFailed)?.name ?? []].flat().join(' / '))
  const runMs = Date.parse(run.updatedAt) - Date.parse(run.startedAt)
  return {
    id,
    phase,
    stat,
    name: run.workflowName,
    reason: phase === 'blocked' ? 'ApprovalRequired' : undefined,
    detail: failedSteps.length > 0 ? `Failed: ${failedSteps.join(', ')}` : undefined,
    runMs: getOutcome(phase) && runMs >= 0 ? runMs : undefined,
  }
}

function parseListing(stdout: string): Listing {
  const [preamble, ...sections] = splitSections(stdout)
  const rows: Array<Row> = []
  let error = preamble.lines.some((line) => line.trim() === 'runs') ? undefined : 'the command printed no listing'
  for (const {
    header: [id = ''],
    lines,
  } of sections) {
    const run = decodeRun(lines.find((line) => line.startsWith('{')))
    const [message = 'no output'] = splitLines(lines.join('\n'))
    if (Option.isSome(run)) rows.push(toRow(id, run.value))
    else if (!message.startsWith('failed to get run: HTTP 404')) error = `run ${id}: ${message}`
  }
  return { rows, error, isComplete: true }
}

/** Each line of `--log-failed` is `job<TAB>step<TAB>timestamp text`. */
function parseFailedLog(stdout: string): string {
  const lines = stdout
    .split(/\r?\n/)
    .flatMap((line) => /^[^\t]*\t[^\t]*\t\uFEFF?(?:[\dT:.-]+Z ?)?(.*)/s.exec(line)?.[1] ?? [])
  // Where gh cannot separate the steps it prints the whole job, with the cleanup that follows the failure.
  const end = lines.findLastIndex((line) => line.startsWith('##[error]')) + 1 || lines.length
  return lines
    .slice(Math.max(0, end - MAX_LOG_LINES), end)
    .filter((line) => line !== '##[endgroup]')
    .map((line) => `${line.replace(/^##\[group\]/, '').replace(/^##\[error\]/, 'Error: ')}\n`)
    .join('')
}

/** GitHub serves a run's log only after the run has ended, so it is read once. */
const failedStepLog: OutputQuery<'read'> = {
  isReadable: ({ phase, cursor }) => isFailure(phase) && cursor === undefined,
  buildCommand: ([request], args) => [...buildViewCall(request!.jobId, args), '--log-failed'],
  parse: (stdout) => ({ cursor: 'read', text: parseFailedLog(stdout) }),
}

export const github: Lister = {
  program: 'gh',
  submitter: 'gh',
  namedOnly: true,
  // Without a repository gh would use the one in DSH's own working directory.
  canonicalizeId: (id) => (id.includes('/') ? canonicalizeId(id) : undefined),
  idHint: "the run's URL, or OWNER/REPO/NUMBER",
  applyArgs: (args) => (args.some((word) => /^(?:-R|--repo)/.test(word)) ? { ...github, canonicalizeId } : github),
  ownsId: (id) => id.includes('/actions/runs/') && RUN_ID.test(id),
  queue: { command: buildScript, parse: parseListing },
  output: failedStepLog,
}
