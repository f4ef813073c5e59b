import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, it } from '@effect/vitest'
import * as Effect from 'effect/Effect'
import * as Fiber from 'effect/Fiber'
import * as Stream from 'effect/Stream'
import { Cordis } from '../../src/plugin/cordis/context.ts'
import { SHORT_COMMAND_MS } from '../../src/plugin/host/job-table.ts'
import * as Jobs02 from '../../src/plugin/host/jobs-0.2.ts'
import { HostJobs } from '../../src/services/host/jobs.ts'
import { waitForIdle } from '../support/wait-for-idle.ts'

/** The parts of DSH 0.2 that the Layer uses. The registry's copy of every job's output has a gap. */
function createFakeHost() {
  const listeners = new Map()
  const on = (name, listener) => (listeners.set(name, listener), () => {})
  const subprocess = { spawn: ({ collected }) => ({ pid: 1, collected }) }
  const services = {
    agents: { list: () => [] },
    subprocess: { [Symbol.for('cordis.original')]: subprocess },
    jobs: {
      events: { subscribe: (_, listener) => on('job', listener) },
      readAt: () => ({ chunks: emitted.splice(0), next: 0, lossy: true }),
    },
  }
  const emitted = []
  const get = (name) => services[name]
  const inject = (_, use) => (use({ get, effect: (start) => start() }), { dispose() {} })
  const emit = (name, ...args) => listeners.get(name)(...args)
  return {
    context: { get, on, inject },
    emit,
    register: (id, owner) =>
      emit('job', { type: 'registered', job: { id, owner, kind: 'bash', label: 'make', status: 'running' } }),
    spawn: (session, collected) =>
      subprocess.spawn({ argv: ['bash', '-c', 'make'], env: { DSH_SESSION_ID: session }, collected }),
    emitOutput(id, text) {
      emitted.push({ text, channel: 'stdout' })
      emit('job', { type: 'output', id })
    },
  }
}

const test = (name, body) =>
  it.effect(name, () => {
    const host = createFakeHost()
    return Effect.gen(() => body(host)).pipe(Effect.provide(Jobs02.layer), Effect.provideService(Cordis, host.context))
  })
const listJobs = HostJobs.use(({ all }) => all)
const readChunks = ({ output }) => Effect.map(output.open, ({ earlier }) => earlier.chunks)

describe('the jobs of DSH 0.2', () => {
  test('pair equal commands with the processes of their own sessions', function* (host) {
    const collectors = { s1: { push() {} }, s2: { push() {} } }
    host.register('bash-1', 's1')
    host.register('bash-2', 's2')
    for (const session of ['s2', 's1']) host.spawn(session, { stdout: collectors[session] })
    yield* waitForIdle
    for (const session of ['s1', 's2']) collectors[session].push(Buffer.from(session))
    host.emitOutput('bash-1', 'the registry’s copy')
    expect(yield* Effect.forEach(yield* listJobs, readChunks)).toMatchObject([[{ text: 's1' }], [{ text: 's2' }]])
  })

  test('fall back to the registry’s copy, with its gaps, where a process has no collector', function* (host) {
    host.register('bash-1', 's1')
    host.spawn('s1', undefined)
    yield* waitForIdle
    host.emitOutput('bash-1', 'tail')
    expect(yield* readChunks((yield* listJobs)[0])).toMatchObject([{ text: 'tail', gapBefore: true }])
  })

  test('take their description from the shell call, and report what job_output gave the model', function* (host) {
    const call = { callId: 'c', name: 'bash', agent: { id: 's1' }, arguments: { command: 'make', description: '构建' } }
    host.emit('tools/pre-execute', call, () => {})
    host.register('bash-1', 's1')
    // A foreground command is listed only once it has run for a while.
    expect(yield* listJobs).toEqual([])
    yield* Effect.promise(() => sleep(SHORT_COMMAND_MS))
    const [job] = yield* listJobs
    expect(job).toMatchObject({ description: '构建', isForeground: true, beganInForeground: true })
    host.emit('tools/result', call, {})
    expect(job).toMatchObject({ isForeground: false, beganInForeground: true })

    const modelRead = yield* Effect.forkChild(Stream.runCollect(Stream.take(job.output.modelReads, 1)))
    yield* waitForIdle
    host.emitOutput('bash-1', '\x1b[31mERROR\x1b[0m')
    const result = { content: [{ text: '\x1b[31mERROR\x1b[0m' }] }
    host.emit('tools/result', { ...call, name: 'job_output', arguments: { job_id: 'bash-1' } }, result)
    expect(yield* Fiber.join(modelRead)).toMatchObject([{ offset: 14, text: 'ERROR' }])
  })
})
