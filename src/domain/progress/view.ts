/** Selects the current display among the readings of the newest lines. */
import type { Reading } from './reading.ts'
import { isMarkedEta } from './times.ts'
import { hasConstantIncrement } from './tokens.ts'

const MAX_CANDIDATES = 6
const MIN_EVEN_FRAMES = 4
const INCREASES_TO_CONFIRM = { words: 2, layout: 2, position: 5, none: 5 }
const INCREASES_AFTER_DECREASE = 5
/** A candidate that decreases from below this is a gauge, and not work that started again. */
const NEARLY_DONE_PERCENT = 80

/** Concurrent workers report their counts out of order, by up to this much. */
export const MAX_REORDERING_PERCENT = 10

/** One entry per line. */
type Readings = ReadonlyArray<Reading | undefined>

export interface CandidateState {
  readonly key: string
  readonly percent: number
  /** The candidate is confirmed at zero. */
  readonly increasesNeeded: number
}

export interface Selection {
  /** The newest display that needs no confirmation, combined with the bars stacked above it. */
  readonly display?: Reading
  /** `display` includes an outer bar or is labelled as overall, so it needs no counter to complete it. */
  readonly isOutermost: boolean
  /** `display` has reached 100%, and other output has followed it. */
  readonly isSuperseded: boolean
  /** The frames of each candidate, oldest first. The candidate that was printed last is the first. */
  readonly candidateFrames: ReadonlyArray<ReadonlyArray<Reading>>
}

/** Only lines from `start` on can hold the current display, unless it is labelled as overall. */
export function selectDisplay(readings: Readings, start: number): Selection {
  const isFinal = (reading: Reading | undefined, index: number) =>
    reading?.percent === 100 && index < readings.length - 1
  const overall = readings.findLast((reading) => reading?.isOverall && reading.kind !== 'candidate')
  if (overall && overall.percent < 100) {
    return { display: overall, isOutermost: true, isSuperseded: false, candidateFrames: [] }
  }
  const lastIndex = readings.findLastIndex((reading) => reading && reading.kind !== 'candidate')
  // Of two figures on consecutive lines, the one with an ETA is the main one.
  const [previous, last] = [readings[lastIndex - 1], readings[lastIndex]]
  const isDetail =
    previous?.kind === 'counter' && previous.key === last?.key && isMarkedEta(previous.eta) && !isMarkedEta(last.eta)
  const newestIndex = lastIndex - Number(isDetail)
  const newest = newestIndex >= start ? readings[newestIndex] : undefined
  const above = readings.slice(0, newestIndex)
  const display = newest?.kind === 'parallel' ? sumParallel(newest, above) : newest && combineStacked(newest, above)
  return {
    display,
    isOutermost: newest?.kind === 'bar' && display !== newest,
    isSuperseded: isFinal(display, newestIndex),
    candidateFrames: findCandidateFrames(readings).filter((frames) => {
      const index = readings.lastIndexOf(frames.at(-1))
      return index >= start && !isFinal(frames.at(-1), index)
    }),
  }
}

const isEvenList = (frames: ReadonlyArray<Reading>): boolean =>
  frames.length >= MIN_EVEN_FRAMES && hasConstantIncrement(frames.slice(-MIN_EVEN_FRAMES).map(({ percent }) => percent))

/** Tables and reports list their values, so a listed value needs more evidence than one redrawn in place. */
function findCandidateFrames(readings: Readings): Selection['candidateFrames'] {
  const candidates = readings.filter((reading): reading is Reading => reading?.kind === 'candidate')
  const mayBeDisplay = (frames: ReadonlyArray<Reading>) => {
    if (frames.some(({ evidence }) => evidence === 'words' || evidence === 'layout')) {
      return (
        frames.filter(({ evidence }) => evidence !== 'words').length <= 1 ||
        (isEvenList(frames) && !frames[0]?.fraction)
      )
    }
    if (frames.length === 1) return frames[0] === readings.at(-1)
    // A logged percentage with an unknown label is a metric, even if it increases evenly.
    return isEvenList(frames.filter(({ evidence }) => evidence === 'position'))
  }
  const keys = new Set(candidates.map(({ key }) => key).reverse())
  return Array.from(keys, (key) => candidates.filter((reading) => reading.key === key))
    .filter(mayBeDisplay)
    .slice(0, MAX_CANDIDATES)
}

/** Returns the state of each candidate: first those of `candidateFrames`, in the same order, then those out of view. */
export function updateCandidates(
  known: ReadonlyArray<CandidateState>,
  candidateFrames: Selection['candidateFrames'],
): ReadonlyArray<CandidateState> {
  const inView = candidateFrames.flatMap((frames) => {
    const state = known.find(({ key }) => key === frames[0]?.key)
    // The earlier frames of a known candidate were counted already, and the rows of a table must arrive one by one.
    const isTable = frames.filter(({ evidence }) => evidence === 'layout').length > 1
    return (state || isTable ? frames.slice(-1) : frames).reduce(applyFrame, state) ?? []
  })
  return [...inView, ...known.filter(({ key }) => !inView.some((state) => state.key === key))].slice(0, MAX_CANDIDATES)
}

function applyFrame(state: CandidateState | undefined, frame: Reading): CandidateState | undefined {
  const { key, percent, fraction, evidence = 'none' } = frame
  if (!state) return { key, percent, increasesNeeded: INCREASES_TO_CONFIRM[evidence] }
  const { increasesNeeded } = state
  if (percent > state.percent) return { key, percent, increasesNeeded: Math.max(0, increasesNeeded - 1) }
  const isReordered = evidence === 'words' && fraction?.isCount && state.percent - percent <= MAX_REORDERING_PERCENT
  if (percent === state.percent || isReordered) return state
  const isRestart = increasesNeeded === 0 && state.percent >= NEARLY_DONE_PERCENT
  return { key, percent, increasesNeeded: increasesNeeded + (isRestart ? 0 : INCREASES_AFTER_DECREASE) }
}

/** Unfinished bars stacked above a bar are the loops around it. A bar that repeats is only an old frame. */
function combineStacked(newest: Reading, above: Readings): Reading {
  if (newest.kind !== 'bar') return newest
  const getIdentity = (bar: Reading) => `${bar.key} ${getLabelPattern(bar)}`
  const seen = new Set([getIdentity(newest)])
  let combined = newest
  for (const outer of above.toReversed()) {
    if (outer?.kind !== 'bar' || seen.has(getIdentity(outer))) break
    seen.add(getIdentity(outer))
    if (outer.percent === 100) continue
    const { fraction } = outer
    combined = { ...outer, percent: outer.percent + (fraction?.isCount ? combined.percent / fraction.total : 0) }
  }
  return combined
}

/** The label without its numbers, which change from one iteration to the next. */
export const getLabelPattern = ({ label = '' }: Reading): string => label.replace(/\d+/g, '')

/** Concurrent transfers are identified by their sizes, and the last frame of each counts. */
function sumParallel(newest: Reading, above: Readings): Reading {
  const doneByTotal = new Map<number, number>()
  for (const reading of [...above, newest]) {
    if (reading?.kind === 'parallel' && reading.label === newest.label && reading.fraction) {
      doneByTotal.set(reading.fraction.total, reading.fraction.done)
    }
  }
  const sum = (values: Iterable<number>) => [...values].reduce((a, b) => a + b, 0)
  const percent = 100 * (sum(doneByTotal.values()) / sum(doneByTotal.keys()))
  return { kind: 'parallel', key: `parallel ${newest.label}`, label: newest.label, percent }
}
