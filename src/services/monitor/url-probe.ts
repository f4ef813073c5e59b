import { connect } from 'node:net'
import * as Context from 'effect/Context'
import * as Effect from 'effect/Effect'
import { classifyStatus, type ProbeResult } from '../../domain/monitor/url.ts'
import { Fetch } from '../platform/fetch.ts'

const PROBE_TIMEOUT_MS = 5000

/** Sends no credentials, follows no redirect and reads no body. */
const probeHttp = (url: URL): Effect.Effect<ProbeResult> =>
  Fetch.use((fetch) =>
    Effect.promise(async (signal) => {
      try {
        const response = await fetch(url, { redirect: 'manual', signal })
        await response.body?.cancel()
        return classifyStatus(response.status)
      } catch (error) {
        return toFailure((error as Error).cause)
      }
    }),
  )

const probeTcp = (url: URL): Effect.Effect<ProbeResult> =>
  Effect.callback((resume, signal) => {
    const socket = connect({ host: url.hostname.replace(/^\[|\]$/g, ''), port: Number(url.port), signal })
    socket.on('error', (error) => resume(Effect.succeed(toFailure(error))))
    socket.on('connect', () => {
      socket.destroy()
      resume(Effect.succeed({ state: 'up' }))
    })
  })

/** Only the code is kept, since a message may quote the server. */
function toFailure(error: unknown): ProbeResult {
  const { code, message } = (error ?? {}) as { code?: unknown; message?: unknown }
  if (message === 'bad port') return { state: 'down', errorCode: BLOCKED_PORT }
  return { state: 'down', errorCode: typeof code === 'string' ? code : 'no valid response' }
}

/** Fetch refuses some ports, such as 6000, without connecting. */
export const BLOCKED_PORT = 'blocked port'

/** Makes one request or connection. Like Effect's Clock, it has a live default that a Layer can replace. */
export const UrlProbe = Context.Reference<(url: URL) => Effect.Effect<ProbeResult>>('longrun/UrlProbe', {
  defaultValue: () => (url) =>
    Effect.timeoutOrElse(url.protocol === 'tcp:' ? probeTcp(url) : probeHttp(url), {
      duration: PROBE_TIMEOUT_MS,
      orElse: () => Effect.succeed<ProbeResult>({ state: 'down', errorCode: `no answer in ${PROBE_TIMEOUT_MS} ms` }),
    }),
})
