import { type Conversation, createConversation } from './conversation.ts'
import { type LaunchOptions, getWorkspacePath } from './dsh-process.ts'
import { type Reply, startScriptedModel } from './scripted-model.ts'
import { startWebHost } from './web-host.ts'

export type HostFixture = Awaited<ReturnType<typeof startHostFixture>>

/** Real DSH talking to a scripted model. */
export async function startHostFixture(launch: LaunchOptions) {
  const conversations = new Map<string, Conversation>()
  const fallbackSteps: Array<Reply> = []
  const model = await startScriptedModel(
    async (session, request) =>
      conversations.get(session)?.answerRequest(request) ??
      fallbackSteps.shift() ?? {
        text: 'This is a scripted model. Set DEEPSEEK_API_KEY for the real one.',
      },
  )
  const scriptedLaunch: LaunchOptions = {
    ...launch,
    env: { ...launch.env, DEEPSEEK_BASE_URL: model.url, DEEPSEEK_API_KEY: 'scripted' },
  }
  const fixture = {
    launch: scriptedLaunch,
    /** For sessions that the fixture did not create, such as a subagent's. */
    fallbackSteps,
    home: launch.home,
    workspace: getWorkspacePath(launch.home),
    host: await startWebHost(scriptedLaunch).catch((error: unknown) => {
      model.close()
      throw error
    }),
    async createSession(options?: { readonly agentPreset?: string }): Promise<Conversation> {
      const conversation = createConversation(await fixture.host.createSession(options), () => fixture.host)
      conversations.set(conversation.id, conversation)
      return conversation
    },
    /** Stops the host, runs `whileDown`, and boots it again on the same home, on a new port. */
    async restart(whileDown?: () => unknown, signal?: NodeJS.Signals): Promise<void> {
      await fixture.host.stop(signal)
      await whileDown?.()
      fixture.host = await startWebHost(fixture.launch)
    },
    async close(): Promise<void> {
      await fixture.host.stop()
      model.close()
    },
  }
  return fixture
}
