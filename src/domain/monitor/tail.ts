import type { OutputChunk } from '../shared/chunk.ts'
import { createScreen, getScreenLines, writeScreen } from '../terminal/screen.ts'

const TAIL_CHARS = 8192
const TAIL_CHUNKS = 256
const TAIL_LINES = 10

/** Keeps the newest raw output. It is rendered only if an ending needs it. */
export function extendTail(tail: Array<OutputChunk>, chunks: ReadonlyArray<OutputChunk>): void {
  for (const chunk of chunks) tail.push(chunk)
  let first = tail.length
  for (let size = 0; first > 0 && size < TAIL_CHARS && tail.length - first < TAIL_CHUNKS;)
    size += tail[--first]!.text.length
  if (first > 0) tail.splice(0, first)
}

export function getLastLines(tail: ReadonlyArray<OutputChunk>): Array<string> {
  const screen = createScreen()
  const lines = tail.flatMap((chunk) => writeScreen(screen, { ...chunk, text: chunk.text.slice(-TAIL_CHARS) }))
  return [...lines, ...getScreenLines(screen)].slice(-TAIL_LINES)
}
