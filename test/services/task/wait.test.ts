import { expect, it } from '@effect/vitest'
import * as Effect from 'effect/Effect'
import * as Fiber from 'effect/Fiber'
import { renderWaitResult } from '../../../src/domain/task/wait.ts'
import { WaitRelease } from '../../../src/services/supervisor/wait-release.ts'
import { waitForTasks } from '../../../src/services/task/wait.ts'
import { createJobFixture } from '../../support/job-fixture.ts'
import { advanceClock, waitForIdle } from '../../support/wait-for-idle.ts'

const SUCCEEDED = { outcome: 'succeeded', exitCode: 0 }

/** `body` gets two running jobs, and a function that starts a wait for both. */
const withJobs = (body) => () => {
  const { runHost, queue } = createJobFixture()
  return runHost(function* (jobs) {
    const pair = [jobs.run(), jobs.run()]
    yield* waitForIdle
    const startWait = (args) =>
      Effect.tap(Effect.forkChild(waitForTasks({ ids: ['bash-1', 'bash-2'], ...args }, 's1')), waitForIdle)
    yield* body(pair, startWait, queue)
  })
}
const joinWait = (fiber) => Effect.andThen(advanceClock(0), Fiber.join(fiber))

it.effect(
  'waits for all by default, and suppresses the endings that it reports',
  withJobs(function* ([first, second], startWait, queue) {
    const wait = yield* startWait({ ids: ['bash-1，BASH-2', 'bash-1'] })
    first.end(SUCCEEDED)
    yield* advanceClock(5000)
    expect(wait.pollUnsafe()).toBeUndefined()
    second.end(SUCCEEDED)
    expect(yield* joinWait(wait)).toMatchObject({
      cause: 'done',
      waitedMs: 5000,
      tasks: [{ status: 'success' }, { status: 'success' }],
    })
    expect(queue.suppressedTaskIds).toEqual(['bash-1', 'bash-2'])
  }),
)

it.effect(
  'returns at the first ending with any',
  withJobs(function* ([, second], startWait, queue) {
    const wait = yield* startWait({ until: 'any' })
    second.end(SUCCEEDED)
    expect(yield* joinWait(wait)).toMatchObject({
      cause: 'done',
      tasks: [{ status: 'running' }, { status: 'success' }],
    })
    expect(queue.suppressedTaskIds).toEqual(['bash-2'])
  }),
)

it.effect(
  'returns early at a failure, with its last lines as data',
  withJobs(function* ([first], startWait) {
    const wait = yield* startWait()
    first.print('KeyError: 3\n')
    first.end({ outcome: 'failed', exitCode: 1 })
    expect(renderWaitResult(yield* joinWait(wait))).toMatch(
      /returned early because a task failed.*1 of 2.*bash-1 failed.*exit code 1.*\n\| KeyError: 3\nbash-2 running/s,
    )
  }),
)

it.effect.each(['all', 'any'])('with %s, does not return again for a failure that it has reported', (until) =>
  withJobs(function* ([first, second], startWait) {
    first.end({ outcome: 'failed', exitCode: 1 })
    expect((yield* joinWait(yield* startWait({ until }))).waitedMs).toBe(0)
    const wait = yield* startWait({ until })
    yield* advanceClock(5000)
    second.end(SUCCEEDED)
    expect(yield* joinWait(wait)).toMatchObject({ cause: 'done', waitedMs: 5000 })
  })(),
)

it.effect(
  'takes a failure that a pipeline hid as a failure, and quotes it',
  withJobs(function* ([first], startWait) {
    first.label = 'npm test 2>&1 | tee test.log'
    const wait = yield* startWait()
    first.print('Tests  2 failed | 1 passed (3)\nDuration  2.22s\n')
    first.end(SUCCEEDED)
    expect(renderWaitResult(yield* joinWait(wait))).toMatch(/a task failed.*0 is `tee`'s.*\n\| Tests {2}2 failed/s)
  }),
)

it.effect(
  'quotes the last lines of a success only if a pipeline may have hidden a failure',
  withJobs(function* (pair, startWait) {
    pair[0].label = 'deploy | tail'
    const wait = yield* startWait()
    for (const job of pair) {
      job.print('部署未完成\n')
      job.end(SUCCEEDED)
    }
    expect((yield* joinWait(wait)).tasks.map(({ tail }) => tail)).toEqual([['部署未完成'], undefined])
  }),
)

it.effect(
  'says how long it waited, and why it returned',
  withJobs(function* (_, startWait) {
    const timed = yield* startWait({ timeout_ms: 4000 })
    yield* advanceClock(4000)
    expect(renderWaitResult(yield* joinWait(timed))).toContain('Waited 4s, and reached timeout_ms.')
    yield* (yield* WaitRelease).addTrigger(() => Effect.as(Effect.sleep(7000), { type: 'notice' }))
    const released = yield* startWait()
    yield* advanceClock(7000)
    expect(renderWaitResult(yield* joinWait(released))).toContain('Waited 7s, and returned early because a notice')
  }),
)

it.effect(
  'posts the endings that it had suppressed when the call is aborted',
  withJobs(function* ([first], startWait, queue) {
    const wait = yield* startWait()
    first.end(SUCCEEDED)
    yield* Effect.andThen(waitForIdle, Fiber.interrupt(wait))
    expect(queue.posted).toMatchObject([{ headline: 'bash-1 succeeded (exit code 0)', wake: true }])
  }),
)

it.effect.each([
  [{ ids: [' '] }, 'ids must have 1 to 50'],
  [{ ids: ['bash-9'] }, 'No task has the id "bash-9". The newest tasks are bash-1 ("make"), bash-2 ("make").'],
  [{ timeout_ms: 2 ** 31 }, 'timeout_ms must be from 0 to 86400000'],
])('rejects %j', ([args, expected]) =>
  withJobs(function* (_, startWait) {
    expect((yield* Effect.flip(Fiber.join(yield* startWait(args)))).message).toContain(expected)
  })(),
)
