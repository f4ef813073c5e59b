import { appendFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest'
import { getWorkspacePath, launchDsh } from '../../demo/driver/dsh-process.ts'
import { startScriptedModel } from '../../demo/driver/scripted-model.ts'
import {
  bootHost,
  callBackgroundBash,
  createEmptyLaunch,
  findJobId,
  getPreparedHosts,
  listGenerations,
  runDsh,
  waitUntil,
} from '../support/hosts.ts'

/** Without a hold, DSH exits within a second, and a goal makes ten requests a second. */
const OBSERVATION_MS = 2500

describe.each(listGenerations())('a headless run on DSH %s', (generation) => {
  it('stays up for a promised wake, prints the answer to it, and then exits', async () => {
    const requests = []
    const script = [
      () => callBackgroundBash('until [ -e go ]; do sleep 0.05; done; echo READY; sleep 600'),
      ({ results }) => ({
        tool: 'job_monitor',
        args: { job_id: findJobId(results[0]), description: 'ready', pattern: 'READY', once: true },
      }),
      () => ({ text: 'Waiting.' }),
    ]
    const model = await startScriptedModel(
      async (_, request) => script[requests.push(request) - 1]?.(request) ?? { text: 'It is ready.' },
    )
    onTestFinished(() => model.close())
    const launch = createEmptyLaunch(generation, { DEEPSEEK_BASE_URL: model.url, DEEPSEEK_API_KEY: 'scripted' })
    await runDsh(launch, ['plugin', '--profile', 'headless', 'add', getPreparedHosts().tarball])
    const dsh = launchDsh(launch, ['--profile', 'headless', 'Go.'])
    onTestFinished(() => dsh.stop())

    await waitUntil(() => requests.length === 3, 'the model to end its turn')
    await sleep(OBSERVATION_MS)
    expect([dsh.child.exitCode, requests.length]).toEqual([null, 3])
    writeFileSync(join(getWorkspacePath(launch.home), 'go'), '')
    expect(await dsh.exited).toEqual([0, null])
    expect(requests.slice(3).map(({ newMessages }) => newMessages)).toEqual([expect.stringContaining('| READY')])
    expect(dsh.output()).toContain('It is ready.')
  })
})

describe.each(listGenerations())('a goal on DSH %s', (generation) => {
  let fixture
  beforeAll(async () => void (fixture = await bootHost(generation)))
  afterAll(() => fixture?.close())

  /** A session whose first goal round starts a monitor and ends. */
  async function startWaitingGoal() {
    const chat = await fixture.createSession()
    const path = join(fixture.workspace, `${chat.id}.log`)
    writeFileSync(path, '')
    chat.pendingSteps.push({ tool: 'job_monitor', args: { path, description: 'training', pattern: 'error' } })
    await fixture.host.command(chat.id, '/goal Finish the training run')
    await waitUntil(() => chat.requests.length >= 2, 'the first round')
    await sleep(OBSERVATION_MS)
    expect(chat.requests).toHaveLength(2)
    return { chat, print: (text) => appendFileSync(path, text) }
  }

  it.concurrent('waits at no cost, takes a notice and the user’s message, and goes on when the wait ends', async () => {
    const { chat, print } = await startWaitingGoal()
    print('error one\n')
    await chat.waitForMessage(/\| error one/)
    await fixture.host.prompt(chat.id, 'How is it going?')
    await chat.waitForMessage(/How is it going/)
    await sleep(OBSERVATION_MS)
    expect(chat.requests).toHaveLength(4)

    chat.pendingSteps.push({ tool: 'job_kill', args: { job_id: findJobId(chat.requests[1].results[0], 'monitor') } })
    print('fatal error: out of memory\n')
    await chat.waitForMessage(/Finish the training run/, 4)
    await fixture.host.command(chat.id, '/goal clear')
  })

  it.concurrent('ends its wait at Stop, and holds later notices for the user', async () => {
    const { chat, print } = await startWaitingGoal()
    await fixture.host.cancel(chat.id)
    await chat.waitForIdle()
    print('error after Stop\n')
    await sleep(OBSERVATION_MS)
    expect(chat.requests).toHaveLength(2)
    await chat.runTurn('I am back.')
    await chat.waitForMessage(/\| error after Stop/)
  })

  it.concurrent('ends its wait when the goal is cleared', async () => {
    const { chat } = await startWaitingGoal()
    await fixture.host.command(chat.id, '/goal clear')
    await chat.waitForIdle()
    expect(chat.requests).toHaveLength(2)
  })
})
