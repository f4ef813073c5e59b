import * as Context from 'effect/Context'
import * as Effect from 'effect/Effect'
import * as FileSystem from 'effect/FileSystem'
import * as Layer from 'effect/Layer'
import * as Semaphore from 'effect/Semaphore'
import {
  type ProcessDetail,
  NETSTAT_COMMAND,
  createLsofCommand,
  parseLsofSockets,
  parseNetstatSockets,
} from '../../domain/supervisor/process-detail.ts'
import {
  type ProcessIdentity,
  type ProcessUsage,
  type TreeSample,
  selectProcessTree,
  selectRelatives,
} from '../../domain/task/activity.ts'
import {
  PS_COMMAND,
  WINDOWS_COMMAND,
  parseProcIo,
  parseProcStat,
  parsePs,
  parseWindowsProcesses,
} from '../../domain/task/process-listing.ts'
import { Environment } from './environment.ts'
import { createProcReader } from './proc-reader.ts'
import { Shell } from './shell.ts'
import { createSteadyClock } from './steady-clock.ts'

/** A shared machine has thousands of processes, and a process's parent rarely changes. */
const PROC_CACHE_TTL_MS = 30_000
/** Tasks that are measured together share one listing. */
const LISTING_CACHE_TTL_MS = 100
const COMMAND_TIMEOUT_MS = 5000
const MAX_DETAILED_PROCESSES = 128

type Selector = (processes: ReadonlyArray<ProcessUsage>) => ReadonlyArray<ProcessUsage>

/** What differs between platforms. */
interface ProcessSource {
  /** The current usage of the processes that `select` picks from all of the machine's. */
  readonly sample: (select: Selector) => Effect.Effect<TreeSample>
  readonly readName: (usage: ProcessUsage) => Effect.Effect<string>
  readonly readDetails: (processes: ReadonlyArray<ProcessUsage>) => Effect.Effect<ReadonlyArray<ProcessDetail>>
}

type Command = readonly [string, ...Array<string>]

/** For a platform without `/proc`. */
interface PlatformCommands {
  readonly listCommand: Command
  readonly parseProcesses: (text: string) => ReadonlyArray<ProcessUsage>
  readonly createSocketCommand: (pids: ReadonlyArray<number>) => Command
  readonly parseSockets: (text: string, pid: number) => ProcessDetail['sockets']
}

const POSIX_COMMANDS: PlatformCommands = {
  listCommand: PS_COMMAND,
  parseProcesses: parsePs,
  createSocketCommand: createLsofCommand,
  parseSockets: parseLsofSockets,
}
const WINDOWS_COMMANDS: PlatformCommands = {
  listCommand: WINDOWS_COMMAND,
  parseProcesses: parseWindowsProcesses,
  createSocketCommand: () => NETSTAT_COMMAND,
  parseSockets: parseNetstatSockets,
}

export class ProcessTable extends Context.Service<
  ProcessTable,
  {
    /** The usage so far of a process and its descendants. It has no processes where they cannot be seen. */
    readonly sample: (root: number) => Effect.Effect<TreeSample>
    /** What the processes of a sample are blocked on. It reads each thread, so it is for idle trees only. */
    readonly readDetails: (sample: TreeSample) => Effect.Effect<ReadonlyArray<ProcessDetail>>
    /** The live processes of a job whose root is `root`, also just after the root has exited. */
    readonly identifyTree: (root: number) => Effect.Effect<ReadonlyArray<ProcessIdentity>>
    /** Those of `known` that still run, with their descendants and their process groups. */
    readonly findSurvivors: (known: ReadonlyArray<ProcessIdentity>) => Effect.Effect<ReadonlyArray<ProcessIdentity>>
  }
>()('longrun/ProcessTable') {
  static readonly layerProc = Layer.effect(ProcessTable, Effect.map(createProcSource(), createProcessTable))
  static readonly layerPs = Layer.effect(
    ProcessTable,
    Effect.map(createCommandSource(POSIX_COMMANDS), createProcessTable),
  )
  static readonly layerWindows = Layer.effect(
    ProcessTable,
    Effect.map(createCommandSource(WINDOWS_COMMANDS), createProcessTable),
  )

  static readonly layer: Layer.Layer<ProcessTable, never, FileSystem.FileSystem | Shell> = Layer.unwrap(
    Effect.gen(function* () {
      const { platform } = yield* Environment
      const selected: Layer.Layer<ProcessTable, never, FileSystem.FileSystem | Shell> =
        platform === 'linux'
          ? ProcessTable.layerProc
          : platform === 'win32'
            ? ProcessTable.layerWindows
            : ProcessTable.layerPs
      return selected
    }),
  )
}

