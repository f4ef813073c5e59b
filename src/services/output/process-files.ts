/** Linux only. `/proc` is memory, so these reads are synchronous: each takes less time than scheduling it would. */
import { type BigIntStats, readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs'
import type { Channel } from '../../domain/shared/chunk.ts'

const MAX_PROCESSES = 64
const MAX_THREADS = 256
const O_APPEND = 0o2000

/** A process may exit at any moment, and another user's is hidden, so a failure is no data. */
function tryRead<A>(read: () => A): A | undefined {
  try {
    return read()
  } catch {
    return undefined
  }
}

const readText = (path: string): string => tryRead(() => readFileSync(path, 'latin1')) ?? ''
export const tryStat = (path: string): BigIntStats | undefined =>
  tryRead(() => statSync(path, { bigint: true, throwIfNoEntry: false }))

/** `rootPid` and its descendants, parents first. */
export function listProcessTree(rootPid: number): Array<number> {
  const pids = [rootPid]
  let threadCount = 0
  for (const pid of pids) {
    for (const thread of tryRead(() => readdirSync(`/proc/${pid}/task`)) ?? []) {
      if (++threadCount > MAX_THREADS || pids.length >= MAX_PROCESSES) return pids.slice(0, MAX_PROCESSES)
      pids.push(...readText(`/proc/${pid}/task/${thread}/children`).split(' ').filter(Boolean).map(Number))
    }
  }
  return pids
}

export interface OutputFile {
  /** Opens the file itself, also in a sandbox's private directory. */
  readonly link: string
  /** Its path as the process sees it. */
  readonly path: string
  readonly channel: Channel
  readonly stats: BigIntStats
  readonly isAppend: boolean
}

/** The regular files that stdout and stderr point to. A deleted one, as a test runner's capture is, is left out. */
export const listOutputFiles = (pid: number): Array<OutputFile> =>
  (['stdout', 'stderr'] as const).flatMap((channel, index) => {
    const link = `/proc/${pid}/fd/${index + 1}`
    const path = tryRead(() => readlinkSync(link))
    const stats = path?.startsWith('/') ? tryStat(link) : undefined
    if (!path || !stats?.isFile() || stats.nlink === 0n) return []
    const flags = /^flags:\s*(\d+)/m.exec(readText(`/proc/${pid}/fdinfo/${index + 1}`))?.[1] ?? '0'
    return { link, path, channel, stats, isAppend: (Number.parseInt(flags, 8) & O_APPEND) !== 0 }
  })

/** The bytes that a process and its exited children have written to any file, pipe or socket. */
export const getWrittenBytes = (pid: number): number =>
  Number(/^wchar: (\d+)/m.exec(readText(`/proc/${pid}/io`))?.[1] ?? 0)

/** The path from the host to the job's own /tmp, if it has one. bubblewrap itself has another one while it starts. */
export function findPrivateTemp(rootPid: number): string | undefined {
  const hostDevice = tryStat('/tmp')?.dev
  return listProcessTree(rootPid)
    .filter((pid) => readText(`/proc/${pid}/comm`) !== 'bwrap\n')
    .map((pid) => `/proc/${pid}/root/tmp`)
    .find((path) => (tryStat(path)?.dev ?? hostDevice) !== hostDevice)
}
