import { spawn } from 'node:child_process'
import { type Scene, indentText } from '../scene.ts'

export default {
  title: 'A process outside DSH ends, and the agent wakes',
  async play(fixture, narrate) {
    if (process.platform === 'win32') return narrate('Skipped: the pid provider needs a POSIX shell.')
    const child = spawn(process.execPath, ['-e', 'process.stdin.resume()'], { stdio: ['pipe', 'ignore', 'ignore'] })
    try {
      const conversation = await fixture.createSession()
      const [registered] = await conversation.runTurn(
        `My simulation is running as process ${child.pid}. Tell me when it is over`,
        {
          tool: 'job_watch',
          args: { jobIds: [`${child.pid}`], provider: 'pid', etaMinutes: 1, note: 'check results.csv' },
        },
        { text: 'I am watching it, and will be woken when it ends.' },
      )
      narrate(`The agent registers a process that DSH did not start, and ends its turn:\n${indentText(registered)}`)
      conversation.pendingSteps.push({
        text: 'It has ended, but a pid does not tell how. I will check results.csv before I say more.',
      })
      child.stdin.end()
      const { newMessages } = await conversation.waitForMessage(/Watched job/)
      narrate(`The process ends. The idle agent is told what is known, and no more:\n${indentText(newMessages)}`)
      narrate('A Slurm job needs no registration, and comes back with its exit code and the last lines of its log.')
    } finally {
      child.kill()
    }
  },
} satisfies Scene
