import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, it } from 'vitest'
import { createDaemonFixture } from '../support/daemon-fixture.ts'
import { bootHost, callBash, listGenerations, waitUntil } from '../support/hosts.ts'
import { lacksPrograms } from '../support/programs.ts'
import { startSshd } from '../support/sshd.ts'
import { createWatchPatch } from '../support/watch-host.ts'

/** Advances through its stages as the test creates the files `NAME.1`, `NAME.2` and so on beside it. */
const TRAINER = `import os, sys, time
def wait_for_stage(stage, is_busy=False):
    while not os.path.exists(os.path.join(os.path.dirname(__file__), f"{sys.argv[1]}.{stage}")):
        if not os.path.exists(__file__): sys.exit()
        sum(range(300_000 if is_busy else 0))
        time.sleep(0.02 if is_busy else 0.3)
for epoch in range(1, 5):
    print(f"Epoch {epoch}/10 loss=0.{9 - epoch}", flush=True)
wait_for_stage(1, is_busy=True)
print("loss=nan", flush=True)
wait_for_stage(2)
{}["labels"]
`

const isSkipped = lacksPrograms(
  'job_watch on tmux and nohup',
  ['tmux', 'sshd', 'python3'],
  'tmux openssh-server python3',
)

describe.skipIf(isSkipped).each(listGenerations().filter((generation) => generation === '0.2'))(
  'tmux and nohup in DSH %s',
  (generation) => {
    let fixture, sshd, host
    const resolvePath = (name) => join(fixture.directory, name)
    const runTmux = (...args) => fixture.run('tmux', '-u', '-S', resolvePath('socket'), ...args)
    const startStage = (name, stage) => writeFileSync(resolvePath(`${name}.${stage}`), '')
    const wrapInSsh = (command) =>
      `ssh ${sshd.sshArgs.join(' ')} -o ControlPath=none cluster ${JSON.stringify(command)}`

    beforeAll(async () => {
      // A shell would write its history as it exits, while the directory is being removed.
      fixture = createDaemonFixture('terminal', (directory) => ({
        HOME: directory,
        SHELL: '/bin/bash',
        HISTFILE: '/dev/null',
      }))
      sshd = await startSshd()
      writeFileSync(resolvePath('train.py'), TRAINER)
      await runTmux('-f', '/dev/null', 'new', '-d', '-s', 'keep-alive', 'sleep 600')
      const args = ['-S', resolvePath('socket')]
      const remote = { ssh: 'cluster', sshArgs: sshd.sshArgs }
      const providers = [
        { preset: 'tmux', args },
        { id: 'lab', preset: 'tmux', args, ...remote },
        { preset: 'pid' },
        { id: 'gpu', preset: 'pid', ...remote },
      ]
      host = await bootHost(generation, {
        fullAccess: true,
        patch: createWatchPatch({ providers, minPollGapSeconds: 1, pollMinutes: 0.05 }),
      })
    })
    afterAll(async () => {
      await host?.close()
      await runTmux('kill-server').catch(() => {})
      await sshd?.stop()
      await fixture.close()
    })

    const waitForInspection = async (chat, id, pattern) => {
      let result
      await waitUntil(
        async () => pattern.test((result = await chat.callTool('job_inspect', { id }))),
        `${pattern}`,
      ).catch(() => {
        throw new Error(`job_inspect never matched ${pattern}. Its last result:\n${result}`)
      })
      return result
    }

    /** Returns the adopted id. On a slow machine its notice misses the next step, and joins a later turn. */
    const waitForAdoption = (chat, provider) =>
      waitUntil(async () => {
        await chat.runTurn('Anything new?')
        return new RegExp(`Now watching (\\S+) on ${provider}\\.`).exec(
          chat.requests.map(({ newMessages }) => newMessages).join(),
        )?.[1]
      }, `an adoption on ${provider}`)

    /** Inspects and monitors the trainer called `name`, lets it crash, and returns the notice of its ending. */
    async function superviseTrainer(chat, id, name, expect) {
      expect(await waitForInspection(chat, id, /working without output/)).toMatch(/progress [34]0%.*Epoch 4\/10/s)
      await chat.callTool('job_monitor', { job_id: id, description: 'divergence', pattern: 'loss=nan', once: true })
      const requestCount = chat.requests.length
      startStage(name, 1)
      await chat.waitForMessage(/divergence.*loss=nan/s, requestCount)
      startStage(name, 2)
      return (await chat.waitForMessage(/Watched job/, requestCount)).newMessages
    }

    it.concurrent.for(['tmux', 'lab'])(
      'follows a command sent to a shell until the prompt returns, on %s',
      async (provider, { expect }) => {
        const chat = await host.createSession()
        const name = `train-${provider}`
        const tmux = `tmux -S ${resolvePath('socket')}`
        const command = `${tmux} new -d -s ${name}; ${tmux} send-keys -t ${name} 'python3 ${resolvePath('train.py')} ${name}' Enter`
        const getSettings = () =>
          Promise.all(
            ['show-options', 'show-hooks'].flatMap((show) =>
              ['-g', '-w', '-p'].map((scope) => runTmux(show, scope, '-t', `=${name}:`)),
            ),
          )
        await chat.runTurn('Train.', callBash(provider === 'lab' ? wrapInSsh(command) : command))
        expect(await waitForAdoption(chat, provider)).toBe(name)
        const settings = await getSettings()
        const notice = await superviseTrainer(chat, name, name, expect)
        expect(notice).toMatch(/ended with an unknown outcome.*Traceback.*KeyError: 'labels'/s)
        expect(await getSettings()).toEqual(settings)
        expect(await runTmux('display', '-p', '-t', `=${name}:`, '#{pane_pipe} #{session_attached}')).toBe('0 0')
      },
    )

    it.concurrent.for(['tmux', 'lab'])(
      'detects a prompt, and ends with the last lines seen, on %s',
      async (provider, { expect }) => {
        const chat = await host.createSession()
        const name = `确认-${provider}`
        await runTmux('new', '-d', '-s', name, `python3 -c 'print("已加载"); input("Overwrite? [y/N] ")'`)
        await chat.callTool('job_watch', { jobIds: [name], provider })
        await waitForInspection(chat, name, /waiting at a prompt: "Overwrite\? \[y\/N\]"/)
        await runTmux('send-keys', '-t', `=${name}:`, 'Enter')
        expect((await chat.waitForMessage(/Watched job.*unknown outcome/)).newMessages).toContain('已加载')
      },
    )

    it.concurrent('adopts a detached session, and reads the status and traceback that remain-on-exit keeps', async ({
      expect,
    }) => {
      const chat = await host.createSession()
      startStage('kept', 1)
      const command = `python3 ${resolvePath('train.py')} kept`
      await chat.runTurn(
        'Train.',
        callBash(`tmux -S ${resolvePath('socket')} new -d -s kept '${command}' \\; set -t kept remain-on-exit on`),
      )
      expect(await waitForAdoption(chat, 'tmux')).toBe('kept')
      startStage('kept', 2)
      await chat.waitForMessage(/kept on tmux failed \(exit code 1\).*KeyError: 'labels'/s)
    })

    it.concurrent.for([
      ['nohup', 'pid', (command) => `cd ${fixture.directory} && nohup ${command} &`],
      ['setsid', 'pid', (command) => `setsid -f ${command}`],
      ['nohup-ssh', 'gpu', (command) => wrapInSsh(`nohup ${command} </dev/null &`)],
    ] as const)(
      'adopts a process that %s detached, and follows its output file',
      async ([name, provider, detach], { expect }) => {
        const chat = await host.createSession()
        await chat.runTurn(
          'Train.',
          callBash(detach(`python3 ${resolvePath('train.py')} ${name}-run > ${resolvePath(name)}.log 2>&1`)),
        )
        const pid = await waitForAdoption(chat, provider)
        expect(await superviseTrainer(chat, pid, `${name}-run`, expect)).toMatch(
          /ended with an unknown outcome.*Traceback.*KeyError: 'labels'/s,
        )
      },
    )
  },
)
