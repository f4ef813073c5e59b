export const DEFAULT_TAIL = 20
export const MAX_TAIL = 200
/** Output this short is returned whole, whichever page is requested. */
export const WHOLE_UP_TO_LINES = 100
/** The most lines that `offset: -1` gives. */
export const MAX_LINES_AT_ONCE = 2000
const ALL_LINES_OFFSET = -1

/** Lines `from` (zero-based) up to `to`. */
export interface Page {
  readonly from: number
  readonly to: number
  readonly page: number
  readonly pageCount: number
  readonly whole: boolean
  readonly truncated: boolean
}

export const clampInteger = (value: number, min: number, max: number): number =>
  Math.min(max, Math.max(min, Math.trunc(value)))

/** Pages count from the end: page 1 is the newest and is full, and the oldest may be short. */
export function planPage(
  totalLines: number,
  request: { readonly tail?: number | undefined; readonly offset?: number | undefined },
): Page | { readonly reason: string } {
  const size = clampInteger(request.tail ?? DEFAULT_TAIL, 0, MAX_TAIL)
  const page = request.offset ?? 1
  const singlePage = { to: totalLines, page: 1, pageCount: 1 }
  if (size === 0) return { ...singlePage, from: totalLines, whole: totalLines === 0, truncated: false }
  if (totalLines <= WHOLE_UP_TO_LINES || page === ALL_LINES_OFFSET) {
    const from = Math.max(0, totalLines - MAX_LINES_AT_ONCE)
    return { ...singlePage, from, whole: from === 0, truncated: from > 0 }
  }
  const pageCount = Math.ceil(totalLines / size)
  if (!Number.isInteger(page) || page < 1 || page > pageCount) {
    return {
      reason: `offset ${page} is not a page. With tail ${size}, use 1 (newest) to ${pageCount} (oldest), or -1 for everything.`,
    }
  }
  const to = totalLines - (page - 1) * size
  return { from: Math.max(0, to - size), to, page, pageCount, whole: pageCount === 1, truncated: false }
}
