/** Totals that a program announces once (`for 10 epochs`, `max_steps=500`, `Found 80 files`). */
import { parseAmount } from './report.ts'
import { ITEM_UNITS, LOOP_UNITS, STEP_NAMES, STEP_UNITS } from './vocabulary.ts'

/** By unit. Synonyms of `step` share one entry. */
export type Totals = Readonly<Record<string, number>>

const UNITS = `${STEP_UNITS}|${LOOP_UNITS}`
export const NUMBER = String.raw`\d{1,3}(?:[,_]\d{3}){1,4}|\d{1,12}(?:\.0)?`
/** Not a clock, a date or a duration. */
export const REAL_NUMBER = String.raw`\d{1,12}(?:\.\d{1,15})?(?:e[+-]?\d{1,2})?(?![\w.:/%-])`
export const END_OF_NUMBER = String.raw`(?![\w%]|[.,:]\d| ?/| of )`
const QUALIFIERS = String.raw`(?:(?:max(?:imum)?|num(?:ber)?|n|total|train(?:ing)?|optimi[sz]ation|of)[ _.-]?){0,4}`

/** Cheap enough to run on every line of a flood. */
export const MAY_ANNOUNCE_TOTAL = new RegExp(
  String.raw`s(?<=(?:${UNITS}|\d (?:${ITEM_UNITS}))s)|max|total|(?:end|final|stop)[ _]?time|\bt_?(?:end|final|stop|lim)|[总共数]`,
  'i',
)
/** A word before it, as in `eval steps: 500`, restricts its meaning, unless the setting is an identifier. */
const AS_SETTING = new RegExp(
  String.raw`(?<![\w-]|[a-z] (?![a-z]+_))(?:--)?(${QUALIFIERS}|max(?:imum)? number of [a-z]+ )(${UNITS})(s?) *[=: ] *(${NUMBER})${END_OF_NUMBER}`,
  'gi',
)
const AS_ITEMS = new RegExp(
  String.raw`\b(?:found|collected|discovered|total(?: of)?:?|[a-z]{3,}ing) (${NUMBER}) (${ITEM_UNITS})s\b`,
  'gi',
)
const AS_PROSE = new RegExp(
  String.raw`(?:^\W*|\b(?:for|of|run(?:ning)?|total:?|perform(?:ing)?) )(${NUMBER})(?: (?:MD|training|total))? (${UNITS})s\b`,
  'gi',
)
const IN_CHINESE =
  /(?:总共?|共|最大|(?=训练轮数))(?:训练|迭代)?(?:([轮步])数)?[ :]*(\d{1,12}) ?(?:个 ?)?([轮步]|epoch|step)?/gi
/** The number is an interval, a part of the run, or work already done. */
const NOT_A_TOTAL =
  /\b(?:every|each|per|after|last|first|warm\w*|patience|improve\w*|stop\w*|took|completed?|finished|done|ran|remaining|left)\b/i
const AS_END_TIME = new RegExp(
  String.raw`(?<![a-z])(?:(?:end|final|stop)[ _]?time|t_?(?:end|final|stop|max|lim))(?: \(\w+\))?[ :=]+(${REAL_NUMBER})`,
  'i',
)

const IS_STEP = new RegExp(`^(?:${STEP_NAMES}|步)$`, 'i')
export const normalizeUnit = (unit: string): string =>
  IS_STEP.test(unit) ? 'step' : ({ 轮: 'epoch', t: 'time' }[unit.toLowerCase()] ?? unit.toLowerCase())

export function parseTotals(line: string): Totals {
  const settings = [...line.matchAll(AS_SETTING)].filter(([, qualifiers, , plural]) => qualifiers || plural)
  const prose = NOT_A_TOTAL.test(line) ? [] : [...line.matchAll(AS_PROSE), ...line.matchAll(AS_ITEMS)]
  const entries = [
    ...settings.map(([, , unit, , digits]) => [unit, digits]),
    ...prose.map(([, digits, unit]) => [unit, digits]),
    ...Array.from(line.matchAll(IN_CHINESE), ([, unitBefore, digits, unitAfter]) => [unitBefore ?? unitAfter, digits]),
    ['time', AS_END_TIME.exec(line)?.[1]],
  ].map(([unit = '', digits = '']) => [normalizeUnit(unit), parseAmount(digits)] as const)
  return Object.fromEntries(entries.filter(([unit, total]) => unit !== '' && total > (unit === 'time' ? 0 : 1)))
}
