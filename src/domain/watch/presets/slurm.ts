import type { Mutable } from 'effect/Types'
import { splitMemberId } from '../indexes.ts'
import {
  type Lister,
  type Listing,
  joinShellWords,
  parseClockMs,
  parseEachLine,
  parseInteger,
  splitFields,
} from '../lister.ts'
import { COMMON_STATES, type Row, type Status, lookUpPhase } from '../status.ts'
import { NO_INDEX, getLogPaths } from './slurm-log-paths.ts'
import { type DependentRow, markBrokenChains, needsIntervention } from './slurm-reasons.ts'

const STATES = new Map([...COMMON_STATES, ['PREEMPTED', 'failed'] as const])

const QUEUE_FIELDS = (
  'JobArrayID State exit_code TimeUsed JobID UserName DerivedEC ' +
  'SubmitTime StartTime TimeLimit BatchHost RestartCnt Dependency'
).split(' ')
/** Separates the fields that are free text, where a plain `|` may occur. */
const TEXT_SEPARATOR = '|~|'
const QUEUE_FORMAT = [
  ...QUEUE_FIELDS.map((field) => `${field}:|`),
  ...['Reason', 'WorkDir', 'STDOUT', 'STDERR'].map((field) => `${field}:${TEXT_SEPARATOR}`),
  'Name:',
].join(',')
const ACCOUNTING_FORMAT = 'JobID,State,ExitCode,Elapsed,JobIDRaw,DerivedExitCode,Submit,Start,JobName'
const ACCOUNTING_TAIL = /^(?:(\d+)\|(\d+:\d+|)\|(\w*)\|(\w*)\|)?(.*)$/s

const OWN_JOBS = '-u "$(id -u)"'
const EPOCH_TIMES = 'SLURM_TIME_FORMAT=%s'
/** Each of these would hide the jobs that do not match it. */
const NO_FILTERS = 'unset SQUEUE_ACCOUNT SQUEUE_LICENSES SQUEUE_NAMES SQUEUE_PARTITION SQUEUE_QOS'
const LISTED_ID = /^\d+(?:[_+]\S+)?$/
/** A job, a member or a range of members, then a step and a cluster. */
const ANY_ID =
  /^(\d{1,10})(?:([_+]\d{1,10})|_\*|_\[[\d,:%-]+\])?(?:\.(?:\d+(?:\+\d+)?|batch|extern|interactive))?(;[\w.-]+)?$/
const NODE_LINE = /^node (\S+) (\S+)\r?$/gm

/** Reads `3:0`, and the raw wait status `768` that squeue prints before 23.02. */
function parseExitStatus(text = ''): { readonly exitCode?: number; readonly signal?: number } {
  const [first, signal] = text.split(':').map(parseInteger)
  if (first === undefined || signal !== undefined) return { exitCode: first, signal }
  return { exitCode: first >> 8, signal: first & 0x7f }
}

function parseEpochMs(seconds: string | undefined): number | undefined {
  return (parseInteger(seconds) ?? 0) * 1000 || undefined
}

/** Slurm gives exit code 0 to jobs that are pending, cancelled, timed out or killed, where it means nothing. */
function parseStatus(stat: string, exitStatus: string | undefined, stepStatus: string | undefined): Status {
  const phase = lookUpPhase(STATES, stat)
  if (phase !== 'failed' && phase !== 'succeeded') return { phase, stat }
  const { exitCode, signal } = parseExitStatus(exitStatus)
  if (signal && stat === 'FAILED') return { phase, stat: `${stat} by signal ${signal}` }
  if (phase === 'failed') return { phase, stat, exitCode: exitCode || undefined }
  const step = parseExitStatus(stepStatus)
  const failedStep = step.signal ? { signal: step.signal } : step.exitCode ? { exitCode: step.exitCode } : undefined
  return { phase, stat, exitCode, failedStep }
}

/** The fields that squeue and sacct have in common. */
interface JobFields {
  readonly listedId: string
  readonly rawId?: string
  readonly name?: string
  readonly used?: string
  readonly submitted?: string
  readonly start?: string
}

/** Spells out every field, because spreading several objects per row would double the cost of a long listing. */
function createRow(
  status: Status,
  { listedId, rawId, name, used, submitted, start }: JobFields,
): Mutable<DependentRow> {
  const { id, indexes } = splitMemberId(listedId)
  return {
    id,
    indexes,
    rawId: indexes === undefined ? undefined : rawId,
    isHeterogeneous: (indexes !== undefined && listedId.includes('+')) || undefined,
    phase: status.phase,
    stat: status.stat,
    exitCode: status.exitCode,
    failedStep: status.failedStep,
    name,
    runMs: parseClockMs(used),
    submittedAt: parseEpochMs(submitted),
    startAt: parseEpochMs(start),
  }
}

