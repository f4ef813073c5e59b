import type { IncomingMessage } from 'node:http'

export interface Connection {
  /** DSH 0.2. */
  admit?(request: IncomingMessage): { rejection: number } | { peer: { principal?: { kind: string } } }
  /** DSH 0.1.5: 401, 403 or undefined. */
  requestRejection?(request: IncomingMessage): number | undefined
  /** The names given with `--trusted-host`. */
  readonly trustedHosts?: ReadonlyArray<string>
}

const LOGIN_MEMBER = /auth|login|cookie|token|credential|admi[ts]|reject|principal|peer/i
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/

/** The status with which to refuse a request, if it must be refused. */
export function getRejectionStatus(request: IncomingMessage, connection: Connection | undefined): number | undefined {
  if (!connection) return 503
  if (!connection.admit) {
    if (connection.requestRejection) return connection.requestRejection(request)
    return hasNoLogin(connection) && isOwnPage(request, connection.trustedHosts ?? []) ? undefined : 403
  }
  const admission = connection.admit(request)
  if ('rejection' in admission) return admission.rejection
  return (admission.peer.principal?.kind ?? 'owner') === 'owner' ? undefined : 403
}

/** True only for a connection service like 0.1.0's, with no member that suggests authentication. */
function hasNoLogin(connection: Connection): boolean {
  const memberNames = [connection, Object.getPrototypeOf(connection)].flatMap(Object.getOwnPropertyNames)
  return connection.trustedHosts !== undefined && !memberNames.some((name) => LOGIN_MEMBER.test(name))
}

// 0.1.0 has no login. The Host check stops DNS rebinding, and the Origin check stops other sites' pages.
function isOwnPage({ headers }: IncomingMessage, trustedHosts: ReadonlyArray<string>): boolean {
  const target = URL.parse(`http://${headers.host ?? ''}`)
  if (!target || headers['sec-fetch-site'] === 'cross-site') return false
  const isTrusted = trustedHosts.some((name) => [target.host, target.hostname].includes(name.toLowerCase()))
  if (!isTrusted && !LOOPBACK.test(target.hostname)) return false
  return headers.origin === undefined || URL.parse(headers.origin)?.host === target.host
}
