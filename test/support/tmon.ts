import { appendFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import type { TmonTask } from '../../src/domain/tmon/task.ts'

interface Exchange<Body> {
  readonly request: { readonly path: string }
  readonly status: number
  readonly body: Body
}

/** A reply that real tmon 0.1.1 gave. */
export const readRecording = <A>(name: string): A =>
  JSON.parse(readFileSync(new URL(`../fixtures/tmon/${name}.json`, import.meta.url), 'utf8')) as A

interface RecordedTask {
  readonly task: Exchange<{ readonly task: TmonTask }>
  readonly events: Exchange<{ readonly events: ReadonlyArray<object> }>
}

const health = readRecording<Exchange<object>>('health')
const [unknownTask, , unknownRoute] = readRecording<Array<Exchange<object>>>('errors')
const template = readRecording<RecordedTask>('task-silent-running').task.body.task

/** Stands in for tmon's server: its replies have the recorded shapes, and `append` writes its files. */
export function createFakeTmon(append: (path: string, text: string) => void) {
  const tasks = new Map<string, TmonTask>()
  const requests: Array<string> = []
  let seq = 0

  const write = (id: string, text: string) => append(`tasks/${id}/stream.jsonl`, text)
  const emit = (id: string, events: ReadonlyArray<object>) =>
    write(id, events.map((event) => `${JSON.stringify({ seq: ++seq, dt: 0, ...event })}\n`).join(''))
  const update = (id: string, change: Partial<TmonTask>) => void tasks.set(id, { ...tasks.get(id)!, ...change })

  return {
    tasks,
    requests,
    write,
    emit,
    update,
    start: (task: Partial<TmonTask> & Pick<TmonTask, 'id' | 'startedAt'>) =>
      void tasks.set(task.id, { ...template, pid: null, ...task }),
    print: (id: string, ts: number, texts: ReadonlyArray<string>) =>
      emit(
        id,
        texts.map((data) => ({ type: 'output', stream: 'stdout', data, ts })),
      ),
    end(id: string, ts: number, status: TmonTask['status'], exitCode: number) {
      emit(id, [{ type: 'status', status, exitCode, ts }])
      update(id, { status, exitCode, endedAt: ts })
    },
    /** Adds a recorded task, and gives it. */
    replay(name: string): TmonTask {
      const { task, events } = readRecording<RecordedTask>(name)
      tasks.set(task.body.task.id, task.body.task)
      if (events.body.events.length > 0) emit(task.body.task.id, events.body.events)
      return task.body.task
    },
    respond(path: string): { readonly status: number; readonly body: object } {
      requests.push(path)
      if (path === '/api/health') return health
      if (path === '/api/tasks') {
        return { status: 200, body: { tasks: [...tasks.values()].sort((a, b) => b.startedAt - a.startedAt) } }
      }
      const id = /^\/api\/tasks\/([0-9a-f]{8})$/.exec(path)?.[1]
      if (id === undefined) return unknownRoute!
      return tasks.has(id) ? { status: 200, body: { task: tasks.get(id) } } : unknownTask!
    },
  }
}

/** The stand-in with a real data directory and a real loopback port. */
export async function serveTmon() {
  const directory = mkdtempSync(join(tmpdir(), 'longrun-tmon-'))
  const tmon = createFakeTmon((path, text) => {
    mkdirSync(dirname(join(directory, path)), { recursive: true })
    appendFileSync(join(directory, path), text)
  })
  const server = createServer((request, response) => {
    const { status, body } = tmon.respond(request.url ?? '')
    response.writeHead(status, { 'content-type': 'application/json; charset=utf-8' }).end(JSON.stringify(body))
  })
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve))
  const { port } = server.address() as AddressInfo
  writeFileSync(join(directory, 'port'), String(port))

  const close = async () => {
    server.closeAllConnections()
    await new Promise((resolve) => server.close(resolve))
    rmSync(directory, { recursive: true, force: true })
  }
  return { ...tmon, directory, port, close }
}
