import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { appendFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { afterAll, describe, expect, it, onTestFinished } from 'vitest'
import { lacksChromium, openTab, getSessionRow, waitForText, getTaskRow } from '../support/browser.ts'
import { useBrowser } from '../support/browser-suite.ts'
import { callBackgroundBash, callBash, bootHost, listGenerations, findJobId, waitUntil } from '../support/hosts.ts'
import { serveTmon } from '../support/tmon.ts'

const COMMAND_END = `${'--a-long-option '.repeat(30)}the-end`
const HTML = '<img src=x onerror=document.write(1)>'

describe.skipIf(lacksChromium('the Tasks tab')).each(listGenerations())(
  'the Tasks and tmon tabs on DSH %s',
  (generation) => {
    let tmon
    const fixture = useBrowser(
      async () => bootHost(generation, { env: { TMON_DATA_DIR: (tmon = await serveTmon()).directory } }),
      { permissions: ['clipboard-read', 'clipboard-write'] },
    )
    afterAll(() => tmon.close())

    const getDetail = () => fixture.page.locator('.lr-detail')
    const getOutput = () => fixture.page.getByRole('log', { name: 'Output' })

    /** A session whose job prints whatever the test appends to a file. */
    async function createSessionWithJob(title: string, initialOutput: string) {
      const { dsh, page } = fixture
      const name = `${title.replaceAll(' ', '-')}.txt`
      writeFileSync(join(dsh.workspace, name), initialOutput)
      const chat = await dsh.createSession()
      const [started] = await chat.runTurn(
        title,
        callBackgroundBash(`tail -n +1 -f ${name} # ${COMMAND_END}`, `Tail of ${name}`),
      )
      await openTab(page, title, 'Tasks')
      return {
        chat,
        id: findJobId(started),
        print: (text: string) => appendFileSync(join(dsh.workspace, name), text),
      }
    }

    it('says how to begin when there is no task', async () => {
      await (await fixture.dsh.createSession()).runTurn('Nothing yet')
      await openTab(fixture.page, 'Nothing yet', 'Tasks')
      await waitForText(fixture.page.locator('[data-longrun="tasks"]'), /No tasks yet.*ask the agent/)
      expect(await fixture.page.locator('[data-task]').count()).toBe(0)
    })

    it('lists a failure first, shows the running job, and keeps HTML as text', async () => {
      const { page } = fixture
      const { chat, print } = await createSessionWithJob('Mixed work', `${HTML}\n`)
      await chat.runTurn(
        'More.',
        callBackgroundBash(`echo '${HTML}'; exit 3`, HTML),
        callBackgroundBash('echo 90%; echo [9/10]', 'Almost done'),
      )
      await waitForText(page.locator('[data-task]').first(), /<img src=x.*\ds.*Failed \(exit code 3\)[\d:–]+<img src=x/)
      await waitForText(getTaskRow(page, 'Almost done'), 'Succeeded')
      await waitForText(getOutput(), HTML)
      expect(await page.locator('[data-longrun="tasks"] img').count()).toBe(0)

      await waitForText(getTaskRow(page, 'Tail of'), /Running · silent for \d+s/)
      await waitForText(getDetail().locator('[data-fact="activity"]'), /Idle \(CPU 0%/)
      print(' 10%|#    | 10/100 [00:01<00:09, 10.0it/s]\r 37%|##   | 37/100 [00:03<00:06, 10.0it/s]')
      await getTaskRow(page, 'Tail of').locator('[role="progressbar"][aria-valuenow="37"]').waitFor()
      await waitForText(getOutput(), '37/100')
      expect(await getOutput().textContent()).not.toContain('10/100')
      expect(
        await getDetail().getByRole('img', { name: 'Output over time' }).locator('path').getAttribute('d'),
      ).toMatch(/z.*z/)
    })

    it('works by keyboard, at 800 px', async () => {
      const { page } = fixture
      await page.setViewportSize({ width: 800, height: 700 })
      onTestFinished(() => page.setViewportSize({ width: 1280, height: 860 }))
      await getTaskRow(page, 'Almost done').click()
      await waitForText(getOutput(), '[9/10]')
      expect(await getDetail().getByRole('progressbar').count()).toBe(0)
      await page.getByRole('switch', { name: 'All sessions' }).focus()
      await page.keyboard.press('Tab')
      await page.keyboard.press('Home')
      await waitForText(getDetail(), 'Failed (exit code 3)')
      await page.keyboard.press('ArrowDown')
      await getDetail().getByRole('button', { name: 'Stop' }).waitFor()
      await page.keyboard.press('Tab')
      await page.keyboard.press('Enter')
      await page.getByRole('dialog', { name: 'Stop this job?' }).waitFor()
      await page.keyboard.press('Enter')
      await page.getByRole('dialog').waitFor({ state: 'detached' })
      expect(await getTaskRow(page, 'Tail of').textContent()).toContain('Running')
      await page.keyboard.press('Tab')
      const command = getDetail().getByRole('group', { name: 'Command' })
      expect(await command.evaluate((code) => code === document.activeElement)).toBe(true)
      expect(await command.textContent()).toContain(COMMAND_END)
      expect(
        await command.evaluate((code) => [code.scrollWidth - code.clientWidth, code.scrollHeight - code.clientHeight]),
      ).toEqual([0, 0])
      const hasOverflow = (element: Element) =>
        [...element.querySelectorAll('*')].some(
          (child) => child.checkVisibility() && child.getBoundingClientRect().left > 800,
        )
      expect(await page.locator('.lr-toolbar').evaluate(hasOverflow)).toBe(false)
      expect(await getDetail().evaluate((element) => element.scrollWidth - element.clientWidth)).toBe(0)
    })

    it('follows the end until the user scrolls, and finds and copies', async () => {
      const { page } = fixture
      const lines = Array.from(
        { length: 300 },
        (_, index) => `line ${index}${index % 100 === 7 ? ' Needle' : ''}\n`,
      ).join('')
      const { print } = await createSessionWithJob('Long output', lines)
      const getDistanceFromEnd = () =>
        getOutput().evaluate((log) => log.scrollHeight - log.scrollTop - log.clientHeight)
      await waitForText(getOutput(), 'line 299')
      expect(await getDistanceFromEnd()).toBeLessThan(2)

      await getOutput().hover()
      await page.mouse.wheel(0, -600)
      const follow = page.getByRole('button', { name: 'Follow output' })
      await follow.waitFor()
      print('the newest\n')
      await waitForText(getTaskRow(page, 'Tail of'), 'the newest')
      expect(await getDistanceFromEnd()).toBeGreaterThan(100)
      await follow.click()
      await waitForText(getOutput(), 'the newest')
      expect(await getDistanceFromEnd()).toBeLessThan(2)

      await page.getByRole('textbox', { name: 'Find' }).fill('needle')
      await page.keyboard.press('Enter')
      await waitForText(getDetail().getByRole('status'), '2 / 3')
      const [mark, log] = [
        await getOutput().locator('[data-current="true"]').boundingBox(),
        await getOutput().boundingBox(),
      ]
      expect(mark.y > log.y && mark.y < log.y + log.height).toBe(true)
      await page.getByRole('button', { name: 'Copy output' }).click()
      await page.getByRole('button', { name: 'Copied' }).waitFor()
      expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(`${lines}the newest`)
    })

    it('finds a word that is printed later, copies the current text, and says what was not searched', async () => {
      const { page, dsh } = fixture
      const print = (text: string) => appendFileSync(join(dsh.workspace, 'Long-output.txt'), text)
      await page.getByRole('textbox', { name: 'Find' }).fill('haystack')
      await waitForText(getDetail().getByRole('status'), 'Not found')
      print('a Haystack\n')
      await waitForText(getDetail().getByRole('status'), '1 / 1')
      await page.getByRole('button', { name: 'Copy output' }).click()
      await waitUntil(
        async () => (await page.evaluate(() => navigator.clipboard.readText())).endsWith('a Haystack'),
        'the copy',
      )
      print('filler\n'.repeat(2000))
      await waitForText(getDetail(), /Not found.*302 older lines were not searched/)
    })

    it("keeps the program's colours, and distinguishes a stage from the run", async () => {
      const { page } = fixture
      const { print } = await createSessionWithJob(
        'Coloured output',
        'plain \x1b[1;31mred\x1b[0m \x1b[38;2;1;2;3mtrue\x1b[0m\n',
      )
      const getColor = (word: string) =>
        getOutput()
          .getByText(word, { exact: true })
          .evaluate((span) => getComputedStyle(span).color)
      expect([await getColor('red'), await getColor('true')]).toEqual(['rgb(198, 40, 40)', 'rgb(1, 2, 3)'])
      print('Epoch 3:  80%|########  | 80/100 [40:00<10:00, 30.0s/it]')
      await waitForText(getTaskRow(page, 'Tail of'), 'stage 80%')
      await waitForText(getDetail(), 'left in this stage')
    })

    it("shows a monitor's matches, counts and pauses wakes, and stops tasks after confirming", async () => {
      const { page } = fixture
      const { chat, id, print } = await createSessionWithJob('Watched server', 'up\n')
      await chat.callTool('job_monitor', { job_id: id, description: 'errors', pattern: 'error|fatal' })
      print('error one\n')
      await waitForText(page.locator('.lr-toolbar'), '1 wake')
      await chat.waitForIdle()
      await getTaskRow(page, 'errors').click()
      await waitForText(getDetail(), /Patternerror\|fatalMatches1WatchingTail of/)

      await page.getByRole('switch', { name: 'Pause wakes' }).click()
      await page.getByRole('switch', { name: 'Pause wakes', checked: true }).waitFor()
      const requests = chat.requests.length
      print('fatal two\n')
      await waitForText(page.locator('.lr-warnings'), '1 notice has not reached the agent. Wakes are paused.')
      await page.locator('.lr-warnings summary').click()
      await waitForText(page.locator('.lr-warnings li'), /^errors Matched/)
      await waitForText(getDetail(), 'Not delivered1')
      expect(await getSessionRow(page, 'Watched server').getAttribute('data-job-watch')).toBe('unknown')
      await page.reload()
      await openTab(page, 'Watched server', 'Tasks')
      expect(chat.requests).toHaveLength(requests)
      await page.getByRole('switch', { name: 'Pause wakes', checked: true }).click()
      await chat.waitForMessage(/fatal two/)

      for (const label of [/^errors/, /^Tail of/]) {
        await getTaskRow(page, label).click()
        await getDetail().getByRole('button', { name: 'Stop' }).click()
        await page.getByRole('dialog').getByRole('button', { name: 'Stop' }).click()
        await waitForText(getTaskRow(page, label), 'Cancelled')
      }
    })

    it('shows all sessions on a switch, and leads from a row to its session', async () => {
      const { page } = fixture
      expect(await getTaskRow(page, 'Mixed-work').count()).toBe(0)
      await page.getByRole('switch', { name: 'All sessions' }).click()
      await getTaskRow(page, 'Mixed-work').getByRole('button', { name: 'Open session Mixed work' }).click()
      await getSessionRow(page, 'Mixed work').and(page.locator('[aria-selected="true"]')).waitFor()
      await waitForText(page.locator('[data-selected="true"]'), 'Mixed-work')
      expect(await page.title()).toContain('Mixed work')
    })

    it('quotes the prompt at which a tmon task waits, and shows where its log is damaged', async () => {
      const { page, dsh } = fixture
      const wrapper = spawn('sh', ['-c', 'sh -c "read name"; exit'])
      onTestFinished(() => void wrapper.stdin.end())
      tmon.start({ id: '0123abcd', cmd: 'git push', pid: wrapper.pid, startedAt: Date.now() - 60_000 })
      tmon.write('0123abcd', '{"type":"output","da\n')
      tmon.print('0123abcd', Date.now() - 50_000, ['Username: '])
      await (await dsh.createSession()).runTurn('Push it', callBash('echo "tmon: task 0123abcd started: git push"'))
      await openTab(page, 'Push it', 'Tasks')
      await waitForText(getTaskRow(page, 'git push'), 'Waiting for input')
      await waitForText(getDetail(), /idle at a prompt: Username:.*silent for/)
      await waitForText(getOutput().locator('.lr-gap'), 'Some output was lost here')
      expect(await getSessionRow(page, 'Push it').getAttribute('data-job-watch')).toBe('unknown')
    })

    it("frames tmon's page, keeps it through a slow check, and says how to start tmon when it is down", async () => {
      const { page, browser } = fixture
      const address = `http://127.0.0.1:${tmon.port}/`
      let loads = 0
      await browser.context.route(address, (route) =>
        route.fulfill({ contentType: 'text/html', body: `load ${++loads}` }),
      )
      await page.getByRole('tab', { name: 'Terminal' }).click()
      const view = page.locator('[data-longrun="tmon"]')
      await waitForText(view, address)
      await waitForText(view.frameLocator('iframe').locator('body'), 'load 1')
      await view.getByRole('button', { name: 'Reload' }).click()
      await waitForText(view.frameLocator('iframe').locator('body'), 'load 2')
      await view.getByRole('button', { name: 'Open in browser' }).click()
      await (
        await waitUntil(() => browser.context.pages().find((other) => other.url() === address), 'a new tab')
      ).close()

      const silentServer = createServer(() => {}).listen(0, '127.0.0.1')
      onTestFinished(() => silentServer.close().closeAllConnections())
      await once(silentServer, 'listening')
      writeFileSync(join(tmon.directory, 'port'), String(silentServer.address().port))
      await waitForText(view.getByRole('alert'), 'tmon is not responding')
      expect(await view.frameLocator('iframe').locator('body').textContent()).toBe('load 2')
      expect(await view.textContent()).not.toContain('Install')

      await tmon.close()
      await view.getByRole('button', { name: 'Reload' }).click()
      await waitForText(view, /tmon is not running.*Port.*Reason.{10,}npm install -g @qiu745\/tmon/)
      expect(await view.locator('iframe').count()).toBe(0)
    })
  },
)
