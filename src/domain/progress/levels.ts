/** The loops that enclose the current display, outermost first, and the percentage that they give together. */
import { type Counter, GENERIC_COUNT, LEADING_COUNT } from './counters.ts'
import type { ParsedLine } from './reading.ts'
import type { Totals } from './totals.ts'

const MAX_LEVELS = 4

export interface Level extends Counter {
  readonly isZeroBased: boolean
  /** Work was seen inside it, so `index` is the iteration in progress and not the one that has ended. */
  readonly hasInner: boolean
  readonly hasAdvanced: boolean
  readonly restartCount: number
  /** An outer level has advanced since this one was printed. */
  readonly isStale: boolean
}

export interface Nesting {
  readonly levels: ReadonlyArray<Level>
  /** The index of the first line that belongs to the current iteration of every level. */
  readonly start: number
  readonly isInView: boolean
}

/** Applies the counters among `lines`. Applying the same lines again changes nothing. */
export function updateLevels(known: ReadonlyArray<Level>, lines: ReadonlyArray<ParsedLine>): Nesting {
  const allNames = new Set([...known, ...lines.flatMap(({ counters }) => counters)].map(({ name }) => name))
  const names = [...allNames].filter((name) => name !== GENERIC_COUNT || allNames.size === 1).slice(0, MAX_LEVELS)
  const levels: Array<Level> = []
  let start = 0
  let isInView = false
  let hasOuterAdvanced = false
  for (const name of names) {
    const previous = known.find((level) => level.name === name)
    const named = lines.map((line) => line.counters.find((counter) => counter.name === name))
    const counters = name === GENERIC_COUNT ? selectOuterCounts(named, previous) : named
    const newest = counters.slice(start).findLast(Boolean)
    if (!newest) {
      if (previous) levels.push({ ...previous, isStale: previous.isStale || hasOuterAdvanced })
      continue
    }
    const isOtherIteration = (counter: Counter | undefined) =>
      counter !== undefined && (counter.index !== newest.index || counter.isSummary !== newest.isSummary)
    const end = Math.max(start - 1, counters.findLastIndex(isOtherIteration))
    const inView = counters.filter((counter) => counter !== undefined)
    start = counters.findIndex((counter, index) => index > end && counter !== undefined)
    isInView = true
    hasOuterAdvanced ||= previous?.index !== newest.index
    levels.push(advanceLevel(previous, newest, inView))
  }
  return { levels, start, isInView }
}

/** A much longer count that follows an unfinished count is nested in it, and is no new value of it. */
function selectOuterCounts(counters: ReadonlyArray<Counter | undefined>, previous: Counter | undefined) {
  let outer = previous
  return counters.map((counter) => {
    const isNested = outer?.total && outer.index !== outer.total && (counter?.total ?? 0) >= 2 * outer.total
    return counter && !isNested ? (outer = counter) : undefined
  })
}

function advanceLevel(previous: Level | undefined, newest: Counter, inView: ReadonlyArray<Counter>): Level {
  const { index } = newest
  const history = previous ? [previous] : inView
  const total = newest.total ?? [...history, ...inView].findLast((counter) => counter.total)?.total
  // `Epoch 3/99` names the last index of 100, as `Epoch 0/9` does.
  const isLastIndex = total !== undefined && total > 10 && total % 10 === 9
  return {
    ...newest,
    total,
    isZeroBased: Boolean(previous?.isZeroBased) || isLastIndex || inView.some((counter) => counter.index === 0),
    hasInner: previous?.hasInner ?? false,
    hasAdvanced: Boolean(previous?.hasAdvanced) || history.some((counter) => counter.index < index),
    // A line such as "restoring epoch 7" goes back too, but not to the start.
    restartCount: (previous?.restartCount ?? 0) + Number(history.some((counter) => isRestart(counter.index, index))),
    isStale: false,
  }
}

const isRestart = (previousIndex: number, index: number): boolean =>
  index < previousIndex && index <= Math.max(1, previousIndex / 2)

/** Returns the number of iterations of `level`, if it is known. */
function getIterationCount({ name, index, total, isZeroBased }: Level, totals: Totals): number | undefined {
  const announced = totals[name]
  if (total === undefined) return announced !== undefined && index <= announced ? announced : undefined
  // A loop that counts from zero prints either its count or its last index. Counts tend to be multiples of 5.
  const isLastIndex = isZeroBased && name !== GENERIC_COUNT && (total % 5 === 4 || index === total)
  return isLastIndex || announced === total + 1 ? total + 1 : total
}

export interface Combined {
  /** Changes whenever `percent` is no longer comparable with earlier values. */
  readonly key: string
  readonly percent: number
  readonly isWholeRun: boolean
}

/**
 * Combines the levels, from the innermost outwards, for as long as each has a total.
 * Returns undefined if the innermost has none.
 */
export function combineLevels(
  levels: ReadonlyArray<Level>,
  totals: Totals,
  innerPercent: number | undefined,
): Combined | undefined {
  let combined: Combined | undefined
  let signature = ''
  for (const level of levels.toReversed()) {
    const count = getIterationCount(level, totals)
    if (count === undefined) break
    const { name, index, isZeroBased, hasInner, isSummary, isStale, restartCount } = level
    const completed = isSummary ? index + Number(isZeroBased) : index - Number(hasInner && !isZeroBased)
    const percent = isStale ? 0 : Math.min(100, (100 * completed + (combined?.percent ?? innerPercent ?? 0)) / count)
    signature += `${name} ${count} ${hasInner} ${isZeroBased} `
    combined = { key: signature + restartCount, percent, isWholeRun: level === levels[0] && restartCount === 0 }
  }
  return combined
}

/** For example `Fold 2/5, Epoch 3/10`. */
export const describeLevels = (levels: ReadonlyArray<Level>): string =>
  levels
    .filter(({ isStale }) => !isStale)
    .map(({ name, index, total }) => {
      const isNamed = name !== GENERIC_COUNT && name !== LEADING_COUNT
      const label = isNamed ? `${name.charAt(0).toUpperCase()}${name.slice(1)} ` : ''
      return `${label}${index}${total === undefined ? '' : `/${total}`}`
    })
    .join(', ')
