import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { launchDsh } from '../../demo/driver/dsh-process.ts'
import { createEmptyLaunch, getPreparedHosts, runDsh, waitUntil, writePatch } from '../support/hosts.ts'
import { installLoginHost } from '../support/login-host.ts'
import { lacksPrograms } from '../support/programs.ts'

const ROUTES = [
  ['GET', '/tmon/status'],
  ['GET', '/api/job-watch/state'],
  ['POST', '/api/job-watch/refresh'],
  ['PUT', '/dsh-time-watchdog/api/config'],
  ['GET', '/dsh-longrun/api/feed'],
  ['POST', '/dsh-longrun/api/action'],
]

describe.skipIf(lacksPrograms('DSH 0.1.5', ['pip3'], 'python3-pip'))('the routes on DSH 0.1.5', () => {
  let dsh, origin, cookie
  const getStatus = async (method, path, headers) => (await fetch(origin + path, { method, headers })).status

  beforeAll(async () => {
    const launch = { ...createEmptyLaunch('0.2'), executable: installLoginHost() }
    await runDsh(launch, ['plugin', '--profile', 'web', 'add', getPreparedHosts().tarball])
    // The wheel lacks that row's package.
    writePatch(launch.home, [{ id: 'session-title-llm', disabled: true }])
    dsh = launchDsh(launch, ['--profile', 'web', '--no-open', '--port', '0'])
    const address = await waitUntil(() => /http:\/\/127\.0\.0\.1:\d+\S*(?=\s)/.exec(dsh.output())?.[0], 'the address')
    origin = new URL(address).origin
    cookie = (await fetch(address, { redirect: 'manual' })).headers.getSetCookie()[0].split(';')[0]
  })
  afterAll(() => dsh?.stop())

  it.each(ROUTES)('need the login cookie for %s %s', async (method, path) => {
    await waitUntil(async () => [200, 400].includes(await getStatus(method, path, { cookie })), 'the route to answer')
    expect(await getStatus(method, path, {})).toBe(401)
    expect(await getStatus(method, path, { cookie: `${cookie}x` })).toBe(401)
    expect(await getStatus(method, path, { cookie, origin: 'http://other.example' })).toBe(403)
  })
})
