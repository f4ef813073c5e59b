// A stand-in for DeepSeek's API on loopback. DSH 0.1 speaks chat completions, and 0.2 the Messages protocol.
import { once } from 'node:events'
import { createServer, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { json } from 'node:stream/consumers'

export interface ModelRequest {
  readonly at: number
  readonly model: string
  readonly system: string
  readonly tools: ReadonlyArray<{ readonly name: string }>
  /** Every user message and tool result in the conversation, in order. */
  readonly inputs: ReadonlyArray<string>
  /** The user messages since the model last spoke, notices among them. */
  readonly newMessages: string
  /** The tool results since the model last spoke. */
  readonly results: ReadonlyArray<string>
}

export type Reply = { readonly text: string } | { readonly tool: string; readonly args?: object }

interface Block {
  readonly type: string
  readonly text?: string
  readonly content?: Content
}
type Content = string | ReadonlyArray<Block> | null | undefined

interface Body {
  readonly model: string
  readonly system?: Content
  readonly tools?: ReadonlyArray<{ readonly name: string; readonly function?: { readonly name: string } }>
  readonly messages: ReadonlyArray<{ readonly role: string; readonly content: Content }>
}

const textOf = (content: Content): string =>
  typeof content === 'string' ? content : (content ?? []).map((block) => block.text ?? '').join('')

function toRequest({ model, system, tools = [], messages }: Body): ModelRequest {
  const parts = messages.flatMap(({ role, content }) =>
    role === 'user' && Array.isArray(content)
      ? content.map((block: Block) =>
          block.type === 'tool_result'
            ? { role: 'tool', text: textOf(block.content) }
            : { role, text: block.text ?? '' },
        )
      : [{ role, text: textOf(content) }],
  )
  const fresh = parts.slice(parts.findLastIndex(({ role }) => role === 'assistant') + 1)
  const texts = (from: typeof parts, ...roles: Array<string>) =>
    from.filter(({ role }) => roles.includes(role)).map(({ text }) => text)
  return {
    at: Date.now(),
    model,
    system: textOf(system) + texts(parts, 'system').join('\n'),
    tools: tools.map((tool) => tool.function ?? tool),
    inputs: texts(parts, 'user', 'tool'),
    newMessages: texts(fresh, 'user').join('\n'),
    results: texts(fresh, 'tool'),
  }
}

function sendChatCompletion(response: ServerResponse, reply: Reply): void {
  const call = 'tool' in reply && { name: reply.tool, arguments: JSON.stringify(reply.args ?? {}) }
  const delta = call
    ? { tool_calls: [{ index: 0, id: `call_${crypto.randomUUID()}`, type: 'function', function: call }] }
    : { role: 'assistant', content: 'text' in reply && reply.text }
  const choices = [{ index: 0, delta, finish_reason: call ? 'tool_calls' : 'stop' }]
  const usage = { prompt_tokens: 1, completion_tokens: 1 }
  response.end(`data: ${JSON.stringify({ choices, usage })}\n\ndata: [DONE]\n\n`)
}

function sendMessage(response: ServerResponse, reply: Reply): void {
  const [block, delta] =
    'tool' in reply
      ? [
          { type: 'tool_use', id: `call_${crypto.randomUUID()}`, name: reply.tool, input: {} },
          { type: 'input_json_delta', partial_json: JSON.stringify(reply.args ?? {}) },
        ]
      : [
          { type: 'text', text: '' },
          { type: 'text_delta', text: reply.text },
        ]
  const events = [
    { type: 'message_start', message: { id: crypto.randomUUID(), usage: { input_tokens: 1, output_tokens: 0 } } },
    { type: 'content_block_start', index: 0, content_block: block },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    {
      type: 'message_delta',
      delta: { stop_reason: 'tool' in reply ? 'tool_use' : 'end_turn' },
      usage: { output_tokens: 1 },
    },
    { type: 'message_stop' },
  ]
  response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''))
}

/** `answer` gets every request of an agent, with the id of its session. */
export async function startScriptedModel(answer: (session: string, request: ModelRequest) => Promise<Reply>) {
  const server = createServer(async (incoming, response) => {
    const path = incoming.url ?? ''
    if (!/\/(chat\/completions|messages)$/.test(path)) return void response.writeHead(404).end()
    const body = (await json(incoming).catch(() => undefined)) as Body | undefined
    if (!body) return void response.writeHead(400).end()
    const request = toRequest(body)
    const session = String(incoming.headers['x-deepseek-harness-session-id'])
    // A request without tools asks for the session's title.
    const title = /"text":"([^"\\]{1,40})/.exec(request.newMessages)?.[1] ?? 'Long-running work'
    const reply = request.tools.length === 0 ? { text: title } : await answer(session, request)
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    if (path.endsWith('/messages')) sendMessage(response, reply)
    else sendChatCompletion(response, reply)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close(): void {
      server.closeAllConnections()
      server.close()
    },
  }
}
