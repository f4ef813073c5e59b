import { formatCount, truncateText } from '../shared/format.ts'
import { getByteLength } from '../shared/text.ts'
import type { Quoted } from './notice.ts'

export const QUOTE_MARK = '| '
export const MAX_QUOTED_LINE_CHARS = 1000
const CUT_MARK_BYTES = 32
const MIN_LINE_CHARS = 16

/** One line, without the tags by which DSH and the model identify the speaker. */
export const sanitizeLine = (text: string, maxChars: number): string =>
  truncateText(text, maxChars).replace(/<(?=\/?system|[|｜])/gi, '‹')

const isCutMark = (item: Quoted) => typeof item !== 'string' && 'leftOut' in item

function formatItem(item: Quoted): string {
  if (typeof item === 'string') return QUOTE_MARK + sanitizeLine(item, MAX_QUOTED_LINE_CHARS)
  if (isCutMark(item)) return `[${formatCount(item.leftOut, 'line')} left out]`
  return `[${formatCount(item.repeats, 'repeat')}, the latest:]\n${formatItem(item.latest)}`
}

const countLines = (item: Quoted): number =>
  typeof item === 'string' ? 1 : isCutMark(item) ? item.leftOut : item.repeats

const getSize = (item: Quoted) => getByteLength(formatItem(item)) + 1

export const formatQuotation = (items: ReadonlyArray<Quoted>): Array<string> => items.map(formatItem)

/** Keeps the first and the last lines, since the first is often the cause and the last the current state. */
export function truncateQuotation(items: ReadonlyArray<Quoted>, maxBytes: number): ReadonlyArray<Quoted> {
  let totalBytes = 0
  if (maxBytes === Infinity || items.every((item) => (totalBytes += getSize(item)) <= maxBytes)) return items
  let remainingBytes = maxBytes - CUT_MARK_BYTES
  const maxItemBytes = remainingBytes / 2
  // Short enough that the first and the last both fit, at three bytes a character.
  const maxLineChars = Math.max(MIN_LINE_CHARS, Math.floor((maxItemBytes - CUT_MARK_BYTES) / 3))
  const shortenItem = (item: Quoted): Quoted => {
    if (getSize(item) <= maxItemBytes || isCutMark(item)) return item
    return typeof item === 'string'
      ? truncateText(item, maxLineChars)
      : { ...item, latest: truncateText(item.latest, maxLineChars) }
  }
  const head: Array<Quoted> = []
  const tail: Array<Quoted> = []
  while (head.length + tail.length < items.length) {
    const isHead = head.length <= tail.length
    const item = shortenItem(items[isHead ? head.length : items.length - 1 - tail.length]!)
    remainingBytes -= getSize(item)
    if (remainingBytes < 0) break
    if (isHead) head.push(item)
    else tail.unshift(item)
  }
  if (head.length + tail.length === items.length) return [...head, ...tail]
  // An earlier cut that borders this one merges with it.
  while (head.length > 0 && isCutMark(head.at(-1)!)) head.pop()
  while (tail.length > 0 && isCutMark(tail[0]!)) tail.shift()
  const leftOut = items.slice(head.length, items.length - tail.length).reduce((sum, item) => sum + countLines(item), 0)
  return [...head, { leftOut }, ...tail]
}
