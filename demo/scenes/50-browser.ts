import { callBackgroundBash, findJobId } from '../driver/conversation.ts'
import type { Scene } from '../scene.ts'

const TITLE = 'Train the model'
const TRAINING = `for i in $(seq 600); do echo "[$i/600] loss 0.$((999 - i))"; sleep 1; done`
const SERVER = `echo 'listening on port 5173'; sleep 600`

export default {
  title: 'The Tasks tab: every task at a glance',
  async play(fixture, narrate) {
    const conversation = await fixture.createSession()
    const [, training] = await conversation.runTurn(TITLE, callBackgroundBash(SERVER), callBackgroundBash(TRAINING))
    await conversation.callTool('job_monitor', {
      job_id: findJobId(training),
      description: 'The loss turns NaN',
      pattern: 'loss nan',
    })
    narrate(`A training run, a quiet server and a monitor now go on for ten minutes.
Open the session "${TITLE}" in the browser, and then its Tasks tab. It has the live screen,
the progress and time left, a timeline on which the server's silence shows, and a Stop button.`)
  },
} satisfies Scene
