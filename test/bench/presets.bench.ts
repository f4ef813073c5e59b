import { kubernetes } from '../../src/domain/watch/presets/kubernetes.ts'
import { tmuxScreen } from '../../src/domain/watch/presets/tmux-screen.ts'
import { parseCalls } from '../../src/domain/watch/shell-line.ts'
import { formatMs, measureCpuMs } from './measure.ts'

/** The longest that one parse may hold the event loop. */
const TARGET_MS = 20

const repeatItem = (count, createItem) => Array.from({ length: count }, (_, index) => createItem(index))

function prepareCapture(rowCount) {
  const stdout = `@7 ${rowCount - 24} 50000 24 0 0 0 python\n${repeatItem(rowCount, (index) => ` \x1b[32mstep ${index}\x1b[39m loss=0.31\n`).join('')}`
  return () => tmuxScreen.parse(stdout, { jobId: 'a', pid: 7 })
}

function prepareListing(jobCount) {
  const items = repeatItem(jobCount, (index) => ({
    metadata: { name: `job-${index}`, uid: `${index}` },
    spec: { template: repeatItem(30, (field) => ({ name: `VARIABLE_${field}`, value: 'value' })) },
    status: { conditions: [{ type: 'Complete', status: 'True' }] },
  }))
  const stdout = JSON.stringify({ items }, undefined, 4)
  return () => kubernetes.queue.parse(stdout)
}

function prepareShellLine(callCount) {
  const line = 'env LR=0.1 sbatch --parsable train.sh\n'.repeat(callCount)
  return () => parseCalls(line)
}

const CASES = [
  ['tmux capture', 'rows', prepareCapture, [224, 10_000]],
  ['Kubernetes listing', 'Jobs', prepareListing, [10, 500]],
  ['shell line', 'calls', prepareShellLine, [10, 1500]],
] as const

export default async function measurePresets(report) {
  for (const [name, unit, prepare, sizes] of CASES) {
    for (const size of sizes) {
      const cpuMs = await measureCpuMs(prepare(size))
      report({
        work: `parse a ${name} of ${size} ${unit}`,
        result: formatMs(cpuMs),
        target: `at most ${TARGET_MS} ms`,
        met: cpuMs <= TARGET_MS,
      })
    }
  }
}
