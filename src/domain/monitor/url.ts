/** Which URLs a monitor may probe, and how a probe's result reads. */
import * as Result from 'effect/Result'
import { AccessError, ValidationError } from '../shared/errors.ts'
import { quoteText } from '../shared/format.ts'

const PROTOCOLS = ['http:', 'https:', 'tcp:']
const LOOPBACK_HOST = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/
/** Servers print the address that they bind to. A client reaches them on loopback. */
const WILDCARD_HOSTS: Readonly<Record<string, string>> = { '0.0.0.0': '127.0.0.1', '[::]': '[::1]' }
const FIRST_SERVER_ERROR = 500

export interface ProbeResult {
  readonly state: 'up' | 'down'
  readonly status?: number | undefined
  /** Why there was no answer: an error code such as `ECONNREFUSED`, and never text from the server. */
  readonly errorCode?: string | undefined
}

/** A 404 or a redirect shows that the server is there. */
export const classifyStatus = (status: number): ProbeResult => ({
  state: status < FIRST_SERVER_ERROR ? 'up' : 'down',
  status,
})

export function describeProbeResult({ state, status, errorCode }: ProbeResult): string {
  const detail = status === undefined ? errorCode : `status ${status}`
  return detail === undefined ? state : `${state} (${detail})`
}

/** `allowedHosts` holds `host` or `host:port`. */
export function parseMonitorUrl(
  written: string,
  allowedHosts: ReadonlyArray<string>,
): Result.Result<URL, ValidationError | AccessError> {
  const text = written.normalize('NFKC').trim()
  const url = URL.parse(text.includes('://') ? text : `http://${text}`)
  const reject = (reason: string) => Result.fail(new ValidationError(`url ${quoteText(written, 200)} ${reason}.`))
  if (!url || !PROTOCOLS.includes(url.protocol)) return reject('is not an http://, https:// or tcp:// URL')
  if (url.username !== '' || url.password !== '')
    return Result.fail(new ValidationError('url must not contain a user name or password.'))
  if (url.protocol === 'tcp:' && url.port === '') return reject('needs a port, as in tcp://127.0.0.1:5432')
  // The host of a tcp: URL is not normalized by the parser.
  const normalized = URL.parse(`http://${url.hostname}`)?.hostname
  if (normalized === undefined) return reject('has no valid host')
  url.hostname = Object.hasOwn(WILDCARD_HOSTS, normalized) ? WILDCARD_HOSTS[normalized]! : normalized
  const names = [url.hostname, `${url.hostname}:${url.port || (url.protocol === 'https:' ? 443 : 80)}`]
  if (LOOPBACK_HOST.test(url.hostname) || allowedHosts.some((host) => names.includes(host.trim().toLowerCase()))) {
    return Result.succeed(url)
  }
  return Result.fail(
    new AccessError(
      `url names ${url.hostname}, which is not loopback. The user can add it to urlHosts in the config of longrun-monitor.`,
    ),
  )
}
