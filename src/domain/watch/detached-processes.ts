/** Finds the processes that `nohup … &` and `setsid` left running. Neither program prints a pid. */
import { parseClockMs, splitLines } from './lister.ts'
import type { Provider } from './provider.ts'
import { type Call, getProviderHost, parseCalls } from './shell-line.ts'

const MAX_ADOPTED_PROCESSES = 100
const PROCESS_ROW = /^ *(\d+) +(\d+) +([\d:-]+) +(.*)$/
/** The launching shell, or a subshell of it. Its arguments contain the whole command line. */
const LAUNCHER = /(?:^|[\s/;&('"])(?:nohup|setsid) /

/** The delay lets `nohup` and `setsid` replace themselves with the program. */
export const LIST_PROCESSES_SCRIPT = 'sleep 0.2; ps -ww -x -o pid= -o ppid= -o etime= -o args='

export interface DetachedLaunch {
  readonly provider: Provider
  readonly calls: ReadonlyArray<Call>
}

/** Groups the detached calls of `command` by the `pid` provider of their host. */
export function findDetachedLaunches(command: string, providers: ReadonlyArray<Provider>): Array<DetachedLaunch> {
  const callsByHost = Map.groupBy(
    /nohup|setsid/.test(command) ? parseCalls(command).filter((call) => call.isDetached) : [],
    (call) => call.host,
  )
  return [...callsByHost].flatMap(([host, calls]) => {
    const provider = providers.find(
      (candidate) => candidate.lister.submitter === 'nohup' && getProviderHost(candidate) === host,
    )
    return provider ? { provider, calls } : []
  })
}

/** True if the literal words of `call` occur in `commandLine` in order. An interpreter may precede them. */
function matchesCall(commandLine: string, { program, args }: Call): boolean {
  const words = [program, ...args].filter((word) => !/[$`*?~{\n]/.test(word))
  let offset = 0
  for (const word of words) {
    const index = commandLine.indexOf(word, offset)
    if (index < 0) return false
    offset = index + word.length
  }
  return words.length > 0
}

/**
 * Returns the pids that `calls` started, given the output of `LIST_PROCESSES_SCRIPT`: the topmost matching processes
 * that are younger than `maxAgeMs`. If none matches, as after an `exec`, it returns the young pids in `printedText`.
 */
export function selectDetachedPids(
  listing: string,
  calls: ReadonlyArray<Call>,
  maxAgeMs: number,
  printedText: string,
): Array<string> {
  const processes = splitLines(listing).flatMap((line) => {
    const [, pid = '', parent = '', age, commandLine = ''] = PROCESS_ROW.exec(line) ?? []
    const isCandidate = (parseClockMs(age) ?? Infinity) <= maxAgeMs && !commandLine.includes('-o etime=')
    return isCandidate ? { pid, parent, commandLine } : []
  })
  const matching = processes.filter(
    ({ commandLine }) => !LAUNCHER.test(commandLine) && calls.some((call) => matchesCall(commandLine, call)),
  )
  const printedNumbers = new Set(printedText.match(/\b\d+\b/g))
  const selected = matching.length > 0 ? matching : processes.filter(({ pid }) => printedNumbers.has(pid))
  const pids = new Set(selected.map(({ pid }) => pid))
  return selected
    .filter(({ parent }) => !pids.has(parent))
    .map(({ pid }) => pid)
    .slice(0, MAX_ADOPTED_PROCESSES)
}
