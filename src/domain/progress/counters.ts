/** The counters of outer loops: `Epoch 3/10`, `Stage 2`, or a count that heads a bar. */
import type { Fraction } from './tokens.ts'

export interface Counter {
  /** `epoch`, `stage` and so on, or one of the two constants below. */
  readonly name: string
  readonly index: number
  readonly total?: number
  /** Printed with its results, so that this iteration has ended. */
  readonly isSummary?: boolean
}

/** A count that precedes a display with a count of its own, as in `3/10 ... 38%|███ | 30/80`. */
export const LEADING_COUNT = 'leading count'
/** Any other count of work. Only its behaviour can show that it is an outer loop. */
export const GENERIC_COUNT = 'generic count'

const NAMES = 'epoch|ep|stage|phase|pass|fold|round|trial'
const NAME_BEFORE = new RegExp(String.raw`(?:(?<![a-z])(${NAMES})s?|(轮)次?|(阶段))[ :=]*[[(]? *$`, 'i')
const NAME_AFTER = /^ ?(?:个?(?:(轮)|(阶段))|(epoch)s?\b(?! *[:=]))/i
/** `[3/10][50/100]`. */
const BRACKETED_COUNT_AFTER = /^\]\[ *\d+\/\d/
const BARE_COUNTER = new RegExp(
  String.raw`(?<![\w/-]|(?:per|best|max|last) )(${NAMES})(?:\(\w+\))?[ :=#[]{1,6}(\d{1,6})(?![\w%]|[.,:]\d| ?/| (?:out )?of )|第 ?(\d{1,6}) ?(轮)(?! ?[,/(] ?共)`,
  'gi',
)

const normalizeName = (name: string): string =>
  ({ ep: 'epoch', 轮: 'epoch', 阶段: 'stage' })[name.toLowerCase()] ?? name.toLowerCase()

/** Returns the name of the loop that `fraction` counts, if the adjacent word gives one. */
export function getCounterName({ before, after, isCount }: Fraction): string | undefined {
  if (isCount && /\[ *$/.test(before) && BRACKETED_COUNT_AFTER.test(after) && !NAME_BEFORE.test(before))
    return LEADING_COUNT
  const match = NAME_BEFORE.exec(before) ?? NAME_AFTER.exec(after)
  const name = match?.slice(1).find(Boolean)
  return isCount && name ? normalizeName(name) : undefined
}

/** Returns the named counters of `line`, in the order of their positions. */
export function findCounters(line: string, fractions: ReadonlyArray<Fraction>): Array<Counter> {
  const withTotal = fractions.flatMap((fraction) => {
    const name = getCounterName(fraction)
    return name ? [[fraction.before.length, { name, index: fraction.done, total: fraction.total }] as const] : []
  })
  // A record of metrics, as in `{loss: 0.4, epoch: 1}`, is often printed beside a bar that covers the whole run.
  const bare = Array.from(line.includes('{') ? [] : line.matchAll(BARE_COUNTER), (match) => {
    const [, name = match[4] ?? '', digits = match[3]] = match
    return [match.index, { name: normalizeName(name), index: Number(digits) }] as const
  })
  return [...withTotal, ...bare].sort(([a], [b]) => a - b).map(([, counter]) => counter)
}
