import * as fc from 'fast-check'
import { expect, it } from 'vitest'
import { createScreen, getScreenLines, writeScreen } from '../../../src/domain/terminal/screen.ts'
import { splitLines } from '../../../src/domain/watch/lister.ts'
import { tmuxScreen } from '../../../src/domain/watch/presets/tmux-screen.ts'

const HEIGHT = 24

/** Follows a model of a pane. `rows` ends with the cursor's row. */
function followPane(historyLimit = 2000) {
  const pane = { rows: [''], isDead: false, cursor: undefined, text: '', hasGap: false, prompt: undefined }
  function capture() {
    const request = { jobId: 'a', pid: 7, cursor: pane.cursor }
    const depth = Number(/depth=(\d+)/.exec(tmuxScreen.buildCommand([request], []))[1])
    const historySize = Math.max(0, pane.rows.length - HEIGHT)
    const padding = Array.from({ length: Math.max(0, HEIGHT - pane.rows.length) }, () => '')
    const rows = [...pane.rows.slice(Math.max(0, historySize - depth)), ...padding]
    if (pane.isDead) rows.splice(-1, 1, 'Pane is dead (status 1, Mon Jan  4 10:00:00 2027)')
    const header = `@7 ${historySize} ${historyLimit} ${HEIGHT} ${pane.rows.at(-1).length} ${Number(pane.isDead)} 0 python`
    const update = tmuxScreen.parse(`${header}\n${rows.map((row) => ` ${row}\n`).join('')}`, request)
    Object.assign(pane, { cursor: update.cursor, text: pane.text + update.text, prompt: update.prompt })
    pane.hasGap ||= update.gapBefore === true
    if (update.needsReread) capture()
  }
  function print(text) {
    const [first, ...rest] = text.split('\n')
    pane.rows.push(pane.rows.pop() + first, ...rest)
    while (pane.rows.length - HEIGHT > historyLimit) pane.rows.splice(0, historyLimit / 10)
  }
  function render() {
    const screen = createScreen()
    return [...writeScreen(screen, { text: pane.text, channel: 'stdout' }), ...getScreenLines(screen)].filter(Boolean)
  }
  return { pane, capture, print, render }
}

const formatLines = (from, count) => Array.from({ length: count }, (_, index) => `step ${from + index}\n`).join('')

it('emits every line once, however much is printed between captures', () => {
  const burst = fc.record({ count: fc.constantFrom(0, 1, 2, 23, 24, 45, 199, 230, 700), isRepeated: fc.boolean() })
  return fc.assert(
    fc.property(fc.array(burst, { minLength: 1, maxLength: 8 }), (bursts) => {
      const { pane, capture, print } = followPane(10_000)
      let expected = ''
      for (const { count, isRepeated } of bursts) {
        const text = isRepeated ? 'retrying\n'.repeat(count) : formatLines(expected.length, count)
        expected += text
        print(text)
        capture()
      }
      expect([pane.text, pane.hasGap]).toEqual([expected, false])
    }),
  )
})

it('renders what the pane shows, when rows of its screen are redrawn', () => {
  const edit = fc.record({
    count: fc.nat(30),
    rowFromEnd: fc.nat(HEIGHT - 1),
    text: fc.constantFrom('10%', '10% done', '进度'),
  })
  return fc.assert(
    fc.property(fc.array(edit, { maxLength: 12 }), (edits) => {
      const { pane, capture, print, render } = followPane()
      for (const [index, { count, rowFromEnd, text }] of edits.entries()) {
        pane.rows[Math.max(0, pane.rows.length - 1 - rowFromEnd)] = text
        print(formatLines(index * 100, count))
        capture()
      }
      expect(render()).toEqual(pane.rows.filter(Boolean))
    }),
  )
})

it('follows the history as tmux trims it, and reports a gap only when lines were lost', () => {
  const { pane, capture, print } = followPane(500)
  for (let from = 0; from < 1500; from += 150) {
    print(formatLines(from, 150))
    capture()
  }
  expect([pane.text, pane.hasGap]).toEqual([formatLines(0, 1500), false])
  print(formatLines(1500, 900))
  capture()
  expect([pane.hasGap, splitLines(pane.text).at(-1)]).toEqual([true, 'step 2399'])
})

it('does not repeat a line below one that is redrawn', () => {
  const { pane, capture, print } = followPane()
  print('10:00\nERROR disk\n')
  capture()
  pane.rows[0] = '10:01'
  capture()
  expect(pane.text.match(/ERROR/g)).toHaveLength(1)
})

it("detects a prompt, and omits tmux's own line in a dead pane", () => {
  const { pane, capture, print, render } = followPane()
  print('Overwrite? [y/N]')
  capture()
  expect(pane.prompt).toBe('Overwrite? [y/N]')
  print(' n\n')
  pane.isDead = true
  capture()
  expect([pane.prompt, render()]).toEqual([undefined, ['Overwrite? [y/N] n']])
})
