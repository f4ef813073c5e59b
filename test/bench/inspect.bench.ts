// job_inspect and tmon_tasks through their services, with real files and the tmon stand-in in this process.
import * as NodeFileSystem from '@effect/platform-node/NodeFileSystem'
import * as NodePath from '@effect/platform-node/NodePath'
import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import * as ManagedRuntime from 'effect/ManagedRuntime'
import assert from 'node:assert/strict'
import { monitorEventLoopDelay } from 'node:perf_hooks'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { renderInspectResult } from '../../src/domain/task/inspect-text.ts'
import { provideJobTasks } from '../../src/services/task/job-tasks.ts'
import { ProcessTable } from '../../src/services/platform/process-table.ts'
import { inspectTasks } from '../../src/services/task/inspect.ts'
import { TaskRegistry } from '../../src/services/task/task-registry.ts'
import { inspectTmon } from '../../src/services/tmon/inspect.ts'
import { TmonApi, TmonDirectory } from '../../src/services/tmon/api.ts'
import { TmonStreams } from '../../src/services/tmon/streams.ts'
import { TmonLogs } from '../../src/services/tmon/logs.ts'
import { createFakeHostJobs } from '../support/fake-host-jobs.ts'
import { serveTmon } from '../support/tmon.ts'
import { measureCpuMs, formatMs, createSeededRandom, formatRatio } from './measure.ts'

const SIZES = { '50 kB': 5e4, '5 MB': 5e6, '50 MB': 5e7 }
const WARM_CALLS = 200
const NO_PROCESSES = Layer.succeed(ProcessTable, {
  sample: () => Effect.succeed({ at: 0, processes: [] }),
  readDetails: () => Effect.succeed([]),
  identifyTree: () => Effect.succeed([]),
  findSurvivors: () => Effect.succeed([]),
})
const LAST_LINE = 'the last line'

/** A coloured build log with a redrawn bar, in chunks of about 4 kB. */
function createChunks(bytes) {
  const random = createSeededRandom(7)
  const pool = Array.from({ length: 200 }, () => {
    let text = ''
    while (text.length < 4000) {
      const number = Math.floor(random() * 1e6)
      text +=
        random() < 0.1
          ? `\r${number % 100}%|████      | ${number % 100}/100\r\x1b[K`
          : `\x1b[32mINFO\x1b[0m worker-${number % 9} handled /api/items/${number} in ${number % 997} ms\r\n`
    }
    return text
  })
  return [...Array.from({ length: bytes / 4000 }, (_, index) => pool[index % pool.length]), LAST_LINE]
}

const measureWarmMs = async (call) =>
  (await measureCpuMs(async () => {
    for (let count = 0; count < WARM_CALLS; count++) await call()
  })) / WARM_CALLS

const createCaller = (runtime, getResult) => (query) =>
  runtime.runPromise(Effect.map(getResult(query), renderInspectResult))

async function startJobsHost() {
  const jobs = createFakeHostJobs()
  const runtime = ManagedRuntime.make(
    Layer.provideMerge(Layer.effectDiscard(provideJobTasks), [jobs.layer, TaskRegistry.layer, NO_PROCESSES]),
  )
  await runtime.context()
  const inspect = createCaller(runtime, (query) => inspectTasks(query, 's1'))
  async function printAll(chunks, repeats = 1) {
    const job = jobs.run({ startedAt: Date.now() })
    for (let index = 0; index < chunks.length * repeats; index++) {
      if (index % 8 === 0) await nextTurn()
      job.print(chunks[index % chunks.length])
    }
    job.end({ outcome: 'succeeded' }, Date.now())
    assert.ok((await inspect({ id: job.id })).endsWith(LAST_LINE))
    return job.id
  }
  return { inspect, printAll, close: () => runtime.dispose() }
}

async function measureJobs(bytes) {
  const chunks = createChunks(bytes)
  const host = await startJobsHost()
  let id
  const cold = await measureCpuMs(async () => (id = await host.printAll(chunks)), 3)
  const warm = await measureWarmMs(() => host.inspect({ id }))
  await host.close()
  return { cold, warm }
}

async function measureTmon(bytes) {
  const id = '0a1b2c3d'
  const tmon = await serveTmon()
  tmon.start({ id, startedAt: Date.now() })
  tmon.print(id, Date.now(), createChunks(bytes))
  tmon.end(id, Date.now(), 'success', 0)
  const layer = TmonLogs.layer.pipe(
    Layer.provideMerge([TmonApi.layer, TmonStreams.layer]),
    Layer.provide([NodeFileSystem.layer, NodePath.layer, NO_PROCESSES]),
    Layer.provide(Layer.succeed(TmonDirectory, tmon.directory)),
  )
  let runtime
  const inspect = (query) => createCaller(runtime, inspectTmon)({ id, ...query })
  const cold = await measureCpuMs(async () => {
    await runtime?.dispose()
    runtime = ManagedRuntime.make(layer)
    assert.ok((await inspect()).endsWith(LAST_LINE))
  }, 3)
  const warm = await measureWarmMs(inspect)
  const { pageCount } = await runtime.runPromise(inspectTmon({ id }))
  const random = createSeededRandom(1)
  const anyPage = await measureWarmMs(() => inspect({ offset: 1 + Math.floor(random() * pageCount) }))
  await runtime.dispose()
  await tmon.close()
  return { cold, warm, anyPage }
}

async function measureFlood() {
  const chunks = createChunks(SIZES['50 MB'])
  const host = await startJobsHost()
  const heap = () => (globalThis.gc?.(), process.memoryUsage().heapUsed)
  const before = heap()
  const delay = monitorEventLoopDelay({ resolution: 1 })
  delay.enable()
  await host.printAll(chunks, 10)
  delay.disable()
  const keptMb = (heap() - before) / 1e6
  await host.close()
  return { longestMs: delay.max / 1e6, keptMb }
}

export default async function bench(report) {
  for (const [tool, measure, coldWork] of [
    ['job_inspect', measureJobs, 'rendering as the job prints, and the first call'],
    ['tmon_tasks', measureTmon, 'cold'],
  ] as const) {
    const results = []
    for (const bytes of Object.values(SIZES)) results.push(await measure(bytes))
    const [small, medium, large] = results
    const bySize = (key) => Object.keys(SIZES).map((size, index) => `${size}: ${formatMs(results[index][key])}`)
    const growth = large.cold / medium.cold
    const warmRatio = large.warm / small.warm
    report({
      work: `${tool}, ${coldWork}`,
      result: `${bySize('cold').join(', ')} (${formatRatio(growth)})`,
      target: 'ten times the input in at most 12x',
      met: growth <= 12,
    })
    report({
      work: `${tool}, warm`,
      result: `${bySize('warm').join(', ')} (${formatRatio(warmRatio)})`,
      target: '50 MB within 2x of 50 kB',
      met: warmRatio <= 2,
    })
    if (large.anyPage) report({ work: `${tool}, a page at random`, result: bySize('anyPage').join(', ') })
  }
  const { longestMs, keptMb } = await measureFlood()
  report({
    work: 'Rendering a job that prints 500 MB',
    result: `longest event-loop delay ${formatMs(longestMs)} (wall), ${keptMb.toFixed(1)} MB of heap kept`,
    target: 'at most 20 ms and 64 MB',
    met: longestMs <= 20 && keptMb <= 64,
  })
}
