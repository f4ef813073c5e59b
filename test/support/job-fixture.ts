// The registry, DSH's jobs and the history, over files in memory that outlive each `runHost`.
import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import { WaitRelease } from '../../src/services/supervisor/wait-release.ts'
import { TaskHistory } from '../../src/services/task/history.ts'
import { provideJobTasks } from '../../src/services/task/job-tasks.ts'
import { TaskRegistry } from '../../src/services/task/task-registry.ts'
import { createFakeHostJobs } from './fake-host-jobs.ts'
import { createFakeMachine } from './fake-machine.ts'
import { createFakeNotificationQueue } from './fake-notification-queue.ts'
import { createFakeSessions } from './fake-sessions.ts'
import { createMemoryStorage } from './memory-storage.ts'
import { waitForIdle } from './wait-for-idle.ts'

export function createJobFixture() {
  const fixture = {
    files: new Map(),
    sessions: createFakeSessions(),
    queue: createFakeNotificationQueue(),
    machine: createFakeMachine(),
    listHistoryFiles: () => [...fixture.files.keys()].filter((name) => name.includes('history/')),

    /** Runs the generator `body(jobs, registry)` in a new host. With `isKilled`, the shutdown writes nothing. */
    runHost: Effect.fnUntraced(function* (body, { isKilled = false, isResident = true } = {}) {
      const jobs = createFakeHostJobs()
      const layer = TaskHistory.layer.pipe(
        Layer.provideMerge([TaskRegistry.layer, WaitRelease.layer]),
        Layer.provideMerge([
          jobs.layer,
          fixture.sessions.layer,
          fixture.queue.layer,
          createMemoryStorage(fixture.files),
        ]),
      )
      let filesAtKill
      yield* Effect.gen(function* () {
        yield* provideJobTasks
        if (isResident) yield* Effect.forkScoped((yield* TaskHistory).runAsResident)
        yield* waitForIdle
        yield* body(jobs, yield* TaskRegistry)
        filesAtKill = new Map(fixture.files)
      }).pipe(Effect.scoped, Effect.provide(Layer.provideMerge(layer, fixture.machine.layer)))
      if (!isKilled) return
      for (const name of fixture.listHistoryFiles()) fixture.files.set(name, filesAtKill.get(name))
    }),
  }
  return fixture
}

/** A task for `put`, whose record is read from `record` each time. */
export function createTestTask(record, fields = {}) {
  const getRecord = Effect.sync(() => ({ kind: 'tmon', session: 's1', label: 'make', startedAt: 0, ...record }))
  return { record: getRecord, cachedRecord: getRecord, ...fields }
}

/** A test body that gets a new fixture and its running host's `jobs`. */
export const withJobFixture = (body) => () => {
  const fixture = createJobFixture()
  return fixture.runHost((jobs) => body({ ...fixture, jobs }))
}
