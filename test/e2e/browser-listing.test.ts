import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { ROOT } from '../../demo/driver/dsh-process.ts'
import { lacksChromium } from '../support/browser.ts'
import { useBrowser } from '../support/browser-suite.ts'
import { bootHost, listGenerations } from '../support/hosts.ts'

const LANGUAGES = [
  { language: 'en', locale: 'en-US', menu: 'Plugins' },
  { language: 'zh', locale: 'zh-CN', menu: '插件' },
]
const ICON = `data:image/svg+xml;base64,${readFileSync(join(ROOT, 'icon.svg'), 'base64')}`

// 0.1 has no plugin manager.
describe.skipIf(lacksChromium('the plugin manager') || !listGenerations().includes('0.2')).each(LANGUAGES)(
  "DSH's plugin manager, in $language",
  ({ language, locale, menu }) => {
    const fixture = useBrowser(() => bootHost('0.2'), { locale })

    it('lists the bundle and each row with a title, a description and the icon', async () => {
      const { page } = fixture
      const rows = ['', 'monitor', 'watch', 'timer', 'tmon', 'supervisor', 'webhook'].map(
        (row) => JSON.parse(readFileSync(join(ROOT, 'locale', row, `${language}.json`), 'utf8')).meta,
      )
      await page.getByText(menu, { exact: true }).first().click()
      await page.getByText(rows[0].title, { exact: true }).first().click()
      for (const text of rows.flatMap(Object.values)) await page.getByText(text, { exact: true }).last().waitFor()
      expect(await page.locator(`img[src="${ICON}"]:visible`).count()).toBe(1 + rows.length)
    })
  },
)
