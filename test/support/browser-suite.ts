import type { BrowserContextOptions, Page } from 'playwright-core'
import { afterAll, afterEach, beforeAll, expect } from 'vitest'
import type { HostFixture } from '../../demo/driver/host-fixture.ts'
import { startBrowserSession, type BrowserSession } from './browser.ts'

/** Gives a file's tests one host and one page on it. Any console error fails the test that caused it. */
export function useBrowser(boot: () => Promise<HostFixture>, options?: BrowserContextOptions) {
  const fixture = {} as { dsh: HostFixture; browser: BrowserSession; page: Page }
  beforeAll(async () => {
    fixture.dsh = await boot()
    fixture.browser = await startBrowserSession(fixture.dsh, options)
    fixture.page = await fixture.browser.open()
  })
  afterEach(() => expect(fixture.browser.errors.splice(0)).toEqual([]))
  afterAll(async () => {
    await fixture.browser?.close()
    await fixture.dsh?.close()
  })
  return fixture
}
