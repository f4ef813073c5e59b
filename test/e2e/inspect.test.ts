import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { callBackgroundBash, bootHost, listGenerations, findJobId, waitUntil } from '../support/hosts.ts'
import { lacksPrograms } from '../support/programs.ts'

describe.each(listGenerations())('job_inspect on DSH %s', (generation) => {
  let fixture
  beforeAll(async () => {
    fixture = await bootHost(generation, { env: { PYTHONUNBUFFERED: undefined } })
  })
  afterAll(() => fixture?.close())

  async function startJob(command) {
    const conversation = await fixture.createSession()
    const id = findJobId((await conversation.runTurn('Start it.', callBackgroundBash(command)))[0])
    const inspectUntil = (pattern, args = {}) =>
      waitUntil(async () => {
        const text = await conversation.callTool('job_inspect', { id, ...args })
        return pattern.test(text) && text
      }, `job_inspect to show ${pattern}`)
    return { conversation, id, inspectUntil }
  }

  it('shows 10,000 frames as one line and a percentage, and leaves job_output alone', async () => {
    const frames = `for i in $(seq 10000); do printf '\\r%3d%%|###   | %d/27000' $((i / 270)) $i; ((i % 200)) || sleep 0.05; done`
    const { conversation, id, inspectUntil } = await startJob(`${frames}; sleep 60`)
    const text = await inspectUntil(/10000\/27000$/)
    expect(text).toMatch(/running \| verdict active.*\n.*progress 37%/)
    expect(text.split('\n').at(-1)).toBe(' 37%|###   | 10000/27000')
    expect(text.match(/27000$/gm)).toHaveLength(1)
    expect(await conversation.callTool('job_output', { job_id: id })).toContain('10000/27000')
    await conversation.callTool('job_kill', { job_id: id })
    await inspectUntil(/killed \| verdict finished/)
  })

  it('pages a failed job, lists it, and keeps it from other sessions', async () => {
    const { conversation, id, inspectUntil } = await startJob('seq 3000; exit 3')
    expect(await inspectUntil(/failed \(exit code 3\)/, { tail: 2 })).toMatch(/of 3000.*\n2999\n3000$/)
    expect(await conversation.callTool('job_inspect', { id, tail: 200, offset: 15 })).toContain('dropped')
    expect(await conversation.callTool('job_inspect', { status: 'failed' })).toContain(
      `1 task (1 failed).\n${id} failed`,
    )
    const other = await fixture.createSession()
    expect(await other.callTool('job_inspect', { id })).toContain('another session')
    expect(await other.callTool('job_inspect')).toBe('No tasks.')
  })

  it.skipIf(lacksPrograms('stuck or slow', ['python3'], 'python3')).each([
    ['a silent CPU loop', 'while :; do :; done', /working without output \(CPU [1-9]/],
    ['a silent file writer', 'while :; do echo x >> written.txt; sleep 1; done', /working without output/],
    ['an idle server', 'python3 -u -m http.server --bind 127.0.0.1 0', /last output.*; idle.*listening on 127.0.0.1/],
    [
      'Python that does not flush',
      `python3 -c 'import time; print("started"); time.sleep(60)'`,
      /no output seen.*idle.*buffer.*python -u/,
    ],
  ])('gives the evidence on %s, and no alarm', async (_, command, evidence) => {
    const { conversation, id, inspectUntil } = await startJob(command)
    const text = await inspectUntil(/working without output|; idle|not measured/)
    expect(text).toMatch(evidence)
    expect(text).not.toMatch(/hung|stuck|kill/i)
    expect(conversation.requests.filter(({ newMessages }) => newMessages.includes(id))).toEqual([])
    await conversation.callTool('job_kill', { job_id: id })
  })

  it('points to background jobs, and offers nothing of tmon, where there is no tmon', async () => {
    const { conversation } = await startJob('true')
    const { system, tools } = conversation.requests[0]
    expect(system).toContain('Run long commands as background jobs')
    expect(tools.map(({ name }) => name)).not.toContain('tmon_tasks')
  })
})
