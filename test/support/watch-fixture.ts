// The job-watch row over a scripted shell and a ledger in memory, for use with TestClock.
import * as Clock from 'effect/Clock'
import * as Effect from 'effect/Effect'
import * as Exit from 'effect/Exit'
import * as Fiber from 'effect/Fiber'
import * as FileSystem from 'effect/FileSystem'
import * as Layer from 'effect/Layer'
import * as Path from 'effect/Path'
import * as Schema from 'effect/Schema'
import * as Scope from 'effect/Scope'
import * as Stream from 'effect/Stream'
import * as TestClock from 'effect/testing/TestClock'
import { parseStored } from '../../src/domain/shared/stored.ts'
import { computeSessionMarks } from '../../src/domain/watch/views.ts'
import { jobWatch } from '../../src/plugin/rows/watch/tool.ts'
import { Home } from '../../src/services/host/home.ts'
import { LogFiles } from '../../src/services/output/log-files.ts'
import { createOutputBuffer } from '../../src/services/output/output-buffer.ts'
import { Environment } from '../../src/services/platform/environment.ts'
import { ProcessTable } from '../../src/services/platform/process-table.ts'
import { Shell } from '../../src/services/platform/shell.ts'
import { Signals } from '../../src/services/platform/signals.ts'
import { ProgramSearch } from '../../src/services/platform/program-search.ts'
import { JsonStores } from '../../src/services/storage/json-store.ts'
import { TaskRegistry } from '../../src/services/task/task-registry.ts'
import { Alerts } from '../../src/services/ui/alerts.ts'
import * as Watching from '../../src/services/watch/layer.ts'
import { WatchLedger } from '../../src/services/watch/ledger.ts'
import { WatchSetup } from '../../src/services/watch/setup.ts'
import { createFakeHostJobs } from './fake-host-jobs.ts'
import { createFakeNotificationQueue } from './fake-notification-queue.ts'
import { createFakeSessions } from './fake-sessions.ts'
import { waitForIdle } from './wait-for-idle.ts'

export const PATTERN = String.raw`^(?<id>\S+)\s+(?<stat>\S+)\s*(?<name>.*)$`
/** The pid of a host that has exited. */
export const DEAD_HOST = 999_999_999

/** A provider as users of dsh-job-watch write it. Its command is its id. */
export const createCommandProvider = (id, keys = {}) => ({ id, command: id, linePattern: PATTERN, ...keys })

/** A line of the Slurm preset's `squeue`. Times are epoch seconds. */
export function formatQueueRow(id, stat, fields = {}) {
  const { wait = 0, used = '1:05', reason = 'None', log = '', errors = log, rawId = Number.parseInt(id) } = fields
  const { step = 0, submit = 'N/A', start = 'N/A', limit = 'UNLIMITED', node = 'n/a', dependency = '(null)' } = fields
  const head = [id, stat, wait, used, rawId, 'me', step, submit, start, limit, node, 0, dependency, reason]
  return `${head.join('|')}|~|/work|~|${log}|~|${errors}|~|fit\n`
}

/** A version 2 ledger of ended jobs that were reported and not acknowledged. One in a thousand has failed. */
export function createEndedLedger(jobCount, now = 0) {
  const createJob = (index) => ({
    ...Object.fromEntries(['registeredAt', 'startedAt', 'seenAt', 'endedAt'].map((key) => [key, now])),
    ...(index % 1000 === 0
      ? { outcome: 'failed', phase: 'failed', stat: 'FAILED' }
      : { outcome: 'succeeded', phase: 'succeeded', stat: 'COMPLETED' }),
    jobId: `${index}`,
    provider: 'hpc',
    sessionId: 's1',
    state: 'done',
    name: 'fit',
    logs: [`/scratch/me/fit-${index}.out`],
    batch: `b${index}`,
    told: ['end'],
    acked: false,
  })
  const jobs = Object.fromEntries(Array.from({ length: jobCount }, (_, index) => [`hpc:${index}`, createJob(index)]))
  return JSON.stringify({ version: 2, jobs, outbox: [], providers: [] })
}

