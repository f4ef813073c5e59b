import type { LoggedEvent } from './remote-control.ts'
import type { ModelRequest, Reply } from './scripted-model.ts'
import { waitUntil } from './wait-until.ts'
import type { WebHost } from './web-host.ts'

/** What the model does next. A function sees the request, so it can use an earlier result, or take its time. */
export type ScriptStep = Reply | ((request: ModelRequest) => Reply | Promise<Reply>)

export type Conversation = ReturnType<typeof createConversation>

/** One session, with both sides scripted. `getHost` is a function because a restart replaces the host. */
export function createConversation(id: string, getHost: () => WebHost) {
  const requests: Array<ModelRequest> = []
  const pendingSteps: Array<ScriptStep> = []
  const listEvents = () => getHost().control<Array<LoggedEvent>>('events', id)
  const waitForIdle = () =>
    waitUntil(async () => (await getHost().control('status', id)) !== 'running', 'the turn to end')

  /** The user says `text`, the model makes the calls of `script` and then stops. Gives each tool's result. */
  async function runTurn(text: string, ...script: Array<ScriptStep>): Promise<Array<string>> {
    await waitForIdle()
    const from = requests.length
    pendingSteps.push(...script)
    await getHost().prompt(id, text)
    await waitUntil(() => pendingSteps.length === 0 && requests.length > from, `the model to be asked about "${text}"`)
    await waitForIdle()
    return requests.slice(from).flatMap(({ results }) => results)
  }

  return {
    id,
    requests,
    /** Steps for the coming requests, whatever starts them. */
    pendingSteps,
    listEvents,
    waitForIdle,
    runTurn,
    callTool: async (tool: string, args: object = {}) => (await runTurn(`Please use ${tool}.`, { tool, args }))[0]!,
    countTurns: async () => (await listEvents()).filter(({ type }) => type === 'turn/start').length,
    /** Waits for the first request, from number `from` on, whose new user messages match. */
    waitForMessage: (pattern: RegExp, from = 0, timeoutMs?: number) =>
      waitUntil(
        () => requests.slice(from).find(({ newMessages }) => pattern.test(newMessages)),
        `a message that matches ${pattern}`,
        timeoutMs,
      ),
    async answerRequest(request: ModelRequest): Promise<Reply> {
      requests.push(request)
      const step = pendingSteps.shift() ?? { text: 'Noted.' }
      return typeof step === 'function' ? step(request) : step
    },
  }
}

export const callBash = (command: string, description = 'Run a command'): Reply => ({
  tool: 'bash',
  args: { command, description },
})

export const callBackgroundBash = (command: string, description = 'Start a background job'): Reply => ({
  tool: 'bash',
  args: { command, description, run_in_background: true },
})

/** The id of the first job of that kind which `text` names. */
export function findJobId(text: string | undefined, kind = 'bash'): string {
  const id = new RegExp(`\\b${kind}-[0-9a-f]+\\b`).exec(text ?? '')?.[0]
  if (!id) throw new Error(`No ${kind} job id in: ${text}`)
  return id
}