function parseQueueRow(line: string, hostnames: ReadonlyMap<string, string>): DependentRow | undefined {
  const [head = '', directory = '', stdout = '', stderr = '', ...nameParts] = line.split(TEXT_SEPARATOR)
  const fields = splitFields(head, QUEUE_FIELDS.length + 1)
  const [listedId = '', stat, exit, used, rawId, user, stepExit, submitted, start, limit, node = ''] = fields
  if (!stat || !LISTED_ID.test(listedId)) return undefined
  const [restartCount, dependency, reason] = fields.slice(-3)
  const name = nameParts.join(TEXT_SEPARATOR).trim()
  const row = createRow(parseStatus(stat, exit, stepExit), { listedId, rawId, name, used, submitted, start })
  row.limitMs = parseClockMs(limit)
  if (row.phase === 'waiting') {
    row.reason = reason === 'None' ? undefined : reason
    row.dependency = dependency
    if (needsIntervention(stat, reason)) row.phase = 'blocked'
  }
  const paths = getLogPaths(row, {
    directory: directory.trim(),
    stdout: stdout.trim(),
    stderr: stderr.trim(),
    rawId,
    user,
    restartCount,
    node,
    hostname: hostnames.get(node),
  })
  row.logs = paths?.logs
  row.logPatterns = paths?.logPatterns
  return row
}

function parseQueue(stdout: string): Listing {
  const hostnames = new Map(stdout.matchAll(NODE_LINE).map(([, node, hostname]) => [node!, hostname!.split('.')[0]!]))
  const listing = parseEachLine((line) => parseQueueRow(line, hostnames))(stdout.replace(NODE_LINE, ''))
  return { ...listing, rows: markBrokenChains(listing.rows) }
}

function parseAccountingRow(line: string): Row | undefined {
  const [listedId = '', stat, exit, used, tail = ''] = splitFields(line, 5)
  if (!stat || !LISTED_ID.test(listedId)) return undefined
  const [, rawId, stepExit, submitted, start, name] = ACCOUNTING_TAIL.exec(tail)!
  return createRow(parseStatus(stat, exit, stepExit), { listedId, rawId, name, used, submitted, start })
}

function buildQueueCommand(args: ReadonlyArray<string>): string {
  // Without -j, which fails for a purged id just as it does for a dead controller.
  const squeue = joinShellWords(['squeue', ...args, '-h', '-a', '-r', '-t', 'all', '-O', QUEUE_FORMAT])
  const cluster = args.flatMap((arg, index) =>
    /^(?:-M|--clusters?=)./.test(arg) || args[index - 1] === '-M' ? arg : [],
  )
  const clusterArgs = cluster.slice(-1).flatMap((arg) => (arg.startsWith('-') ? arg : ['-M', arg]))
  const sinfo = joinShellWords(['sinfo', ...clusterArgs, '-h', '-a', '-N', '-o', 'node %N %n'])
  return [
    NO_FILTERS,
    `rows=$(${EPOCH_TIMES} ${squeue} ${OWN_JOBS})`,
    'status=$?',
    `printf '%s\\n' "$rows"`,
    `case $rows in *%N*) ${sinfo} 2>/dev/null | awk '$2 == $3 { next } 1';; esac`,
    'exit $status',
  ].join('; ')
}

export const slurm: Lister = {
  program: 'squeue',
  submitter: 'sbatch',
  hasLogs: true,
  // MinJobAge is five minutes by default.
  retentionMs: 240_000,
  canonicalizeId(id) {
    const [, job, member = '', cluster = ''] = ANY_ID.exec(id) ?? []
    return job && `${job}${member === `_${NO_INDEX}` ? '' : member}${cluster}`
  },
  selectCluster: (name) => ['-M', name],
  queue: {
    command: (_ids, args) => buildQueueCommand(args),
    parse: parseQueue,
    unavailable: /Could not establish a configuration source/,
  },
  history: {
    command(ids, args) {
      const jobs = [...new Set(ids.map((id) => splitMemberId(id).id))].join(',')
      const options = ['-n', '-X', '-P', '-o', ACCOUNTING_FORMAT, '-j', jobs]
      return `SLURM_BITSTR_LEN=0 ${EPOCH_TIMES} ${joinShellWords(['sacct', ...args, ...options])} ${OWN_JOBS}`
    },
    parse: parseEachLine(parseAccountingRow),
    unavailable: /accounting storage is disabled|Access\/permission denied/,
  },
}
