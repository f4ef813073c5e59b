import { expect, it } from '@effect/vitest'
import * as Effect from 'effect/Effect'
import * as Fiber from 'effect/Fiber'
import * as Stream from 'effect/Stream'
import { MAX_ENDED_TASKS, TaskRegistry } from '../../../src/services/task/task-registry.ts'
import { createTestTask } from '../../support/job-fixture.ts'
import { waitForIdle } from '../../support/wait-for-idle.ts'

const FAILED = { ending: { outcome: 'failed' }, endedAt: 5 }
const withRegistry = (body) => () =>
  Effect.gen(function* () {
    const registry = yield* TaskRegistry
    const { put } = yield* registry.openProvider()
    yield* body(registry, (record, fields) => put(createTestTask(record, fields)))
  }).pipe(Effect.provide(TaskRegistry.layer))

it.effect(
  'shows a task to its own session only, by its id or an alias, in any case and width',
  withRegistry(function* (registry, put) {
    yield* put({ id: 'hpc:7' }, { aliases: ['7'] })
    yield* put({ id: 'lab:7', session: 's2' }, { aliases: ['7'] })
    expect((yield* registry.find('７', 's1')).id).toBe('hpc:7')
    expect((yield* registry.find('LAB:7', undefined)).id).toBe('lab:7')
    expect(yield* registry.list('s2')).toMatchObject([{ id: 'lab:7' }])
    expect((yield* Effect.flip(registry.find('lab:7', 's1')))._tag).toBe('AccessError')
    expect((yield* Effect.flip(registry.find('8', 's1')))._tag).toBe('NotFoundError')
    yield* put({ id: 'other:7' }, { aliases: ['7'] })
    expect((yield* Effect.flip(registry.find('7', 's1'))).message).toBe('7 names 2 tasks: use hpc:7 or other:7.')
  }),
)

it.effect(
  'publishes an ending once, and none for a task that had ended before it was added',
  withRegistry(function* (registry, put) {
    const changes = yield* Effect.forkChild(Stream.runCollect(Stream.take(yield* registry.subscribe, 4)))
    for (const record of [{ id: 'a' }, { id: 'a', ...FAILED }, { id: 'a', ...FAILED }, { id: 'b', ...FAILED }])
      yield* put(record)
    expect((yield* Fiber.join(changes)).map(({ type }) => type)).toEqual(['added', 'ended', 'updated', 'added'])
  }),
)

it.effect(
  'follows a task to its end under a new id',
  withRegistry(function* (registry, put) {
    yield* put({ id: '?:7' })
    const end = yield* Effect.forkChild(registry.awaitEnd('?:7', 's1'))
    yield* waitForIdle
    yield* put({ id: 'hpc:7' }, { previousId: '?:7' })
    yield* put({ id: 'hpc:7', ...FAILED })
    expect(yield* Fiber.join(end)).toMatchObject({ id: 'hpc:7', ...FAILED })
    expect(yield* registry.list('s1')).toHaveLength(1)
  }),
)

it.effect(
  'releases the task that ended first, and never a running one',
  withRegistry(function* (registry, put) {
    const releasedIds = []
    const putReleasable = (record) => put(record, { release: Effect.sync(() => releasedIds.push(record.id)) })
    yield* putReleasable({ id: 'running' })
    for (let index = 0; index <= MAX_ENDED_TASKS; index++) yield* putReleasable({ id: `t${index}`, ...FAILED })
    expect(releasedIds).toEqual(['t0'])
    expect(yield* registry.listRunning).toMatchObject([{ id: 'running' }])
    expect(yield* registry.list('s1')).toHaveLength(MAX_ENDED_TASKS + 1)
  }),
)

it.effect.each([
  ['a failure', FAILED, 'failed'],
  ['a long success', { ending: { outcome: 'succeeded' }, endedAt: 60_000 }, 'succeeded'],
  ['a short success', { ending: { outcome: 'succeeded' }, endedAt: 5 }, undefined],
  ['a cancellation', { ending: { outcome: 'cancelled' }, endedAt: 60_000 }, undefined],
  [
    'a monitor whose target failed',
    { kind: 'monitor', ending: { outcome: 'failed', reason: 'target-ended' } },
    undefined,
  ],
  ['a failed foreground command', { ...FAILED, foreground: true }, undefined],
])('decides whether %s needs attention, until it is acknowledged', ([, fields, expectedCause]) =>
  withRegistry(function* (registry, put) {
    const getCause = Effect.map(registry.list('s1'), ([record]) => record.attention?.cause)
    yield* put({ id: 'a' })
    yield* put({ id: 'a', ...fields })
    yield* registry.acknowledge('s2')
    expect(yield* getCause).toBe(expectedCause)
    yield* registry.acknowledge('s1')
    expect(yield* getCause).toBeUndefined()
  })(),
)
