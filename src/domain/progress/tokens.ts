/** The numbers in a line that may express progress, each with the text on either side. */

export interface NumericToken {
  readonly percent: number
  readonly before: string
  readonly after: string
}

export interface Fraction extends NumericToken {
  readonly done: number
  readonly total: number
  /** A count of items, as opposed to a size or a time. */
  readonly isCount: boolean
  /** Padded like a month and a day. */
  readonly mayBeDate: boolean
}

const MAX_TOKENS_PER_LINE = 12

const PERCENT = /(?<![\w%+/]|\d[.,]|(?:^|[\s(])-)(\d{1,3}(?:[.,]\d+)?)(?:\/100)? ?(?:%|percent)(?![\w%])/g
/** `percent=45`, or the share `progress=0.45`. */
const PERCENT_FIELD =
  /(?<=(?<![a-z])(?:percent(?:age)?|pct)(?:[ _]?(?:done|completed?))? ?[:=] ?)(\d{1,3}(?:\.\d+)?)(?![\w.]| ?[%/])|(?<=\bprogress ?[:=] ?)(0\.\d{2,})(?![\w.]| ?[%/(])/gi

const AMOUNT = String.raw`(\d{1,3}(?:,\d{3}){1,4}|\d{1,15}(?:\.\d{1,6})?)(?: ?([kKMGT]i?B|B|[kKMGT])\b)?`
/** `3/10`, `3 of 10` and `3 轮，共 10`. */
const OUT_OF = String.raw`(?: ?/ {0,6}| (?:out )?of (?:about |~|(?:max|total)\w{0,6}:? )?| ?\p{Script=Han}{0,3} ?[,/(] ?共 ?)`
/** `(120 + 8) / 200`: items done, and items in progress. */
const IN_FLIGHT = String.raw`(?: \+ \d{1,6}\))?`
/** Nothing that would make it part of a path, a date, an address or a version may touch either end. */
const FRACTION = new RegExp(
  String.raw`(?<![\w/\\,-]|\w\.|\d:)${AMOUNT}${IN_FLIGHT}${OUT_OF}${AMOUNT}(?!(?![a-z]{4})\w|[/\\%-]|[.,:]\d|\.\w)`,
  'gu',
)

const splitAround = (line: string, match: RegExpExecArray) => ({
  before: line.slice(0, match.index),
  after: line.slice(match.index + match[0].length),
})

export function findPercentages(line: string): NumericToken[] {
  return [PERCENT, PERCENT_FIELD]
    .flatMap((pattern) => line.matchAll(pattern).take(MAX_TOKENS_PER_LINE).toArray())
    .map((match) => ({
      percent: match[1] ? Number(match[1].replace(',', '.')) : 100 * Number(match[2]),
      ...splitAround(line, match),
    }))
    .filter(({ percent }) => percent <= 100)
}

/** `03/12 09:14:10` near the start of a line. */
const DATE_AND_TIME = /(?<![\d/])[01]\d\/[0-3]\d(?= \d\d:\d\d:\d\d)/

export function findFractions(line: string): Fraction[] {
  const dateIndex = line.slice(0, 40).search(DATE_AND_TIME)
  return Array.from(line.matchAll(FRACTION).take(MAX_TOKENS_PER_LINE), (match) => {
    const [, doneText = '', doneUnit, totalText = '', totalUnit] = match
    const done = parseSize(doneText, doneUnit ?? totalUnit)
    const total = parseSize(totalText, totalUnit)
    const isCount = !doneUnit && !totalUnit && !`${doneText}${totalText}`.includes('.')
    const mayBeDate = /^0[1-9]$/.test(doneText) && total <= 31
    return { percent: (100 * done) / total, done, total, isCount, mayBeDate, ...splitAround(line, match) }
  })
    .concat(findLabelledFraction(line), findTimeFraction(line))
    .filter(({ done, total, before }) => total > 1 && done <= total && before.length !== dateIndex)
}

const INTEGER = String.raw`(\d{1,3}(?:,\d{3}){1,4}|\d{1,15})(?![\w%/]|[.:]\d| ?[%/])`
/** Matches `label: 30` and `label_items=30`, or `30 label` in a list. */
const createFieldPattern = (label: string) =>
  new RegExp(
    String.raw`(?<![a-z])(?:${label})(?:[ _]?[a-z]{2,12}s)? ?(?:[:=] *| )${INTEGER}|(?<=^|\s)${INTEGER} (?:${label})(?=[,;]|$)`,
    'i',
  )
const DONE_FIELD = createFieldPattern('completed?|done|processed|finished|current|已完成|已处理')
const TOTAL_FIELD = createFieldPattern('total|总数|总计')
const REMAINING_FIELD = createFieldPattern('remaining|left|todo|剩余')

/** `total: 80, done: 30` or `done=30 remaining=50`. */
function findLabelledFraction(line: string): Fraction[] {
  const match = DONE_FIELD.exec(line)
  if (!match) return []
  const parseField = (field: RegExpExecArray | null) => parseSize(field?.[1] ?? field?.[2] ?? 'NaN')
  const done = parseField(match)
  const total = parseField(TOTAL_FIELD.exec(line)) || done + parseField(REMAINING_FIELD.exec(line))
  const digitsIndex = match.index + match[0].search(/\d/)
  const [before, after] = [line.slice(0, digitsIndex), line.slice(digitsIndex).replace(/^[\d,]+/, '')]
  return [{ percent: (100 * done) / total, done, total, isCount: true, mayBeDate: false, before, after }]
}

const TIME = String.raw`(\d{1,3}(?::\d\d){1,2}(?:\.\d{1,3})?|\d{1,9}(?:\.\d{1,9})? ?(?:[fpnm]?s|h|days))`
const TIME_FRACTION = new RegExp(String.raw`(?<![\w.:/])${TIME}(?: ?/ ?| of )${TIME}(?![\w/:])`)

/** `3.2 ns / 10 ns` or `01:20/05:00`: a position in simulated time, or in a recording. */
function findTimeFraction(line: string): Fraction[] {
  const match = TIME_FRACTION.exec(line)
  const [, doneText = '', totalText = ''] = match ?? []
  const getUnit = (text: string) => text.replace(/[^a-z]/g, '')
  if (!match || getUnit(doneText) !== getUnit(totalText)) return []
  const parseTime = (text: string) => text.split(':').reduce((sum, part) => 60 * sum + Number.parseFloat(part), 0)
  const [done, total] = [parseTime(doneText), parseTime(totalText)]
  return [{ percent: (100 * done) / total, done, total, isCount: false, mayBeDate: false, ...splitAround(line, match) }]
}

function parseSize(digits: string, unit = 'B'): number {
  const power = 'BKMGT'.indexOf(unit.charAt(0).toUpperCase())
  return Number(digits.replaceAll(',', '')) * (unit.includes('i') ? 1024 : 1000) ** power
}

/** Equal within rounding. */
export const isSamePercent = (a: NumericToken, b: NumericToken): boolean => Math.abs(a.percent - b.percent) <= 1

/** A loop counter has this property, and a gauge rarely does. */
export function hasConstantIncrement(values: ReadonlyArray<number>): boolean {
  const steps = values.slice(1).map((value, index) => value - (values[index] ?? 0))
  return Math.min(...steps) > 0 && Math.max(...steps) - Math.min(...steps) < 1e-9
}
