import { once } from 'node:events'
import { mkdirSync, readFileSync, rmSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { describe, expect, it, onTestFinished } from 'vitest'
import { findEnglishSentences, lacksChromium, openSettings, openTab, waitForText } from '../support/browser.ts'
import { useBrowser } from '../support/browser-suite.ts'
import { bootHost, listGenerations, waitUntil, writePatch } from '../support/hosts.ts'

describe.skipIf(lacksChromium('cards and settings')).each(listGenerations())(
  'cards and settings on DSH %s',
  (generation) => {
    const fixture = useBrowser(() => bootHost(generation), { locale: 'zh-CN', colorScheme: 'dark' })
    const getSettingsPath = () => join(fixture.dsh.home, 'storages/dsh-time-watchdog.json')
    const getSection = () => fixture.page.locator('[data-longrun="settings"]')
    const getField = (name: string) => getSection().getByRole('textbox', { name })
    const clickButton = (name: string) => getSection().getByRole('button', { name, exact: true }).click()

    it('previews and saves templates and switches, reloads, and restores defaults', async () => {
      await openSettings(fixture.page, '计时与收尾提醒')
      const original = await getField('到期前').inputValue()
      expect(original).toContain('还剩 &t4&')
      await getField('到期前').fill('还有 &t4&')
      await waitForText(getSection().locator('[data-template="before"] small'), '还有 10m')
      await clickButton('保存')
      await waitForText(getSection().getByRole('status'), '已保存')
      expect(JSON.parse(readFileSync(getSettingsPath(), 'utf8')).templates).toEqual({ before: '还有 &t4&' })

      await getField('到期前').fill('')
      await waitForText(getSection(), '不会发送')
      await clickButton('重新加载')
      await waitForText(getSection().locator('[data-template="before"] small'), '还有 10m')
      await clickButton('恢复默认')
      expect(await getField('到期前').inputValue()).toBe(original)
      await clickButton('保存')
      await waitForText(getSection().getByRole('status'), '已保存')
      expect(JSON.parse(readFileSync(getSettingsPath(), 'utf8')).templates).toEqual({})
    })

    it('keeps an edit when the dialog is closed, and fits 390 px', async () => {
      const { page } = fixture
      await getField('到期时').fill('')
      await page.keyboard.press('Escape')
      await getSection().waitFor({ state: 'detached' })
      await openSettings(page, '计时与收尾提醒')
      await waitForText(getSection().getByRole('status'), '有未保存的修改')
      expect(await getField('到期时').inputValue()).toBe('')
      await clickButton('重新加载')
      await waitUntil(async () => (await getField('到期时').inputValue()) !== '', 'the saved template')

      await page.setViewportSize({ width: 390, height: 800 })
      onTestFinished(() => page.setViewportSize({ width: 1280, height: 860 }))
      const [width, scrollWidth] = await getSection().evaluate((section) => [section.clientWidth, section.scrollWidth])
      expect(width).toBeGreaterThan(280)
      expect(scrollWidth).toBe(width)
      expect(await findEnglishSentences(getSection())).toEqual([])
    })

    it('sends a test to the webhook, shows its failure, and never shows its URL', async () => {
      const bodies: Array<string> = []
      let status = 200
      const server = createServer(async (request, response) => {
        bodies.push(await text(request))
        response.writeHead(status).end()
      }).listen(0, '127.0.0.1')
      onTestFinished(() => void server.close())
      await once(server, 'listening')
      const url = `http://127.0.0.1:${server.address().port}/secret-token`
      writePatch(fixture.dsh.home, [{ id: 'longrun-webhook', config: { webhook: url } }])
      const webhook = getSection().locator('[data-setting="webhook"]')
      await clickButton('发送测试')
      await waitForText(webhook.getByRole('status'), '测试消息已送达')
      expect(bodies).toHaveLength(1)
      status = 403
      await clickButton('发送测试')
      await waitForText(webhook.getByRole('alert'), '未送达（HTTP 403）')
      expect(await fixture.page.content()).not.toContain('secret-token')
    })

    it('says that a save failed, and keeps the edits for the next try', async () => {
      rmSync(getSettingsPath())
      mkdirSync(getSettingsPath())
      await getField('开始时').fill('<b>预算</b> &t2&')
      await getSection().getByRole('switch', { name: '在卡片上显示提醒内容' }).click()
      await clickButton('保存')
      await waitForText(getSection().getByRole('alert'), /保存失败.*dsh-time-watchdog\.json/)
      // The browser itself logs any failed request.
      expect(fixture.browser.errors.splice(0)).toEqual([expect.stringContaining('500')])

      rmSync(getSettingsPath(), { recursive: true })
      await clickButton('保存')
      await waitForText(getSection().getByRole('status'), '已保存')
      expect(JSON.parse(readFileSync(getSettingsPath(), 'utf8'))).toMatchObject({
        toastDetail: true,
        templates: { start: '<b>预算</b> &t2&' },
      })
      await fixture.page.keyboard.press('Escape')
    })

    it("shows the cards and the time left during a long wait, by the host's clock", async () => {
      const { page, dsh } = fixture
      await page.evaluate(() => {
        const realNow = Date.now.bind(Date)
        Date.now = () => realNow() + 3 * 3_600_000
      })
      const chat = await dsh.createSession()
      await chat.runTurn('限时任务')
      await openTab(page, '限时任务', '任务')
      await dsh.host.command(chat.id, '/clock 3s')
      await dsh.host.command(chat.id, '/set-time 1m 7s 0')
      const toolbar = page.locator('.lr-toolbar')
      await waitForText(toolbar, '预算 7秒，从下一条消息开始')

      const waiting = Promise.withResolvers()
      chat.pendingSteps.push(() => waiting.promise)
      await dsh.host.prompt(chat.id, '开始吧')
      await waitForText(page.locator('[data-card="sent"]'), '<b>预算</b> 7s')
      await waitForText(toolbar, /预算 7秒，还剩 \d秒/)
      await waitForText(page.locator('[data-card="elapsed"]'), /已运行 \d+秒第 2 轮/)
      await waitForText(page.locator('[data-card="deadline"]'), '7秒的预算已用完')
      await waitForText(toolbar, '已超时')
      await page.locator('[data-card="sent"]').waitFor({ state: 'detached' })

      waiting.resolve({ tool: 'clock_elapsed' })
      await chat.waitForMessage(/预算已在 \d+s 前用完/)
      await chat.waitForIdle()
      await page.reload()
      await openTab(page, '限时任务', '任务')
      await waitForText(toolbar, '已唤醒')
      expect(await page.locator('[data-card]:not([data-card^="reply"]), .lr-budget').count()).toBe(0)
    })

    it('shows every card of /clock 5, and promises no reminder when its template is empty', async () => {
      const { page, dsh } = fixture
      await dsh.host.request('/dsh-time-watchdog/api/config', { templates: { firstOverdue: '' } }, 'PUT')
      const chat = await dsh.createSession()
      await chat.runTurn('每五秒')
      await openTab(page, '每五秒', '任务')
      await dsh.host.command(chat.id, '/clock 5')
      await dsh.host.command(chat.id, '/set-time 1m 7s 0')
      await page.locator('[data-card="reply-success"]').waitFor()
      const reply = Promise.withResolvers()
      chat.pendingSteps.push(() => reply.promise)
      await dsh.host.prompt(chat.id, '开始吧')
      await waitForText(page.locator('[data-card="deadline"]'), /7秒的预算已用完本轮不会被打断。$/)
      const shownSeconds = new Set<number>()
      await waitUntil(
        async () => {
          for (const card of await page.locator('[data-card="elapsed"]').allTextContents())
            shownSeconds.add(Number(/(\d+)秒/.exec(card)[1]))
          return shownSeconds.size === 4
        },
        'four cards',
        60_000,
      )
      // A skipped card would leave two intervals between its neighbours.
      const times = [...shownSeconds]
      expect(Math.max(...times.slice(1).map((seconds, index) => seconds - times[index]))).toBeLessThan(10)
      reply.resolve({ text: '好了' })
      await chat.waitForIdle()
    })

    it('shows the reply to a command in a new session as a card', async () => {
      const { page } = fixture
      await page
        .getByRole('button', { name: /^新建?会话$/ })
        .last()
        .click()
      await page.getByRole('tab', { name: '任务' }).waitFor({ state: 'detached' })
      await page.getByRole('textbox').last().click()
      await page.keyboard.type('/set-time abc', { delay: 30 })
      await page.keyboard.press('Enter')
      const card = page.locator('[data-card="reply-error"]')
      await waitForText(card, /abc.*\p{Script=Han}|\p{Script=Han}.*abc/u)
      expect(await card.textContent()).not.toMatch(/\bt\d\b/)
    })
  },
)
