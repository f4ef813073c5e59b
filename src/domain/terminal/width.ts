import { eastAsianWidth } from 'get-east-asian-width'

/** Combining marks, format characters but the soft hyphen, and the trailing parts of a Hangul syllable. */
const ZERO_WIDTH = /(?!\u00ad)[\p{Mn}\p{Me}\p{Cf}\u1160-\u11ff]/u

/** Width plus one for the first two planes, filled in on first use. */
const widthCache = new Uint8Array(0x20000)

/** How many cells a character takes: 0, 1 or 2. */
export function getWidth(codePoint: number): number {
  const cached = codePoint < widthCache.length ? (widthCache[codePoint] ?? 0) : 0
  return cached > 0 ? cached - 1 : computeWidth(codePoint)
}

function computeWidth(codePoint: number): number {
  const width = ZERO_WIDTH.test(String.fromCodePoint(codePoint)) ? 0 : eastAsianWidth(codePoint)
  if (codePoint < widthCache.length) widthCache[codePoint] = width + 1
  return width
}

/** In a row, where the only control is the one that stands for an empty cell. */
const getCellCount = (codePoint: number): number => (codePoint < 0xa0 ? 1 : getWidth(codePoint))

export interface TextExtent {
  readonly end: number
  readonly width: number
}

/** The longest part of `text` from index `from` that fits in `cells`: where it ends, and its width. */
export function fitText(text: string, from: number, cells: number): TextExtent {
  let end = from
  let width = 0
  while (end < text.length) {
    const codePoint = text.codePointAt(end) ?? 0
    const next = width + getCellCount(codePoint)
    if (next > cells) break
    width = next
    end += codePoint > 0xffff ? 2 : 1
  }
  return { end, width }
}

/** Takes characters off the end of an extent of `text` until it fits in `cells`. */
export function shrinkExtent(text: string, { end, width }: TextExtent, cells: number): TextExtent {
  while (width > cells && end > 0) {
    end -= (text.codePointAt(end - 2) ?? 0) > 0xffff ? 2 : 1
    width -= getCellCount(text.codePointAt(end) ?? 0)
  }
  return { end, width }
}
