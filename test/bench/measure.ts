import { existsSync, readFileSync } from 'node:fs'

/** Process CPU in milliseconds for `work`: the least of several rounds, after one to warm up. */
export async function measureCpuMs(work, rounds = 7) {
  let least = Infinity
  for (let round = 0; round <= rounds; round++) {
    globalThis.gc?.()
    const before = process.cpuUsage()
    await work()
    const { user, system } = process.cpuUsage(before)
    if (round > 0) least = Math.min(least, (user + system) / 1000)
  }
  return least
}

const CHILDREN = `/proc/self/task/${process.pid}/children`

/** The CPU so far of this process, in milliseconds. */
export function getOwnCpu() {
  const { user, system } = process.cpuUsage()
  return (user + system) / 1000
}

export const canCountChildren = existsSync(CHILDREN)

/** The same, with that of its running children. */
export function getProcessTreeCpu() {
  const children = readFileSync(CHILDREN, 'utf8').split(' ').filter(Boolean)
  const childNs = children.map((pid) => Number(readFileSync(`/proc/${pid}/schedstat`, 'utf8').split(' ')[0]))
  return childNs.reduce((sum, ns) => sum + ns / 1e6, getOwnCpu())
}

/**
 * The median CPU of each side in a steady state: they take turns, after as many turns to warm up, and garbage is
 * collected whenever V8 chooses. `check` gets their answers after each turn, and is not timed.
 */
export async function compareTimings(sides, { rounds, check, cpu = getOwnCpu }) {
  const costs = sides.map(() => [])
  for (let round = -rounds; round < rounds; round++) {
    const answers = []
    for (const [index, side] of sides.entries()) {
      const before = cpu()
      answers.push(await side())
      if (round >= 0) costs[index].push(cpu() - before)
    }
    check?.(...answers)
  }
  return costs.map(getMedian)
}

const MAX_GROWTH = 12

export const formatGrowthRow = (work, [usual, large]) => ({
  work: `${work}, ten times the input`,
  result: formatRatio(large / usual),
  target: `at most ${MAX_GROWTH}x`,
  met: large / usual <= MAX_GROWTH,
})

export const getMedian = (values) => values.toSorted((a, b) => a - b)[values.length >> 1]

export const formatMs = (value) => `${Number(value.toPrecision(3))} ms`

export const formatRatio = (ratio) => `${Number(ratio.toPrecision(2))}x`

/** A generator of numbers from 0 up to 1 that is the same on every run. */
export function createSeededRandom(seed) {
  return () => {
    seed = (Math.imul(seed, 1_664_525) + 1_013_904_223) >>> 0
    return seed / 2 ** 32
  }
}
