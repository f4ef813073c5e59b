import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest'
import { bootHost, callBackgroundBash, callBash, findJobId, listGenerations, waitUntil } from '../support/hosts.ts'

const TRAINER = `python3 -u -c 'import time; print("epoch 3 loss 0.31"); time.sleep(600)'`

function listHistoryFiles({ home }) {
  const directory = join(home, 'longrun/history')
  if (!statSync(directory, { throwIfNoEntry: false })) return []
  return readdirSync(directory).flatMap((name) => (name.endsWith('.json') ? join(directory, name) : []))
}

const waitForStored = (fixture, predicate) =>
  waitUntil(
    () => listHistoryFiles(fixture).some((path) => predicate(JSON.parse(readFileSync(path, 'utf8')))),
    'a history entry',
  )

async function startJob(chat, command, description) {
  return findJobId((await chat.runTurn('Start it.', callBackgroundBash(command, description)))[0])
}

describe.each(listGenerations())('the history in DSH %s', (generation) => {
  let fixture
  beforeAll(async () => void (fixture = await bootHost(generation)))
  afterAll(() => fixture?.close())

  it('stores nothing for foreground commands', async () => {
    const chat = await fixture.createSession()
    await chat.runTurn('Run them.', callBash('echo one'), callBash('echo two; exit 1'))
    expect(listHistoryFiles(fixture)).toEqual([])
  })

  it.each(['SIGTERM', 'SIGKILL'])(
    'keeps jobs across %s, and wakes only where a monitor promised it',
    async (signal) => {
      const [monitored, unmonitored] = [await fixture.createSession(), await fixture.createSession()]
      const failedId = await startJob(unmonitored, `python3 -c 'raise KeyError("权重")'`, 'Load weights')
      const serverId = await startJob(unmonitored, 'python3 -u -m http.server 0 --bind 127.0.0.1', 'Serve')
      const trainerId = await startJob(monitored, TRAINER, 'Train')
      await monitored.callTool('job_monitor', { job_id: trainerId, description: 'NaN', pattern: 'nan' })
      await waitForStored(fixture, ({ record }) => record.id === failedId && record.ending)
      await waitForStored(fixture, ({ record, lines }) => record.id === serverId && lines.length > 0)
      await waitForStored(
        fixture,
        (entry) => entry.record.id === trainerId && entry.lines.length > 0 && entry.isWakePromised,
      )
      await unmonitored.waitForIdle()
      const [monitoredCount, unmonitoredCount] = [monitored.requests.length, unmonitored.requests.length]

      await fixture.restart(undefined, signal)
      const { newMessages } = await monitored.waitForMessage(/DSH has restarted/, monitoredCount)
      expect(newMessages).toContain(`${trainerId} "Train" ${signal === 'SIGKILL' ? 'ended when DSH exited' : ''}`)
      expect(newMessages).toContain('| epoch 3 loss 0.31')
      expect(unmonitored.requests).toHaveLength(unmonitoredCount)
      expect(await unmonitored.callTool('job_inspect', { id: failedId })).toMatch(
        /failed.*exit code 1.*KeyError: '权重'/s,
      )
      expect(unmonitored.requests[unmonitoredCount].newMessages).toMatch(/"Serve".*\n\| Serving HTTP/)
      expect([failedId, serverId, trainerId]).not.toContain(await startJob(unmonitored, 'sleep 600'))
      await monitored.runTurn('And now?')
      expect(monitored.requests.filter(({ newMessages }) => newMessages.includes('DSH has restarted'))).toHaveLength(1)
      expect(new Set(listHistoryFiles(fixture).map((path) => statSync(path).mode & 0o777))).toEqual(new Set([0o600]))
    },
  )

  it('waits for three jobs and a monitor in one turn, with no second wake', async () => {
    const chat = await fixture.createSession()
    const ids = []
    for (const name of ['a', 'b', 'c'])
      ids.push(await startJob(chat, `until [ -e go ]; do sleep 0.1; done; echo ${name}`))
    const monitorArgs = { job_id: ids[0], description: 'first', pattern: 'never printed' }
    ids.push(findJobId(await chat.callTool('job_monitor', monitorArgs), 'monitor'))
    const requestCount = chat.requests.length
    const [result] = await chat.runTurn('Wait.', () => {
      setTimeout(() => writeFileSync(join(fixture.workspace, 'go'), ''), 3000)
      return { tool: 'job_wait', args: { ids } }
    })
    for (const id of ids) expect(result).toContain(`${id} success`)
    await chat.runTurn('Anything else?')
    expect(chat.requests.slice(requestCount).map(({ newMessages }) => newMessages)).toEqual(
      ['Wait.', '', 'Anything else?'].map((text) => expect.stringContaining(text)),
    )
    expect(
      chat.requests
        .slice(requestCount)
        .map(({ newMessages }) => newMessages)
        .join(),
    ).not.toContain(ids[1])
  })

  it('returns from job_wait at a failure, and the other job is still announced', async () => {
    const chat = await fixture.createSession()
    const slowId = await startJob(chat, 'until [ -e finish ]; do sleep 0.1; done')
    const failingId = await startJob(chat, `until [ -e fail ]; do sleep 0.1; done; python3 -c '1/0'`)
    const [result] = await chat.runTurn('Wait.', () => {
      setTimeout(() => writeFileSync(join(fixture.workspace, 'fail'), ''), 3000)
      return { tool: 'job_wait', args: { ids: [slowId, failingId] } }
    })
    expect(result).toMatch(/because a task failed.*\| ZeroDivisionError/s)
    const requestCount = chat.requests.length
    writeFileSync(join(fixture.workspace, 'finish'), '')
    await chat.waitForMessage(new RegExp(slowId), requestCount)
  })
})

describe.each(listGenerations())('a job with full access in DSH %s', (generation) => {
  it('has its surviving process named after SIGKILL', async () => {
    const fixture = await bootHost(generation, { fullAccess: true })
    onTestFinished(() => fixture.close())
    const chat = await fixture.createSession()
    await startJob(chat, `python3 -u -c 'import os, time; print(os.getpid()); time.sleep(600)'; true`)
    let pid
    await waitForStored(
      fixture,
      ({ lines, processes = [] }) => (pid = Number(lines[0])) && processes.some((one) => one.pid === pid),
    )
    onTestFinished(() => void process.kill(pid))
    await fixture.restart(undefined, 'SIGKILL')
    await waitForStored(fixture, ({ record }) => record.interrupted)
    await chat.runTurn('What happened?')
    expect(chat.requests.at(-1).newMessages).toMatch(new RegExp(`survived: .*\\(pid ${pid}\\)`))
  })
})
