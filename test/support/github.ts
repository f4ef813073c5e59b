import { once } from 'node:events'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { crc32 } from 'node:zlib'

/** gh speaks plain HTTP to this name, and `http_unix_socket` sends every request to the stand-in. */
const HOST = 'github.localhost'

interface WorkflowRun {
  readonly status: string
  readonly conclusion?: string
  /** The log of the failed step. */
  readonly log?: ReadonlyArray<string>
  /** Answers with this HTTP status instead. */
  readonly errorStatus?: number
}

function encodeFields(...fields: Array<readonly [byteLength: number, value: number]>): Buffer {
  return Buffer.concat(
    fields.map(([byteLength, value]) => {
      const bytes = Buffer.alloc(byteLength)
      bytes.writeUIntLE(value, 0, byteLength)
      return bytes
    }),
  )
}

/** A ZIP archive with one uncompressed file. */
function createZip(path: string, text: string): Buffer {
  const [name, data] = [Buffer.from(path), Buffer.from(text)]
  const header = encodeFields(
    [2, 20],
    [4, 0],
    [4, 0],
    [4, crc32(data)],
    [4, data.length],
    [4, data.length],
    [2, name.length],
    [2, 0],
  )
  const entry = Buffer.concat([encodeFields([4, 0x04034b50]), header, name, data])
  const directory = Buffer.concat([encodeFields([4, 0x02014b50], [2, 20]), header, Buffer.alloc(14), name])
  const end = encodeFields([4, 0x06054b50], [4, 0], [2, 1], [2, 1], [4, directory.length], [4, entry.length], [2, 0])
  return Buffer.concat([entry, directory, end])
}

/** A local stand-in for the part of GitHub's REST API that `gh run view` uses. `env` directs gh to it alone. */
export async function startGitHub() {
  const runs = new Map<number, WorkflowRun>()
  const server = createServer((request, response) => {
    const url = new URL(request.url!, `http://api.${HOST}`)
    const sendJson = (body: object, status = 200) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body))
    if (url.pathname.endsWith('/actions/workflows/1'))
      return sendJson({ id: 1, name: 'CI', path: 'ci.yml', state: 'active' })
    const [runPath, id, resource] =
      /^\/repos\/acme\/app\/actions\/runs\/(\d+)(?=(?:\/attempts\/\d+)?\/?(\w*)$)/.exec(url.pathname) ?? []
    const run = runs.get(Number(id))
    if (!run || run.errorStatus)
      return sendJson({ message: run ? 'Server Error' : 'Not Found' }, run?.errorStatus ?? 404)
    const { status, conclusion = null, log = [] } = run
    if (resource === 'logs') {
      return response.end(
        createZip('test/2_Run pytest.txt', log.map((line) => `2027-01-04T10:01:00.1234567Z ${line}\n`).join('')),
      )
    }
    if (resource === 'jobs') {
      const steps = [
        { number: 1, name: 'Set up job', status: 'completed', conclusion: 'success' },
        { number: 2, name: 'Run pytest', status, conclusion },
      ]
      return sendJson({
        total_count: 1,
        jobs: [{ id: 5, run_id: Number(id), name: 'test', status, conclusion, steps }],
      })
    }
    const times = {
      created_at: '2027-01-04T10:00:00Z',
      run_started_at: '2027-01-04T10:00:00Z',
      updated_at: '2027-01-04T10:02:00Z',
    }
    return sendJson({
      id: Number(id),
      workflow_id: 1,
      run_attempt: 1,
      status,
      conclusion,
      ...times,
      jobs_url: `${url.origin}${runPath}/jobs`,
    })
  })
  const directory = mkdtempSync(join(tmpdir(), 'github-'))
  const socketPath = join(directory, 'socket')
  await once(server.listen(socketPath), 'listening')
  writeFileSync(join(directory, 'config.yml'), `version: "1"\nhttp_unix_socket: ${socketPath}\n`)
  writeFileSync(join(directory, 'hosts.yml'), `${HOST}:\n  oauth_token: stand-in\n  user: tester\n`)
  const env = {
    GH_HOST: HOST,
    GH_CONFIG_DIR: directory,
    XDG_CACHE_HOME: directory,
    XDG_STATE_HOME: directory,
    GH_NO_UPDATE_NOTIFIER: '1',
    GH_TELEMETRY: '0',
    DO_NOT_TRACK: '1',
  }
  return {
    runs,
    env,
    stop() {
      server.close().closeAllConnections()
      rmSync(directory, { recursive: true, force: true })
    },
  }
}