function createProcessTable(source: ProcessSource): ProcessTable['Service'] {
  const identify = (select: Selector) =>
    Effect.flatMap(source.sample(select), ({ processes }) =>
      Effect.forEach(
        processes.filter(({ state }) => state !== 'Z'),
        (usage) => Effect.map(source.readName(usage), (name) => ({ pid: usage.pid, name, startTime: usage.startTime })),
      ),
    )
  return {
    sample: (root) => source.sample((all) => selectProcessTree(all, root)),
    readDetails: ({ processes }) => source.readDetails(processes.slice(0, MAX_DETAILED_PROCESSES)),
    identifyTree: (root) => identify((all) => selectRelatives(all, new Set([root]))),
    findSurvivors: (known) => {
      const startTimes = new Map(known.map(({ pid, startTime }) => [pid, startTime]))
      return identify((all) => {
        const alive = all.filter(({ pid, startTime }) => startTimes.get(pid) === startTime)
        // Only a group that the job created: a survivor proves that its id was not reused.
        const groups = alive.map(({ group }) => group).filter((group) => startTimes.has(group))
        return selectRelatives(all, new Set([...alive.map(({ pid }) => pid), ...groups]))
      })
    },
  }
}

function createProcSource() {
  return Effect.gen(function* (): Effect.fn.Return<ProcessSource, never, FileSystem.FileSystem> {
    const { readText, listNumbers, readEach, readName, readDetails } = createProcReader(yield* FileSystem.FileSystem)
    const clock = yield* createSteadyClock
    const mutex = yield* Semaphore.make(1)
    const getBootId = yield* Effect.cached(Effect.map(readText('sys/kernel/random/boot_id'), (id) => id.slice(0, 8)))
    let cache = new Map<number, ProcessUsage>()
    let cachedAt = clock.now()

    const readStat = (pid: number) => Effect.zipWith(readText(`${pid}/stat`), getBootId, parseProcStat)
    const readUsage = Effect.fnUntraced(function* ({ pid }: ProcessUsage) {
      const usage = yield* readStat(pid)
      const wakeups = Number((yield* readText(`${pid}/schedstat`)).split(' ')[2] ?? 0)
      return usage && { ...usage, io: parseProcIo(yield* readText(`${pid}/io`)), wakeups }
    })

    const sample = Effect.fnUntraced(function* (select: Selector) {
      if (clock.now() - cachedAt > PROC_CACHE_TTL_MS) {
        cache.clear()
        cachedAt = clock.now()
      }
      const listed = yield* readEach(yield* listNumbers(''), (pid) =>
        cache.has(pid) ? Effect.succeed(cache.get(pid)) : readStat(pid),
      )
      const all = listed.filter((usage) => usage !== undefined)
      cache = new Map(all.map((usage) => [usage.pid, usage]))
      const processes = yield* readEach(select(all), readUsage)
      return { at: clock.now(), processes: processes.filter((usage) => usage !== undefined) }
    }, mutex.withPermits(1))
    return { sample, readName, readDetails }
  })
}

function createCommandSource({ listCommand, parseProcesses, createSocketCommand, parseSockets }: PlatformCommands) {
  return Effect.gen(function* (): Effect.fn.Return<ProcessSource, never, Shell> {
    const shell = yield* Shell
    const clock = yield* createSteadyClock
    const runCommand = (command: Command) => shell.run({ command, timeoutMs: COMMAND_TIMEOUT_MS, env: { LC_ALL: 'C' } })
    const listing = yield* Effect.cachedWithTTL(
      Effect.map(runCommand(listCommand), ({ stdout }) => ({ at: clock.now(), all: parseProcesses(stdout) })),
      LISTING_CACHE_TTL_MS,
    )
    return {
      sample: (select) => Effect.map(listing, ({ at, all }) => ({ at, processes: select(all) })),
      readName: ({ name }) => Effect.succeed(name),
      readDetails: (processes) =>
        Effect.map(runCommand(createSocketCommand(processes.map(({ pid }) => pid))), ({ stdout }) =>
          processes.map(({ pid, name }) => ({
            pid,
            name,
            threads: [],
            files: new Map(),
            sockets: parseSockets(stdout, pid),
          })),
        ),
    }
  })
}
