import { setTimeout as sleep } from 'node:timers/promises'
import { callBackgroundBash, findJobId } from '../driver/conversation.ts'
import { type Scene, indentText } from '../scene.ts'

const BAR = `for i in $(seq 200); do printf '\\r%3d%%|#####     | %d/200' $((i / 2)) $i; sleep 0.1; done`

const JOBS = [
  { command: `echo 'Fetching the data set'; ${BAR}`, caption: 'One job redraws a progress bar ten times a second:' },
  { command: 'while [ $SECONDS -lt 20 ]; do :; done', caption: 'One has printed nothing, and is hard at work:' },
  { command: `echo 'Waiting for a lock'; sleep 20`, caption: 'One is just as quiet, and does nothing:' },
]

export default {
  title: 'Slow or stuck? job_inspect gives the screen and the evidence',
  async play(fixture, narrate) {
    const conversation = await fixture.createSession()
    const started = await conversation.runTurn(
      'Start three long jobs.',
      ...JOBS.map(({ command }) => callBackgroundBash(command)),
    )
    const ids = started.map((result) => findJobId(result))
    narrate('The agent has started three background jobs, and looks at them a few seconds later.')
    await sleep(5000)
    for (const [index, { caption }] of JOBS.entries()) {
      const answer = await conversation.callTool('job_inspect', { id: ids[index] })
      narrate(`\n${caption}\n${indentText(answer)}`)
    }
    await conversation.runTurn('Stop them all.', ...ids.map((id) => ({ tool: 'job_kill', args: { job_id: id } })))
  },
} satisfies Scene
