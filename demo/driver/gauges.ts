// Measurements taken inside the host, for the bench.
import { createHook } from 'node:async_hooks'
import { Session } from 'node:inspector/promises'
import { monitorEventLoopDelay } from 'node:perf_hooks'

const OUR_FILES = /\/(dsh-longrun|effect|@effect)\//
const SAMPLE_MICROSECONDS = 1000
const hrtime = process.hrtime.bigint.bind(process.hrtime)

/** The most time that our code took in one turn of the event loop, by sampling. */
async function startProfile() {
  const inspector = new Session()
  inspector.connect()
  await inspector.post('Profiler.enable')
  await inspector.post('Profiler.start')
  const delay = monitorEventLoopDelay({ resolution: 1 })
  delay.enable()
  const turns: Array<number> = []
  const marker = setInterval(() => turns.push(Number(hrtime() / 1000n)), 1)
  return async () => {
    delay.disable()
    clearInterval(marker)
    const { profile } = await inspector.post('Profiler.stop')
    inspector.disconnect()
    const nodes = new Map(profile.nodes.map((node) => [node.id, node]))
    const ours = new Set<number>()
    const mark = (id: number, isBelowOurs: boolean): void => {
      const { callFrame, children = [] } = nodes.get(id)!
      if (isBelowOurs || OUR_FILES.test(callFrame.url)) ours.add(id)
      for (const child of children) mark(child, ours.has(id))
    }
    mark(profile.nodes[0]!.id, false)
    let [at, turn, inTurn, longest, wasOurs] = [profile.startTime, 0, 0, 0, false]
    for (const [index, id] of profile.samples!.entries()) {
      const delta = profile.timeDeltas![index]!
      for (at += delta; turn < turns.length && turns[turn]! <= at; turn++) inTurn = 0
      // A garbage collection that our code set off counts as ours. Time in which the process was not running does not.
      wasOurs = ours.has(id) || (wasOurs && nodes.get(id)!.callFrame.functionName === '(garbage collector)')
      if (wasOurs) longest = Math.max(longest, (inTurn += Math.min(delta, 1.5 * SAMPLE_MICROSECONDS)))
    }
    return { longestOursMs: longest / 1000, longestDelayMs: delay.max / 1e6 }
  }
}

function startPeakMemory() {
  const before = process.memoryUsage.rss()
  let peak = before
  const timer = setInterval(() => (peak = Math.max(peak, process.memoryUsage.rss())), 20)
  return () => {
    clearInterval(timer)
    return { addedBytes: peak - before }
  }
}

/** The delays of the timers that our code sets or that fire for it, from now on. */
function startTimerLog() {
  const delays: Array<number> = []
  const hook = createHook({
    init(_id, type, _trigger, timer) {
      if (type === 'Timeout' && OUR_FILES.test(new Error().stack ?? ''))
        delays.push((timer as { _idleTimeout: number })._idleTimeout)
    },
  }).enable()
  return () => {
    hook.disable()
    return delays
  }
}

const starters = { profile: startProfile, memory: startPeakMemory, timers: startTimerLog }
let stop: (() => unknown) | undefined

export const gauges = {
  startGauge: async (name: string) => void (stop = await starters[name as keyof typeof starters]()),
  stopGauge: () => stop?.(),
  usage() {
    const { user, system } = process.cpuUsage()
    globalThis.gc?.()
    return { ...process.memoryUsage(), cpuMs: (user + system) / 1000, resources: process.getActiveResourcesInfo() }
  },
  /** Moves the wall clock and the monotonic clock on. Timers keep their real delays. */
  skipMs(amount: string) {
    const [now, hrtime] = [Date.now, process.hrtime.bigint.bind(process.hrtime)]
    Date.now = () => now() + Number(amount)
    process.hrtime.bigint = () => hrtime() + BigInt(amount) * 1_000_000n
  },
}
