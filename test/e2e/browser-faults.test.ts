import { gzipSync } from 'node:zlib'
import { describe, expect, it } from 'vitest'
import { ACTION_PATH, FEED_PATH } from '../../src/domain/ui/protocol.ts'
import {
  lacksChromium,
  openSettings,
  openTab,
  readClientBundle,
  getSessionRow,
  waitForText,
  getTaskRow,
} from '../support/browser.ts'
import { useBrowser } from '../support/browser-suite.ts'
import { callBackgroundBash, bootHost, listGenerations, writePatch } from '../support/hosts.ts'

const FEED = `**${FEED_PATH}*`
const DISABLED_ROWS = ['longrun-monitor', 'job-watch', 'longrun-timer', 'longrun-tmon'].map((id) => ({
  id,
  disabled: true,
}))

it('has a client bundle of at most 40 kB gzipped, with no Effect in it', () => {
  const bundle = readClientBundle()
  expect(gzipSync(bundle).length).toBeLessThanOrEqual(40_000)
  expect(bundle).not.toContain('effect/')
})

describe.skipIf(lacksChromium('faults in the page')).each(listGenerations())('the page on DSH %s', (generation) => {
  const fixture = useBrowser(() => bootHost(generation, { patch: DISABLED_ROWS }))
  const getTasksTab = () => fixture.page.locator('[data-longrun="tasks"]')

  it('goes on with every feature row disabled', async () => {
    const { page, dsh } = fixture
    await (await dsh.createSession()).runTurn('Plain job', callBackgroundBash('echo hello; sleep 300'))
    await openTab(page, 'Plain job', 'Tasks')
    await waitForText(page.getByRole('log', { name: 'Output' }), 'hello')
    expect(await page.getByRole('tab', { name: 'Terminal' }).count()).toBe(0)
    await openSettings(page, 'Timer & alerts')
    await waitForText(page.locator('[data-longrun="settings"]'), /The timer is off.*Desktop notifications/)
    await page.keyboard.press('Escape')
  })

  it('refuses a foreign page and a malformed action', async () => {
    const { origin, cookie, request } = fixture.dsh.host
    const headers = { cookie, origin: 'http://elsewhere.example' }
    expect((await fetch(origin + FEED_PATH, { headers })).status).toBe(403)
    expect((await fetch(origin + ACTION_PATH, { method: 'POST', headers, body: '{}' })).status).toBe(403)
    const malformed = await request(ACTION_PATH, { action: 'stop' })
    expect([malformed.status, (await malformed.json()).error]).toEqual([400, expect.stringContaining('task')])
  })

  it("follows rows that are enabled later, and shows a provider's error", async () => {
    writePatch(fixture.dsh.home, [{ id: 'job-watch', config: { providers: [{ id: 'broken', command: 'true' }] } }])
    await fixture.page.getByRole('tab', { name: 'Terminal' }).waitFor()
    await waitForText(getTasksTab(), /broken.*linePattern/)
    expect(await getTaskRow(fixture.page, 'hello').count()).toBe(1)
  })

  it('keeps the last state while the feed fails, and recovers', async () => {
    const { page } = fixture
    await page.route(FEED, (route) => route.fulfill({ body: 'not JSON' }))
    await waitForText(getTasksTab(), 'DSH is not answering')
    expect(await getTaskRow(page, 'hello').count()).toBe(1)
    await page.unroute(FEED)
    await page.getByText('DSH is not answering').waitFor({ state: 'detached' })
  })

  it('leaves DSH usable when a part of ours throws, at the start or while drawing', async () => {
    const { browser } = fixture
    const page = await browser.context.newPage()
    await page.addInitScript(() => {
      Object.defineProperty(window, '__dshJobWatch', {
        set() {
          throw new Error('a fault at the start')
        },
      })
    })
    const changed = [{ type: 'alert', value: { key: 'k', message: { not: 'text' } } }]
    await page.route(FEED, (route) =>
      route.fulfill({ json: { cursor: 'x', reset: true, changed, removed: [], now: 1 } }),
    )
    await page.goto(fixture.dsh.host.address)
    await openTab(page, 'Plain job', 'Tasks')
    await page.getByRole('tab', { name: 'Chat' }).click()
    await page.getByText('Noted.').waitFor()
    expect(await getSessionRow(page, 'Plain job').isVisible()).toBe(true)
    await page.close()
    expect(browser.errors.splice(0).join('\n')).toMatch(/sidebar marks could not start[^]*React/)
  })
})
