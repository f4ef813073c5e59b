// oxlint-disable-next-line import/default -- Node loads the CommonJS build, which has no named exports.
import unicode11 from '@xterm/addon-unicode11'
import xterm from '@xterm/headless'
import type { Size } from '../../src/domain/terminal/grid.ts'
import { createScreen, getScreenLines, writeScreen } from '../../src/domain/terminal/screen.ts'

export const TMON_SIZE: Size = { columns: 120, rows: 30 }

/** Scrollback, then screen. */
export function renderWithScreen(chunks: ReadonlyArray<string>, size?: Size): string[] {
  const screen = createScreen(size)
  const lines: string[] = []
  for (const text of chunks) {
    const finished = writeScreen(screen, { text, channel: 'stdout' })
    if (screen.erasedScrollback) lines.length = 0
    for (const line of finished) lines.push(line)
  }
  return lines.concat(getScreenLines(screen))
}

/** The same from @xterm/headless, with no cut. */
export async function renderWithXterm(
  chunks: ReadonlyArray<string>,
  { columns, rows }: Size,
  { convertEol = false, knowsEmoji = true, scrollback = 2000 } = {},
): Promise<string[]> {
  const terminal = new xterm.Terminal({
    cols: columns,
    rows,
    scrollback,
    allowProposedApi: true,
    logLevel: 'off',
    convertEol,
  })
  if (knowsEmoji) {
    terminal.loadAddon(new unicode11.Unicode11Addon())
    terminal.unicode.activeVersion = '11'
  }
  for (const chunk of chunks) terminal.write(chunk)
  await new Promise<void>((resolve) => terminal.write('', resolve))
  const { normal, active } = terminal.buffer
  const lines: string[] = []
  for (let y = 0; y < normal.baseY + rows; y++) {
    const row = y < normal.baseY ? normal.getLine(y) : active.getLine(active.baseY + y - normal.baseY)
    lines.push((row?.isWrapped ? (lines.pop() ?? '') : '') + row?.translateToString(true))
  }
  terminal.dispose()
  return lines.map((line) => line.trimEnd()).filter(Boolean)
}
