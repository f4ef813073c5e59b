import assert from 'node:assert/strict'
import { getMedian, formatMs } from './measure.ts'

const ROUNDS = 100

/** The median wall time of `call` against a real host, and the mean CPU that the host's process spent on it. */
export async function hostCost(host, call: (round: number) => Promise<unknown>): Promise<string> {
  async function timed(round: number): Promise<number> {
    const start = performance.now()
    const reply = await call(round)
    if (reply instanceof Response) assert(reply.ok, await reply.text())
    return performance.now() - start
  }
  for (let round = 0; round < 10; round++) await timed(round)
  const before = await host.control('usage')
  const walls = []
  for (let round = 0; round < ROUNDS; round++) walls.push(await timed(round))
  const after = await host.control('usage')
  return `${formatMs(getMedian(walls))} wall, ${formatMs((after.cpuMs - before.cpuMs) / ROUNDS)} host CPU`
}
