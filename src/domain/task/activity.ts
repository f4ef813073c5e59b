export const WAIT_KINDS = [
  'peer',
  'connect',
  'listen',
  'fileEvents',
  'fileLock',
  'lock',
  'pipe',
  'input',
  'child',
  'disk',
  'timer',
  'stopped',
  'event',
] as const

/** What the process that best explains an idle tree is blocked on. */
export interface Wait {
  readonly kind: (typeof WAIT_KINDS)[number]
  /** The program's name. */
  readonly process: string
  /** The address for `peer`, `connect` and `listen`; the path, where there is one, for `fileLock` and `pipe`. */
  readonly target?: string
}

/** What a silent task's process tree was seen to do. */
export interface Activity {
  readonly state: 'working' | 'idle' | 'prompt' | 'unmeasured'
  readonly cpuPercent?: number
  readonly ioBytesPerSecond?: number
  readonly prompt?: string
  readonly wait?: Wait
}

/** Clock ticks are 10 ms, and an idle runtime's timers spend one now and then. */
const WORK_MIN_CPU_MS = 30
const WORK_MIN_CPU_PERCENT = 2
/** A shell spinner spends this much on starting `sleep` ten times a second. */
const ANIMATED_WORK_MIN_CPU_PERCENT = 6
/** A shell loop around `sleep` reads a few kB a second, just by starting programs. */
const WORK_MIN_BYTES_PER_SECOND = 32_000
const ANIMATED_WORK_MIN_BYTES_PER_SECOND = 200_000
/** A garbage collector moves less than this in an idle process. */
const WORK_MIN_MEMORY_GROWTH_BYTES = 512_000
/** An idle event loop wakes itself with writes of exactly this size to an eventfd. */
const WAKE_UP_BYTES = 8

/** Identifies one process permanently: a pid alone is reused. */
export interface ProcessIdentity {
  readonly pid: number
  readonly name: string
  /** Opaque. It differs between two processes that had the same pid, across a reboot too. */
  readonly startTime: string
}

export interface ProcessIds {
  readonly pid: number
  readonly parent: number
  readonly group: number
  readonly session?: number
}

/** Linux adds a child's I/O to its parent's when the child is reaped. */
export interface IoCounters {
  readonly readBytes: number
  readonly writtenBytes: number
  readonly writes: number
  readonly diskWrittenBytes: number
}

export interface ProcessUsage extends ProcessIds, ProcessIdentity {
  /** The letter that `ps` shows: `D` in disk I/O, `T` stopped, `Z` exited. */
  readonly state?: string
  readonly cpuMs: number
  readonly reapedCpuMs: number
  readonly residentPages?: number
  readonly io?: IoCounters
  /** How often its main thread has been scheduled. */
  readonly wakeups?: number
}

export interface TreeSample {
  readonly at: number
  readonly processes: ReadonlyArray<ProcessUsage>
}

/** The `roots`, their descendants, and orphans that stayed in the process group or session of one. Parents come first. */
export function selectRelatives<A extends ProcessIds>(
  processes: ReadonlyArray<A>,
  roots: ReadonlySet<number>,
): Array<A> {
  const children = Map.groupBy(processes, ({ parent }) => parent)
  const members = new Set(
    processes.filter(({ pid, group, session }) => [pid, group, session].some((id) => roots.has(id!))),
  )
  for (const member of members) for (const child of children.get(member.pid) ?? []) members.add(child)
  return [...members]
}

/** The relatives of `root`. Empty if the root is gone. */
export const selectProcessTree = <A extends ProcessIds>(processes: ReadonlyArray<A>, root: number): Array<A> =>
  processes.some(({ pid }) => pid === root) ? selectRelatives(processes, new Set([root])) : []

/** What a process tree did between two samples. With `isAnimated`, the cost of drawing a spinner is not work. */
export function classifyActivity(before: TreeSample, after: TreeSample, isAnimated = false): Activity {
  const seconds = (after.at - before.at) / 1000
  const alive = new Set(after.processes.map(({ pid }) => pid))
  const survivors = before.processes.filter(({ pid }) => alive.has(pid))
  const getGrowth = (counter: (usage: ProcessUsage) => number, earlier = before.processes) =>
    Math.max(0, sumBy(after.processes, counter) - sumBy(earlier, counter))

  // Where reaped children are not counted, one that exits takes its time out of the total.
  const cpuMs = Math.max(
    getGrowth((usage) => usage.cpuMs + usage.reapedCpuMs),
    getGrowth((usage) => usage.cpuMs, survivors),
  )
  const cpuPercent = Math.round(cpuMs / seconds / 10)
  const isComputing =
    cpuMs >= WORK_MIN_CPU_MS && cpuPercent >= (isAnimated ? ANIMATED_WORK_MIN_CPU_PERCENT : WORK_MIN_CPU_PERCENT)
  if (!after.processes.some(({ io }) => io)) return { state: isComputing ? 'working' : 'idle', cpuPercent }

  const getIoGrowth = (name: keyof IoCounters) => getGrowth(({ io }) => io?.[name] ?? 0)
  const readBytes = getIoGrowth('readBytes')
  const writtenBytes = getIoGrowth('writtenBytes')
  const ioBytesPerSecond = Math.ceil((readBytes + writtenBytes) / seconds)
  // With no write call it is a mapped file, such as the JVM's statistics.
  const diskWrittenBytes = writtenBytes > 0 ? getIoGrowth('diskWrittenBytes') : 0
  const isTransferring = isAnimated
    ? ioBytesPerSecond >= ANIMATED_WORK_MIN_BYTES_PER_SECOND || diskWrittenBytes / seconds >= WORK_MIN_BYTES_PER_SECOND
    : writtenBytes !== WAKE_UP_BYTES * getIoGrowth('writes') ||
      diskWrittenBytes > 0 ||
      readBytes / seconds >= WORK_MIN_BYTES_PER_SECOND
  // The I/O counters leave out recv(), so a download into memory shows only here.
  const memoryBytes = getSurvivorGrowth(survivors, after.processes) * MIN_PAGE_BYTES
  const isFillingMemory = memoryBytes >= Math.max(WORK_MIN_MEMORY_GROWTH_BYTES, WORK_MIN_BYTES_PER_SECOND * seconds)
  return { state: isComputing || isTransferring || isFillingMemory ? 'working' : 'idle', cpuPercent, ioBytesPerSecond }
}

const MIN_PAGE_BYTES = 4096

function getSurvivorGrowth(before: ReadonlyArray<ProcessUsage>, after: ReadonlyArray<ProcessUsage>): number {
  const pagesBefore = new Map(before.map(({ pid, residentPages }) => [pid, residentPages]))
  return sumBy(after, ({ pid, residentPages = 0 }) => residentPages - (pagesBefore.get(pid) ?? residentPages))
}

const sumBy = <A>(items: ReadonlyArray<A>, getAmount: (item: A) => number): number =>
  items.reduce((total, item) => total + getAmount(item), 0)
