/** Picks the one wait that best explains why a process tree is idle. */
import type { ProcessUsage, TreeSample, Wait } from '../task/activity.ts'
import type { OutputPhase } from './output-phase.ts'
import type { BlockedCall, ProcessDetail, Socket } from './process-detail.ts'

/** The explanations, best first. A parent that waits for its child, or a helper for its input, explains nothing. */
const RANKS = [
  'blocked',
  'requestToSibling',
  'server',
  'sleep',
  'peer',
  'timeout',
  'lock',
  'unixServer',
  'pipe',
  'pollingLoop',
  'helper',
  'parent',
] as const

interface Candidate extends Omit<Wait, 'process'> {
  readonly rank: (typeof RANKS)[number]
}

/** A main thread that is scheduled this often polls in a loop, and is not in one long sleep. */
const POLLING_MIN_WAKEUPS = 2
const POLLING_MIN_WAKEUPS_PER_SECOND = 0.15
const SHORT_WINDOW_MS = 4000
const FILE_EVENTS = /^anon_inode:\[?(?:i|fa)notify/
/** The default names of a Java application's threads. The JVM's own threads always have timeouts. */
const JAVA_WORKER_THREAD = /^(?:Thread|pool)-/
/** The socket of a fork server or a manager of Python's multiprocessing, which serves only its own job. */
const MULTIPROCESSING_SOCKET = /\/pymp-[^/]*\/[^/]*$/

interface ProcessContext {
  readonly phase: OutputPhase
  readonly state: string | undefined
  readonly hasChildren: boolean
  /** Undefined when the samples are too close together to show a slow loop. */
  readonly isPolling: boolean | undefined
  /** Whether a socket connects to a port that another process of the tree listens on. */
  readonly isToSibling: (socket: Socket) => boolean
  readonly isDistributed: boolean
}

const getPort = (address = '') => address.slice(address.lastIndexOf(':'))
const listListeners = ({ sockets }: ProcessDetail) => [...sockets.values()].filter(({ state }) => state === 'listen')
const isPoll = (call: BlockedCall | undefined) => call?.kind === 'poll' || call?.kind === 'epoll'

/** The JVM runs `main` on its second thread. */
const getMainCall = ({ name, threads }: ProcessDetail) => threads[name === 'java' ? 1 : 0]?.call

/** A program such as tmon, whose event loop only relays the pseudo-terminal that its child runs in. */
const isTerminalRelay = (detail: ProcessDetail) =>
  getMainCall(detail)?.kind === 'epoll' &&
  listListeners(detail).length === 0 &&
  detail.files.values().some((file) => file.endsWith('/ptmx'))

function* listSocketCandidates(detail: ProcessDetail, context: ProcessContext): Generator<Candidate> {
  const { threads, sockets, files } = detail
  const main = getMainCall(detail)
  const listeners = listListeners(detail)
  const isOutbound = (socket: Socket) =>
    socket.state !== 'listen' && !listeners.some(({ local }) => getPort(local) === getPort(socket.local))
  const blockedSocket = main?.kind === 'transfer' ? sockets.get(main.fd!) : undefined
  const toPeer = (socket: Socket): Candidate => {
    const isSingleRequest = listeners.length === 0 && threads.length <= 2 && main?.kind !== 'epoll'
    const rank = isSingleRequest && context.isToSibling(socket) ? 'requestToSibling' : 'peer'
    return { rank, kind: socket.state === 'connect' ? 'connect' : 'peer', target: socket.remote }
  }
  if (blockedSocket && isOutbound(blockedSocket)) return yield toPeer(blockedSocket)

  const isReceiving = (call: BlockedCall | undefined) =>
    isPoll(call) || call?.kind === 'accept' || call?.kind === 'transfer'
  if (threads.length > 0 && !threads.some(({ call }) => isReceiving(call))) return
  // Test runners and distributed trainers also listen, on a background thread.
  const isIncidental =
    threads.length > 0 &&
    !isReceiving(main) &&
    (context.phase.isMidRun || (context.isDistributed && context.phase.wasSteady))
  if (!isIncidental) {
    if (files.values().some((file) => FILE_EVENTS.test(file))) yield { rank: 'server', kind: 'fileEvents' }
    // Helpers such as Python's fork server also listen on a Unix socket. Go and Java servers do so off the main thread.
    const unixRank =
      main?.kind === 'futex' && threads.some(({ call }) => call?.kind === 'epoll') ? 'timeout' : 'unixServer'
    for (const { local, remote } of listeners)
      yield { rank: remote === undefined ? unixRank : 'server', kind: 'listen', target: local }
  }
  // The newest connection is the likeliest to be in use.
  const outbound = [...sockets.values()].findLast(isOutbound)
  if (outbound) yield toPeer(outbound)
}

function getTimerCandidate(rank: 'sleep' | 'timeout', { isPolling, hasChildren, phase }: ProcessContext): Candidate {
  if (isPolling && rank === 'timeout' && phase.isMidRun) return { rank: 'pollingLoop', kind: 'event' }
  return { rank: isPolling && hasChildren ? 'pollingLoop' : rank, kind: 'timer' }
}

function getThreadCandidate(detail: ProcessDetail, context: ProcessContext): Candidate {
  const { name, threads, files } = detail
  const main = getMainCall(detail)
  const file = files.get(main?.fd ?? -1) ?? ''
  const target = file.startsWith('/') ? file : undefined
  const getFallback = (kind: Wait['kind']): Candidate =>
    context.hasChildren ? { rank: 'parent', kind: 'child' } : { rank: 'pipe', kind, target }
  switch (main?.kind) {
    case 'fileLock':
      return { rank: 'blocked', kind: 'fileLock', target }
    case 'open':
      return { rank: 'pipe', kind: 'pipe' }
    case 'sleep':
      return getTimerCandidate('sleep', context)
    case 'transfer':
      if (/^\/dev\/(?:tty|pts)/.test(file)) return { rank: 'lock', kind: 'input' }
      return main.fd === 0 && !target ? { rank: 'helper', kind: 'pipe' } : getFallback('pipe')
    case 'poll':
      if (files.entries().some(([fd, link]) => fd > 2 && link.startsWith('pipe:'))) return getFallback('pipe')
      return main.hasTimeout ? getTimerCandidate('timeout', context) : getFallback('event')
    case 'epoll':
      return main.hasTimeout ? getTimerCandidate('timeout', context) : getFallback('event')
    case 'futex': {
      // A parent in a timed wait usually polls a queue that its workers fill.
      if (main.hasTimeout)
        return getTimerCandidate('timeout', { ...context, isPolling: context.isPolling ?? context.hasChildren })
      if (threads.some(({ call }) => call?.kind === 'transfer' && call.fd === 0))
        return { rank: 'helper', kind: 'pipe' }
      // Go and Tokio sleep in epoll on any thread. Beside a job's steady output, another sleeper is a heartbeat.
      const hasSleeper = threads.some(({ name: threadName, call }) =>
        call?.kind === 'epoll'
          ? call.hasTimeout
          : !context.phase.wasSteady &&
            (name === 'java' ? JAVA_WORKER_THREAD.test(threadName) && call?.hasTimeout : call?.kind === 'sleep'),
      )
      return hasSleeper ? { rank: 'timeout', kind: 'timer' } : { rank: 'lock', kind: 'lock' }
    }
    default:
      return context.hasChildren ? { rank: 'parent', kind: 'child' } : { rank: 'helper', kind: 'event' }
  }
}

function* listCandidates(detail: ProcessDetail, context: ProcessContext): Generator<Candidate> {
  if (context.state === 'T') yield { rank: 'blocked', kind: 'stopped' }
  if (context.state === 'D') yield { rank: 'blocked', kind: 'disk' }
  if (context.hasChildren && isTerminalRelay(detail)) return yield { rank: 'parent', kind: 'child' }
  if (listListeners(detail).some(({ local }) => MULTIPROCESSING_SOCKET.test(local)))
    return yield { rank: 'helper', kind: 'event' }
  yield* listSocketCandidates(detail, context)
  // By name too: a loop's `sleep` may be starting or exiting, and some platforms show no system calls.
  if (detail.name === 'sleep') yield { rank: 'sleep', kind: 'timer' }
  else if (detail.threads.length > 0) yield getThreadCandidate(detail, context)
}

/** `details` describe the processes of `after`. Undefined where the platform shows too little. */
export function diagnoseWait(
  before: TreeSample,
  after: TreeSample,
  details: ReadonlyArray<ProcessDetail>,
  phase: OutputPhase,
): Wait | undefined {
  const findUsage = ({ processes }: TreeSample, pid: number): Partial<ProcessUsage> =>
    processes.find((usage) => usage.pid === pid) ?? {}
  const isShortWindow = after.at - before.at < SHORT_WINDOW_MS
  const minWakeups = Math.max(POLLING_MIN_WAKEUPS, (POLLING_MIN_WAKEUPS_PER_SECOND * (after.at - before.at)) / 1000)
  const listenerPids = new Map(
    details.flatMap((detail) => listListeners(detail).map(({ local }) => [getPort(local), detail.pid] as const)),
  )
  const isToSibling = (pid: number, { remote }: Socket) => (listenerPids.get(getPort(remote)) ?? pid) !== pid
  const isDistributed = details.some(({ pid, sockets }) => sockets.values().some((socket) => isToSibling(pid, socket)))

  const relayPids = new Set(details.filter(isTerminalRelay).map(({ pid }) => pid))

  const candidates = details.flatMap((detail) => {
    const { pid, name } = detail
    const { state, parent: parentPid = 0, wakeups = 0 } = findUsage(after, pid)
    // A relay's command writes to the terminal, so this child is the relay's own detached server.
    const isRelayServer = relayPids.has(parentPid) && detail.files.get(1) === '/dev/null'
    if (state === 'Z' || isRelayServer) return []
    const context = {
      phase,
      state,
      hasChildren: after.processes.some(({ parent }) => parent === pid),
      isPolling:
        wakeups - (findUsage(before, pid).wakeups ?? wakeups) >= minWakeups || (isShortWindow ? undefined : false),
      isToSibling: (socket: Socket) => isToSibling(pid, socket),
      isDistributed,
    }
    return [...listCandidates(detail, context)].map((candidate) => ({ ...candidate, process: name }))
  })
  // Among equals the last one wins, which is the deepest in the tree.
  const [best] = candidates.toReversed().sort((a, b) => RANKS.indexOf(a.rank) - RANKS.indexOf(b.rank))
  return best && { kind: best.kind, process: best.process, ...(best.target && { target: best.target }) }
}
