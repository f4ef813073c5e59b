import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import * as NodeFileSystem from '@effect/platform-node/NodeFileSystem'
import * as NodePath from '@effect/platform-node/NodePath'
import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import { createRequest } from '../../src/domain/webhook/request.ts'
import { Agents } from '../../src/services/host/agents.ts'
import { Home } from '../../src/services/host/home.ts'
import * as Notice from '../../src/services/notice/layer.ts'
import { NotificationQueue } from '../../src/services/notice/notification-queue.ts'
import { JsonStores } from '../../src/services/storage/json-store.ts'
import { Alerts } from '../../src/services/ui/alerts.ts'
import { createFakeSessions } from '../support/fake-sessions.ts'
import { waitForIdle } from '../support/wait-for-idle.ts'
import { formatMs, getMedian, getOwnCpu, measureCpuMs } from './measure.ts'

const MAX_HOLD_MS = 20
const createNotice = (session, fields) => ({
  session,
  urgency: 'ending',
  wake: true,
  headline: 'slurm:7 failed',
  quoted: Array.from({ length: 80 }, (_, index) => `step ${index} 损失 `.padEnd(90, '.')),
  ...fields,
})

/** Runs `body` with the real queue on real files in `home`, and an agent that records each message at once. */
function runWithQueue(home, body) {
  const agent = { wokenAt: 0, runStep: undefined }
  const recordMessage = (message) => message.onRecorded(crypto.randomUUID())
  const agents = Layer.succeed(Agents, {
    isHeadless: false,
    isLoaded: () => Effect.succeed(true),
    isBusy: () => Effect.succeed(false),
    load: () => Effect.void,
    holdTurns: () => Effect.void,
    startTurn: (_, message) => Effect.sync(() => ((agent.wokenAt = performance.now()), recordMessage(message))),
    joinSteps: (getMessages) =>
      Effect.sync(() => {
        agent.runStep = (session) => Effect.map(getMessages({ session }), (messages) => messages.forEach(recordMessage))
      }),
  })
  const layer = Notice.layer.pipe(
    Layer.provide(JsonStores.layer),
    Layer.provide([agents, Alerts.layer, NodeFileSystem.layer, NodePath.layer, createFakeSessions().layer]),
    Layer.provide(Layer.succeed(Home, { path: (...parts) => join(home, ...parts) })),
  )
  const program = NotificationQueue.use((queue) => Effect.gen(() => body(queue, agent)))
  return Effect.runPromise(Effect.provide(program, layer))
}

/** The most CPU time of the main thread between two turns of the event loop. Other load does not inflate it. */
async function measureLongestHold(work) {
  const getThreadCpu = () => Object.values(process.threadCpuUsage()).reduce((sum, part) => sum + part / 1000, 0)
  let longestMs = 0
  let previous = getThreadCpu()
  const timer = setInterval(() => {
    const current = getThreadCpu()
    longestMs = Math.max(longestMs, current - previous)
    previous = current
  }, 1)
  await work().finally(() => clearInterval(timer))
  return { result: formatMs(longestMs), target: `at most ${MAX_HOLD_MS} ms`, met: longestMs <= MAX_HOLD_MS }
}

export default async function bench(report) {
  const home = mkdtempSync(join(tmpdir(), 'longrun-notice-'))
  await runWithQueue(home, function* (queue, agent) {
    for (const hasKey of [false, true]) {
      const delays = []
      for (let round = 0; round < 101; round++) {
        const postedAt = performance.now()
        yield* queue.post(createNotice(`${hasKey}-${round}`, { key: hasKey ? 'key' : undefined }))
        yield* waitForIdle
        delays.push(agent.wokenAt - postedAt)
      }
      report({
        work: `A notice ${hasKey ? 'with' : 'without'} a key, from post to wake`,
        result: `${formatMs(getMedian(delays))} wall`,
      })
    }
    const before = getOwnCpu()
    for (let round = 0; round < 2000; round++) yield* agent.runStep('idle')
    report({ work: 'The flush before a step, with nothing waiting', result: formatMs((getOwnCpu() - before) / 2000) })
  })
  for (const count of [20, 2000]) {
    const session = `held-${count}`
    const postAll = () =>
      runWithQueue(home, function* (queue) {
        for (let index = 0; index < count; index++) yield* queue.post(createNotice(session, { wake: false }))
      })
    const restoreAndDeliver = () =>
      runWithQueue(home, function* (_, agent) {
        yield* Effect.andThen(agent.runStep(session), Effect.sleep(count * 2))
        yield* agent.runStep(session)
      })
    report({ work: `Longest hold while storing ${count} notices of 8 kB`, ...(await measureLongestHold(postAll)) })
    report({
      work: `Longest hold while restoring and delivering them`,
      ...(await measureLongestHold(restoreAndDeliver)),
    })
  }
  const wakeAll = () =>
    runWithQueue(join(home, 'many'), function* (queue) {
      for (let index = 0; index < 2000; index++)
        yield* Effect.andThen(queue.post(createNotice(`s-${index}`)), waitForIdle)
    })
  report({ work: 'Longest hold while waking 2,000 sessions', ...(await measureLongestHold(wakeAll)) })
  rmSync(home, { recursive: true })

  for (const count of [1, 200]) {
    const event = { type: 'failed', at: 0, name: '训练', lines: createNotice('').quoted.slice(-10) }
    const events = Array.from({ length: count }, () => event)
    const target = { url: new URL('http://127.0.0.1/'), format: 'json' }
    const costMs = await measureCpuMs(() => createRequest(target, events, { language: 'zh', now: 0 }))
    report({ work: `A webhook request for ${count} events with output`, result: formatMs(costMs) })
  }
}
