import type { IoCounters, ProcessUsage } from './activity.ts'

/** USER_HZ, which is 100 on every Linux architecture that Node runs on. */
const MS_PER_TICK = 10

/** Parses `/proc/PID/stat`. The program's name may hold spaces and brackets, so fields count from its last `)`. */
export function parseProcStat(text: string, bootId = ''): ProcessUsage | undefined {
  const nameEnd = text.lastIndexOf(')')
  const fields = text.slice(nameEnd + 2).split(' ', 22)
  const getField = (index: number) => Number(fields[index])
  const numbers = {
    pid: Number.parseInt(text),
    parent: getField(1),
    group: getField(2),
    session: getField(3),
    cpuMs: (getField(11) + getField(12)) * MS_PER_TICK,
    reapedCpuMs: (getField(13) + getField(14)) * MS_PER_TICK,
    residentPages: getField(21),
  }
  if (!Object.values(numbers).every(Number.isFinite)) return undefined
  const name = text.slice(text.indexOf('(') + 1, nameEnd)
  return { ...numbers, name, state: fields[0], startTime: `${bootId}:${fields[19]}` }
}

/** The program in a command line or a path, without its directory. A title such as `npm run dev` stays whole. */
export const getProgramName = (command: string): string =>
  /^(?:\/[^\0]*\/|\.\S*\/)?([^\0]{0,40})/.exec(command)![1]!.trim()

const PROC_IO = /^rchar: (\d+)\nwchar: (\d+)\n.*^syscw: (\d+)\n.*^write_bytes: (\d+)$/ms

/** Parses `/proc/PID/io`. */
export function parseProcIo(text: string): IoCounters | undefined {
  const [, read, written, writes, diskWritten] = PROC_IO.exec(text) ?? []
  if (diskWritten === undefined) return undefined
  return {
    readBytes: Number(read),
    writtenBytes: Number(written),
    writes: Number(writes),
    diskWrittenBytes: Number(diskWritten),
  }
}

export const PS_COMMAND = ['ps', '-A', '-o', 'pid=,ppid=,pgid=,time=,state=,lstart=,comm='] as const
const PS_ROW =
  /^ *(\d+) +(\d+) +(\d+) +(?:(\d+)-)?(?:(\d+):)?(\d+):(\d+(?:\.\d+)?) +(\S)\S* +(\w{3} \w{3} +\d+ [\d:]+ \d+) +(\S.*)$/gm

/** Parses the output of `PS_COMMAND`, whose times are `[[days-]hours:]minutes:seconds[.hundredths]`. */
export const parsePs = (text: string): Array<ProcessUsage> =>
  [...text.matchAll(PS_ROW)].map(
    ([, pid, parent, group, days = 0, hours = 0, minutes, seconds, state, start, path]) => ({
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      name: getProgramName(path!),
      // BSD's letter for an uninterruptible wait.
      state: state === 'U' ? 'D' : state,
      startTime: start!,
      cpuMs: Math.round((((Number(days) * 24 + Number(hours)) * 60 + Number(minutes)) * 60 + Number(seconds)) * 1000),
      reapedCpuMs: 0,
    }),
  )

const WINDOWS_FIELDS = [
  '$_.ProcessId',
  '$_.ParentProcessId',
  '$_.UserModeTime',
  '$_.KernelModeTime',
  '$_.ReadTransferCount',
  '$_.WriteTransferCount',
  '$_.WriteOperationCount',
  '$_.CreationDate.Ticks',
  '$_.Name',
]
export const WINDOWS_COMMAND = [
  'powershell.exe',
  '-NoProfile',
  '-NonInteractive',
  '-Command',
  `Get-CimInstance Win32_Process | ForEach-Object { (${WINDOWS_FIELDS.join(',')}) -join ' ' }`,
] as const
const WINDOWS_ROW = /^(\d+) (\d+) (\d+) (\d+) (\d+) (\d+) (\d+) (\d+) (\S.*?)(?:\.exe)?$/gim
/** Windows counts CPU time in units of 100 ns. */
const WINDOWS_UNITS_PER_MS = 10_000

/** Parses the output of `WINDOWS_COMMAND`. */
export function parseWindowsProcesses(text: string): Array<ProcessUsage> {
  const rows = [...text.matchAll(WINDOWS_ROW)]
  const startTimes = new Map(rows.map((row) => [row[1], BigInt(row[8]!)]))
  return rows.map(([, pid, parent, user, kernel, read, written, writes, startTime, name]) => ({
    pid: Number(pid),
    // An orphan keeps its parent's pid, which a newer process may have taken.
    parent: (startTimes.get(parent) ?? 0n) > BigInt(startTime!) ? 0 : Number(parent),
    group: Number(pid),
    name: name!,
    startTime: startTime!,
    cpuMs: (Number(user) + Number(kernel)) / WINDOWS_UNITS_PER_MS,
    reapedCpuMs: 0,
    io: { readBytes: Number(read), writtenBytes: Number(written), writes: Number(writes), diskWrittenBytes: 0 },
  }))
}
