import { globSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, describe, expect, it } from 'vitest'
import { lacksChromium, getMark, openTab, waitForText, getTaskRow } from '../support/browser.ts'
import { useBrowser } from '../support/browser-suite.ts'
import { callBash, bootHost, listGenerations } from '../support/hosts.ts'
import { lacksSlurm, startSlurm } from '../support/slurm.ts'
import { createWatchPatch } from '../support/watch-host.ts'

const SUITE = 'the page with real Slurm'
const SCRIPT = `#!/bin/sh
echo '[30/100] loss 0.52'
until [ -e go-on ]; do sleep 0.1; done
echo 'CUDA out of memory' >&2
exit 3
`

describe.skipIf(lacksChromium(SUITE) || lacksSlurm(SUITE))(SUITE, () => {
  let slurm
  beforeAll(async () => {
    slurm = await startSlurm()
    return () => slurm.stop()
  })

  describe.each(listGenerations())('on DSH %s', (generation) => {
    const fixture = useBrowser(() => bootHost(generation, { patch: createWatchPatch(), env: slurm.env }))

    it("turns the row pink after sbatch, shows the job's log, and turns it red when the job fails", async () => {
      const { dsh, page } = fixture
      writeFileSync(join(dsh.workspace, 'train.sh'), SCRIPT)
      const chat = await dsh.createSession()
      await chat.runTurn('Train it', callBash('sbatch train.sh'))
      await getMark(page, 'Train it', 'running').waitFor()
      await openTab(page, 'Train it', 'Tasks')
      const output = page.getByRole('log', { name: 'Output' })
      await waitForText(output, 'loss 0.52')
      await page.locator('.lr-detail [role="progressbar"][aria-valuenow="30"]').waitFor()

      writeFileSync(join(dsh.workspace, 'go-on'), '')
      await getMark(page, 'Train it', 'failed').waitFor()
      await waitForText(getTaskRow(page, 'train.sh'), /Failed \(exit code 3\).*CUDA out of memory/)
      await waitForText(output, 'CUDA out of memory')
      expect((await chat.waitForMessage(/failed/)).newMessages).toContain('CUDA out of memory')
    })

    it("lists a sweep's members, each with its log", async () => {
      const { dsh, page } = fixture
      const script = 'echo "member $SLURM_ARRAY_TASK_ID speaking"; exit $((SLURM_ARRAY_TASK_ID == 2))'
      await (await dsh.createSession()).runTurn('Sweep it', callBash(`sbatch -J sweep --array=1-3 --wrap '${script}'`))
      await getMark(page, 'Sweep it', 'failed').waitFor()
      await openTab(page, 'Sweep it', 'Tasks')
      const members = page.getByRole('list', { name: 'Members' })
      await waitForText(members, /1 failed \(exit code 1\)2/)
      for (const name of ['3', '2']) {
        await members.getByRole('button', { name }).click()
        await waitForText(page.getByRole('log', { name: 'Output' }), new RegExp(`^member ${name} speaking\\s*$`))
      }
    })

    it("loads an ended job's log after a restart, says when it is missing, and marks the time not observed", async () => {
      const { dsh, browser } = fixture
      await (await dsh.createSession()).runTurn('Lost log', callBash(`sbatch -o slurm-lost_log.out --wrap 'echo bye'`))
      await getMark(fixture.page, 'Lost log', 'done').waitFor()
      const chat = await dsh.createSession()
      const script = 'while sleep 0.5; do echo tick; done'
      const [submitted] = await chat.runTurn('Long run', callBash(`sbatch --parsable -J ticker --wrap '${script}'`))
      await openTab(fixture.page, 'Long run', 'Tasks')
      await waitForText(fixture.page.getByRole('log', { name: 'Output' }), 'tick')
      await fixture.page.close()
      await dsh.restart(() => {
        for (const path of globSync(join(dsh.workspace, 'slurm-*_*.out'))) rmSync(path)
      })
      const page = (fixture.page = await browser.open())
      await openTab(page, 'Long run', 'Tasks')
      await waitForText(page.locator('.lr-timeline'), /\d+s not observed/)
      await slurm.run('scancel', /\d+/.exec(submitted)[0])

      await openTab(page, 'Train it', 'Tasks')
      await waitForText(page.getByRole('log', { name: 'Output' }), 'CUDA out of memory')
      await openTab(page, 'Sweep it', 'Tasks')
      await page.getByRole('list', { name: 'Members' }).getByRole('button', { name: '2' }).click()
      await waitForText(page.locator('.lr-no-output'), 'Its log file is missing.')
      await openTab(page, 'Lost log', 'Tasks')
      await waitForText(page.locator('.lr-detail'), /Succeeded.*Its log file is missing/)
    })
  })
})
