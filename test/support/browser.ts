import { execFileSync } from 'node:child_process'
import { rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { type BrowserContextOptions, chromium, type Locator, type Page } from 'playwright-core'
import type { HostFixture } from '../../demo/driver/host-fixture.ts'
import { getPreparedHosts } from './hosts.ts'
import { findProgram, lacksPrograms } from './programs.ts'

/** The client bundle in the tarball that the hosts have installed. */
export const readClientBundle = (): string =>
  execFileSync('tar', ['-xOzf', getPreparedHosts().tarball, 'package/lib/client.cjs'], { encoding: 'utf8' })

export const lacksChromium = (suite: string): boolean => lacksPrograms(suite, ['chromium'], 'chromium fonts-noto-cjk')

const TIMEOUT_MS = 40_000

export type BrowserSession = Awaited<ReturnType<typeof startBrowserSession>>

/** One user's Chromium. `errors` collects what any of its pages logs as an error, or throws. */
export async function startBrowserSession(dsh: HostFixture, options: BrowserContextOptions = {}) {
  // A workspace that appears after the page has loaded starts collapsed, with its sessions hidden.
  await dsh.host.control('workspace', dsh.workspace)
  const browser = await chromium.launch({ executablePath: findProgram('chromium') })
  const context = await browser.newContext({ locale: 'en-US', viewport: { width: 1280, height: 860 }, ...options })
  context.setDefaultTimeout(TIMEOUT_MS)
  const errors: Array<string> = []
  context.on('console', (message) => {
    if (message.type() === 'error') errors.push(`${message.text()} ${message.location().url}`)
  })
  context.on('weberror', (thrown) => errors.push(String(thrown.error().stack)))
  return {
    context,
    errors,
    close: () => browser.close(),
    async open(): Promise<Page> {
      const page = await context.newPage()
      // DSH opens a welcome dialog on the first visit to a new home.
      await page.addLocatorHandler(
        page.getByRole('dialog').getByRole('button', { name: /^(Continue|继续)$/ }),
        (button) => button.click(),
      )
      await page.goto(dsh.host.address)
      return page
    },
  }
}

export const getSessionRow = (page: Page, title: string) => page.getByRole('treeitem').filter({ hasText: title })

export const getMark = (page: Page, title: string, state: string) =>
  getSessionRow(page, title).and(page.locator(`[data-job-watch="${state}"]`))

export async function openTab(page: Page, title: string, tab: string): Promise<void> {
  await getSessionRow(page, title).click()
  await page.getByRole('tab', { name: tab, exact: true }).click()
}

/** Headless Chromium keeps every tab visible, so this tells the page what the browser would. */
export const setHidden = (page: Page, hidden: boolean): Promise<void> =>
  page.evaluate((value) => {
    Object.defineProperty(document, 'hidden', { value, configurable: true })
    document.dispatchEvent(new Event('visibilitychange'))
  }, hidden)

export async function openSettings(page: Page, section: string): Promise<void> {
  const direct = page.getByRole('button', { name: /^(Settings|设置)$/ })
  const menu = page.getByRole('button', { name: /^(Account menu|账号菜单)$/ })
  await direct.or(menu).click()
  const entry = page.getByRole('dialog').getByRole('button', { name: section })
  const menuItem = page.getByRole('menuitem', { name: /Settings|设置/ })
  await entry.or(menuItem).waitFor()
  if (await menuItem.isVisible()) await menuItem.click()
  await entry.click()
}

export const getTaskRow = (page: Page, label: string | RegExp) => page.locator('[data-task]').filter({ hasText: label })

/** Waits until the element's text matches. */
export const waitForText = (locator: Locator, text: string | RegExp, state: 'visible' | 'attached' = 'visible') =>
  locator.filter({ hasText: text }).first().waitFor({ state })

/** Runs of two English words in the text and labels of `locator`. A program's own text, in `code` and logs, is exempt. */
export const findEnglishSentences = (locator: Locator): Promise<Array<string>> =>
  locator.evaluateAll((roots) =>
    roots
      .flatMap((root) => [root, ...root.querySelectorAll('*')])
      .filter((element) => !element.closest('code, pre, [role="log"]'))
      .flatMap((element) => [
        ...['title', 'aria-label', 'placeholder'].map((name) => element.getAttribute(name) ?? ''),
        ...[...element.childNodes].map((node) => (node instanceof Text ? node.data : '')),
      ])
      .filter((text) => /\b[a-z]{2,} [a-z]{2,}\b/i.test(text)),
  )

/** A `job_watch` provider whose listing is a file that the test writes, one `<id> <state> <name>` a line. */
export const FILE_QUEUE = {
  patch: {
    id: 'job-watch',
    config: {
      minPollGapSeconds: 0.01,
      providers: [
        { id: 'hpc', command: 'cat "$HOME/queue"', linePattern: String.raw`^(?<id>\d+) (?<stat>\S+) (?<name>.*)` },
      ],
    },
  },
  /** Without a listing the provider fails, as in an outage. */
  write(dsh: HostFixture, listing: string | undefined): void {
    const path = join(dsh.home, 'queue')
    if (listing === undefined) rmSync(path)
    else writeFileSync(path, listing)
  },
  async set(dsh: HostFixture, listing: string | undefined): Promise<void> {
    FILE_QUEUE.write(dsh, listing)
    await dsh.host.request('/api/job-watch/refresh', {})
  },
  watch: (...jobIds: Array<string>) => ({ tool: 'job_watch', args: { jobIds, provider: 'hpc', wake: false } }),
}