/** `disk.text` is the ledger, and `disk.shards` has the archive's files. */
const createMemoryStores = (disk) =>
  Layer.succeed(JsonStores, {
    open(spec) {
      const isShard = spec.path.includes('.ended/')
      const getFile = () => (isShard ? ((disk.shards ??= {})[spec.path] ??= {}) : disk)
      let cached = { text: undefined, value: spec.empty }
      function read() {
        const { text } = getFile()
        if (cached.text !== text) cached = { text, ...parseStored(text, spec) }
        return cached.value
      }
      function update(change) {
        const value = change(read())
        cached = { text: JSON.stringify(Schema.encodeSync(spec.schema)(value)), value }
        getFile().text = cached.text
        return value
      }
      return {
        read: Effect.sync(read),
        update: (change) => Effect.sync(() => update(change)),
        getWriteError: Effect.sync(() => disk.writeError),
      }
    },
  })

/** The sh script inside an ssh command line. */
const unquoteScript = (command) => /\nsh -c '(.*)'$/.exec(command)?.[1].replace(/'\\(['!\\])'/g, '$1')

/** Answers each command with the entry of `answers` whose key it contains, and each part of a batch likewise. */
function createScriptedShell(answers, commands) {
  function getAnswer(command, script) {
    const key = Object.keys(answers).find((word) => command.includes(word))
    const answer = typeof answers[key] === 'function' ? answers[key](command, script) : (answers[key] ?? '')
    return { stdout: '', stderr: '', exitCode: 0, ...(typeof answer === 'string' ? { stdout: answer } : answer) }
  }

  function getResult(command) {
    const script = unquoteScript(command)
    const separator = /end-[\w-]{36}-/.exec(command)?.[0]
    if (!separator) return getAnswer(command, script)
    const parts = script.split(new RegExp(`; echo ${separator}\\$\\?; echo ${separator}0 >&2(?:; )?`)).slice(1, -1)
    const results = [{ stdout: '', stderr: '', exitCode: 0 }, ...parts.map((part) => getAnswer(part, part))]
    return (
      (results[1].exitCode === 255 ? results[1] : undefined) ?? {
        stdout: results.map(({ stdout, exitCode }) => `${stdout}${separator}${exitCode}\n`).join(''),
        stderr: results.map(({ stderr }) => `${stderr}${separator}0\n`).join(''),
        exitCode: 0,
      }
    )
  }

  const run = Effect.fnUntraced(function* (request) {
    const command = [request.command].flat().join(' ')
    commands.push(command)
    const result = getResult(command)
    if (result.takesMs) yield* Effect.sleep(result.takesMs)
    const marker = request.command[0] === 'ssh' && result.exitCode !== 255 ? 'dsh-longrun-begins\n' : ''
    return { ...result, stdout: marker + result.stdout }
  })
  return Layer.succeed(Shell, { run })
}

/**
 * `answers` maps a word in a command to its stdout, a whole result, or a function of the command and its sh script.
 * Two fixtures with one `disk` are two hosts, or one host before and after a restart. `files` is what `/proc` holds.
 */
