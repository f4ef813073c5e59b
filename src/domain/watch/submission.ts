import { splitLines } from './lister.ts'
import type { Provider } from './provider.ts'
import { type WatchRequest, isValidId } from './job-ids.ts'
import { type Call, getProviderHost, parseCalls } from './shell-line.ts'

export { LIST_PROCESSES_SCRIPT, findDetachedLaunches, selectDetachedPids } from './detached-processes.ts'

const MAX_BARE_NUMBERS = 20

/** Group 1 is the job id, and group 2 its cluster. */
const PARSABLE_SBATCH_ID = /^(\d+)(?:;([\w.-]+))?$/
const EMBEDDED_SBATCH_ID = /(?<![\w.:/-])(\d{1,10})(?:;([\w-]+))?(?![\w:/-]|\.\d)/g
/** What each submitter prints, the most specific form first. */
const ID_PATTERNS = new Map([
  ['sbatch', [/\bSubmitted batch job (\d+)(?: on cluster ([\w.-]*\w))?/, PARSABLE_SBATCH_ID]],
  ['bsub', [/\bJob <(\d+)> is submitted/]],
  ['qsub', [/\bYour job(?:-array)? (\d+)/, /^(\d+(?:\[\d*\])?(?:\.[\w.-]+)?)$/]],
  ['gh', [/^(https?:\/\/\S+\/actions\/runs\/\d+)$/]],
])

interface SubmittedJob {
  readonly id: string
  readonly cluster?: string
}

/** Parses the options after the tmux subcommand at `start`. `valueFlags` are the letters that take a value. */
function parseTmuxOptions(args: ReadonlyArray<string>, start: number, valueFlags: string): Map<string, string> {
  const options = new Map<string, string>()
  const pattern = new RegExp(`^-([^${valueFlags}]*)(.)?(.*)$`, 's')
  for (let index = start + 1; start >= 0 && args[index]?.startsWith('-'); index++) {
    const [, switches = '', flag, attachedValue] = pattern.exec(args[index]!) ?? []
    for (const letter of switches) options.set(letter, '')
    if (flag) options.set(flag, attachedValue || (args[++index] ?? ''))
  }
  return options
}

/** Returns the session that a detached `tmux new` creates, or that `tmux send-keys` enters a command in. */
function findTmuxSessions({ args }: Call, lines: ReadonlyArray<string>): Array<string> {
  const findSubcommand = (pattern: RegExp) => args.findIndex((word) => pattern.test(word))
  const isLiteral = (name: string | undefined): name is string => Boolean(name) && !/^[%@]|[$`]/.test(name!)
  const created = parseTmuxOptions(args, findSubcommand(/^new(?:-session)?$/), 'cefFnstxy')
  if (created.has('d')) {
    const name = created.get('s')
    if (isLiteral(name)) return [name]
    return created.has('P') ? lines.flatMap((line) => /^(\S+):$/.exec(line)?.[1] ?? []) : []
  }
  const target = parseTmuxOptions(args, findSubcommand(/^send(?:-keys)?$/), 'cNt')
    .get('t')
    ?.replace(/^=|:.*/gs, '')
  return isLiteral(target) && args.some((word) => /^(?:Enter|C-m)$/i.test(word)) ? [target] : []
}

function findSubmittedJobs(call: Call, lines: ReadonlyArray<string>): Array<SubmittedJob> {
  if (call.program === 'tmux') return findTmuxSessions(call, lines).map((id) => ({ id }))
  const toJobs = (matches: ReadonlyArray<RegExpMatchArray>) =>
    matches.map(([, id, cluster]) => ({ id: id!, cluster })).filter(({ id }) => isValidId(id))
  const isParsable = call.args.includes('--parsable')
  for (const pattern of isParsable ? [PARSABLE_SBATCH_ID] : (ID_PATTERNS.get(call.program) ?? [])) {
    const jobs = toJobs(lines.map((line) => pattern.exec(line)).filter((match) => match !== null))
    if (jobs.length > 0) return jobs
  }
  // The script captured the id, and printed it in a message of its own.
  if (!isParsable || lines.length > MAX_BARE_NUMBERS) return []
  return toJobs(lines.flatMap((line) => [...line.matchAll(EMBEDDED_SBATCH_ID)])).slice(0, MAX_BARE_NUMBERS)
}

const isSubmission = ({ program, args }: Call): boolean =>
  program === 'gh'
    ? args[0] === 'workflow' && args[1] === 'run'
    : program === 'tmux' || (ID_PATTERNS.has(program) && !args.includes('--test-only'))

function selectProviders(call: Call, providers: ReadonlyArray<Provider>): ReadonlyArray<Provider> {
  const suitable = providers.filter(({ lister, command }) => lister.submitter === call.program || command !== undefined)
  const onSameHost = suitable.filter((provider) => getProviderHost(provider) === call.host)
  if (onSameHost.length > 0 || call.host === undefined || call.program === 'tmux') return onSameHost
  // A cluster has many login nodes and aliases, and its ids are the same on all of them.
  return suitable.filter((provider) => provider.command !== undefined || provider.ssh !== undefined)
}

/** Returns the jobs that a successful shell call may have submitted. Each is adopted only once a provider lists it. */
export function findSubmissions(
  command: string,
  output: string,
  providers: ReadonlyArray<Provider>,
): Array<WatchRequest> {
  const lines = splitLines(output).map((line) => line.trim())
  // Calls that differ only in their other arguments would each match the same output.
  const getCallKey = (call: Call) =>
    call.program === 'tmux' ? call : `${call.program} ${call.host} ${call.args.includes('--parsable')}`
  const calls = new Map(
    parseCalls(command)
      .filter(isSubmission)
      .map((call) => [getCallKey(call), call]),
  )
  const requests = new Map<string, WatchRequest>()
  for (const call of calls.values()) {
    const jobs = findSubmittedJobs(call, lines)
    for (const provider of jobs.length > 0 ? selectProviders(call, providers) : []) {
      for (const { id, cluster } of jobs) {
        const jobId = cluster !== undefined && provider.lister.selectCluster ? `${id};${cluster}` : id
        const candidates = new Set(requests.get(jobId)?.providers).add(provider)
        requests.set(jobId, { jobId, providers: [...candidates], group: call.program === 'tmux' ? jobId : undefined })
      }
    }
  }
  return [...requests.values()]
}
