import { describe, expect, it } from 'vitest'
import { parseMonitorUrl } from '../../../src/domain/monitor/url.ts'

const ALLOWED_HOSTS = ['Staging.test', 'db.test:5432']

describe('the URL of a monitor', () => {
  it.each([
    ['http://localhost:3000/health', 'http://localhost:3000/health'],
    [' localhost:3000 ', 'http://localhost:3000/'],
    ['HTTP：//０.0.0.0:8000', 'http://127.0.0.1:8000/'],
    ['tcp://LOCALHOST:5432', 'tcp://localhost:5432'],
    ['tcp://[::]:5432', 'tcp://[::1]:5432'],
    ['https://staging.test/', 'https://staging.test/'],
    ['tcp://db.test:5432', 'tcp://db.test:5432'],
  ])('may be %s', (written, expected) => expect(parseMonitorUrl(written, ALLOWED_HOSTS).success.href).toBe(expected))

  it.each([
    ['http://other.test/', 'urlHosts'],
    ['http://127.0.0.1.other.test/', 'urlHosts'],
    ['http://localhost.other.test/', 'urlHosts'],
    ['tcp://db.test:22', 'urlHosts'],
    ['http://localhost@other.test/', 'user name'],
    ['file:///tmp/x', 'is not an http://'],
    ['tcp://localhost', 'needs a port'],
  ])('may not be %s', (written, message) =>
    expect(parseMonitorUrl(written, ALLOWED_HOSTS).failure.message).toContain(message),
  )
})
