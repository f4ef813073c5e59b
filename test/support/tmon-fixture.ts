// The tmon services over an in-memory tmon server and data directory, on the test clock.
import * as NodePath from '@effect/platform-node/NodePath'
import * as Effect from 'effect/Effect'
import * as FileSystem from 'effect/FileSystem'
import * as Layer from 'effect/Layer'
import { Fetch } from '../../src/services/platform/fetch.ts'
import { TaskRegistry } from '../../src/services/task/task-registry.ts'
import { TmonApi, TmonDirectory } from '../../src/services/tmon/api.ts'
import { TmonLogs } from '../../src/services/tmon/logs.ts'
import { provideTmonTasks } from '../../src/services/tmon/session-tasks.ts'
import { TmonStreams } from '../../src/services/tmon/streams.ts'
import { Alerts } from '../../src/services/ui/alerts.ts'
import { createFakeHostJobs } from './fake-host-jobs.ts'
import { createFakeMachine } from './fake-machine.ts'
import { createFakeNotificationQueue } from './fake-notification-queue.ts'
import { createFakeSessions } from './fake-sessions.ts'
import { createMemoryStorage } from './memory-storage.ts'
import { createFakeTmon } from './tmon.ts'
import { advanceClock } from './wait-for-idle.ts'

const STEP_MS = 250

/** Advances the test clock in steps, so that promises settle between timers. */
export const advanceInSteps = (ms) =>
  Effect.forEach(Array.from({ length: ms / STEP_MS }), () => advanceClock(STEP_MS), { discard: true })

function createMemoryFiles(fixture) {
  const missing = FileSystem.makeNoop({})
  const withFile = (path, use) =>
    Effect.suspend(() => (fixture.files.has(path) ? Effect.succeed(use(fixture.files.get(path))) : missing.stat(path)))
  const read = (file, target, position) => {
    const byteCount = file.copy(target, 0, Number(position))
    fixture.bytesRead += byteCount
    return byteCount
  }
  return FileSystem.layerNoop({
    readFileString: (path) => withFile(path, String),
    stat: (path) => withFile(path, (file) => ({ size: BigInt(file.length) })),
    open: (path) =>
      withFile(path, (file) => ({ read: (target, { position }) => Effect.sync(() => read(file, target, position)) })),
  })
}

export function createTmonFixture() {
  const files = new Map([['/tmon/port', Buffer.from('4000\n')]])
  const storedFiles = new Map()
  const appendFile = (path, text) =>
    files.set(`/tmon/${path}`, Buffer.concat([files.get(`/tmon/${path}`) ?? Buffer.alloc(0), Buffer.from(text)]))
  const fixture = {
    files,
    bytesRead: 0,
    tmon: createFakeTmon(appendFile),
    jobs: createFakeHostJobs(),
    sessions: createFakeSessions(),
    notices: createFakeNotificationQueue(),
    machine: createFakeMachine(),
    /** Replaces tmon's replies. */
    fetch: undefined,
  }

  const fetch = async (url) => {
    if (fixture.fetch) return fixture.fetch(url)
    const { status, body } = fixture.tmon.respond(new URL(url).pathname)
    return { status, text: async () => JSON.stringify(body) }
  }

  /** Each call is a new start of the host, on the same files. */
  const run = (effect) =>
    Effect.provide(
      effect,
      Layer.effectDiscard(provideTmonTasks).pipe(
        Layer.provideMerge(TmonLogs.layer),
        Layer.provideMerge([TmonApi.layer, TmonStreams.layer, TaskRegistry.layer, Alerts.layer]),
        Layer.provideMerge([fixture.jobs.layer, fixture.sessions.layer, fixture.notices.layer]),
        Layer.provide([createMemoryFiles(fixture), NodePath.layer, createMemoryStorage(storedFiles)]),
        Layer.provide([Layer.succeed(TmonDirectory, '/tmon'), Layer.succeed(Fetch, fetch)]),
        Layer.provideMerge(fixture.machine.layer),
      ),
    )
  return Object.assign(fixture, { run })
}

export const withTmonFixture = (body) => () => {
  const fixture = createTmonFixture()
  return fixture.run(Effect.gen(() => body(fixture)))
}
