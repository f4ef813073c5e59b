/** Parsers for what a process is blocked on: its threads' system calls, and its sockets. */

export type CallKind = 'transfer' | 'accept' | 'open' | 'fileLock' | 'poll' | 'epoll' | 'futex' | 'sleep' | 'waitChild'

export interface BlockedCall {
  readonly kind: CallKind
  /** The first argument, for the calls that take a file descriptor. */
  readonly fd?: number
  readonly hasTimeout?: boolean
}

export interface Socket {
  readonly state: 'listen' | 'connect' | 'peer'
  readonly local: string
  /** Absent for a Unix socket. */
  readonly remote?: string
}

export interface ProcessDetail {
  readonly pid: number
  readonly name: string
  /** The main thread comes first. Empty where system calls cannot be read. */
  readonly threads: ReadonlyArray<{ readonly name: string; readonly call: BlockedCall | undefined }>
  /** What each file descriptor points to, as `/proc/PID/fd` spells it. */
  readonly files: ReadonlyMap<number, string>
  readonly sockets: ReadonlyMap<number, Socket>
}

/** A timeout argument is an `int` that is -1 for none, or a pointer that is null for none. */
interface Syscall {
  readonly kind: CallKind
  readonly x64: ReadonlyArray<number>
  readonly arm64: ReadonlyArray<number>
  readonly timeoutIndex?: number
  /** The argument that counts the polled descriptors. With none to poll, the call is a sleep. */
  readonly countIndex?: number
  /** The kernel functions that `wchan` names for it, for when `syscall` is not readable. */
  readonly wchan?: RegExp
}

const SYSCALLS: ReadonlyArray<Syscall> = [
  // read, write, readv, writev, connect, sendto, recvfrom, sendmsg, recvmsg
  {
    kind: 'transfer',
    x64: [0, 1, 19, 20, 42, 44, 45, 46, 47],
    arm64: [63, 64, 65, 66, 203, 206, 207, 211, 212],
    wchan: /pipe_(?:read|write)|sk_wait|wait_woken/,
  },
  { kind: 'accept', x64: [43, 288], arm64: [202, 242], wchan: /accept/ },
  { kind: 'open', x64: [2, 257], arm64: [56], wchan: /wait_for_partner|fifo_open/ },
  // fcntl, flock
  { kind: 'fileLock', x64: [72, 73], arm64: [25, 32], wchan: /lock_inode_wait|setlk/ },
  { kind: 'epoll', x64: [232, 281, 441], arm64: [22, 441], timeoutIndex: 3, wchan: /ep_poll|epoll/ },
  // poll, ppoll
  { kind: 'poll', x64: [7, 271], arm64: [73], timeoutIndex: 2, countIndex: 1, wchan: /poll|select/ },
  // select, pselect6
  { kind: 'poll', x64: [23, 270], arm64: [72], timeoutIndex: 4, countIndex: 0 },
  { kind: 'futex', x64: [202], arm64: [98], timeoutIndex: 3, wchan: /futex/ },
  // nanosleep, clock_nanosleep, and pause, in which `sleep infinity` blocks
  { kind: 'sleep', x64: [35, 230, 34], arm64: [101, 115], wchan: /nanosleep/ },
  // wait4, waitid, rt_sigtimedwait, rt_sigsuspend
  { kind: 'waitChild', x64: [61, 247, 128, 130], arm64: [260, 95, 137, 133], wchan: /^do_wait|sigsuspend/ },
]

/** Parses a thread's `/proc/PID/task/TID/syscall`: the call's number, and then its arguments in hexadecimal. */
export function parseSyscall(text: string, architecture: string): BlockedCall | undefined {
  if (architecture !== 'x64' && architecture !== 'arm64') return undefined
  const [number, ...args] = text.split(' ', 7)
  const syscall = args.length === 6 && SYSCALLS.find((entry) => entry[architecture].includes(Number(number)))
  if (!syscall) return undefined
  const { kind, timeoutIndex, countIndex } = syscall
  if (countIndex !== undefined && args[countIndex] === '0x0') return { kind: 'sleep' }
  if (timeoutIndex === undefined) return { kind, fd: Number(args[0]) }
  return { kind, hasTimeout: !/^0x(?:0|f{8}|f{16})$/.test(args[timeoutIndex]!) }
}

