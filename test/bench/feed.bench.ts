import assert from 'node:assert/strict'
import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import { MAX_HISTORY_TASKS } from '../../src/domain/task/history.ts'
import { TaskRegistry } from '../../src/services/task/task-registry.ts'
import { Alerts } from '../../src/services/ui/alerts.ts'
import { Features } from '../../src/services/ui/features.ts'
import { Feed } from '../../src/services/ui/feed.ts'
import { createFakeNotificationQueue } from '../support/fake-notification-queue.ts'
import { createEndedRecord, createJobRecord, createWatchRecord } from '../support/task-records.ts'
import { formatMs, measureCpuMs } from './measure.ts'

const SESSION_COUNT = 40
const MAX_BLOCKING_MS = 20
const POLLS_PER_ROUND = 20

const toTask = (record, fields = {}) => ({
  record: Effect.succeed(record),
  cachedRecord: Effect.succeed(record),
  ...fields,
})

const createEndedFields = (index: number) => ({
  ...createEndedRecord(index % 50 === 0 ? 'failed' : 'succeeded', index + 1000),
  session: `session-${index % SESSION_COUNT}`,
  startedAt: (index * 7919) % 100_000,
  lastLine: 'epoch 100 loss=0.0312 accuracy=0.9841',
})

const measureFeed = Effect.fnUntraced(function* (watchCount: number, historyCount: number, report) {
  const registry = yield* TaskRegistry
  const feed = yield* Feed
  const watches = yield* registry.openProvider()
  const history = yield* registry.openProvider({ isArchive: true })
  const putWatch = (index: number) =>
    watches.put(toTask(createWatchRecord(`slurm:${index}`, createEndedFields(index)), { acknowledge: Effect.void }))
  for (let index = 0; index < watchCount; index++) yield* putWatch(index)
  for (let index = 0; index < historyCount; index++)
    yield* history.put(toTask(createJobRecord(`bash-${index}`, createEndedFields(index))))

  yield* Effect.sleep(100)
  const first = yield* feed.read({})
  const omitted = first.changed.find(({ type }) => type === 'omitted').value
  const listedCount = first.changed.filter(({ type }) => type === 'task').length
  assert.equal(
    Object.values(omitted).reduce((sum, count) => sum + count, listedCount),
    watchCount + historyCount,
  )

  const poll = Effect.map(feed.read({ since: first.cursor }), JSON.stringify)
  const measure = (effect) => Effect.promise(() => measureCpuMs(() => Effect.runPromise(effect)))
  let nextIndex = watchCount
  const costs = {
    'nothing changed': (yield* measure(Effect.replicateEffect(poll, POLLS_PER_ROUND))) / POLLS_PER_ROUND,
    'one more has ended': yield* measure(
      Effect.suspend(() => putWatch(nextIndex++)).pipe(Effect.andThen(Effect.sleep(1)), Effect.andThen(poll)),
    ),
    [`first reply of ${Math.round(JSON.stringify(first).length / 1000)} kB`]: yield* measure(
      Effect.map(feed.read({}), JSON.stringify),
    ),
  }
  for (const [name, cpuMs] of Object.entries(costs))
    report({
      work: `Feed with ${watchCount} ended watched jobs and ${historyCount} tasks of history, ${name}`,
      result: formatMs(cpuMs),
      target: `${MAX_BLOCKING_MS} ms`,
      met: cpuMs <= MAX_BLOCKING_MS,
    })
})

export default async function bench(report) {
  const services = [TaskRegistry.layer, Alerts.layer, Features.layer, createFakeNotificationQueue().layer]
  for (const [watchCount, historyCount] of [
    [20, 10],
    [20_000, MAX_HISTORY_TASKS],
  ])
    await Effect.runPromise(
      measureFeed(watchCount, historyCount, report).pipe(
        Effect.scoped,
        Effect.provide(Layer.provideMerge(Feed.layer, services)),
      ),
    )
}
