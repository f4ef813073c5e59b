import { spawn } from 'node:child_process'
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest'
import { launchDsh } from '../../demo/driver/dsh-process.ts'
import { startScriptedModel } from '../../demo/driver/scripted-model.ts'
import {
  bootHost,
  callBackgroundBash,
  callBash,
  createEmptyLaunch,
  findJobId,
  getPreparedHosts,
  listGenerations,
  runDsh,
  waitUntil,
} from '../support/hosts.ts'

function startProcess() {
  const child = spawn('sleep', ['600'], { stdio: 'ignore' })
  onTestFinished(() => void child.kill())
  return child
}

describe.runIf(process.platform === 'linux' && listGenerations().includes('0.2'))('job_watch in DSH 0.2', () => {
  let fixture
  beforeAll(async () => void (fixture = await bootHost('0.2')))
  afterAll(() => fixture?.close())

  it("refuses a pid from the sandbox and the id of DSH's own job, and names what to use", async () => {
    const chat = await fixture.createSession()
    const [, pidReply, , jobReply] = await chat.runTurn(
      'Start it.',
      callBash('nohup sleep 600 > /dev/null 2>&1 & echo $!'),
      ({ results }) => ({ tool: 'job_watch', args: { jobIds: [/\d+/.exec(results[0])[0]], provider: 'pid' } }),
      callBackgroundBash('sleep 600'),
      ({ results }) => ({ tool: 'job_watch', args: { jobIds: [findJobId(results[0])] } }),
    )
    expect(pidReply).toMatch(/^Nothing was registered.\nRefused pid \d+: .*run_in_background/)
    expect(jobReply).toMatch(/^Nothing was registered.\nRefused bash-\w+: .*job_wait/)
    expect(await chat.callTool('job_watch', { action: 'list' })).toContain('This session watches 0 jobs')
  })

  it("moves the user's process to a second session without the note, and notifies the first", async () => {
    const child = startProcess()
    const [first, second] = [await fixture.createSession(), await fixture.createSession()]
    const args = { jobIds: [child.pid], provider: 'pid' }
    await first.callTool('job_watch', { ...args, note: 'private plan' })
    await second.callTool('job_watch', args)
    await first.waitForMessage(/was registered by another session/)
    child.kill()
    await second.waitForMessage(/ended with an unknown outcome/)
    expect(JSON.stringify(second.requests)).not.toContain('private plan')
  })

  it('keeps a headless run open until the watched job ends', async () => {
    const child = startProcess()
    const requests = []
    const script = [{ tool: 'job_watch', args: { jobIds: [child.pid], provider: 'pid' } }, { text: 'Waiting.' }]
    const model = await startScriptedModel(
      async (_, request) => script[requests.push(request) - 1] ?? { text: 'It has ended.' },
    )
    onTestFinished(() => model.close())
    const launch = createEmptyLaunch('0.2', { DEEPSEEK_BASE_URL: model.url, DEEPSEEK_API_KEY: 'scripted' })
    await runDsh(launch, ['plugin', '--profile', 'headless', 'add', getPreparedHosts().tarball])
    const dsh = launchDsh(launch, ['--profile', 'headless', 'Go.'])
    onTestFinished(() => dsh.stop())
    await waitUntil(() => requests.length === 2, 'the model to end its turn')
    // The next poll is 2 s away, and without a hold DSH exits sooner.
    child.kill()
    expect(await dsh.exited).toEqual([0, null])
    expect(requests.slice(2).map(({ newMessages }) => newMessages)).toEqual([expect.stringContaining('Watched job')])
    expect(dsh.output()).toContain('It has ended.')
  })
})
