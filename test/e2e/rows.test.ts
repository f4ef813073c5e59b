import { execFileSync } from 'node:child_process'
import { mkdirSync, realpathSync } from 'node:fs'
import { request } from 'node:http'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { bootHost, listGenerations, waitUntil, writePatch } from '../support/hosts.ts'
import { startEchoJob } from '../support/monitoring.ts'

const TOOL_OF_ROW = {
  'longrun-monitor': 'job_monitor',
  'job-watch': 'job_watch',
  'longrun-timer': 'clock_elapsed',
  'longrun-tmon': 'tmon_tasks',
}
const ALL_TOOLS = [...Object.values(TOOL_OF_ROW), 'job_inspect'].toSorted()
const ROUTES = [
  ['GET', '/tmon/status'],
  ['GET', '/api/job-watch/state'],
  ['POST', '/api/job-watch/ack'],
  ['POST', '/api/job-watch/refresh'],
  ['PUT', '/dsh-time-watchdog/api/config'],
  ['GET', '/dsh-longrun/api/feed'],
  ['POST', '/dsh-longrun/api/action'],
]

describe.each(listGenerations())('the rows on DSH %s', (generation) => {
  let fixture
  beforeAll(
    async () => void (fixture = await bootHost(generation, { before: (home) => mkdirSync(join(home, 'tmon')) })),
  )
  afterAll(() => fixture?.close())

  async function applyPatch(rows, expectedTools) {
    writePatch(fixture.home, rows)
    const listOurTools = async () =>
      (await fixture.host.control('tools'))
        .filter((name) => ALL_TOOLS.includes(name))
        .toSorted()
        .join()
    await waitUntil(
      async () => (await listOurTools()) === expectedTools.join(),
      `the tools to be ${expectedTools.join()}`,
    )
    // The host's file watcher misses a change that follows another at once.
    await sleep(300)
  }

  const listMatcherProcesses = () =>
    execFileSync('ps', ['-Aww', '-o', 'ppid=,args='], { encoding: 'utf8' })
      .split('\n')
      .filter((line) =>
        line.trim().startsWith(`${fixture.host.child.pid} ${realpathSync(fixture.launch.executable[0])}`),
      )

  /** `parts` are sent apart. Node's fetch would not let a test set Host. */
  const sendRequest = (method, path, headers, parts = []) =>
    new Promise((resolve, reject) => {
      const outgoing = request(
        fixture.host.origin + path,
        { method, headers: { cookie: fixture.host.cookie, ...headers } },
        (reply) =>
          reply
            .toArray()
            .then((body) => resolve({ status: reply.statusCode, body: Buffer.concat(body).toString() }), reject),
      ).on('error', reject)
      parts
        .reduce((sent, part) => sent.then(() => outgoing.write(part)).then(() => sleep(20)), Promise.resolve())
        .then(() => outgoing.end(), reject)
    })

  it.each(ROUTES)('refuses a foreign Host or Origin on %s %s', async (method, path) => {
    expect((await sendRequest(method, path, { host: 'other.example' })).status).toBe(403)
    expect((await sendRequest(method, path, { origin: 'http://other.example' })).status).toBe(403)
    expect([200, 400]).toContain((await sendRequest(method, path, { origin: fixture.host.origin })).status)
    expect((await sendRequest('DELETE', path, {})).status).toBe(405)
  })

  it('keeps a body that is split inside a character, and refuses one past the limit', async () => {
    const path = '/dsh-time-watchdog/api/config'
    const body = Buffer.from(JSON.stringify({ templates: { start: '时间' } }))
    const cut = body.indexOf('时') + 1
    expect((await sendRequest('PUT', path, {}, [body.subarray(0, cut), body.subarray(cut)])).body).toContain(
      '"start":"时间"',
    )
    expect((await sendRequest('PUT', path, {}, [' '.repeat(300_000)])).status).toBe(413)
  })

  it('turns each feature row off and on while the others go on', async () => {
    const { chat, jobId, print } = await startEchoJob(fixture, { pattern: 'error.*now' })
    await chat.callTool('job_watch', { provider: 'pid', jobIds: [String(process.pid)] })
    expect(listMatcherProcesses()).toHaveLength(1)
    for (const [id, tool] of Object.entries(TOOL_OF_ROW).toReversed()) {
      print(`error before ${tool} now\n`)
      await chat.waitForMessage(new RegExp(`before ${tool}`))
      await applyPatch(
        [{ id, disabled: true }],
        ALL_TOOLS.filter((name) => name !== tool),
      )
      expect(await chat.callTool('job_inspect', { id: jobId })).toContain(`before ${tool}`)
      await applyPatch([], ALL_TOOLS)
    }
    expect(listMatcherProcesses()).toEqual([])
    expect(await chat.callTool('job_watch', { action: 'list' })).toContain(String(process.pid))
    expect(await chat.callTool('job_monitor', { job_id: jobId, description: 'again', pattern: 'nothing' })).toMatch(
      /^Started/,
    )
  })

  it('is inactive without the core row, leaks no timer, and works again after it', async () => {
    const countTimers = async () =>
      (await fixture.host.control('usage')).resources.filter((kind) => kind === 'Timeout').length
    await applyPatch([{ id: 'longrun', disabled: true }], [])
    const before = await countTimers()
    for (let round = 0; round < 3; round++) {
      await applyPatch([], ALL_TOOLS)
      const { chat, jobId, print } = await startEchoJob(fixture, { pattern: 'error.*now' })
      await chat.callTool('job_monitor', { path: `round-${round}.log`, description: 'log' })
      print('error now\n')
      await chat.waitForMessage(/\| error now/)
      await applyPatch([{ id: 'longrun', disabled: true }], [])
      expect(await chat.callTool('job_output', { job_id: jobId })).toContain('error now')
      await chat.callTool('job_kill', { job_id: jobId })
    }
    await waitUntil(async () => (await countTimers()) <= before, 'the timers to go')
    expect(listMatcherProcesses()).toEqual([])
    await applyPatch([], ALL_TOOLS)
  })

  it('names a mistake in a row’s config, and keeps the host and the other rows up', async () => {
    await fixture.restart(() =>
      writePatch(fixture.home, [{ id: 'longrun-monitor', config: { batchWindowMs: 1, typo: true } }]),
    )
    expect(fixture.host.output()).toMatch(/longrun-monitor is off.*(typo.*batchWindowMs|batchWindowMs.*typo)/)
    expect(await fixture.host.control('tools')).toEqual(expect.arrayContaining(['job_watch', 'job_inspect']))
  })
})