/** Parses `wchan`, which has no arguments. A timeout is assumed, so that a sleep is never taken for a deadlock. */
export function parseWchan(text: string): BlockedCall | undefined {
  const syscall = SYSCALLS.find(({ wchan }) => wchan?.test(text))
  return syscall && { kind: syscall.kind, hasTimeout: true }
}

/** `0100007F:1F40` is `127.0.0.1:8000`: each 32-bit word of the address is little-endian. */
function formatAddress(hex: string, port: string): string {
  const bytes = hex.match(/.{8}/g)!.flatMap((word) => word.match(/../g)!.toReversed())
  const isIpv4 = bytes.length === 4 || hex.startsWith('0000000000000000FFFF0000')
  const ipv6 = () =>
    bytes
      .join('')
      .match(/.{4}/g)!
      .map((group) => Number.parseInt(group, 16).toString(16))
      .join(':')
      .replace(/(?:^|:)0(?::0)+(?::|$)/, '::')
  const host = isIpv4
    ? bytes
        .slice(-4)
        .map((byte) => Number.parseInt(byte, 16))
        .join('.')
    : `[${ipv6()}]`
  return `${host}:${Number.parseInt(port, 16)}`
}

const ADDRESS = String.raw`([\dA-F]{8}|[\dA-F]{32}):([\dA-F]{4})`
const INET_ROW = new RegExp(String.raw`^ *\d+: ${ADDRESS} ${ADDRESS} ([\dA-F]{2})(?: +\S+){5} +(\d+) `, 'gm')
const UNIX_LISTENER_ROW = /^[\da-f]+: \S+ \S+ 00010000 \S+ \S+ +(\d+) (.+)$/gm
/** An unconnected UDP socket is in the state `07`, and waits for anyone. */
const SOCKET_STATES: Record<string, Socket['state']> = { '0A': 'listen', '07': 'listen', '02': 'connect' }

/** Parses the tables in `/proc/PID/net` into the sockets among `inodes`. Of Unix sockets it gives only listeners. */
export function parseProcSockets(text: string, inodes: ReadonlySet<string>): Map<string, Socket> {
  const sockets = new Map<string, Socket>()
  for (const [, localHost, localPort, remoteHost, remotePort, state, inode] of text.matchAll(INET_ROW)) {
    if (!inodes.has(inode!)) continue
    sockets.set(inode!, {
      state: SOCKET_STATES[state!] ?? 'peer',
      local: formatAddress(localHost!, localPort!),
      remote: formatAddress(remoteHost!, remotePort!),
    })
  }
  for (const [, inode, path] of text.matchAll(UNIX_LISTENER_ROW))
    if (inodes.has(inode!)) sockets.set(inode!, { state: 'listen', local: path! })
  return sockets
}

export const createLsofCommand = (pids: ReadonlyArray<number>) =>
  ['lsof', '-nP', '-a', '-iTCP', '-p', pids.join(','), '-FpfnT'] as const

/** Parses the output of `createLsofCommand` into the sockets of process `pid`. A line's first letter names its field. */
export function parseLsofSockets(text: string, pid: number): Map<number, Socket> {
  const section = text.split(/^p/m).find((part) => part.startsWith(`${pid}\n`)) ?? ''
  return new Map(
    section
      .matchAll(/^f(\d+)\nn(\S+?)(?:->(\S+))?\nTST=(\w+)$/gm)
      .map(([, fd, local, remote = '', state]) => [
        Number(fd),
        { state: state === 'LISTEN' ? 'listen' : state === 'SYN_SENT' ? 'connect' : 'peer', local: local!, remote },
      ]),
  )
}

export const NETSTAT_COMMAND = ['netstat.exe', '-ano'] as const

/** Parses the output of `NETSTAT_COMMAND`. Windows translates the states, so a listener is known by its remote port 0. */
export const parseNetstatSockets = (text: string, pid: number): Map<number, Socket> =>
  new Map(
    text
      .matchAll(/^ +TCP +(\S+) +(\S+) +(\S+) +(\d+)$/gm)
      .filter((row) => Number(row[4]) === pid)
      .map(([, local, remote, state], index) => [
        index,
        { state: remote!.endsWith(':0') ? 'listen' : state === 'SYN_SENT' ? 'connect' : 'peer', local: local!, remote },
      ]),
  )
