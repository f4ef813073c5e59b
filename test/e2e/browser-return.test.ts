import { appendFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import {
  findEnglishSentences,
  getMark,
  getSessionRow,
  getTaskRow,
  lacksChromium,
  setHidden,
  waitForText,
} from '../support/browser.ts'
import { useBrowser } from '../support/browser-suite.ts'
import { bootHost, callBackgroundBash, callBash, findJobId, listGenerations, waitUntil } from '../support/hosts.ts'

const HTML = '<img src=x onerror=document.write(1)>'
const FAILING_BUILD = `echo 'error: undefined symbol main'; echo 'see build.log'; exit 2`

// The page is Chinese, so that each view is also checked for English text.
describe.skipIf(lacksChromium('coming back')).each(listGenerations())('coming back on DSH %s', (generation) => {
  const fixture = useBrowser(() => bootHost(generation), { locale: 'zh-CN' })
  const chats = {}
  const appendLog = (text: string) => appendFileSync(join(fixture.dsh.workspace, 'app.log'), text)
  const getNoticeCard = (text: string) => fixture.page.locator('[data-longrun="notice"]').filter({ hasText: text })
  const getDetail = () => fixture.page.locator('.lr-detail')

  async function openOverview() {
    await fixture.page.getByRole('button', { name: '全部任务' }).click()
    return fixture.page.locator('[data-longrun="overview"]')
  }

  it('marks a failed job red and a fired monitor amber', async () => {
    const { page, dsh } = fixture
    chats.build = await dsh.createSession()
    await chats.build.runTurn('构建项目', callBackgroundBash(FAILING_BUILD, '编译'), callBackgroundBash('true', '清理'))
    writeFileSync(join(dsh.workspace, 'app.log'), '')
    chats.server = await dsh.createSession()
    const [started] = await chats.server.runTurn('运行服务', callBackgroundBash('tail -f app.log', '开发服务器'))
    await chats.server.callTool('job_monitor', {
      job_id: findJobId(started),
      description: '服务报错',
      pattern: 'ERROR',
    })
    appendLog(`ERROR ${HTML}\n`)
    await getMark(page, '构建项目', 'failed').waitFor()
    await getMark(page, '运行服务', 'unknown').waitFor()
  })

  it('shows in the chat why the agent woke, and titles our tool calls', async () => {
    const { page } = fixture
    await chats.server.waitForMessage(/ERROR/)
    await getSessionRow(page, '运行服务').click()
    await waitForText(getNoticeCard('服务报错').locator('.lr-card-head'), /服务报错出现匹配/)
    expect(await getNoticeCard('服务报错').locator('pre:visible').textContent()).toBe(`ERROR ${HTML}\n`)
    expect(await page.locator('img[src="x"], [data-turn-trigger]').count()).toBe(0)
    expect(await findEnglishSentences(getNoticeCard('服务报错').locator('.lr-card-head'))).toEqual([])
    // DSH 0.2 folds a finished turn's calls.
    await waitForText(page.locator('[data-tool="job_monitor"]'), '监视服务报错', 'attached')
  })

  it('shows a notice that joined a running turn, and links it to its task', async () => {
    const { page } = fixture
    const countTurns = await chats.server.countTurns()
    await chats.server.runTurn('再看看', async () => {
      // The user's message has cleared the first mark.
      await getMark(page, '运行服务', 'unknown').waitFor({ state: 'detached' })
      appendLog('ERROR disk-full\n')
      await getMark(page, '运行服务', 'unknown').waitFor()
      return callBash('true')
    })
    await chats.server.waitForMessage(/disk-full/)
    expect(await chats.server.countTurns()).toBe(countTurns + 1)
    await getNoticeCard('disk-full').getByRole('button', { name: '服务报错' }).click()
    await waitForText(getDetail().getByRole('heading'), '服务报错')
    await getSessionRow(page, '运行服务').locator('.lr-mark').waitFor({ state: 'detached' })

    await getDetail().getByRole('button', { name: '开发服务器' }).click()
    await waitForText(getDetail().getByRole('heading'), '开发服务器')
    expect(await findEnglishSentences(page.locator('[data-longrun="tasks"]'))).toEqual([])
  })

  it('shows the mark of a session that is folded away', async () => {
    const { page, dsh } = fixture
    for (let index = 0; index < 6; index++) await (await dsh.createSession()).runTurn(`会话 ${index}`)
    await getSessionRow(page, '会话 5').click()
    await page.reload()
    await page.locator('[role="tree"] button[aria-expanded="false"][data-mark="failed"] > .lr-mark').waitFor()
    expect(await getSessionRow(page, '构建项目').count()).toBe(0)
    await getSessionRow(page, 'workspace').click()
    await getSessionRow(page, 'workspace').locator('.lr-mark[data-mark="failed"]').waitFor()
    await getSessionRow(page, 'workspace').click()
    await getSessionRow(page, 'workspace').locator('.lr-mark').waitFor({ state: 'detached' })
  })

  it('keeps an unseen failure across a restart, in the title and at the top of the overview', async () => {
    const { dsh, browser } = fixture
    await dsh.host.command(chats.build.id, '/set-time 20m')
    await fixture.page.close()
    await dsh.restart()
    const page = (fixture.page = await browser.open())
    await page.locator('.lr-overview-icon [data-mark="failed"]').waitFor()
    await setHidden(page, true)
    await waitUntil(async () => /^\([1-9]\) /.test(await page.title()), 'a count in the title')
    await setHidden(page, false)

    const overview = await openOverview()
    await waitForText(
      overview.locator('[data-task]').filter({ has: page.locator('[data-status="failed"]') }),
      /编译未读.*失败（退出码 2）\d\d:\d\d–\d\d:\d\derror: undefined symbol main/,
    )
    const names = await overview.locator('.lr-row-label').allTextContents()
    expect(names.indexOf('编译')).toBeLessThan(names.indexOf('清理'))
    expect(await findEnglishSentences(overview)).toEqual([])
  })

  it('leads from the overview to the session with the task selected and its budget kept, and clears its mark', async () => {
    const { page } = fixture
    await getTaskRow(page, '编译').getByRole('button', { name: '打开会话 构建项目' }).click()
    const tab = page.locator('[data-longrun="tasks"]')
    await waitForText(tab.locator('[data-selected="true"]'), '编译')
    await waitForText(tab.getByRole('log'), 'see build.log')
    await waitForText(tab.locator('.lr-budget'), '预算 20分钟')
    await tab.locator('.lr-unseen').waitFor({ state: 'detached' })
    await getMark(page, '构建项目', 'failed').waitFor({ state: 'detached' })
  })

  it.runIf(generation === '0.2')('explains an archived session in place of its link', async () => {
    const { page, dsh } = fixture
    await getSessionRow(page, '会话 5').click()
    await dsh.host.control('archive', chats.build.id)
    await openOverview()
    await waitForText(getTaskRow(page, '编译'), '“构建项目”已归档')
    expect(await getTaskRow(page, '编译').getByRole('button').count()).toBe(1)
  })
})
