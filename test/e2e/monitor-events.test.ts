import { appendFileSync, readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { once } from 'node:events'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { bootHost, callBackgroundBash, callBash, findJobId, listGenerations, waitUntil } from '../support/hosts.ts'
import { callMonitorOnLastJob, startEchoJob, startGatedJob } from '../support/monitoring.ts'
import { lacksPrograms } from '../support/programs.ts'

const listNews = (chat, from) =>
  chat.requests
    .slice(from)
    .map(({ newMessages }) => newMessages)
    .join('\n')

async function listenOnLoopback(handleRequest, port = 0) {
  const server = createServer(handleRequest).listen(port, '127.0.0.1')
  await once(server, 'listening')
  const close = () => once(server.close().closeAllConnections() ?? server, 'close')
  return { port: server.address().port, close }
}

describe.each(listGenerations().slice(-1))('job_monitor with real programs on DSH %s', (generation) => {
  let fixture
  beforeAll(async () => void (fixture = await bootHost(generation)))
  afterAll(() => fixture?.close())

  function writeWorkspaceFile(name, text) {
    writeFileSync(join(fixture.workspace, name), text)
    return join(fixture.workspace, name)
  }

  describe.concurrent('while it stays up', () => {
    it('matches a line with no newline once, in a job and in a file', async () => {
      const path = writeWorkspaceFile('partial.log', '')
      const { chat, from, print } = await startEchoJob(fixture, { pattern: 'listening|done' })
      await chat.callTool('job_monitor', { path, description: 'file', pattern: 'listening|done' })
      for (const { write, port } of [
        { write: print, port: 8123 },
        { write: (text) => appendFileSync(path, text), port: 9123 },
      ]) {
        write(`listening on ${port}`)
        await chat.waitForMessage(new RegExp(`\\| listening on ${port}`), from)
        write(`\ndone with ${port}\n`)
        await chat.waitForMessage(new RegExp(`\\| done with ${port}`), from)
      }
      expect(listNews(chat, from).match(/listening on \d+/g)).toEqual(['listening on 8123', 'listening on 9123'])
    })

    it('reads the alternation and word boundaries of grep', async () => {
      const { chat, from, result, print } = await startEchoJob(fixture, { pattern: '\\<ERROR\\>\\|FATAL' })
      expect(result).toContain('was read as "or"')
      print('no ERRORS\nERROR one\nFATAL two\n')
      expect((await chat.waitForMessage(/FATAL two/, from)).newMessages).toMatch(
        /2 matching lines\n\| ERROR one\n\| FATAL two$/,
      )
    })

    it.skipIf(lacksPrograms('a Python traceback', ['python3'], 'python3'))(
      'gives a whole Python traceback in one notice',
      async () => {
        writeWorkspaceFile('train.py', 'def load(config):\n    return config["epochs"]\nload({})\n')
        const { chat, from, go } = await startGatedJob(fixture, 'python3 train.py; sleep 600', {
          pattern: 'Traceback|Error',
        })
        go()
        expect((await chat.waitForMessage(/Traceback/, from)).newMessages).toMatch(
          /2 matching lines\n\| Traceback[^]*line 2, in load[^]*\| KeyError: 'epochs'$/,
        )
      },
    )

    it('reports an ending once to three monitors, and replaces a monitor', async () => {
      const { chat, jobId, result, go } = await startGatedJob(fixture, 'echo error one; exit 3', { pattern: 'one' })
      const startMonitor = (description, pattern) =>
        chat.callTool('job_monitor', { job_id: jobId, description, pattern })
      expect(await startMonitor('watch', 'never')).toContain(`in place of ${findJobId(result, 'monitor')}`)
      await startMonitor('second', 'error')
      await startMonitor('third', 'nothing')
      const from = chat.requests.length
      go()
      const { newMessages } = await chat.waitForMessage(/dsh-longrun/, from)
      expect(newMessages.match(/the target failed|1 matching line/g).toSorted()).toEqual([
        '1 matching line',
        'the target failed',
      ])
    })

    it('does not wake for a repeat that the model has read through job_output', async () => {
      const { chat, jobId, print } = await startEchoJob(fixture, { pattern: 'warn' })
      const countTurns = await chat.countTurns()
      const printAndWait = () => (print('warn slow\n'), callBash('sleep 1'))
      // The timeout comes after the repeat is due, and is the only wake that is expected.
      const timer = { job_id: jobId, description: 'timer', pattern: 'never', timeout_ms: 7000 }
      await chat.runTurn(
        'Look.',
        printAndWait,
        printAndWait,
        { tool: 'job_output', args: { job_id: jobId } },
        { tool: 'job_monitor', args: timer },
      )
      await chat.waitForMessage(/timed out/)
      expect(await chat.countTurns()).toBeLessThanOrEqual(countTurns + 2)
    })

    it('can be awaited with job_wait', async () => {
      const { chat, result, print } = await startEchoJob(fixture, { pattern: 'ready', once: true })
      const id = findJobId(result, 'monitor')
      const printLater = () => (setTimeout(print, 1500, 'ready now\n'), { tool: 'job_wait', args: { ids: [id] } })
      const [waited] = await chat.runTurn('Wait.', printLater)
      expect(waited).toMatch(new RegExp(`${id} success`))
      await chat.waitForMessage(/\| ready now/)
    })

    it('shows the progress that its pattern reads', async () => {
      const progress = 'shard (?<current>\\d+) merged|plan: (?<total>\\d+)'
      const { chat, jobId, print } = await startEchoJob(fixture, { progress })
      print('plan: 40\nshard 10 merged\n')
      await waitUntil(
        async () => (await chat.callTool('job_inspect', { id: jobId })).includes('progress 25%'),
        'progress',
      )
    })

    it('reports the silence of a job that only draws a spinner', async () => {
      const spinner = `echo connecting; while :; do for c in '|' / - '\\'; do printf '\\r%s waiting %ss' "$c" $SECONDS; sleep 0.2; done; done`
      const chat = await fixture.createSession()
      const [started] = await chat.runTurn(
        'Spin.',
        callBackgroundBash(spinner),
        callMonitorOnLastJob({ silence_ms: 4000 }),
      )
      await chat.waitForMessage(new RegExp(`on ${findJobId(started)}: silent for 4s`))
      await chat.callTool('job_kill', { job_id: findJobId(started) })
    })

    it('reports a URL going up and down, follows no redirect and passes on no body', async () => {
      const { port, close } = await listenOnLoopback()
      await close()
      const chat = await fixture.createSession()
      expect(await chat.callTool('job_monitor', { url: `http://127.0.0.1:${port}/`, description: 'http' })).toContain(
        'It is down (ECONNREFUSED)',
      )
      await chat.callTool('job_monitor', { url: `tcp://127.0.0.1:${port}`, description: 'tcp', once: true })
      const paths = new Set()
      let status = 302
      const server = await listenOnLoopback((request, response) => {
        paths.add(request.url)
        response.writeHead(status, { location: '/elsewhere' }).end('secret body')
      }, port)
      await chat.waitForMessage(/"http".*it is up \(status 302\)/)
      await chat.waitForMessage(/"tcp".*it is up, and the monitor has ended/)
      status = 503
      await chat.waitForMessage(/"http".*it is down \(status 503\)/)
      await server.close()
      expect([[...paths], JSON.stringify(chat.requests).includes('secret body')]).toEqual([['/'], false])
    })
  })

  it('keeps a file monitor’s id and count over a kill, and reads a backlog before its timeout', async () => {
    const [kept, timed] = [writeWorkspaceFile('kept.log', ''), writeWorkspaceFile('timed.log', '')]
    const [chat, timedChat] = [await fixture.createSession(), await fixture.createSession()]
    const id = findJobId(
      await chat.callTool('job_monitor', { path: kept, description: 'kept', pattern: 'error' }),
      'monitor',
    )
    appendFileSync(kept, 'error one\n')
    await chat.waitForMessage(/error one/)
    await chat.waitForIdle()
    await timedChat.callTool('job_monitor', { path: timed, description: 'timed', pattern: 'done', timeout_ms: 600_000 })
    const from = timedChat.requests.length
    await fixture.restart(() => {
      appendFileSync(kept, 'error two\n')
      appendFileSync(timed, `${'an ordinary line of a long log, forty B\n'.repeat(500_000)}DONE\n`)
      // As if the host had been down for an hour.
      const storePath = join(fixture.home, 'longrun/monitors.json')
      const stored = JSON.parse(readFileSync(storePath, 'utf8'))
      for (const { spec } of Object.values(stored.monitors)) spec.startedAt -= 3_600_000
      writeFileSync(storePath, JSON.stringify(stored))
    }, 'SIGKILL')
    await chat.waitForMessage(new RegExp(`${id} "kept".*\\n\\| error two`))
    expect(await chat.callTool('job_inspect', { id })).toContain('2 matches')
    expect(await chat.callTool('job_kill', { job_id: id })).not.toMatch(/^Error/)
    await timedChat.waitForMessage(/1 matching line; the monitor timed out.*\n\| DONE/, from)
    await timedChat.waitForIdle()
    expect(timedChat.requests).toHaveLength(from + 1)
  })
})
