import { splitMemberId } from '../indexes.ts'
import { type Lister, type Listing, parseEachLine, splitFields, parseInteger } from '../lister.ts'
import { COMMON_STATES, type Row, type Status, lookUpPhase } from '../status.ts'

const FORMAT = "jobid stat exit_code run_time exit_reason job_name delimiter='|'"

/** bhist reads only the current event log by default, and reading all of them can take minutes. */
const HISTORY_FILE_COUNT = 10

export const NO_LSF_JOBS = /^No (?:\w+ )?job found/

const CANCELLATION = /^TERM_(?:(?:FORCE_)?(?:OWNER|ADMIN)|BUCKET_KILL)$/

function toStatus(state: string, exitReason: string, exitCode: string | undefined): Status {
  const cause = /^TERM_\w+/.exec(exitReason)?.[0]
  const phase = lookUpPhase(COMMON_STATES, state)
  return {
    phase: phase === 'failed' && CANCELLATION.test(cause ?? '') ? 'cancelled' : phase,
    stat: cause ? `${state} ${cause}` : state,
    exitCode: parseInteger(exitCode),
  }
}

function parseQueueRow(line: string): Row | undefined {
  const [id = '', state, code, runTime = '', reason = '', listedName = ''] = splitFields(line, 6)
  if (!state || !/^\d+$/.test(id)) return undefined
  // LSF puts a member's index after the array's name.
  const [, name = listedName, indexes] = /^(.*)\[(\d+)\]$/.exec(listedName) ?? []
  const seconds = parseInteger(runTime.split(' ')[0])
  return {
    id,
    indexes,
    ...toStatus(state, reason, code),
    name,
    runMs: seconds === undefined ? undefined : seconds * 1000,
  }
}

/** Parses one job of `bhist -l`. Only an ending that no later requeue or start follows gives a row. */
function parseHistoryRecord(record: string): Array<Row> {
  const [, id, indexes] = /^Job <(\d+)(?:\[(\d+)\])?>/.exec(record) ?? []
  const events = [...record.matchAll(/^\w{3} \w{3} [ \d]\d [\d:]{5,8}(?: \d{4})?: (.*)/gm)].map(([, text]) => text!)
  const lastRun = events.slice(
    events.findLastIndex((text) => /^(?:Submitted|Pending|Dispatched|Starting)/.test(text)) + 1,
  )
  const ending = lastRun.filter((text) => /^(?:Done successfully|Exited|Completed <exit>)/.test(text)).join('\n')
  if (id === undefined || ending === '' || ending.includes('TERM_REQUEUE')) return []
  const state = ending.startsWith('Done') ? 'DONE' : 'EXIT'
  const status = toStatus(state, /TERM_\w+/.exec(ending)?.[0] ?? '', /exit code (\d+)/.exec(ending)?.[1])
  const seconds = parseInteger(/^ +PEND +PSUSP +RUN .*\n +\d+ +\d+ +(\d+)/m.exec(record)?.[1])
  return [{ id, indexes, ...status, runMs: seconds === undefined ? undefined : seconds * 1000 }]
}

function parseHistory(stdout: string): Listing {
  // bhist wraps long lines in the middle of a word, and indents the continuation by 21 spaces.
  const records = stdout
    .replace(/\r/g, '')
    .replace(/\n {21}/g, '')
    .split(/^(?=Job <)/m)
  return { rows: records.flatMap(parseHistoryRecord), isComplete: records.at(-1)!.startsWith('Job <') }
}

export const lsf: Lister = {
  submitter: 'bsub',
  canonicalizeId: (id) => (/^\d+$/.test(splitMemberId(id).id) ? id : undefined),
  queue: {
    command: (_ids, args) => ['bjobs', ...args, '-a', '-noheader', '-o', FORMAT],
    parse: parseEachLine(parseQueueRow),
    ignoredMessages: NO_LSF_JOBS,
    // With LSB_BJOBS_CONSISTENT_EXIT_CODE=Y, bjobs exits with 0 only if it finds an unfinished job.
    harmlessExitCode: 255,
  },
  history: {
    command: (ids) => ['bhist', '-l', '-n', `${HISTORY_FILE_COUNT}`, ...new Set(ids.map((id) => splitMemberId(id).id))],
    parse: parseHistory,
    ignoredMessages: NO_LSF_JOBS,
    // Some sites do not let users read the event log.
    unavailable: /lsb\.events|[Pp]ermission denied$/,
  },
}
