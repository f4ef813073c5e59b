import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { callBash, bootHost, listGenerations } from '../support/hosts.ts'
import { lacksPrograms } from '../support/programs.ts'
import { lacksSlurm, startSlurm } from '../support/slurm.ts'
import { startSshd } from '../support/sshd.ts'
import { waitForMark, createWatchPatch } from '../support/watch-host.ts'

const SUITE = 'job_watch over ssh'

describe.skipIf(lacksSlurm(SUITE) || lacksPrograms(SUITE, ['sshd', 'ssh'], 'openssh-server'))(SUITE, () => {
  let slurm, sshd
  beforeAll(async () => {
    slurm = await startSlurm()
    sshd = await startSshd(slurm.env)
  })
  afterAll(() => Promise.all([sshd?.stop(), slurm?.stop()]))

  describe.each(listGenerations())('in DSH %s', (generation) => {
    let fixture
    beforeAll(async () => {
      const { sshArgs } = sshd
      const providers = [
        { id: 'hpc', preset: 'slurm', ssh: 'cluster', sshArgs },
        { id: 'inner', preset: 'pid', ssh: 'inner', sshArgs, setup: 'echo loading modules; echo old module >&2' },
        {
          id: 'old',
          command: `ssh ${sshArgs.join(' ')} -o ControlPath=none cluster cat ${slurm.directory}/sessions 2>&1 | cut -c 1-200`,
          linePattern: '^(?<id>[^:]+):',
        },
      ]
      fixture = await bootHost(generation, { patch: createWatchPatch({ providers }) })
    })
    afterAll(() => fixture?.close())

    it('adopts a remote sbatch, rides out an outage, and reads the remote log', async () => {
      const chat = await fixture.createSession()
      const gate = join(slurm.directory, `go-${generation}`)
      const job = `echo 开始; until [ -e ${gate} ]; do sleep 0.1; done; echo loss=nan; sleep 2; echo diverged; exit 2`
      const submit = `cd ${slurm.directory} && sbatch -o 'my log %j.txt' --wrap '${job}'`
      await chat.runTurn('Submit it.', callBash(`ssh ${sshd.sshArgs.join(' ')} cluster "${submit}"`))
      const { jobs } = await waitForMark(fixture, chat, 'the job to run', (mark) => mark.jobs[0].stat === 'RUNNING')
      await chat.callTool('job_monitor', { job_id: jobs[0].jobId, description: 'divergence', pattern: 'loss=nan' })

      await sshd.stopServer()
      const mark = await waitForMark(fixture, chat, 'the outage', (mark) =>
        /Connection refused/.test(mark.jobs[0].stale?.error),
      )
      expect(mark.state).toBe('running')
      await sshd.startServer()
      writeFileSync(gate, '')
      await chat.waitForMessage(/divergence[^]*\| loss=nan/)
      const { newMessages } = await chat.waitForMessage(/Watched job \d+ on hpc failed \(FAILED, exit code 2\)/)
      expect(newMessages).toContain('| 开始\n| loss=nan\n| diverged')
    })

    it('names the member of a remote sweep whose log matches', async () => {
      const chat = await fixture.createSession()
      const gate = join(slurm.directory, `sweep-${generation}`)
      const script = `until [ -e ${gate} ]; do sleep 0.1; done; echo loss=$SLURM_ARRAY_TASK_ID; seq 20000`
      const id = await slurm.submit(script, '-a', '1-4%2')
      await chat.callTool('job_watch', { jobIds: `hpc:${id}` })
      await chat.callTool('job_monitor', { job_id: id, description: 'divergence', pattern: 'loss=4' })
      writeFileSync(gate, '')
      expect((await chat.waitForMessage(/loss=4/)).newMessages).toContain(`${id}_4`)
      await chat.waitForMessage(/4 members: 4 succeeded/)
    })

    it('reads a log whose name is shell syntax, and runs none of it', async () => {
      const chat = await fixture.createSession()
      const id = await slurm.submit('echo the end; exit 1', '-o', `a'b"c $(touch ran) \`touch ran\`;touch ran.log`)
      await chat.callTool('job_watch', { jobIds: `hpc:${id}` })
      expect((await chat.waitForMessage(/on hpc failed/)).newMessages).toContain('| the end')
      expect(await sshd.ssh('cluster', 'ls')).not.toMatch(/^ran/m)
    })

    it("ends no job when a command's own ssh fails into a pipe, and does not read the banner as a login error", async () => {
      const chat = await fixture.createSession()
      writeFileSync(join(slurm.directory, 'sessions'), 'train: 1 windows\n')
      expect(await chat.callTool('job_watch', { jobIds: 'train', provider: 'old' })).not.toContain('Warning')
      await sshd.stopServer()
      const mark = await waitForMark(fixture, chat, 'the outage', ({ jobs }) => jobs[0].stale)
      expect(mark.state).toBe('running')
      await sshd.startServer()
      writeFileSync(join(slurm.directory, 'sessions'), '')
      await chat.waitForMessage(/train on old ended with an unknown outcome/)
    })

    it('stops at a refused login on the jump host, and uses an open master connection', async () => {
      const chat = await fixture.createSession()
      expect(await chat.callTool('job_watch', { provider: 'inner', jobIds: [process.pid] })).toContain(
        '[inner] running "',
      )
      const before = sshd.countFailedLogins()
      sshd.revokeKey()
      await chat.waitForMessage(/ssh login for inner was refused/)
      // Time for five more polls, had they gone on.
      await sleep(3000)
      expect([sshd.countFailedLogins() - before, sshd.countWrongPasswords()]).toEqual([1, 0])
      expect(fixture.host.output()).toContain('Make "ssh inner" work without a prompt')

      sshd.authorizeKey()
      const closeMaster = await sshd.openMaster()
      sshd.revokeKey()
      const id = await slurm.submit('sleep 1')
      expect(await chat.callTool('job_watch', { jobIds: [id], provider: 'hpc' })).toMatch(
        /\[hpc\] (pending|running|done) \(/,
      )
      await chat.waitForMessage(/on hpc succeeded/)
      await chat.callTool('job_watch', { action: 'clear' })
      sshd.authorizeKey()
      await closeMaster()
    })
  })
})
