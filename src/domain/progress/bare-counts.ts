/** Counts that are printed without a total, and their pairing with the totals that were announced earlier. */
import { parseAmount } from './report.ts'
import { END_OF_NUMBER, NUMBER, normalizeUnit, REAL_NUMBER, type Totals } from './totals.ts'
import { ITEM_UNITS, STEP_UNITS } from './vocabulary.ts'

export interface BareCount {
  /** A key of `Totals`, or `ROW_INDEX`. */
  readonly unit: string
  readonly value: number
  /** Where a program prints both steps and iterations, the iterations are those within a step. */
  readonly isIteration: boolean
}

export interface TrackedCount extends BareCount {
  /** The count is confirmed at zero. */
  readonly increasesNeeded: number
  /** An announced total that has proved to refer to another count. */
  readonly rejectedTotal?: number
}

/** The unit of a number that opens a row of a table or a list. */
const ROW_INDEX = 'row index'
/** For any count but steps, since it may as well be the size of a batch, a duration or a line number. */
const INCREASES_TO_CONFIRM = 3

const DIGITS = `(?<digits>${NUMBER})${END_OF_NUMBER}`
const PATTERNS = [
  String.raw`(?<![a-z/-]|(?:per|max|best|every|save|log|eval)[ _]|(?:found|saved|reached) at )(?<unit>${STEP_UNITS}|(?<![总大])步)(?: number|数)?[ :=#[(]{0,60}${DIGITS}`,
  String.raw`\b(?!(?:collected|discovered|failed|skipped) )[a-z]{3,}ed:? ${DIGITS} (?<unit>${ITEM_UNITS})s\b`,
  String.raw`\b[a-z]{3,}(?:ing|ed) (?<unit>${ITEM_UNITS}) #?${DIGITS}`,
  String.raw`(?:(?<![\w-]|[a-z] )|sim(?:ulat(?:ion|ed))?[ _])(?<unit>t|time) *[:=] *(?<digits>${REAL_NUMBER})`,
  String.raw`^[^\p{L}\d-]{0,16}(?<digits>\d{1,9})[:\]]?[\s|]`,
].map((source) => new RegExp(source, 'iu'))
const IS_STEP_UNIT = new RegExp(`^(?:${STEP_UNITS})$`)

export const isStepCount = ({ unit }: BareCount): boolean => IS_STEP_UNIT.test(unit)

/** `step 25000`, `processed 200 files`, `time=0.25`, or the index of a row. */
export const parseBareCounts = (line: string): BareCount[] =>
  PATTERNS.flatMap((pattern) => {
    const { unit = ROW_INDEX, digits } = pattern.exec(line)?.groups ?? {}
    if (digits === undefined) return []
    return { unit: normalizeUnit(unit), value: parseAmount(digits), isIteration: /^iter/i.test(unit) }
  })

/** Applies the counts of the newest lines, oldest first. The result has one entry for each unit. */
export function updateBareCounts(
  known: ReadonlyArray<TrackedCount>,
  inView: ReadonlyArray<BareCount>,
  totals: Totals,
): ReadonlyArray<TrackedCount> {
  const hasSteps = inView.some(({ unit, isIteration }) => unit === 'step' && !isIteration)
  const byUnit = Map.groupBy(
    inView.filter(({ isIteration }) => !(hasSteps && isIteration)),
    ({ unit }) => unit,
  )
  const updated = byUnit.values().flatMap((counts) =>
    counts.slice(-1).map((newest) => {
      const { unit, value } = newest
      const previous = known.find((count) => count.unit === unit)
      const isStep = isStepCount(newest)
      // A list of numbered lines is no loop, so only steps may increase within one observation.
      const earlier = (previous ?? (isStep ? counts[0] : undefined) ?? newest).value
      const needed = previous?.increasesNeeded ?? (isStep ? 1 : INCREASES_TO_CONFIRM)
      const total = getTotal(newest, totals)
      const isOtherCount = total !== undefined && (value > total || (!isStep && value < earlier))
      const increasesNeeded = Math.max(0, needed - Number(value > earlier))
      return { ...newest, increasesNeeded, rejectedTotal: isOtherCount ? total : previous?.rejectedTotal }
    }),
  )
  return [...updated, ...known.filter(({ unit }) => !byUnit.has(unit))]
}

/** Returns the announced total that `count` refers to. A row's index has one only if no other could be meant. */
export function getTotal({ unit }: BareCount, totals: Totals): number | undefined {
  if (unit !== ROW_INDEX) return totals[unit]
  const [only = '', ...others] = Object.keys(totals)
  return others.length === 0 && (only === 'test' || IS_STEP_UNIT.test(only)) ? totals[only] : undefined
}
