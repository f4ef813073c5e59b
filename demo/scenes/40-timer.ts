import { callBash } from '../driver/conversation.ts'
import type { Scene } from '../scene.ts'

const scene: Scene = {
  title: 'A turn with a time budget',
  async play(fixture, narrate) {
    const conversation = await fixture.createSession()
    const command = '/set-time 2s 4s 0'
    narrate(`You type ${command}, and DSH answers:\n${(await fixture.host.command(conversation.id, command)).text}`)
    const results = await conversation.runTurn(
      'Fix the flaky tests, but be quick.',
      callBash('sleep 2', 'Run the unit tests'),
      callBash('sleep 3', 'Run the slow tests'),
      { tool: 'clock_elapsed' },
      { text: 'Time is up. Done: both suites ran. Not done: the fix. Next: rerun the slow suite with a fixed seed.' },
    )
    const reminders = conversation.requests.flatMap(({ newMessages }) =>
      newMessages.split('\n').filter((line) => line.includes('budget')),
    )
    narrate(`Between its steps, the model read:\n${reminders.join('\n')}`)
    narrate(`It asked clock_elapsed, and wrapped up:\n${results.at(-1)}`)
  },
}

export default scene