export const startWatching = Effect.fnUntraced(function* (config, options = {}) {
  const { answers = {}, disk = {}, host = process.pid, isStored = true, files = {} } = options
  const sessions = createFakeSessions()
  const notices = Object.assign(createFakeNotificationQueue(), { isStored })
  const hostJobs = createFakeHostJobs()
  const commands = []
  const alerts = new Map()
  const logs = new Map()
  const getLog = (path) => logs.get(path) ?? logs.set(path, createOutputBuffer(Effect.void)).get(path)

  const testClock = yield* Clock.clockWith(Effect.succeed)
  let jumpMs = 0
  const getWallTime = () => testClock.currentTimeMillisUnsafe() + jumpMs
  const clock = Object.create(testClock, {
    currentTimeMillisUnsafe: { value: getWallTime },
    currentTimeMillis: { value: Effect.sync(getWallTime) },
  })

  const setup = Layer.effect(
    WatchSetup,
    WatchSetup.useSync((resolved) => ({ ...resolved, host })),
  ).pipe(Layer.provide(WatchSetup.layer(config)))
  const dependencies = Layer.mergeAll(
    ...[sessions, notices, hostJobs].map((fake) => fake.layer),
    createScriptedShell(answers, commands),
    Layer.succeed(Home, { path: (name) => name }),
    Layer.succeed(LogFiles, { source: ({ path }) => getLog(path).source }),
    Layer.succeed(Alerts, {
      raise: (alert) => Effect.sync(() => void alerts.set(alert.key, alert)),
      clear: (key) => Effect.sync(() => void alerts.delete(key)),
    }),
    Layer.succeed(ProcessTable, {
      sample: () => Effect.succeed({ at: 0, processes: [] }),
      readDetails: () => Effect.succeed([]),
    }),
    Layer.succeed(Clock.Clock, clock),
    Layer.succeed(Signals, { isAlive: (pid) => pid !== DEAD_HOST }),
    Layer.succeed(Environment, { ...(yield* Environment), platform: 'linux' }),
    Layer.succeed(ProgramSearch, () => Effect.succeed(true)),
    FileSystem.layerNoop({
      exists: (path) => Effect.sync(() => getLog(path).getLength() > 0),
      readFileString: (path) => (path in files ? Effect.succeed(files[path]) : Effect.fail(new Error('ENOENT'))),
      makeDirectory: () => Effect.void,
      writeFileString: () => Effect.void,
    }),
    createMemoryStores(disk),
    Path.layer,
    TaskRegistry.layer,
  )
  const scope = yield* Scope.fork(yield* Effect.scope)
  const layer = Watching.layer.pipe(Layer.provideMerge(setup), Layer.provideMerge(dependencies), Layer.fresh)
  const context = yield* Layer.buildWithScope(layer, scope)
  yield* waitForIdle

  /** Advances the clock in steps, so that every timer that is set meanwhile fires too. */
  const advanceTime = Effect.fnUntraced(function* (durationMs, stepMs = Math.max(500, durationMs / 120)) {
    for (let remainingMs = durationMs; remainingMs > 0; remainingMs -= stepMs) {
      yield* Effect.andThen(TestClock.adjust(Math.min(stepMs, remainingMs)), waitForIdle)
    }
  })

  /** Runs an effect with the row's services, and advances the clock until it completes. */
  const runInRow = Effect.fnUntraced(function* (effect) {
    const fiber = yield* Effect.forkChild(Effect.provide(effect, context))
    for (yield* waitForIdle; !fiber.pollUnsafe();) yield* advanceTime(500)
    return yield* Effect.tap(Fiber.join(fiber), waitForIdle)
  })

  const callTool = (args, session = 's1') => runInRow(jobWatch.run(args, session))
  const findTask = (id, session = 's1') => TaskRegistry.use((tasks) => tasks.find(id, session))
  const ledger = yield* Effect.provide(WatchLedger, context)
  const formatNotice = ({ headline, quoted = [], remarks = [] }) => [headline, ...quoted, ...remarks].join('\n')

  /** Reads a task's output as a monitor does, until the test ends. */
  const followOutput = Effect.fnUntraced(function* (id) {
    const received = { text: '', textByMember: {}, gapCount: 0, ending: undefined, readErrors: [] }
    function recordRead({ chunks, readError, ending }) {
      for (const { text, member, gapBefore } of chunks) {
        received.text += text
        received.gapCount += Number(gapBefore === true)
        if (member) received.textByMember[member] = (received.textByMember[member] ?? '') + text
      }
      if (readError) received.readErrors.push(readError)
      received.ending = ending
    }
    const reading = Effect.gen(function* () {
      const { earlier, reads } = yield* (yield* findTask(id)).output.open
      recordRead(earlier)
      yield* Stream.runForEach(reads, (read) => Effect.sync(() => recordRead(read)))
    })
    yield* runInRow(Effect.forkIn(Effect.scoped(reading), yield* Effect.scope))
    return received
  })

  return {
    answers,
    commands,
    disk,
    sessions,
    notices,
    hostJobs,
    getLog,
    advanceTime,
    runInRow,
    callTool,
    findTask,
    followOutput,
    getRecord: (id, session) => runInRow(Effect.flatMap(findTask(id, session), (task) => task.record)),
    getJobs: () => Object.fromEntries(ledger.current().jobs),
    /** Waits for the gap to pass, and polls. */
    pollAfterGap: Effect.andThen(advanceTime(20_000, 5000), callTool({ action: 'refresh' })),
    getJob: (key) => ledger.current().jobs.get(key),
    getMark: (session = 's1') => computeSessionMarks([...ledger.current().jobs.values()])[session]?.state,
    listAlerts: () => [...alerts.values()].map(({ message }) => message),
    listNotices: () => notices.posted.map(formatNotice),
    listWakes: () => notices.posted.filter(({ wake }) => wake).map(formatNotice),
    jumpWallClock: (durationMs) => void (jumpMs += durationMs),
    stop: Scope.close(scope, Exit.void),
  }
})
