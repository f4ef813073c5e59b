import { afterAll, beforeAll, describe, it } from 'vitest'
import { bootHost, callBackgroundBash, findJobId, listGenerations, waitUntil } from '../support/hosts.ts'

const formatBar = (label) => String.raw`printf '${label}  80%%|████  | 80/100 [00:08<00:02, 9.9it/s]'`

describe.each(listGenerations().filter((generation) => generation === '0.2'))('progress on DSH %s', (generation) => {
  let fixture
  beforeAll(async () => {
    fixture = await bootHost(generation)
  })
  afterAll(() => fixture?.close())

  async function startJob(command) {
    const chat = await fixture.createSession()
    const [result] = await chat.runTurn('Start it.', callBackgroundBash(`${command}; sleep 600`))
    return { chat, id: findJobId(result) }
  }

  const inspectUntil = (chat, id, pattern) =>
    waitUntil(async () => {
      const text = await chat.callTool('job_inspect', { id })
      return pattern.test(text) && text
    }, `job_inspect to show ${pattern}`)

  it('calls the bar of an epoch a stage while the total is unknown', async ({ expect }) => {
    const { chat, id } = await startJob(formatBar('Epoch 3:'))
    expect(await inspectUntil(chat, id, /progress/)).toContain('stage progress 80%')
  })

  it('combines an epoch and its bar with a total that was announced earlier', async ({ expect }) => {
    const { chat, id } = await startJob(`echo 'Training for 10 epochs'; seq 500; ${formatBar('Epoch 3:')}`)
    expect(await inspectUntil(chat, id, /progress/)).toMatch(/; progress 28%, stage "Epoch 3"/)
  })

  it('gives the ETA that the program prints, marked as its own', async ({ expect }) => {
    const { chat, id } = await startJob(`echo 'Iter [1550/3000] eta: 1 day, 11:40:10 loss: 0.4'`)
    expect(await inspectUntil(chat, id, /progress/)).toMatch(
      /progress 51% \(ETA 35h \d\dm \d\ds as printed by the program\)/,
    )
  })

  it("reads an unknown format by a monitor's pattern, with the total on an earlier line", async ({ expect }) => {
    const { chat, id } = await startJob(String.raw`printf 'run 40000\nStep Temp\n  5000 0.71\n 10000 0.70\n'`)
    expect(await inspectUntil(chat, id, /10000 0.70/)).not.toContain('progress')
    const progress = String.raw`^run (?<total>\d+)|^ +(?<current>\d+) `
    await chat.callTool('job_monitor', { job_id: id, description: 'Simulation', pattern: 'ERROR', progress })
    expect(await inspectUntil(chat, id, /progress/)).toContain('progress 25%')
  })

  it('estimates from the timestamps of a log that is opened late', async ({ expect }) => {
    const lines = `for step in 1 2 3 4; do echo "2026-03-02 09:\${step}0:00 INFO step $step/50"; done`
    const chat = await fixture.createSession()
    await chat.callTool('bash', { command: `${lines} > slow.log`, description: 'Write a log' })
    const monitorId = findJobId(
      await chat.callTool('job_monitor', { path: 'slow.log', description: 'Solver', pattern: 'ERROR' }),
      'monitor',
    )
    expect(await inspectUntil(chat, monitorId, /progress/)).toMatch(/progress 8% \(0.2%\/min, ETA 7h [34]\dm/)
  })
})
