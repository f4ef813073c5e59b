import { describe, expect, it } from '@effect/vitest'
import * as Clock from 'effect/Clock'
import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import { ProcessTable } from '../../../src/services/platform/process-table.ts'
import { getCallNotes } from '../../../src/services/supervisor/call-notes.ts'
import { awaitCallRelease } from '../../../src/services/supervisor/call-release.ts'
import { reportHangs } from '../../../src/services/supervisor/hang-detector.ts'
import { releaseIdleWaits } from '../../../src/services/supervisor/idle-release.ts'
import { superviseJobEndings } from '../../../src/services/supervisor/job-endings.ts'
import { WaitRelease } from '../../../src/services/supervisor/wait-release.ts'
import { TaskRegistry } from '../../../src/services/task/task-registry.ts'
import { createFakeHostJobs } from '../../support/fake-host-jobs.ts'
import { createFakeNotificationQueue } from '../../support/fake-notification-queue.ts'
import { createFakeSessions } from '../../support/fake-sessions.ts'
import { advanceClock, waitForIdle } from '../../support/wait-for-idle.ts'

const LOCK = { kind: 'futex', hasTimeout: false }

/** Runs `body` with the supervisor at its default thresholds, over one process per job that is blocked in `fixture.call`. */
const withSupervisor = (body) => () => {
  const fixture = { jobs: createFakeHostJobs(), queue: createFakeNotificationQueue(), call: LOCK, sampleCount: 0 }
  const table = Layer.succeed(ProcessTable, {
    sample: (pid) =>
      Effect.map(Clock.currentTimeMillis, (at) => {
        fixture.sampleCount++
        return { at, processes: [{ pid, name: 'python', cpuMs: 0, reapedCpuMs: 0 }] }
      }),
    readDetails: ({ processes }) =>
      Effect.sync(() =>
        processes.map((usage) => ({
          ...usage,
          threads: [{ call: fixture.call }],
          files: new Map(),
          sockets: new Map(),
        })),
      ),
  })
  return Effect.gen(function* () {
    const provider = yield* (yield* TaskRegistry).openProvider()
    fixture.startJob = Effect.fnUntraced(function* (fields = {}) {
      const job = fixture.jobs.run({ pid: 7, ...fields })
      const facts = { lineCount: 1, lastContentAt: 0, lastOutputAt: 0 }
      const record = Effect.sync(() => ({
        id: job.id,
        kind: 'job',
        session: 's1',
        label: job.label,
        piped: true,
        startedAt: 0,
        ending: job.ending,
        ...facts,
      }))
      const put = provider.put({
        record,
        cachedRecord: record,
        lines: () => Effect.succeed({ first: 0, lines: ['step 5'] }),
      })
      yield* put
      const end = (ending) => Effect.all([Effect.sync(() => job.end(ending)), put, waitForIdle])
      return { job, facts, end }
    })
    yield* Effect.all([superviseJobEndings, reportHangs(120_000), releaseIdleWaits(60_000)])
    yield* body(fixture)
  }).pipe(
    Effect.scoped,
    Effect.provide(
      Layer.provideMerge(Layer.merge(WaitRelease.layer, TaskRegistry.layer), [
        table,
        fixture.jobs.layer,
        createFakeSessions().layer,
        fixture.queue.layer,
      ]),
    ),
  )
}

/** The result's `reason` is set once the call is released. */
function* startCall({ id }) {
  const call = {}
  yield* Effect.forkScoped(Effect.map(awaitCallRelease('s1', id), (reason) => (call.reason = reason)))
  return call
}

const getAttention = (id) =>
  TaskRegistry.use((registry) =>
    Effect.map(registry.list('s1'), (all) => all.find((record) => record.id === id).attention?.cause),
  )

describe('a hang', () => {
  it.effect(
    'is reported once after 2 minutes, and its attention is cleared by new content',
    withSupervisor(function* ({ startJob, queue }) {
      const { job, facts } = yield* startJob()
      yield* advanceClock(119_000)
      expect(queue.posted).toEqual([])
      yield* advanceClock(4000)
      expect(queue.posted).toMatchObject([
        {
          wake: true,
          cause: 'hang',
          quoted: ['step 5'],
          headline: 'bash-1 may be hung: python has been waiting for a lock or another thread for 2m 00s',
        },
      ])
      yield* advanceClock(600_000)
      expect([queue.posted.length, yield* getAttention(job.id)]).toEqual([1, 'hang'])
      facts.lastContentAt = facts.lastOutputAt = 723_000
      yield* advanceClock(30_000)
      expect([yield* getAttention(job.id), queue.withdrawnSources]).toEqual([undefined, ['hang:bash-1']])
    }),
  )

  it.effect(
    'takes no sample of a short job, or after a job has ended',
    withSupervisor(function* (fixture) {
      yield* (yield* fixture.startJob()).end({ outcome: 'succeeded' })
      const { end } = yield* fixture.startJob()
      yield* advanceClock(3000)
      yield* end({ outcome: 'succeeded' })
      yield* advanceClock(600_000)
      expect([fixture.sampleCount, fixture.queue.posted]).toEqual([1, []])
    }),
  )
})

describe('a blocked call', () => {
  it.effect(
    'is released after 60 s of a stall, counted anew for each call',
    withSupervisor(function* ({ startJob }) {
      const { job } = yield* startJob()
      for (let attempt = 0; attempt < 2; attempt++) {
        const call = yield* startCall(job)
        yield* advanceClock(59_000)
        expect(call.reason).toBeUndefined()
        yield* advanceClock(4000)
        expect(call.reason).toMatchObject({
          type: 'idle',
          taskId: job.id,
          idleMs: 60_000,
          activity: { wait: { kind: 'lock' } },
        })
      }
    }),
  )

  it.effect(
    'is not released by a sleep or by the success of another job, but by its failure',
    withSupervisor(function* (fixture) {
      fixture.call = { kind: 'sleep' }
      const call = yield* startCall((yield* fixture.startJob()).job)
      yield* (yield* fixture.startJob()).end({ outcome: 'succeeded' })
      yield* advanceClock(600_000)
      expect([call.reason, fixture.queue.posted]).toEqual([undefined, []])
      yield* (yield* fixture.startJob()).end({ outcome: 'failed' })
      expect(call.reason).toEqual({ type: 'notice' })
    }),
  )

  it.effect(
    'is not released for a pending notice until its process has started',
    withSupervisor(function* ({ startJob, queue }) {
      const { job } = yield* startJob({ pid: undefined, isForeground: true })
      yield* queue.wakingNotice.open
      const call = yield* startCall(job)
      yield* advanceClock(10_000)
      expect(call.reason).toBeUndefined()
      job.pid = 7
      yield* advanceClock(2000)
      expect(call.reason).toEqual({ type: 'notice' })
    }),
  )
})

describe('the result of job_output', () => {
  it.effect.each([
    [{}, false, []],
    [{}, true, [/^Diagnosis: last output/]],
    [{ label: 'make | tail' }, false, [/`tail` holds the output/]],
    [{ outputPaths: new Set(['/app/srv.log']) }, false, [/redirected to "\/app\/srv.log". job_inspect shows it/]],
  ])('for the job %o with wait %s', ([fields, hasWaited, expected]) =>
    withSupervisor(function* ({ startJob }) {
      const { job } = yield* startJob(fields)
      expect(yield* getCallNotes({ jobId: job.id, hasWaited })).toEqual(
        expected.map((pattern) => expect.stringMatching(pattern)),
      )
    })(),
  )
})
