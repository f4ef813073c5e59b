import { type Lister, type Listing, joinShellWords, parseEachLine } from '../lister.ts'
import type { Row } from '../status.ts'

const BOOT_ID = /^boot ([\w-]*)$/m
const OUTPUT_FILE = /^file (\d+) (.*)$/gm
const PROC_STAT = /^(\d+) \((.*)\) (\S) (?:\S+ ){18}(\d+) /
const PS_ROW = /^(\d+) +(\S)\S* +(\w+ +\w+ +\d+ [\d:]+ \d+) +(.*)$/

/** On Linux the start time that `ps` prints moves when the clock is set, so the tick count in /proc is used. */
const LIST_WITH_PROC = [
  '[ ! -d /proc/$p ] || cat /proc/$p/stat',
  'for f in /proc/$p/fd/1 /proc/$p/fd/2',
  'do [ ! -f $f ] || echo "file $p $(readlink $f)"',
  'done',
].join('; ')

/** One call per pid, because macOS's ps rejects the whole list if one pid exceeds 99999. */
const LIST_WITH_PS = [
  'LC_ALL=C TZ=UTC ps -o pid= -o stat= -o lstart= -o comm= -p $p',
  'lsof -a -p $p -d 1,2 -Ftn 2>/dev/null | sed -n "/^tV*REG/{n;s/^n/file $p /p;}"',
].join('; ')

const buildScript = (pids: ReadonlyArray<string>): string =>
  [
    '[ ! -r /proc/self/stat ] || echo "boot $(cat /proc/sys/kernel/random/boot_id 2>/dev/null)"',
    `for p in ${joinShellWords(pids)}`,
    `do if [ -r /proc/self/stat ]; then ${LIST_WITH_PROC}; else ${LIST_WITH_PS}; fi`,
    'done',
  ].join('; ')

function parseListing(stdout: string): Listing {
  const bootId = BOOT_ID.exec(stdout)?.[1]
  const files = [...stdout.matchAll(OUTPUT_FILE)].filter(([, , path]) => /^\/.*(?<! \(deleted\))$/.test(path!))
  const filesByPid = Map.groupBy(files, ([, id]) => id)
  const parseProcess = (line: string): Row | undefined => {
    const proc = PROC_STAT.exec(line)
    const [, id, state, startTime, name] = proc ? [line, proc[1], proc[3], proc[4], proc[2]] : (PS_ROW.exec(line) ?? [])
    if (id === undefined) return undefined
    const paths = filesByPid.get(id)?.map(([, , path]) => path!)
    return {
      id,
      phase: state === 'Z' ? 'left' : 'running',
      name,
      pid: Number(id),
      identity: bootId ? `${bootId} ${startTime}` : startTime,
      logs: paths && [...new Set(paths)],
    }
  }
  return parseEachLine(parseProcess)(stdout.replace(BOOT_ID, '').replace(OUTPUT_FILE, ''))
}

/** Only a process's parent receives its exit status, so every ending has an unknown outcome. */
export const pid: Lister = {
  program: 'sh',
  submitter: 'nohup',
  isHostLocal: true,
  namedOnly: true,
  hasLogs: true,
  hasProcesses: true,
  canonicalizeId: (id) => (/^0*[1-9]\d{0,8}$/.test(id) ? String(Number(id)) : undefined),
  queue: {
    command: buildScript,
    parse: parseListing,
    ignoredMessages: /^cat: \/proc\/\d+\/stat: No such |^ps: process id too large/,
  },
}
