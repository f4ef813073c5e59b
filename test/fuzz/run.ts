/**
 * node --max-old-space-size=256 test/fuzz/run.ts [target...] [--minutes N] [--seed N]
 *
 * Runs the fast-check property that each `<target>.fuzz.ts` here exports by default, for N minutes each.
 */
import { readdirSync } from 'node:fs'
import { parseArgs } from 'node:util'
import * as fc from 'fast-check'

const SUFFIX = '.fuzz.ts'
const RUNS_PER_BATCH = 200

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { minutes: { type: 'string', default: '1' }, seed: { type: 'string', default: String(Date.now() % 1e9) } },
})
const minutes = Number(values.minutes)
const firstSeed = Number(values.seed)
const targets = readdirSync(import.meta.dirname)
  .filter((file) => file.endsWith(SUFFIX))
  .map((file) => file.slice(0, -SUFFIX.length))

function exitWithError(message: string): never {
  console.error(message)
  process.exit(2)
}

if (!(minutes > 0)) exitWithError(`--minutes must be a positive number, not "${values.minutes}".`)
if (!Number.isInteger(firstSeed)) exitWithError(`--seed must be a whole number, not "${values.seed}".`)
for (const name of positionals) {
  if (!targets.includes(name)) exitWithError(`No target is named "${name}". There are: ${targets.join(', ')}.`)
}

async function fuzz(name: string): Promise<void> {
  const { default: property } = (await import(`./${name}${SUFFIX}`)) as { default: fc.Property<unknown> }
  const deadline = performance.now() + minutes * 60_000
  // Printed first, so that a run that hangs or hits the memory cap can be repeated.
  console.log(`${name}: from seed ${firstSeed}`)
  let batches = 0
  let peakHeap = 0
  try {
    for (; performance.now() < deadline; batches++) {
      await fc.assert(property, { seed: firstSeed + batches, numRuns: RUNS_PER_BATCH })
      peakHeap = Math.max(peakHeap, process.memoryUsage().heapUsed)
    }
    console.log(`${name}: ${batches * RUNS_PER_BATCH} runs passed, peak heap ${Math.round(peakHeap / 1e6)} MB`)
  } catch (failure) {
    console.error(`${name}: failed after ${batches * RUNS_PER_BATCH} runs, at --seed ${firstSeed + batches}`, failure)
    process.exitCode = 1
  }
}

for (const name of positionals.length > 0 ? positionals : targets) await fuzz(name)
