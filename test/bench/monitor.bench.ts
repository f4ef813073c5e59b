import assert from 'node:assert/strict'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { Readable } from 'node:stream'
import { stripVTControlCharacters } from 'node:util'
import * as Layer from 'effect/Layer'
import * as ManagedRuntime from 'effect/ManagedRuntime'
import { tapStream } from '../../src/plugin/host/stream-tap.ts'
import { createMonitorFixture } from '../support/monitor-fixture.ts'
import { readRecordings } from '../support/progress-recordings.ts'
import {
  canCountChildren,
  compareTimings,
  getProcessTreeCpu,
  formatGrowthRow,
  formatMs,
  getOwnCpu,
  createSeededRandom,
  formatRatio,
} from './measure.ts'

const WORDS =
  'compiling module request handled cache worker queue flushed index segment client reply upstream batch'.split(' ')
const FAULTS = ['ERROR upstream timeout', 'Fatal: worker lost', 'Unhandled exception']

function createLogChunks(lineCount, { coloured = false } = {}) {
  const random = createSeededRandom(lineCount)
  const pick = (from) => from[Math.floor(random() * from.length)]
  const lines = Array.from({ length: lineCount }, (_, index) => {
    const level = random() < 0.01 ? pick(FAULTS) : 'INFO'
    const text = `${pick(WORDS)} ${pick(WORDS)} ${pick(WORDS)} ${Math.floor(random() * 900) + 1}ms`
    return `${new Date(index * 7).toISOString()} ${coloured ? `\x1b[32m${level}\x1b[0m` : level} ${text}${coloured ? '\r' : ''}\n`
  })
  return splitIntoChunks(lines.join(''))
}

/** What real programs wrote to a pipe, over and over. */
function readRecordedChunks(lineCount) {
  const text = readRecordings()
    .filter(({ terminal }) => !terminal)
    .map(({ events }) => `${events.map(([, printed]) => printed).join('')}\n`)
    .join('')
  return splitIntoChunks(text.repeat(Math.round(lineCount / text.split(/\r\n?|\n/).length)))
}

function splitIntoChunks(text) {
  const bytes = Buffer.from(text)
  return Array.from({ length: Math.ceil(bytes.length / 4096) }, (_, index) =>
    bytes.subarray(index * 4096, (index + 1) * 4096),
  )
}

/** Both sides read the same stream, which gives up the event loop every 64 kB, as a pipe does. */
function createStream(chunks) {
  let next = 0
  return new Readable({
    read() {
      const push = () => this.push(chunks[next++] ?? null)
      if (next % 16 === 0) setImmediate(push)
      else push()
    },
    highWaterMark: 1,
  })
}

async function countWithReadline(chunks, source) {
  const pattern = new RegExp(source, 'i')
  let matches = 0
  await once(
    createInterface({ input: createStream(chunks), crlfDelay: Infinity }).on(
      'line',
      (line) => pattern.test(stripVTControlCharacters(line)) && matches++,
    ),
    'close',
  )
  return matches
}

/** From bytes to the notice: decoding, the buffer, lines, matching, folding and delivery. */
async function runMonitor(fixture, runtime, chunks, pattern) {
  const job = fixture.host.run()
  await runtime.runPromise(fixture.start(job, { pattern }))
  const [pipe, collector] = [createStream(chunks), { push() {} }]
  tapStream(collector, 'stdout', job.buffer, pipe)
  await once(
    pipe.on('data', (bytes) => collector.push(bytes)),
    'end',
  )
  job.end({ outcome: 'succeeded' })
  await runtime.runPromise(fixture.agent.step(true))
  job.remove()
  assert.equal(fixture.host.own.at(-1).status, 'completed')
  return fixture.host.own.pop().written
}

const checkSameCount = (written, matches) =>
  assert(matches > 0 && written.split('\n').length - 1 === matches, 'answers differ')

export default async function (report) {
  const fixture = createMonitorFixture()
  const runtime = ManagedRuntime.make(Layer.provideMerge(fixture.row, fixture.core))
  // Keeps the child process running, so that its start is not timed.
  await runtime.runPromise(fixture.start(fixture.host.run(), { pattern: 'a.*b' }))
  const cases = [
    { name: 'words', pattern: 'error|fatal|exception', speedUp: 2 },
    {
      name: 'words, coloured CRLF lines',
      pattern: 'error|fatal|exception',
      input: (count) => createLogChunks(count, { coloured: true }),
      speedUp: 2,
    },
    { name: 'words, recorded output', pattern: 'error|fatal|exception', input: readRecordedChunks, speedUp: 2 },
    { name: 'in the child process', pattern: 'error.*timeout|fatal.*lost|exception', slowDown: 2.5 },
    { name: 'in the child, no literal to filter by', pattern: '[e][r]+[o][r]|[f][a]+[t]|[x][c]+[e]', slowDown: 2.5 },
  ]
  for (const { name, pattern, input = createLogChunks, speedUp, slowDown } of cases) {
    if (slowDown && !canCountChildren) {
      report({ work: `Whole monitor, ${name}`, result: 'not measured: it takes Linux to count the CPU of a child' })
      continue
    }
    const costs = []
    for (const lineCount of [100_000, 1_000_000]) {
      const chunks = input(lineCount)
      const [monitorMs, peerMs] = await compareTimings(
        [() => runMonitor(fixture, runtime, chunks, pattern), () => countWithReadline(chunks, pattern)],
        {
          rounds: lineCount > 100_000 ? 7 : 71,
          check: checkSameCount,
          cpu: slowDown ? getProcessTreeCpu : getOwnCpu,
        },
      )
      costs.push(monitorMs)
      report({
        work: `Whole monitor, ${lineCount.toLocaleString('en')} lines, ${name}`,
        result: `${formatMs(monitorMs)}; readline ${formatMs(peerMs)}: ${slowDown ? `${formatRatio(monitorMs / peerMs)} its CPU` : formatRatio(peerMs / monitorMs)}`,
        target: speedUp ? `${speedUp}x` : slowDown && `at most ${slowDown}x`,
        met: speedUp ? peerMs / monitorMs >= speedUp : slowDown && monitorMs / peerMs <= slowDown,
      })
    }
    report(formatGrowthRow(`Whole monitor, ${name}`, costs))
  }
  await runtime.dispose()
}
