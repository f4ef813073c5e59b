import { describe, expect, it } from 'vitest'
import {
  FILE_QUEUE,
  lacksChromium,
  getMark,
  openSettings,
  openTab,
  getSessionRow,
  setHidden,
  waitForText,
  getTaskRow,
} from '../support/browser.ts'
import { useBrowser } from '../support/browser-suite.ts'
import { writeProgramFiles } from '../support/hang-programs.ts'
import { callBackgroundBash, bootHost, listGenerations, waitUntil } from '../support/hosts.ts'

const HTML = '<img src=x onerror=document.write(1)>'

describe.skipIf(lacksChromium('sidebar marks')).each(listGenerations())(
  'marks and notifications on DSH %s',
  (generation) => {
    const fixture = useBrowser(() =>
      bootHost(generation, { patch: [FILE_QUEUE.patch, { id: 'longrun-supervisor', config: { hangSeconds: 3 } }] }),
    )
    const getIcon = (title: string) => getSessionRow(fixture.page, title).locator('.lr-mark')
    const getIconStyle = (title: string) =>
      getIcon(title).evaluate((element) => {
        const { backgroundColor, maskImage, animationName } = getComputedStyle(element)
        return { backgroundColor, maskImage, animationName }
      })
    const chats = {}

    it('gives each state its own colour and shape, and pulses only without reduced motion', async () => {
      const { page, dsh } = fixture
      await FILE_QUEUE.set(dsh, '1 RUNNING a\n2 RUNNING b\n3 RUNNING c\n4 RUNNING d\n')
      const titles = ['Is running', 'Is done', 'Is unknown', 'Is failed']
      for (const [index, title] of titles.entries()) {
        chats[title] = await dsh.createSession()
        await chats[title].runTurn(title, FILE_QUEUE.watch(`${index + 1}`))
      }
      await FILE_QUEUE.set(dsh, `1 RUNNING ${HTML}\n2 COMPLETED b\n3 BEWILDERED c\n4 FAILED d\n`)
      for (const title of titles) await getMark(page, title, title.slice(3)).waitFor()

      const styles = await Promise.all(titles.map(getIconStyle))
      expect(styles.map(({ backgroundColor }) => backgroundColor)).toEqual([
        'rgb(236, 72, 153)',
        'rgb(34, 197, 94)',
        'rgb(245, 158, 11)',
        'rgb(239, 68, 68)',
      ])
      expect(new Set(styles.map(({ maskImage }) => maskImage)).size).toBe(4)
      expect(styles.map(({ animationName }) => animationName)).toEqual(['lr-pulse', 'none', 'none', 'none'])
      await page.emulateMedia({ reducedMotion: 'reduce' })
      expect((await getIconStyle('Is running')).animationName).toBe('none')
    })

    it('keeps window.__dshJobWatch, and marks rows that are drawn again', async () => {
      const { page } = fixture
      const { stats, state, rescans } = await page.evaluate(async () => {
        const api = window.__dshJobWatch
        return { state: await api.refresh(), stats: api.stats(), rescans: api.rescans() }
      })
      expect(stats).toMatchObject({ resolved: stats.rows, marked: 4 })
      expect(rescans).toBeGreaterThan(0)
      expect(state.sessions[chats['Is failed'].id]).toEqual({
        state: 'failed',
        jobs: [{ jobId: '4', provider: 'hpc', state: 'done', stat: 'FAILED', name: 'd' }],
      })
      await getSessionRow(page, 'workspace').click()
      await getIcon('Is failed').waitFor({ state: 'detached' })
      await getSessionRow(page, 'workspace').click()
      await getMark(page, 'Is failed', 'failed').waitFor()
    })

    it('lists the jobs in the tooltip as text, and says when they are stale', async () => {
      const { page, dsh } = fixture
      await FILE_QUEUE.set(dsh, undefined)
      const stale = /1 \[hpc\] <img src=x.*: No answer.*, stale for \d+s/
      await getSessionRow(page, 'Is running').hover()
      if (generation === '0.2') await waitForText(page.locator('.lr-hover'), stale)
      else
        await waitUntil(
          async () => stale.test(await getSessionRow(page, 'Is running').getAttribute('title')),
          'the tooltip',
        )
      expect(await getSessionRow(page, 'Is running').getAttribute('data-job-watch')).toBe('running')
      expect(await getIcon('Is running').getAttribute('data-mark')).toBe('warning')

      await openTab(page, 'Is running', 'Tasks')
      await waitForText(page.locator('.lr-detail'), /No answer for \d+s.*No such file/)
      expect(await page.locator('img[src="x"]').count()).toBe(0)
    })

    it('refreshes and dismisses a watched job, and clears green when the user speaks', async () => {
      const { page, dsh } = fixture
      FILE_QUEUE.write(dsh, '1 COMPLETED a\n3 RUNNING c\n')
      await page.getByRole('button', { name: 'Refresh', exact: true }).click()
      await waitForText(getTaskRow(page, 'hpc 1'), 'Succeeded')
      await getMark(page, 'Is running', 'done').waitFor()
      await page.getByRole('button', { name: 'Dismiss' }).click()
      await getIcon('Is running').waitFor({ state: 'detached' })

      expect(await getSessionRow(page, 'Is done').getAttribute('data-job-watch')).toBe('done')
      await chats['Is done'].runTurn('Thanks.')
      await getIcon('Is done').waitFor({ state: 'detached' })
      expect(await getSessionRow(page, 'Is done').getAttribute('data-job-watch')).toBeNull()
    })

    it('counts endings in the title of hidden tabs, and notifies once, when allowed', async () => {
      const { page, dsh, browser } = fixture
      const pages = [page, await browser.open()]
      const notified: Array<string> = []
      await browser.context.exposeFunction('recordNotification', (title: string) => notified.push(title))
      for (const tab of pages) {
        await getMark(tab, 'Is unknown', 'running').waitFor()
        await tab.evaluate(() => {
          window.Notification = class extends EventTarget {
            static permission = 'default'
            static requestPermission = async () => (this.permission = 'granted')
            constructor(title: string) {
              super()
              void window.recordNotification(title)
            }
          }
        })
        await setHidden(tab, true)
      }
      const waitForTitleCount = (count: number) =>
        Promise.all(
          pages.map((tab) =>
            waitUntil(async () => {
              await tab.evaluate(() => window.__dshJobWatch.refresh())
              return (await tab.title()).startsWith(`(${count}) `)
            }, `(${count}) in the title`),
          ),
        )

      await chats['Is failed'].runTurn('Seen.')
      await chats['Is done'].runTurn('Try it.', callBackgroundBash('exit 2'), callBackgroundBash('true'))
      await waitForTitleCount(1)
      await openSettings(page, 'Timer & alerts')
      await page.getByRole('switch', { name: 'Desktop notifications' }).click()
      await page.getByRole('switch', { name: 'Desktop notifications', checked: true }).waitFor()
      await page.keyboard.press('Escape')
      await pages[1].evaluate(() => Notification.requestPermission())

      await FILE_QUEUE.set(dsh, '3 COMPLETED c\n')
      await waitForTitleCount(2)
      await waitUntil(() => notified.length > 0, 'a notification')
      await getSessionRow(page, 'Is failed').click()
      await waitUntil(async () => (await page.title()).startsWith('(2) Is failed'), "the count before DSH's new title")
      await setHidden(page, false)
      expect(await page.title()).toMatch(/^Is failed/)
      expect(notified).toEqual(['c: Succeeded'])
      await pages[1].close()
    })

    it('gives an unknown outcome its own icon, and counts a pending job as queued', async () => {
      const { page, dsh } = fixture
      await FILE_QUEUE.set(dsh, '5 RUNNING e\n6 RUNNING f\n7 RUNNING g\n8 PENDING h\n')
      chats.sweep = await dsh.createSession()
      await chats.sweep.runTurn('Has vanished', FILE_QUEUE.watch('5', '6', '7', '8'))
      await openTab(page, 'Has vanished', 'Tasks')
      await waitForText(page.locator('.lr-toolbar'), '4 tasks, 3 running, 1 queued')
      await getTaskRow(page, 'hpc 8').click()
      await page.getByRole('button', { name: 'Refresh', exact: true }).click()
      await waitForText(
        page.locator('.lr-detail').getByRole('status'),
        /Checked at [\d:]{8}\. The next check is at [\d:]{8}/,
      )

      await waitUntil(async () => {
        await FILE_QUEUE.set(dsh, '')
        return (await getMark(page, 'Has vanished', 'done').count()) === 1
      }, 'the jobs to end')
      expect(await getIcon('Has vanished').getAttribute('data-mark')).toBe('unknown')
      expect((await getIconStyle('Has vanished')).backgroundColor).not.toBe('rgb(34, 197, 94)')
    })

    it('dismisses one job on a double-click, keeps focus in the list, and undoes it', async () => {
      const { page } = fixture
      await getTaskRow(page, 'hpc 6').click()
      await page.getByRole('button', { name: 'Dismiss' }).dblclick({ delay: 150 })
      await waitForText(page.locator('.lr-undo'), 'Dismissed f')
      await waitForText(page.locator('.lr-toolbar'), '3 tasks')
      expect(await page.locator('.lr-list button:focus').getAttribute('aria-current')).toBe('true')
      await page.getByRole('button', { name: 'Undo' }).click()
      await waitForText(page.locator('[data-selected="true"]'), 'hpc 6')
      await waitForText(page.locator('.lr-toolbar'), '4 tasks')

      await page.getByRole('button', { name: 'Mark all as seen' }).click()
      await getIcon('Has vanished').waitFor({ state: 'detached' })
    })

    it('marks a hung job amber, and names what it waits on', async () => {
      const { page, dsh } = fixture
      writeProgramFiles(dsh.workspace)
      await (await dsh.createSession()).runTurn('Has hung', callBackgroundBash('python3 deadlock.py', 'Train'))
      await getMark(page, 'Has hung', 'unknown').waitFor()
      await openTab(page, 'Has hung', 'Tasks')
      await waitForText(page.locator('.lr-detail'), /Seems hung.*python3 is waiting for a lock/)
      await getTaskRow(page, 'Train').click()
      await getIcon('Has hung').waitFor({ state: 'detached' })
    })

    it('says in the console when rows cannot be resolved', async () => {
      const { page } = fixture
      const warning = page.waitForEvent('console', (message) => message.text().includes('no row is marked'))
      const stats = await page.evaluate(() => {
        const rows = [...document.querySelectorAll('[role="treeitem"]')]
        const clones = rows.map((row) => row.cloneNode(true))
        for (const [index, row] of rows.entries()) {
          clones[index].removeAttribute('data-row-key')
          row.replaceWith(clones[index])
        }
        return window.__dshJobWatch.stats()
      })
      expect(stats).toMatchObject({ resolved: 0, marked: 0 })
      expect((await warning).type()).toBe('warning')
    })
  },
)
