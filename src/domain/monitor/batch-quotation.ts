/** Fits a batch into its byte limit. Context is dropped before matching lines, and repeats before new lines. */
import type { Quoted } from '../notice/notice.ts'
import { formatQuotation, truncateQuotation } from '../notice/quotation.ts'
import { getByteLength } from '../shared/text.ts'
import { formatLine, type MatchEvent, quoteEvent } from './event.ts'

export const MAX_EVENTS_AT_EACH_END = 100
/** Context lines at each end of an event, from the default down to none. */
const CONTEXT_LEVELS = [undefined, 3, 0]
/** The share of the bytes that new events leave for variants and repeats. */
const REPEAT_SHARE = 0.25

export interface QuotedEvent {
  readonly sequence: number
  readonly member: string | undefined
  readonly matchCount: number
  /** One for each of `CONTEXT_LEVELS`, or only one if it has no context. */
  readonly quotations: ReadonlyArray<ReadonlyArray<Quoted>>
}

export interface RepeatCount {
  readonly repeats: number
  readonly latest: string
}

export function quoteAtEachLevel(event: MatchEvent, maxBytes: number): QuotedEvent['quotations'] {
  if (event.lines.length === 1) return [[formatLine(event.lines[0]!, event.member)]]
  return CONTEXT_LEVELS.map((lineCount, level) => {
    const quoted = quoteEvent(event, lineCount)
    // A level that is too large must stay so, since truncation could remove the matching line.
    return level === CONTEXT_LEVELS.length - 1 || quoted.length > 2 * MAX_EVENTS_AT_EACH_END
      ? truncateQuotation(quoted, maxBytes)
      : quoted
  })
}

interface BatchContents {
  readonly newEvents: ReadonlyArray<QuotedEvent>
  readonly variants: ReadonlyArray<QuotedEvent>
  readonly repeats: ReadonlyArray<RepeatCount>
  /** Matching lines that were dropped from the middle of each list. */
  readonly omitted: { readonly newEvents: number; readonly variants: number }
}

const measureBytes = (quoted: ReadonlyArray<Quoted>): number => getByteLength(formatQuotation(quoted).join('\n')) + 1
const getQuotation = ({ quotations }: QuotedEvent, level: number) => quotations[level] ?? quotations.at(-1)!

export function quoteBatch({ newEvents, variants, repeats, omitted }: BatchContents, maxBytes: number) {
  const events = [...newEvents, ...variants].sort((a, b) => a.sequence - b.sequence)
  const counts = repeats.map(({ repeats, latest }) => ({ repeats, latest }))
  const members = [...new Set(events.flatMap(({ member }) => member ?? []))]
  if (omitted.newEvents + omitted.variants === 0) {
    const quoted = [...events.flatMap((event) => getQuotation(event, 0)), ...counts]
    if (measureBytes(quoted) <= maxBytes) return { quoted: quoted as ReadonlyArray<Quoted>, members }
  }
  const hasOthers = variants.length + counts.length + omitted.variants > 0
  const first = fitEvents(newEvents, omitted.newEvents, [], hasOthers ? maxBytes * (1 - REPEAT_SHARE) : maxBytes)
  const rest = fitEvents(variants, omitted.variants, counts, maxBytes - measureBytes(first))
  return { quoted: [...first, ...rest], members }
}

/** The first event is often the root cause, so it keeps its context longest. */
function fitEvents(
  events: ReadonlyArray<QuotedEvent>,
  omittedCount: number,
  counts: ReadonlyArray<Quoted>,
  maxBytes: number,
) {
  const hasContext = events.some(({ quotations }) => quotations.length > 1)
  let quoted: Array<Quoted> = []
  for (const [firstLevel, level] of [
    [0, 0],
    [0, 1],
    [0, 2],
    [1, 2],
    [2, 2],
  ] as const) {
    const parts = events.map((event, index) => getQuotation(event, index === 0 ? firstLevel : level))
    if (omittedCount > 0) parts.splice(MAX_EVENTS_AT_EACH_END, 0, [{ leftOut: omittedCount }])
    quoted = [...parts.flat(), ...counts]
    if (!hasContext || measureBytes(quoted) <= maxBytes) break
    if (level === 2 && measureBytes(parts[0] ?? []) <= maxBytes / 3) break
  }
  return truncateQuotation(quoted, maxBytes)
}

/** The headline names the members, so the lines need not if they all have the same one. */
export function omitSharedMember({ quoted, members }: ReturnType<typeof quoteBatch>): ReadonlyArray<Quoted> {
  const prefix = `[${members[0]}] `
  const isShared = members.length === 1 && quoted.every((item) => typeof item !== 'string' || item.startsWith(prefix))
  return isShared ? quoted.map((item) => (typeof item === 'string' ? item.slice(prefix.length) : item)) : quoted
}
