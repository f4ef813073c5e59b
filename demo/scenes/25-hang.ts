import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { type AddressInfo, createServer } from 'node:net'
import { join } from 'node:path'
import { callBackgroundBash } from '../driver/conversation.ts'
import { type Scene, TOUR_HANG_SECONDS, indentText } from '../scene.ts'

const createImportScript = (port: number) => `
for (let batch = 1; batch <= 4; batch++) {
  console.log('imported batch', batch, 'of 10')
  await new Promise((resolve) => setTimeout(resolve, 400))
}
await fetch('http://127.0.0.1:${port}/batches/5')
`

export default {
  title: 'A command hangs, and the agent is told what it waits on',
  async play(fixture, narrate) {
    const unresponsiveServer = createServer((socket) => socket.resume().on('error', () => socket.destroy()))
    await once(unresponsiveServer.listen(0, '127.0.0.1'), 'listening')
    try {
      const { port } = unresponsiveServer.address() as AddressInfo
      writeFileSync(join(fixture.workspace, 'import.mjs'), createImportScript(port))
      const conversation = await fixture.createSession()
      await conversation.runTurn('Import the orders', callBackgroundBash('node import.mjs', 'Import the orders'))
      narrate(`The agent starts an import and ends its turn, with no monitor. Then the server stops answering.
The tour reports a hang after ${TOUR_HANG_SECONDS} s. The default is 2 minutes.`)
      conversation.pendingSteps.push(
        ({ newMessages }) => ({ tool: 'job_kill', args: { job_id: /(\S+) may be hung/.exec(newMessages)?.[1] } }),
        { text: `The import stopped at batch 5: the server on port ${port} does not answer. I have stopped the job.` },
      )
      const { newMessages } = await conversation.waitForMessage(/may be hung/)
      narrate(`The idle agent is told, without having asked:\n${indentText(newMessages)}`)
      await conversation.waitForIdle()
    } finally {
      unresponsiveServer.close()
    }
  },
} satisfies Scene
