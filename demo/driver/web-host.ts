import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { type LaunchOptions, launchDsh, getWorkspacePath } from './dsh-process.ts'
import { waitUntil } from './wait-until.ts'

export type WebHost = Awaited<ReturnType<typeof startWebHost>>

/** Boots the web profile of either generation on a free port. */
export async function startWebHost(launch: LaunchOptions) {
  const secret = crypto.randomUUID()
  const patch = join(launch.home, 'remote-control.patch.yml')
  const plugin = pathToFileURL(join(import.meta.dirname, 'remote-control.ts')).href
  writeFileSync(patch, JSON.stringify([{ insert: [{ id: 'remote-control', name: plugin }] }]))
  const repair = `--require ${JSON.stringify(join(import.meta.dirname, 'wheel-repair.cts'))}`
  const NODE_OPTIONS = [launch.env?.NODE_OPTIONS, launch.executable.length === 1 && repair].filter(Boolean).join(' ')
  const env = { ...launch.env, NODE_OPTIONS, REMOTE_CONTROL_SECRET: secret }
  const dsh = launchDsh({ ...launch, env }, ['--profile', 'web', '--patch', patch, '--no-open', '--port', '0'])

  const whileAlive = <T>(check: () => T | undefined | Promise<T>, what: string) =>
    waitUntil<T>(() => {
      if (dsh.child.exitCode !== null) throw new Error(`DSH exited with ${dsh.child.exitCode}:\n${dsh.output()}`)
      return check()
    }, what)

  /** On 0.2 this holds the token that logs a browser in. */
  const address = await whileAlive(() => /http:\/\/127\.0\.0\.1:\d+\S*(?=\s)/.exec(dsh.output())?.[0], 'the address')
  const { origin } = new URL(address)
  const login = await fetch(address, { redirect: 'manual' })
  const cookie = login.headers
    .getSetCookie()
    .map((line) => line.split(';')[0])
    .join('; ')
  const hasLogin = cookie !== ''

  /** A request as DSH's own page would make it. */
  const request = (path: string, body?: unknown, method = body === undefined ? 'GET' : 'POST'): Promise<Response> =>
    fetch(origin + path, {
      method,
      headers: { cookie, 'content-type': 'application/json' },
      body: body === undefined ? undefined : JSON.stringify(body),
    })

  async function control<T>(action: string, argument?: string): Promise<T> {
    const { value, error } = await (await request('/remote-control', { secret, action, argument })).json()
    if (error) throw new Error(`${action}: ${error}`)
    return value
  }

  async function rpc<T>(method: string, payload: object): Promise<T> {
    const response = await request(`/api/${method}`, {
      type: 'client-request',
      rpcId: crypto.randomUUID(),
      method,
      payload,
    })
    if (!response.ok) throw new Error(`${method}: HTTP ${response.status} ${await response.text()}`)
    const { result } = await response.json()
    if (!result.ok) throw new Error(`${method}: ${JSON.stringify(result.error)}`)
    return result.value
  }

  const sessionRpc = <T>(method: string, fields: object): Promise<T> =>
    hasLogin ? rpc(`session/${method}`, { args: { request: fields } }) : rpc(`session.${method}`, fields)

  await whileAlive(
    () =>
      control('ready').then(
        () => true,
        () => false,
      ),
    'the end of the boot',
  )
  return {
    ...dsh,
    address,
    origin,
    cookie,
    request,
    control,
    rpc,
    async createSession(options: { readonly agentPreset?: string } = {}): Promise<string> {
      const workspaceId = await control<string>('workspace', getWorkspacePath(launch.home))
      return (await sessionRpc<{ sessionId: string }>('create', { workspaceId, ...options })).sessionId
    },
    prompt: (sessionId: string, text: string) =>
      sessionRpc('prompt', {
        sessionId,
        mode: 'queue',
        content: [{ type: 'text', text }],
        ...(hasLogin && { requestId: crypto.randomUUID() }),
      }),
    cancel: (sessionId: string) => sessionRpc('cancel', { sessionId }),
    async command(agentId: string, line: string): Promise<{ kind: string; text: string }> {
      const args = { agentId, line, [hasLogin ? 'submittedAttachments' : 'images']: [] }
      return (await rpc<{ result: { kind: string; text: string } }>('commands/execute', { args })).result
    },
  }
}
