import { setTimeout as sleep } from 'node:timers/promises'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { callBackgroundBash, callBash, bootHost, listGenerations, findJobId, waitUntil } from '../support/hosts.ts'
import { startGatedJob, startEchoJob, callMonitorOnLastJob } from '../support/monitoring.ts'

describe.each(listGenerations())('job_monitor on DSH %s', (generation) => {
  let fixture
  beforeAll(async () => void (fixture = await bootHost(generation)))
  afterAll(() => fixture?.close())

  it('wakes the idle agent on a coloured CRLF line, and leaves job_output as it was', async () => {
    const { chat, jobId, result, from, print } = await startEchoJob(fixture, { pattern: '^错误 error' })
    print('starting\r\n')
    await sleep(600)
    expect(chat.requests).toHaveLength(from)
    print('\x1b[31m错误 ERROR\x1b[0m disk full\r\n')
    const { newMessages } = await chat.waitForMessage(/disk full/, from)
    expect(newMessages).toContain(
      `${findJobId(result, 'monitor')} "watch" on ${jobId}: 1 matching line\n| 错误 ERROR disk full`,
    )
    expect(await chat.callTool('job_output', { job_id: jobId })).toMatch(/starting[^]*disk full/)
    expect(await chat.callTool('job_output', { job_id: findJobId(result, 'monitor') })).toMatch(
      /^错误 ERROR disk full\n/,
    )
    const sources = (await chat.listEvents())
      .map(({ data }) => data.source)
      .filter((source) => source?.summary?.includes('watch'))
    const identity = generation === '0.1' ? { kind: 'plugin', plugin: 'dsh-longrun' } : { kind: 'plugin:dsh-longrun' }
    expect(sources).toEqual([{ ...identity, form: 'notice', summary: expect.any(String) }])
  })

  it.each(['error', 'error.*timeout'])('spends one turn on %s followed at once by a failing exit', async (pattern) => {
    const { chat, from, go } = await startGatedJob(
      fixture,
      'echo working; printf "error: connect timeout" >&2; exit 3',
      {
        pattern,
      },
    )
    go()
    const { newMessages } = await chat.waitForMessage(/dsh-longrun/, from)
    expect(newMessages).toMatch(
      /the target failed \(exit code 3\)[^]*\| error: connect timeout[^]*last lines\n\| working/,
    )
    expect(newMessages).toMatch(/background job bash-/)
    await sleep(700)
    expect(chat.requests).toHaveLength(from + 1)
    expect(await chat.callTool('job_list')).toMatch(/monitor-\w+.*failed/)
  })

  it('gives earlier matches in its result, also when the job has ended', async () => {
    const chat = await fixture.createSession()
    const later = (args) => (request) => sleep(600).then(() => callMonitorOnLastJob(args)(request))
    const [, running] = await chat.runTurn(
      'Start it.',
      callBackgroundBash('echo READY; sleep 60'),
      later({ pattern: 'ready' }),
    )
    expect(running).toMatch(/^Started monitor-[^]*\| READY$/)
    const [, ended] = await chat.runTurn(
      'Again.',
      callBackgroundBash('echo READY; exit 2'),
      later({ pattern: 'ready' }),
    )
    expect(ended).toMatch(/^No monitor was started.*failed \(exit code 2\)[^]*\| READY/)
  })

  it('reports the ending with the tail when the awaited line never comes', async () => {
    const { chat, from, go } = await startGatedJob(fixture, 'echo precondition refused', { pattern: 'SUCCESS' })
    go()
    expect((await chat.waitForMessage(/dsh-longrun/, from)).newMessages).toMatch(
      /succeeded.*0 matches in all[^]*\| precondition refused/,
    )
  })

  it('calls a crash a failure', async () => {
    const { chat, from, go } = await startGatedJob(fixture, 'kill -SEGV $$', { pattern: 'done' })
    go()
    expect((await chat.waitForMessage(/dsh-longrun/, from)).newMessages).toMatch(/the target failed \(.*(SIGSEGV|139)/)
  })

  it('finds one line in a burst of 400,000', async () => {
    const burst = `awk 'BEGIN { for (i = 1; i <= 400000; i++) print (i == 123456 ? "NEEDLE here" : "ordinary output, line number " i) }'`
    const { chat, from, go } = await startGatedJob(fixture, `${burst}; sleep 60`, { pattern: 'needle' })
    go()
    const { newMessages } = await chat.waitForMessage(/dsh-longrun/, from)
    expect(newMessages).toMatch(/\| NEEDLE here$/)
  })

  it('spends at most five requests on 60 repeats and a fatal line', async () => {
    const repeats = 'for i in $(seq 60); do echo "$(date +%T.%N) WARN retry $i"; sleep 0.25; done'
    const { chat, from, go } = await startGatedJob(fixture, `${repeats}; echo FATAL gave up; sleep 60`, {
      pattern: 'warn|fatal',
    })
    go()
    await chat.waitForMessage(/\| FATAL gave up/, from)
    expect(chat.requests.length - from).toBeLessThanOrEqual(5)
  })

  it('holds the matches of a monitor that may not wake for the next turn, with their age', async () => {
    const { chat, from, print } = await startEchoJob(fixture, { pattern: 'error', wake: false })
    print('error one\n')
    await sleep(3000)
    expect(chat.requests).toHaveLength(from)
    await chat.runTurn('Anything new?')
    expect(chat.requests[from].newMessages).toMatch(/1 matching line \(\d+s ago\)\n\| error one/)
  })

  it('starts no turn after Stop, and has the events when the user speaks', async () => {
    const { chat, jobId, print } = await startEchoJob(fixture, { pattern: 'alpha' })
    for (const pattern of ['beta', 'gamma'])
      await chat.callTool('job_monitor', { job_id: jobId, description: pattern, pattern })
    chat.pendingSteps.push(() => sleep(5000).then(() => ({ text: 'late' })))
    await fixture.host.prompt(chat.id, 'Think hard.')
    await waitUntil(() => chat.pendingSteps.length === 0, 'the slow request')
    await fixture.host.cancel(chat.id)
    await chat.waitForIdle()
    const from = chat.requests.length
    print('alpha\nbeta\ngamma\n')
    await sleep(1500)
    expect(chat.requests).toHaveLength(from)
    await chat.runTurn('Go on.')
    for (const word of ['alpha', 'beta', 'gamma']) expect(chat.requests[from].newMessages).toContain(`| ${word}`)
  })

  it('ends a monitor whose pattern is too slow, while another goes on', async () => {
    const { chat, jobId, from, print } = await startEchoJob(fixture, { pattern: '^(\\w+\\s?)+:$' })
    await chat.callTool('job_monitor', { job_id: jobId, description: 'other', pattern: 'error.*timeout' })
    print('this is an ordinary sentence that never ends in a colon however long it is searched\nerror: read timeout\n')
    await chat.waitForMessage(/the monitor failed.*too slow/, from)
    await chat.waitForMessage(/\| error: read timeout/, from)
  })

  it('refuses bad arguments and another session’s job, and leaves no job', async () => {
    const owner = await fixture.createSession()
    const job_id = findJobId((await owner.runTurn('Start it.', callBackgroundBash('sleep 60')))[0])
    const invalidCalls = [
      [{ job_id, description: ' ' }, /description must not be blank/],
      [{ description: 'd' }, /job_id must not be blank/],
      [{ job_id: 'bash-999', description: 'd' }, /bash-999/],
      [{ job_id, description: 'd', pattern: '(' }, /pattern is not a valid/],
      [{ job_id, description: 'd', pattern: '' }, /pattern/],
      [{ job_id, description: 'd', timeout_ms: 1.5 }, /timeout_ms/],
      [{ job_id, description: 'd', regex: 'x' }, /regex/],
    ]
    const results = await owner.runTurn('Try.', ...invalidCalls.map(([args]) => ({ tool: 'job_monitor', args })))
    invalidCalls.forEach(([, message], index) =>
      expect(results[index]).toMatch(new RegExp(`^Error.*${message.source}`)),
    )
    expect(await owner.callTool('job_list')).not.toContain('monitor-')
    expect(await (await fixture.createSession()).callTool('job_monitor', { job_id, description: 'd' })).toMatch(
      /another session/,
    )
  })

  it('ends by its time-out, at its first match, or quietly by job_kill', async () => {
    const { chat, jobId, result, from, print } = await startEchoJob(fixture, { pattern: 'x', timeout_ms: 2 ** 31 })
    await chat.runTurn('Stop that.', callBash('sleep 0.3'), {
      tool: 'job_kill',
      args: { job_id: findJobId(result, 'monitor') },
    })
    expect(
      chat.requests
        .slice(from)
        .map(({ newMessages }) => newMessages)
        .join(),
    ).not.toMatch(/monitor-/)
    await chat.callTool('job_monitor', { job_id: jobId, description: 'brief', pattern: 'never', timeout_ms: '500' })
    await chat.waitForMessage(/"brief".*timed out/, from)
    await chat.callTool('job_monitor', { job_id: jobId, description: 'ready', pattern: 'listening', once: true })
    print('listening on 80\nlistening on 443\n')
    expect((await chat.waitForMessage(/first match/, from)).newMessages).toMatch(/\| listening on 80$/)
    expect(await chat.callTool('job_list')).toMatch(new RegExp(`${jobId}.*running`))
  })

  it('reports a silence once, with evidence, and again after more output', async () => {
    const { chat, from, print } = await startEchoJob(fixture, { silence_ms: 1000 })
    expect((await chat.waitForMessage(/silent for 1s/, from)).newMessages).toMatch(/no output seen/)
    await sleep(2500)
    expect(chat.requests).toHaveLength(from + 1)
    print('back\n')
    expect((await chat.waitForMessage(/silent for 1s/, from + 1)).newMessages).toMatch(/last output \d+s ago/)
  })

  it('monitors a job that the sandbox restricts, and sees its processes work', async () => {
    const command = 'touch /usr/denied-by-sandbox && rm /usr/denied-by-sandbox; while [ $SECONDS -lt 60 ]; do :; done'
    const { chat, jobId, from, go } = await startGatedJob(fixture, command, { pattern: 'touch.*denied' })
    go()
    await chat.waitForMessage(/\| touch: .*denied/, from)
    await waitUntil(
      async () => (await chat.callTool('job_inspect', { id: jobId })).includes('working without output'),
      'activity',
    )
    await chat.callTool('job_kill', { job_id: jobId })
  })
})
