import * as Effect from 'effect/Effect'
import type * as FileSystem from 'effect/FileSystem'
import {
  type ProcessDetail,
  parseProcSockets,
  parseSyscall,
  parseWchan,
} from '../../domain/supervisor/process-detail.ts'
import type { ProcessIdentity } from '../../domain/task/activity.ts'
import { getProgramName } from '../../domain/task/process-listing.ts'

const PROC_READ_CONCURRENCY = 8
const MAX_THREADS = 256
const MAX_FILES = 512
const SOCKET_TABLES = ['tcp', 'tcp6', 'udp', 'udp6', 'unix']

/** Reads below `/proc`. A process may exit at any moment, and another user's may be hidden, so a failure is no data. */
export function createProcReader(fs: FileSystem.FileSystem) {
  const readText = (path: string) => fs.readFileString(`/proc/${path}`).pipe(Effect.orElseSucceed(() => ''))
  const listNumbers = (path: string) =>
    fs.readDirectory(`/proc/${path}`).pipe(
      Effect.map((names) => names.map(Number).filter(Number.isInteger)),
      Effect.orElseSucceed((): Array<number> => []),
    )
  const readEach = <A, B>(items: Iterable<A>, read: (item: A) => Effect.Effect<B>) =>
    Effect.forEach(items, read, { concurrency: PROC_READ_CONCURRENCY })

  const readName = ({ pid, name }: ProcessIdentity) =>
    // `stat` has the main thread's name, which for Node is "MainThread".
    Effect.map(readText(`${pid}/cmdline`), (command) => getProgramName(command) || name)

  const readThread = Effect.fnUntraced(function* (directory: string) {
    const call =
      parseSyscall(yield* readText(`${directory}/syscall`), process.arch) ??
      parseWchan(yield* readText(`${directory}/wchan`))
    return { name: yield* readText(`${directory}/comm`), call }
  })

  const readProcess = Effect.fnUntraced(function* (identity: ProcessIdentity) {
    const { pid } = identity
    // Thread ids wrap around like pids, so those below the main thread's were created last.
    const threadIds = (yield* listNumbers(`${pid}/task`)).sort((a, b) => Number(a < pid) - Number(b < pid) || a - b)
    const fds = (yield* listNumbers(`${pid}/fd`)).sort((a, b) => a - b).slice(0, MAX_FILES)
    const links = yield* readEach(fds, (fd) =>
      fs.readLink(`/proc/${pid}/fd/${fd}`).pipe(Effect.orElseSucceed(() => '')),
    )
    return {
      pid,
      name: yield* readName(identity),
      threads: yield* readEach(threadIds.slice(0, MAX_THREADS), (id) => readThread(`${pid}/task/${id}`)),
      files: new Map(fds.map((fd, index) => [fd, links[index]!])),
    }
  })

  const readDetails = Effect.fnUntraced(function* (
    processes: ReadonlyArray<ProcessIdentity>,
  ): Effect.fn.Return<Array<ProcessDetail>> {
    const details = yield* Effect.forEach(processes, readProcess)
    const getInode = (link: string) => /^socket:\[(\d+)\]$/.exec(link)?.[1] ?? ''
    const inodes = new Set(details.flatMap(({ files }) => [...files.values()].map(getInode)))
    // The last process is the deepest, so it is inside any network namespace of the job's.
    const tables = yield* readEach(SOCKET_TABLES, (table) => readText(`${processes.at(-1)?.pid}/net/${table}`))
    const sockets = parseProcSockets(tables.join('\n'), inodes)
    return details.map((detail) => ({
      ...detail,
      sockets: new Map(
        detail.files.entries().flatMap(([fd, link]) => {
          const socket = sockets.get(getInode(link))
          return socket ? [[fd, socket] as const] : []
        }),
      ),
    }))
  })

  return { readText, listNumbers, readEach, readName, readDetails }
}
