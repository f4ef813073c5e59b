import { describe, expect, it } from 'vitest'
import { getRejectionStatus } from '../../src/plugin/host/route-guard.ts'

const request = { headers: { host: '127.0.0.1:3080' } }

describe('the route guard', () => {
  it('admits the own page of a host with no login', () => {
    expect(getRejectionStatus(request, { trustedHosts: [] })).toBeUndefined()
  })

  it('returns the verdict of the host’s own check', () => {
    expect(getRejectionStatus(request, { trustedHosts: [], requestRejection: () => 401 })).toBe(401)
    expect(getRejectionStatus(request, { trustedHosts: [], admit: () => ({ rejection: 401 }) })).toBe(401)
  })

  it('refuses on a host whose login it cannot check', () => {
    class Connection {
      trustedHosts = []
      authenticatedUrl = undefined
    }
    const inherited = Object.create({ verifyLogin: () => false }, { trustedHosts: { value: [] } })
    for (const connection of [new Connection(), inherited, {}])
      expect(getRejectionStatus(request, connection)).toBe(403)
  })
})
