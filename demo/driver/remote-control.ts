// A DSH plugin that the driver patches in. It offers what the two generations' public APIs spell differently or lack.
import type { IncomingMessage, ServerResponse } from 'node:http'
import { json } from 'node:stream/consumers'
import type { Context } from '@deepseek-ai/cordis'
import { gauges } from './gauges.ts'

export interface LoggedEvent {
  readonly type: string
  readonly time: number
  readonly data: { readonly source?: { readonly kind: string }; readonly [field: string]: unknown }
}

export const inject = ['webServer', 'agents', 'workspaceRegistry']

export function apply(ctx: Context): void {
  const logs = new Map<string, Array<LoggedEvent>>()
  const on = ctx.on.bind(ctx) as (name: string, listener: unknown) => void
  on('session/event', ({ header }: { header: { id: string } }, event: LoggedEvent) => {
    if (!logs.has(header.id)) logs.set(header.id, [])
    if (/^(turn|user)\//.test(event.type)) logs.get(header.id)!.push(event)
  })

  const actions: Record<string, (argument: string) => unknown> = {
    ready: () => ctx.get('loader').await(),
    events: (session) => logs.get(session) ?? [],
    status: (session) => ctx.get('agents').get(session)?.status ?? 'unloaded',
    workspace: async (path) => (await ctx.get('workspaceRegistry').create(path)).id,
    archive: (session) => ctx.get('workspaceRegistry').archiveSession(session, { stopActivity: true }),
    tools: () =>
      ctx
        .get('tools')
        .schemas()
        .map(({ name }: { name: string }) => name),
    ...gauges,
  }

  async function handler(request: IncomingMessage, response: ServerResponse): Promise<void> {
    try {
      const { secret, action, argument } = (await json(request)) as Record<'secret' | 'action' | 'argument', string>
      if (secret !== process.env.REMOTE_CONTROL_SECRET) throw new Error('wrong secret')
      response.end(JSON.stringify({ value: await actions[action]!(argument) }))
    } catch (error) {
      response.end(JSON.stringify({ error: String(error) }))
    }
  }
  ctx.effect(() => ctx.get('webServer').register({ kind: 'exact', path: '/remote-control', handler }))
}
