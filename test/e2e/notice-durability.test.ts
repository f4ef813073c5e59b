import { execFileSync, spawn, spawnSync } from 'node:child_process'
import { appendFileSync, cpSync, existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest'
import { startHostFixture } from '../../demo/driver/host-fixture.ts'
import { startWebHost } from '../../demo/driver/web-host.ts'
import {
  bootHost,
  callBackgroundBash,
  createEmptyLaunch,
  findJobId,
  getPreparedHosts,
  listGenerations,
  waitUntil,
  writePatch,
} from '../support/hosts.ts'
import { lacksPrograms } from '../support/programs.ts'

const GENERATIONS = listGenerations().filter((generation) => generation === '0.2')

const listFiles = (directory) => (existsSync(directory) ? readdirSync(directory) : [])
const countNotices = (chat, pattern) => chat.requests.filter(({ newMessages }) => pattern.test(newMessages)).length

function startProcess() {
  const child = spawn('sleep', ['600'])
  onTestFinished(() => void child.kill())
  return child
}

describe.each(GENERATIONS)('notices on DSH %s', (generation) => {
  let fixture
  beforeAll(async () => void (fixture = await bootHost(generation)))
  afterAll(() => fixture?.close())

  it('keep waiting across SIGKILL after Stop, and arrive once with the user’s turn', async () => {
    const chat = await fixture.createSession()
    const response = Promise.withResolvers()
    chat.pendingSteps.push(
      callBackgroundBash('until [ -e go ]; do sleep 0.05; done; echo "error: 磁盘"; sleep 600'),
      ({ results }) => ({
        tool: 'job_monitor',
        args: { job_id: findJobId(results[0]), description: 'd', pattern: '磁盘' },
      }),
      () => response.promise,
    )
    await fixture.host.prompt(chat.id, 'Run it.')
    await waitUntil(() => chat.requests.length === 3, 'the third request')
    await fixture.host.cancel(chat.id)
    response.resolve({ text: 'Too late.' })
    await chat.waitForIdle()
    await waitUntil(() => existsSync(join(fixture.home, 'longrun/wakes.json')), 'the stored Stop')
    writeFileSync(join(fixture.workspace, 'go'), '')
    const directory = join(fixture.home, 'longrun/notices')
    await waitUntil(() => listFiles(directory).some((name) => name.endsWith('.json')), 'the stored notice')

    await fixture.restart(undefined, 'SIGKILL')
    await chat.runTurn('I am back.')
    await chat.runTurn('Anything else?')
    expect(chat.requests[3].newMessages).toMatch(/I am back[^]*matching line.*\n\| error: 磁盘/)
    expect(countNotices(chat, /matching line/)).toBe(1)
  })

  it('arrive once when two hosts share the home', async () => {
    const chat = await fixture.createSession()
    const path = join(fixture.workspace, 'shared.log')
    writeFileSync(path, '')
    await chat.callTool('job_monitor', { path, description: 'shared', pattern: 'error' })
    const second = await startWebHost(fixture.launch)
    onTestFinished(() => second.stop())
    for (const line of ['error: first', 'fatal error: second']) {
      appendFileSync(path, `${line}\n`)
      await chat.waitForMessage(new RegExp(line))
    }
    await chat.runTurn('Anything else?')
    expect([countNotices(chat, /error: first/), countNotices(chat, /error: second/)]).toEqual([1, 1])
    // A copy on the second host would wait here, since only one host can load the session.
    const directory = join(fixture.home, 'longrun/notices')
    const listPending = () => spawnSync('grep', ['-rl', 'error: ', directory], { encoding: 'utf8' }).stdout
    await waitUntil(() => listPending() === '', 'no notice to be pending')
  })
})

describe.skipIf(lacksPrograms('A full disk', ['unshare', 'nsenter'], 'util-linux')).each(GENERATIONS)(
  'a watch on DSH %s',
  (generation) => {
    let fixture, directory
    const runInMountNamespace = (script) =>
      execFileSync(
        'nsenter',
        ['-U', '-m', '--preserve-credentials', '-t', String(fixture.host.child.pid), 'sh', '-c', script],
        {
          encoding: 'utf8',
        },
      )

    // DSH runs in a mount namespace of its own, in which our directory is a small file system.
    beforeAll(async () => {
      const launch = createEmptyLaunch(generation)
      cpSync(join(getPreparedHosts().directory, `installed-${generation}`), launch.home, {
        recursive: true,
        verbatimSymlinks: true,
      })
      directory = join(launch.home, 'longrun')
      mkdirSync(directory)
      writePatch(launch.home, [
        {
          id: 'job-watch',
          config: { statePath: join(directory, 'ledger.json'), pollMinutes: '0.02', minPollGapSeconds: '0.3' },
        },
      ])
      const wrapper = join(launch.home, 'dsh')
      const script = `mount -t tmpfs -o size=1m tmpfs ${directory} && exec ${launch.executable[0]} "$@"`
      writeFileSync(wrapper, `#!/bin/sh\nexec unshare -rm sh -c '${script}' sh "$@"\n`, { mode: 0o755 })
      fixture = await startHostFixture({ ...launch, executable: [wrapper], env: { ...launch.env, HOME: launch.home } })
    })
    afterAll(() => fixture?.close())

    it.each([
      [
        'full',
        () => `cat /dev/zero > ${directory}/filler 2>&-; true`,
        () => `rm ${directory}/filler`,
        'the disk is full (ENOSPC)',
      ],
      [
        'read-only',
        () => `until mount -o remount,ro ${directory}; do sleep 0.1; done`,
        () => `mount -o remount,rw ${directory}`,
        'read-only (EROFS)',
      ],
    ])(
      'wakes the agent while the disk is %s, names the cause, and saves later',
      async (_, breakDisk, repairDisk, cause) => {
        const chat = await fixture.createSession()
        const child = startProcess()
        await chat.callTool('job_watch', { provider: 'pid', jobIds: [String(child.pid)] })
        const from = chat.requests.length
        runInMountNamespace(breakDisk())
        child.kill()
        await chat.waitForMessage(new RegExp(String(child.pid)), from)
        const getFeed = async () => (await fixture.host.request('/dsh-longrun/api/feed')).text()
        await waitUntil(async () => (await getFeed()).includes(cause), 'the alert')

        runInMountNamespace(repairDisk())
        await waitUntil(async () => !(await getFeed()).includes(cause), 'the alert to clear')
        expect(JSON.parse(runInMountNamespace(`cat ${directory}/ledger.json`)).jobs[`pid:${child.pid}`].state).toBe(
          'done',
        )
        expect(chat.requests).toHaveLength(from + 1)
      },
    )
  },
)
