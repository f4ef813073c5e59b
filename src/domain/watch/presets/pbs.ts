import { splitMemberId } from '../indexes.ts'
import { type Lister, type Listing, parseClockMs, splitLines, joinShellWords, parseInteger } from '../lister.ts'
import { type Phase, type Row, type Status, lookUpPhase, createStateTable } from '../status.ts'

const STATES = createStateTable({ waiting: 'Q H W T S U', running: 'R E B', ended: 'F X C' })
/** Where no history is kept, an ended member has only its comment. */
const MEMBER_ENDINGS = new Map<string | undefined, Phase>([
  ['Subjob finished', 'succeeded'],
  ['Subjob failed', 'failed'],
  ['Subjob terminated', 'cancelled'],
])
/** `JOB_SUBSTATE_TERMINATED` and the `JOB_EXEC_KILL_*` exit statuses of OpenPBS's job.h. */
const DELETED_SUBSTATE = '91'
const EXCEEDED_LIMITS = new Map<number | undefined, string>([
  [-24, 'ncpus'],
  [-25, 'ncpus'],
  [-26, 'virtual memory'],
  [-27, 'memory'],
  [-28, 'CPU time'],
  [-29, 'walltime'],
])
const JOB_NOT_FOUND = /Unknown Job Id|Job has finished, use -x/i

/** `12[].server` is job 12, and `12[3].server` one of its members. */
const canonicalizeId = (id: string): string | undefined => /^\d+(?:\[\d+\])?(?=(?:\[\])?(?:[.@]|$))/.exec(id)?.[0]

function getEndedStatus(stat: string, attributes: ReadonlyMap<string, string>, isMember: boolean): Status {
  const exitCode = parseInteger(attributes.get('exit_status'))
  const limit = EXCEEDED_LIMITS.get(exitCode)
  if (limit) return { phase: 'failed', stat: `${limit} limit exceeded`, exitCode }
  // The history gives exit status 0 to a subjob that was deleted in the queue.
  const neverRan =
    isMember && exitCode === 0 && !attributes.has('exec_host') && !attributes.has('resources_used.walltime')
  if (neverRan || attributes.get('substate') === DELETED_SUBSTATE) return { phase: 'cancelled', stat: 'deleted' }
  if (exitCode !== undefined) return { phase: exitCode === 0 ? 'succeeded' : 'failed', stat, exitCode }
  return { phase: MEMBER_ENDINGS.get(attributes.get('comment')) ?? 'ended', stat }
}

function toRow(listedId: string, attributes: ReadonlyMap<string, string>): Row {
  const { id, indexes } = splitMemberId(listedId)
  const stat = attributes.get('job_state') ?? ''
  const phase = lookUpPhase(STATES, stat)
  return {
    id,
    indexes,
    ...(phase === 'ended' ? getEndedStatus(stat, attributes, indexes !== undefined) : { phase, stat }),
    name: attributes.get('job_name'),
    runMs: parseClockMs(attributes.get('resources_used.walltime')),
    limitMs: parseClockMs(attributes.get('resource_list.walltime')),
  }
}

/** Parses the text of `qstat -f`, which Torque prints too, and which no job's environment can make invalid. */
function parseListing(stdout: string): Listing {
  const jobs: Array<{ id: string; attributes: Map<string, string> }> = []
  const unparsedLines: Array<string> = []
  for (const line of splitLines(stdout)) {
    const id = /^\s*Job Id: *(\S+)/.exec(line)?.[1]
    const [, name, value = ''] = /^ +([\w.]+) = (.*)/.exec(line) ?? []
    if (id !== undefined) jobs.push({ id: canonicalizeId(id) ?? id, attributes: new Map() })
    else if (jobs.length === 0) unparsedLines.push(line)
    else if (name) jobs.at(-1)?.attributes.set(name.toLowerCase(), value.trim())
  }
  return { rows: jobs.map(({ id, attributes }) => toRow(id, attributes)), unparsedLines }
}

export const pbs: Lister = {
  submitter: 'qsub',
  canonicalizeId,
  queue: {
    // qstat ignores -f beside -u, and lists everyone's jobs when it is given none.
    command: (_ids, args) =>
      `set -f; own=$(${joinShellWords(['qselect', ...args])} -u "$(id -un)") && { [ -z "$own" ] || qstat -f -t $own; }`,
    parse: parseListing,
    ignoredMessages: JOB_NOT_FOUND,
  },
  history: {
    // An id alone does not say whether it is an array's.
    command: (ids) => ['qstat', '-x', '-f', '-t', ...ids.flatMap((id) => (id.includes('[') ? [id] : [id, `${id}[]`]))],
    parse: parseListing,
    ignoredMessages: JOB_NOT_FOUND,
    // Torque has no history, and takes -x to mean XML.
    unavailable: /not configured to maintain job history|^<(?:\?xml|Data>)/,
  },
}
