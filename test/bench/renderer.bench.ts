import assert from 'node:assert/strict'
import { renderWithScreen, TMON_SIZE, renderWithXterm } from '../support/terminals.ts'
import { compareTimings, formatGrowthRow, formatMs, createSeededRandom, formatRatio } from './measure.ts'

const EVENTS = 5000

const WORDS = ['request', 'served', 'cache', 'miss', 'for', 'user', 'worker', 'queue', 'flushed', 'to', 'shard', 'in']
const CHINESE_WORDS = ['请求', '已处理', '缓存', '未命中', '用户', '队列', '写入', '分片', '完成', 'shard']
const LEVELS = ['\x1b[32mINFO\x1b[0m ', '\x1b[32mINFO\x1b[0m ', '\x1b[36mDEBUG\x1b[0m', '\x1b[1;33mWARN\x1b[0m ']

type Random = () => number
type Event = (index: number, count: number, random: Random) => string

const pick = (from: ReadonlyArray<string>, random: Random) => from[Math.floor(random() * from.length)]

const logLine =
  (words: ReadonlyArray<string>): Event =>
  (index, _, random) => {
    const time = new Date(1.8e12 + index * 37).toISOString().slice(11, 23)
    const message = Array.from({ length: 4 + Math.floor(random() * 6) }, () => pick(words, random)).join(' ')
    return `\x1b[90m${time}\x1b[0m ${pick(LEVELS, random)} ${message} ${Math.floor(random() * 900)}ms\r\n`
  }

function bar(name: string, done: number, total: number, random: Random): string {
  const filled = '█'.repeat(Math.floor((40 * done) / total)).padEnd(40)
  const percent = String(Math.floor((100 * done) / total)).padStart(3)
  return `${name}: ${percent}%|${filled}| ${done}/${total} [${(10 + random() * 80).toFixed(2)}it/s]`
}

const fiveBars: Event = (index, count, random) =>
  (index > 0 ? '\x1b[5A' : '') +
  [1, 2, 3, 4, 5].map((n) => `\x1b[2K${bar(`layer ${n}`, Math.floor(index / n), count, random)}\r\n`).join('')

const WORKLOADS: ReadonlyArray<readonly [name: string, event: Event, target?: number]> = [
  ['a coloured log', logLine(WORDS), 12],
  ['a CR progress bar', (index, count, random) => `\r${bar('train', index, count, random)}`, 4],
  ['five cursor-up bars', fiveBars, 5],
  ['a coloured Chinese log', logLine(CHINESE_WORDS)],
]

export default async function bench(report: (row: object) => void) {
  for (const [name, event, target] of WORKLOADS) {
    const renderings: Array<() => string[]> = []
    for (const count of [EVENTS, 10 * EVENTS]) {
      const random = createSeededRandom(count)
      // Through JSON, as events arrive: each is then one flat string, not the pieces it was built from.
      const events: string[] = JSON.parse(
        JSON.stringify(Array.from({ length: count }, (_, n) => event(n, count, random))),
      )
      // The peer at its leanest: its built-in widths, and no more scrollback than it needs.
      const peerLines = () => renderWithXterm(events, TMON_SIZE, { knowsEmoji: false, scrollback: count })
      const render = () => renderWithScreen(events, TMON_SIZE)
      const [ours, peer] = await compareTimings([render, peerLines], {
        rounds: count > EVENTS ? 5 : 21,
        check: assert.deepEqual,
      })
      renderings.push(render)
      const megabytes = (Buffer.byteLength(events.join('')) / 1e6).toFixed(1)
      report({
        work: `Render ${name} (${count.toLocaleString('en')} events, ${megabytes} MB)`,
        result: `${formatRatio(peer / ours)} @xterm/headless (${formatMs(ours)} against ${formatMs(peer)})`,
        ...(target && { target: formatRatio(target), met: peer / ours >= target }),
      })
    }
    // Without the peer, whose garbage from the large input is often collected during our turn.
    report(formatGrowthRow(`Render ${name}`, await compareTimings(renderings, { rounds: 15 })))
  }
}
