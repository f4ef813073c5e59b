import { execFileSync } from 'node:child_process'
import { setTimeout as sleep } from 'node:timers/promises'
import { startHostFixture } from '../../demo/driver/host-fixture.ts'
import { bootHost, createEmptyLaunch, getPreparedHosts, listGenerations } from '../support/hosts.ts'
import { formatMs, getMedian } from './measure.ts'

export const needsHosts = true

const BOOT_PAIRS = 15
const MIB = 1024 * 1024
const ENV = { NODE_OPTIONS: '--expose-gc' }

/** `fixtures` are a host with the bundle and one without. */
async function measureBoot(generation, fixtures, report) {
  const usages = [[], []]
  for (let round = 0; round < BOOT_PAIRS; round++) {
    for (const [index, fixture] of fixtures.entries()) {
      await fixture.restart()
      await sleep(300)
      const { cpuMs } = await fixture.host.control('usage')
      usages[index].push({ ...(await fixture.host.control('usage')), cpuMs })
    }
  }
  // Consecutive boots meet the same load, so each pair gives a steadier figure than the two medians.
  const comparePairs = (compare) => getMedian(usages[0].map((usage, round) => compare(usage, usages[1][round])))
  const [withBundleMs, withoutMs] = usages.map((all) => getMedian(all.map(({ cpuMs }) => cpuMs)))
  const addedPercent = comparePairs((a, b) => (a.cpuMs / b.cpuMs - 1) * 100)
  report({
    work: `DSH ${generation}: CPU added to the boot`,
    result: `${addedPercent.toFixed(1)}% (${formatMs(withBundleMs)} against ${formatMs(withoutMs)})`,
    target: 'at most 8%',
    met: addedPercent <= 8,
  })
  const rssMb = comparePairs((a, b) => (a.rss - b.rss) / 1e6)
  const heapMb = comparePairs((a, b) => (a.heapUsed + a.external - b.heapUsed - b.external) / 1e6)
  report({
    work: `DSH ${generation}: idle memory added`,
    result: `${rssMb.toFixed(1)} MB resident, ${heapMb.toFixed(1)} MB of heap and buffers`,
    target: 'at most 12 MB resident',
    met: rssMb <= 12,
  })
}

async function measureRequest(generation, fixtures, report) {
  const sizes = []
  for (const fixture of fixtures) {
    const chat = await fixture.createSession()
    await chat.callTool('job_list')
    await chat.runTurn('再来一次')
    // The skill catalogue is among the inputs.
    const getSize = ({ tools, system, inputs }) =>
      [JSON.stringify(tools), system, ...inputs].join('').replaceAll(fixture.home, '').length
    sizes.push(chat.requests.map(getSize))
  }
  const addedSizes = new Set(sizes[0].map((size, index) => size - sizes[1][index]))
  report({
    work: `DSH ${generation}: tools, prompt sections and skill catalogue`,
    result: `${[...addedSizes].join(', ')} characters a request`,
    target: 'at most 4,500, constant',
    met: addedSizes.size === 1 && Math.max(...addedSizes) <= 4500,
  })
}

export default async function (report) {
  const installedBytes = execFileSync('tar', ['-xzOf', getPreparedHosts().tarball], { maxBuffer: Infinity }).length
  report({
    work: 'Installed size',
    result: `${(installedBytes / MIB).toFixed(2)} MiB`,
    target: 'at most 2 MiB',
    met: installedBytes <= 2 * MIB,
  })
  for (const generation of listGenerations()) {
    const fixtures = [
      await bootHost(generation, { env: ENV }),
      await startHostFixture(createEmptyLaunch(generation, ENV)),
    ]
    await measureBoot(generation, fixtures, report)
    await measureRequest(generation, fixtures, report)
    for (const fixture of fixtures) await fixture.close()
  }
}
