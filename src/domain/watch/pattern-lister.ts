import { splitMemberId } from './indexes.ts'
import { type Lister, type Listing, isHeader, splitLines, parseInteger } from './lister.ts'
import { isErrorMessage } from './error-patterns.ts'
import { NO_LSF_JOBS } from './presets/lsf.ts'
import { NEVER_STARTS } from './presets/slurm-reasons.ts'
import { NO_TMUX_SERVER } from './presets/tmux.ts'
import { COMMON_STATES, type Phase, type Row, type StateTable, isActive, getOutcome, lookUpPhase } from './status.ts'

const MAX_LINE_CHARS = 4096
const EMPTY_LISTING = new RegExp(`${NO_TMUX_SERVER.source}|${NO_LSF_JOBS.source}`)

export interface StateLists {
  readonly runningStates?: ReadonlyArray<string>
  readonly doneStates?: ReadonlyArray<string>
  readonly succeededStates?: ReadonlyArray<string>
  readonly failedStates?: ReadonlyArray<string>
}

/** `runningStates` and `doneStates` replace the common words. The other two lists add endings. */
function buildStateTable({ runningStates, doneStates, succeededStates, failedStates }: StateLists): StateTable {
  const table = new Map(
    [...COMMON_STATES].filter(([, phase]) => !(isActive({ phase }) ? runningStates : doneStates)?.length),
  )
  const addStates = (words: ReadonlyArray<string> = [], phase: (common: Phase) => Phase) => {
    for (const word of words) table.set(word.trim().toUpperCase(), phase(lookUpPhase(COMMON_STATES, word)))
  }
  addStates(doneStates, (common) => (getOutcome(common) ? common : 'ended'))
  addStates(runningStates, (common) => (common === 'waiting' ? common : 'running'))
  addStates(succeededStates, () => 'succeeded')
  addStates(failedStates, () => 'failed')
  return table
}

/** Creates a user-defined lister from a command and a pattern with the groups `id`, `stat`, `name` and `exit`. */
export function createPatternLister(command: string, pattern: RegExp, states: StateLists): Lister {
  const table = buildStateTable(states)

  function parseRow(line: string): Row | undefined {
    const match = pattern.exec(line.trim()) ?? pattern.exec(line)
    const id = (match?.groups?.id ?? match?.[1])?.trim()
    if (!match || !id || isHeader(line)) return undefined
    const { stat: listedStat, name, exit } = match.groups ?? {}
    const stat = listedStat?.trim()
    if (!stat) return { id, phase: 'running', name: name?.trim() }
    const phase = lookUpPhase(table, stat)
    const exitCode = getOutcome(phase) && parseInteger(exit?.trim())
    return { ...splitMemberId(id), phase: refinePhase(phase, exitCode, line), stat, exitCode, name: name?.trim() }
  }

  function parse(stdout: string): Listing {
    const { unparsedLines, listed = [] } = Object.groupBy(splitLines(stdout), (line) =>
      isErrorMessage(line.trim()) || EMPTY_LISTING.test(line.trim()) ? 'unparsedLines' : 'listed',
    )
    return { rows: listed.flatMap((line) => parseRow(line.slice(0, MAX_LINE_CHARS)) ?? []), unparsedLines }
  }

  return { canonicalizeId: (id) => id, queue: { command: () => command, parse, ignoredMessages: EMPTY_LISTING } }
}

function refinePhase(phase: Phase, exitCode: number | undefined, line: string): Phase {
  if (phase === 'waiting' && line.includes(NEVER_STARTS)) return 'blocked'
  if (exitCode === undefined || (phase !== 'ended' && phase !== 'succeeded')) return phase
  return exitCode === 0 ? 'succeeded' : 'failed'
}
