import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { bootHost, callBash, listGenerations, waitUntil } from '../support/hosts.ts'
import { lacksSlurm, startSlurm } from '../support/slurm.ts'
import { getMark, waitForMark, createWatchPatch } from '../support/watch-host.ts'

describe.skipIf(lacksSlurm('job_watch on Slurm', { accounting: true }))('job_watch on real Slurm', () => {
  let slurm
  beforeAll(async () => {
    slurm = await startSlurm({ accounting: true })
    return () => slurm.stop()
  })

  /** A shell command that waits until `open()` is called. */
  function createGate() {
    const path = join(slurm.directory, crypto.randomUUID())
    return { wait: `until [ -e ${path} ]; do sleep 0.1; done`, open: () => writeFileSync(path, '') }
  }

  describe.each(listGenerations())('in DSH %s, with no provider in the config', (generation) => {
    let fixture
    beforeAll(async () => {
      fixture = await bootHost(generation, { patch: createWatchPatch(), env: slurm.env })
    })
    afterAll(() => fixture?.close())

    it('wakes the agent with the tail of the log, when all it did was run sbatch', async () => {
      const chat = await fixture.createSession()
      const { wait, open } = createGate()
      const script = `#!/bin/sh\necho 'Epoch 1/2'; ${wait}; echo 'CUDA out of memory' >&2; exit 3\n`
      writeFileSync(join(fixture.workspace, 'train.sh'), script)
      await chat.runTurn('Train it.', callBash('sbatch -o fit-%j.out train.sh'))
      await waitForMark(
        fixture,
        chat,
        'the job to run',
        ({ state, jobs }) => state === 'running' && jobs[0].stat === 'RUNNING',
      )
      open()
      const { newMessages } = await chat.waitForMessage(/on slurm failed \(FAILED, exit code 3\) after/)
      expect(newMessages).toContain('| Epoch 1/2\n| CUDA out of memory')
      expect(chat.requests.filter((request) => /Now watching \d+ on slurm/.test(request.newMessages))).toHaveLength(1)
      await chat.waitForIdle()
      expect([(await getMark(fixture, chat)).state, await chat.countTurns()]).toEqual(['failed', 2])
      await chat.runTurn('<div> is broken')
      await expect.poll(() => getMark(fixture, chat)).toBeUndefined()
    })

    it('distinguishes a success, a cancellation, a job that cannot start and an array', async () => {
      const { wait, open } = createGate()
      const cancelled = await slurm.submit('sleep 600')
      const ids = [
        await slurm.submit(wait, '-J', '训练 a|b'),
        cancelled,
        await slurm.submit('true', '-d', `afterok:${cancelled}`),
        await slurm.submit(
          `${wait}; echo member $SLURM_ARRAY_TASK_ID; exit $((SLURM_ARRAY_TASK_ID / 3 % 2))`,
          '-a',
          '1-6%3',
        ),
      ]
      const chats = []
      for (const id of ids) {
        chats.push(await fixture.createSession())
        expect(await chats.at(-1).callTool('job_watch', { jobIds: [Number(id)] })).toMatch(
          new RegExp(`${id} \\[slurm\\] (running|pending) `),
        )
      }
      open()
      await slurm.run('scancel', cancelled)
      await chats[0].waitForMessage(/succeeded \(COMPLETED, exit code 0\)/)
      await chats[1].waitForMessage(/was cancelled \(CANCELLED/)
      await chats[2].waitForMessage(/will never start/)
      const { newMessages } = await chats[3].waitForMessage(/6 members: 3 failed, 3 succeeded/)
      expect(newMessages).toMatch(/FAILED \(exit code 1\): --array=3-5/)
      expect(newMessages).toMatch(/\| member [345]/)
      expect(await chats[3].countTurns()).toBeLessThanOrEqual(3)
      expect(await getMark(fixture, chats[0])).toMatchObject({ state: 'done', jobs: [{ name: '训练 a|b' }] })
      await slurm.run('scancel', ids[2])
    })

    it('starts no second turn for an ending that its own call has found', async () => {
      const chat = await fixture.createSession()
      const id = await slurm.submit('echo no such module; exit 1')
      await slurm.waitUntil('the end', async () => (await slurm.run('sacct', '-nXj', id)).includes('FAILED'))
      expect(await chat.callTool('job_watch', { jobIds: [id] })).toContain('finished: failed')
      await chat.waitForMessage(/on slurm failed/)
      await chat.waitForIdle()
      expect(await chat.countTurns()).toBe(1)
    })

    it('keeps a job running while the controller is stopped, and hears of its end afterwards', async () => {
      const chat = await fixture.createSession()
      const { wait, open } = createGate()
      await chat.callTool('job_watch', { jobIds: [await slurm.submit(wait)] })
      await waitForMark(fixture, chat, 'the job to run', ({ jobs }) => jobs[0].stat === 'RUNNING')
      await slurm.stopController()
      const mark = await waitForMark(fixture, chat, 'the outage', ({ jobs }) => jobs[0].stale)
      expect(mark).toMatchObject({
        state: 'running',
        jobs: [{ stale: { error: expect.stringMatching(/slurm_load/) } }],
      })
      await slurm.startController()
      open()
      await chat.waitForMessage(/succeeded/)
      expect(await chat.countTurns()).toBe(2)
    })

    it('shows the log in job_inspect, and lets job_monitor catch a line in it', async () => {
      const chat = await fixture.createSession()
      const { wait, open } = createGate()
      const id = await slurm.submit(`echo 'step 1 loss=0.9'; ${wait}; echo 'step 2 loss=nan'; sleep 600`)
      await chat.callTool('job_watch', { jobIds: [id] })
      await expect
        .poll(() => chat.callTool('job_inspect', { id }), { timeout: 30_000, interval: 500 })
        .toContain('loss=0.9')
      await chat.callTool('job_monitor', { job_id: id, description: 'divergence', pattern: 'loss=nan' })
      open()
      await chat.waitForMessage(/\| step 2 loss=nan/)
      await slurm.run('scancel', id)
      await chat.waitForMessage(/Watched job \d+ on slurm was cancelled/)
    })

    it('learns from accounting of a failure that was purged while the host was dead, and wakes the session once', async () => {
      const chat = await fixture.createSession()
      const { wait, open } = createGate()
      const id = await slurm.submit(`${wait}; exit 7`)
      await chat.callTool('job_watch', { jobIds: [id], note: 'look at the residuals' })
      await fixture.restart(async () => {
        open()
        const listQueue = () => slurm.run('squeue', '-h', '-t', 'all', '-o', '%i')
        await slurm.waitUntil('the purge', async () => !(await listQueue()).split('\n').includes(id))
      }, 'SIGKILL')
      const request = await chat.waitForMessage(/failed \(FAILED, exit code 7\)[^]*look at the residuals/)
      expect(request.tools).toEqual(chat.requests[0].tools)
      await chat.waitForIdle()
      await fixture.restart()
      await chat.callTool('job_watch', { action: 'refresh' })
      expect(chat.requests.filter(({ newMessages }) => newMessages.includes('Watched job'))).toHaveLength(1)
    })
  })

  describe.runIf(listGenerations().includes('0.2')).concurrent('sweeps, limits and ids, in DSH 0.2', () => {
    let fixture
    beforeAll(async () => {
      fixture = await bootHost('0.2', { patch: createWatchPatch({ minPollGapSeconds: 1 }), env: slurm.env })
      await slurm.run('scontrol', 'create', 'PartitionName=short', 'Nodes=n1', 'MaxTime=1')
    })
    afterAll(() => fixture?.close())

    async function watchJob(id, args = {}) {
      const chat = await fixture.createSession()
      return { chat, result: await chat.callTool('job_watch', { jobIds: [id], ...args }) }
    }
    const waitForState = (id, state) =>
      slurm.waitUntil(
        `${id} to be ${state}`,
        async () => (await slurm.run('squeue', '-h', '-j', id, '-o', '%T')) === state,
      )
    const waitForInspection = (chat, id, pattern) =>
      waitUntil(async () => pattern.test(await chat.callTool('job_inspect', { id })), `${id} to show ${pattern}`)

    it('monitors every member of a sweep straight after sbatch, names the member and inspects it', async () => {
      const chat = await fixture.createSession()
      const { wait, open } = createGate()
      const step = 'echo "member $SLURM_ARRAY_TASK_ID"; [ $SLURM_ARRAY_TASK_ID != 4 ] || { echo loss=nan; seq 50000; }'
      writeFileSync(join(fixture.workspace, 'sweep.sh'), `#!/bin/sh\necho ready; ${wait}; ${step}\n`)
      const findId = ({ results }) => /job (\d+)/.exec(results[0])[1]
      const [receipt, armed] = await chat.runTurn(
        'Run the sweep.',
        callBash('env SEED=1 sbatch -a 1-4%2 -o sweep-%j-%N.out sweep.sh'),
        (request) => ({
          tool: 'job_monitor',
          args: { job_id: findId(request), description: 'divergence', pattern: 'loss=nan' },
        }),
      )
      const id = findId({ results: [receipt] })
      expect(armed).not.toMatch(/No task|has not said/)
      await waitForInspection(chat, `${id}_2`, /ready/)
      open()
      expect((await chat.waitForMessage(/loss=nan/)).newMessages).toContain(`${id}_4`)
      await chat.waitForMessage(/4 members: 4 succeeded/)
      expect(await chat.callTool('job_inspect', { id: `${id}_3` })).toContain('member 3')
    })

    it('wakes once, before the time limit, when the ETA exceeds it, and gives one ETA in both tools', async () => {
      const id = await slurm.submit('for i in $(seq 300); do echo "step $i/300"; sleep 1; done', '-t', '2')
      const { chat } = await watchJob(id)
      const { newMessages } = await chat.waitForMessage(/not expected to finish within its time limit/, 0, 120_000)
      expect(newMessages).toMatch(/its ETA is \d+m \d\ds, and the limit ends it in/)
      const [listed, inspected] = await chat.runTurn(
        'How long?',
        { tool: 'job_watch', args: { action: 'list' } },
        { tool: 'job_inspect', args: { id } },
      )
      for (const text of [listed, inspected]) expect(text).toMatch(/ETA \d+m \d\ds/)
      expect(listed).toContain('left before its time limit')
      await slurm.run('scancel', id)
      await chat.waitForMessage(/was cancelled/)
      expect(chat.requests.filter(({ newMessages }) => newMessages.includes('time limit'))).toHaveLength(1)
    })

    it('shows why and until when a job is pending, and its run time apart from its queue time', async () => {
      const id = await slurm.submit('sleep 2', '--begin=now+1hour')
      const { chat, result } = await watchJob(id)
      expect(result).toMatch(/pending \(PENDING, BeginTime\).*expected to start in (59m|1h)/)
      await slurm.run('scontrol', 'update', `JobId=${id}`, 'StartTime=now+8')
      expect((await chat.waitForMessage(/succeeded/)).newMessages).toMatch(/after \ds \(queued for [\dms ]+\)/)
      expect(await chat.callTool('job_inspect', { id })).toMatch(/elapsed \ds\b[^]*queued for/)
    })

    it('reports each job that needs a person, down a broken dependency chain too', async () => {
      const [held, special] = [await slurm.submit('sleep 600'), await slurm.submit('sleep 600')]
      const failing = await slurm.submit('sleep 600', '--hold')
      const second = await slurm.submit('true', '-d', `afterok:${failing}`)
      const third = await slurm.submit('true', '-d', `afterok:${second}`)
      const fourth = await slurm.submit('true', '-d', `afterany:${third}`)
      const tooLong = await slurm.submit('true', '-p', 'short', '-t', '60')
      const expected = [
        [held, /is blocked.*requeued in held state/],
        [special, /is blocked.*SPECIAL_EXIT/],
        [fourth, /will never start/],
        [tooLong, /is blocked.*PartitionTimeLimit/],
      ]
      const chats = await Promise.all(expected.map(async ([id]) => (await watchJob(id)).chat))
      await Promise.all([held, special].map((id) => waitForState(id, 'RUNNING')))
      await slurm.run('scontrol', 'requeuehold', held)
      await slurm.run('scontrol', 'requeuehold', 'State=SpecialExit', special)
      await slurm.run('scancel', failing)
      await Promise.all(expected.map(([, pattern], index) => chats[index].waitForMessage(pattern)))
      await slurm.run('scancel', held, special, second, third, fourth, tooLong)
    })

    it('says that a COMPLETED job had a killed step', async () => {
      const { wait, open } = createGate()
      const { chat } = await watchJob(await slurm.submit(`${wait}; srun sh -c 'kill -9 $$'; true`))
      open()
      await chat.waitForMessage(/succeeded \(COMPLETED, exit code 0\).*but a step was killed by signal 9/)
    })

    it('describes a heterogeneous job by its components', async () => {
      const id = await slurm.run('sbatch', '--parsable', '--hold', '-n1', ':', '-n1', '--wrap', 'true')
      const { chat } = await watchJob(id)
      await slurm.run('scancel', id)
      const { newMessages } = await chat.waitForMessage(/2 components: 2 cancelled/)
      expect(newMessages).toContain(`${id}+0, ${id}+1`)
      expect(newMessages).not.toContain('--array')
    })

    it("takes an id with a cluster, and a member's own id, and gives another cluster's job no local outcome", async () => {
      const { wait, open } = createGate()
      const clusterId = await slurm.submit(`${wait}; exit 4`, '-M', 'lab')
      expect(clusterId).toMatch(/^\d+;lab$/)
      const arrayId = await slurm.submit(`${wait}; exit 5`, '-a', '0-1')
      await waitForState(`${arrayId}_0`, 'RUNNING')
      const rawId = await slurm.run('squeue', '-h', '-j', `${arrayId}_0`, '-o', '%A')
      const [onCluster, member] = await Promise.all([watchJob(clusterId), watchJob(`${rawId}.batch`)])
      open()
      await onCluster.chat.waitForMessage(/;lab on slurm failed \(FAILED, exit code 4\)/)
      await member.chat.waitForMessage(new RegExp(`job ${rawId} on slurm failed \\(FAILED, exit code 5\\)`))

      const { chat } = await watchJob(clusterId.replace('lab', 'alpha'))
      const { jobs } = await waitForMark(fixture, chat, 'the error', (mark) => mark.jobs[0].stale)
      expect(jobs).toMatchObject([{ listed: false, stale: { error: expect.stringContaining('alpha') } }])
      await chat.callTool('job_watch', { action: 'clear' })
    })

    it('lets job_wait await a watched job, with no second wake', async () => {
      const { wait, open } = createGate()
      const id = await slurm.submit(`${wait}; sleep 2; echo broke; exit 6`)
      const chat = await fixture.createSession()
      const [, waited] = await chat.runTurn(
        'Wait for it.',
        { tool: 'job_watch', args: { jobIds: [id] } },
        () => (open(), { tool: 'job_wait', args: { ids: [id] } }),
      )
      expect(waited).toMatch(/failed[^]*broke/)
      await chat.callTool('job_watch', { action: 'refresh' })
      expect(chat.requests.filter(({ newMessages }) => newMessages.includes('Watched job'))).toHaveLength(0)
    })
  })
})
