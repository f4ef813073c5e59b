import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { callBackgroundBash, findJobId } from '../driver/conversation.ts'
import { type Scene, indentText } from '../scene.ts'

const SERVER = `
console.log('listening on port 3000')
setInterval(() => console.log('GET /orders 200'), 1000)
setTimeout(() => console.error('\\x1b[31mERROR\\x1b[0m database connection refused'), 4000)
`

export default {
  title: 'A server logs an error, and the agent wakes',
  async play(fixture, narrate) {
    writeFileSync(join(fixture.workspace, 'server.cjs'), SERVER)
    const conversation = await fixture.createSession()
    const [, monitor] = await conversation.runTurn(
      'Start the server and watch for errors',
      callBackgroundBash('node server.cjs', 'Start the server'),
      ({ results }) => ({
        tool: 'job_monitor',
        args: { job_id: findJobId(results[0]), description: 'server errors', pattern: 'error|fatal' },
      }),
      { text: 'The server is up, and I will hear of any error.' },
    )
    narrate(`The agent starts a server, calls job_monitor and ends its turn:\n  ${monitor}`)
    conversation.pendingSteps.push({
      text: 'The server cannot reach its database. I will look at the connection settings.',
    })
    const { newMessages } = await conversation.waitForMessage(/ERROR/)
    narrate(`The server logs an error and keeps running. The idle agent is told:\n${indentText(newMessages)}`)
  },
} satisfies Scene
