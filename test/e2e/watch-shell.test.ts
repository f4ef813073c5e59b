import { spawn } from 'node:child_process'
import { readFileSync, readdirSync, writeFileSync } from 'node:fs'
import { request } from 'node:http'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest'
import { bootHost, listGenerations, waitUntil, writePatch } from '../support/hosts.ts'
import { createDaemonFixture } from '../support/daemon-fixture.ts'
import { lacksPrograms } from '../support/programs.ts'
import { getMark, waitForMark, createWatchPatch } from '../support/watch-host.ts'

describe.skipIf(lacksPrograms('job_watch on tmux', ['tmux'], 'tmux')).each(listGenerations())(
  'job_watch in DSH %s',
  (generation) => {
    let daemons, fixture
    const runTmux = (...args) =>
      daemons.run('tmux', '-f', '/dev/null', '-S', join(daemons.directory, 'socket'), ...args)
    const writeListing = (text) => writeFileSync(join(daemons.directory, 'listing'), text)

    beforeAll(async () => {
      daemons = createDaemonFixture('tmux')
      writeListing('')
      const providers = [
        { preset: 'tmux', args: ['-S', join(daemons.directory, 'socket')] },
        { preset: 'pid' },
        {
          id: 'old',
          label: 'Old',
          command: `cat ${daemons.directory}/listing; echo "key=$DEEPSEEK_API_KEY" >${daemons.directory}/env`,
          linePattern: '^(?<id>\\S+)\\s+(?<stat>\\S+)$',
        },
        { id: 'broken', command: 'true', linePattern: '(' },
      ]
      fixture = await bootHost(generation, { patch: createWatchPatch({ providers }) })
    })
    afterAll(async () => {
      await fixture?.close()
      await runTmux('kill-server').catch(() => {})
      await daemons.close()
    })

    it('does not report a tmux session that vanishes as a success', async () => {
      const chat = await fixture.createSession()
      await runTmux('new', '-d', '-s', 'v1.2', 'echo 已加载; read line')
      await chat.callTool('job_watch', { jobIds: ['v1.2'] })
      expect(await waitForMark(fixture, chat, 'the registration', Boolean)).toMatchObject({ jobs: [{ jobId: 'v1_2' }] })
      await waitUntil(async () => (await chat.callTool('job_inspect', { id: 'v1_2' })).includes('已加载'), 'the screen')
      await runTmux('send-keys', 'Enter')
      await chat.waitForMessage(/v1_2.* on tmux ended with an unknown outcome.*已加载/s)
      expect((await getMark(fixture, chat)).state).toBe('done')
    })

    it('reads the exit status that remain-on-exit keeps, and does not take 训练-2 for 训练', async () => {
      const chat = await fixture.createSession()
      await runTmux('-u', 'new', '-d', '-s', '训练-2', 'sleep 600', ';', 'set', '-g', 'remain-on-exit', 'on')
      await runTmux('-u', 'new', '-d', '-s', '训练', 'read line; echo 失败; exit 3')
      expect(await chat.callTool('job_watch', { jobIds: ['训练'] })).toContain('训练 [tmux] running')
      await runTmux('-u', 'send-keys', '-t', '=训练:', 'Enter')
      await chat.waitForMessage(/训练 on tmux failed \(exit code 3\).*失败/s)
    })

    it('follows a process by its pid', async () => {
      const chat = await fixture.createSession()
      const child = spawn('sleep', ['600'])
      onTestFinished(() => void child.kill())
      expect(await chat.callTool('job_watch', { jobIds: [child.pid], provider: 'pid' })).toContain(
        '[pid] running "sleep"',
      )
      child.kill()
      await chat.waitForMessage(/on pid ended with an unknown outcome/)
    })

    it('wakes no session that has been archived', async () => {
      const [archived, open] = [await fixture.createSession(), await fixture.createSession()]
      writeListing('1 RUNNING\n2 RUNNING\n')
      await archived.callTool('job_watch', { jobIds: ['1'], provider: 'old' })
      await open.callTool('job_watch', { jobIds: ['2'], provider: 'old' })
      await fixture.host.control('archive', archived.id)
      writeListing('1 FAILED\n2 FAILED\n')
      await open.waitForMessage(/2 on old failed/)
      await open.runTurn('Thanks.')
      expect([(await getMark(fixture, archived)).state, await archived.countTurns()]).toEqual(['failed', 1])
    })

    it("runs the original's kind of provider without API keys, names a broken one, and serves the three routes", async () => {
      const chat = await fixture.createSession()
      writeListing('881 RUNNING\n')
      await chat.callTool('job_watch', { provider: 'old', wake: false })
      expect(readFileSync(join(daemons.directory, 'env'), 'utf8')).not.toContain('scripted')
      expect(fixture.host.output()).toContain('provider broken is not used: linePattern is invalid')

      const refreshed = await (await fixture.host.request('/api/job-watch/refresh', {})).json()
      expect(refreshed).toMatchObject({ ok: true, providers: [{ id: 'old', seen: 1 }], state: { lastPollOk: true } })
      writeListing('881 DONE\n')
      await waitForMark(fixture, chat, 'the ending', ({ state }) => state === 'done')
      const postAck = (body) => fixture.host.request('/api/job-watch/ack', body)
      expect((await postAck({})).status).toBe(400)
      expect(await (await postAck({ sessionId: chat.id })).json()).toEqual({ ok: true, cleared: 1 })
      expect([await getMark(fixture, chat), await chat.countTurns()]).toEqual([undefined, 1])
      await chat.runTurn('Any news?')
      await chat.waitForMessage(/881 on old succeeded/)
    })

    it.each([
      ['GET', 'state'],
      ['POST', 'ack'],
      ['POST', 'refresh'],
    ])('refuses %s %s from a foreign Host or Origin', async (method, route) => {
      const getStatus = (foreign) =>
        new Promise((resolve, reject) => {
          const options = { method, headers: { cookie: fixture.host.cookie, ...foreign } }
          const url = `${fixture.host.origin}/api/job-watch/${route}`
          request(url, options, (response) => resolve(response.resume().statusCode))
            .on('error', reject)
            .end()
        })
      expect([await getStatus({ host: 'other.test' }), await getStatus({ origin: 'http://other.test' })]).toEqual([
        403, 403,
      ])
    })

    it('quarantines a truncated ledger, and reports it', async () => {
      const path = join(fixture.home, 'job-watch.json')
      const truncatedText = readFileSync(path, 'utf8').slice(0, 200)
      await fixture.restart(() => {
        writeFileSync(path, truncatedText)
        writePatch(fixture.home, createWatchPatch({ providers: [{ preset: 'pid' }] }))
      })
      const chat = await fixture.createSession()
      expect(await chat.callTool('job_watch', { jobIds: [process.pid], provider: 'pid' })).toContain('Watching 1 job')
      const [copy] = readdirSync(fixture.home).filter((name) => name.startsWith('job-watch.json.damaged-'))
      expect(readFileSync(join(fixture.home, copy), 'utf8')).toBe(truncatedText)
      expect(fixture.host.output()).toContain(`kept as ${join(fixture.home, copy)}`)
    })
  },
)
