import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { stripVTControlCharacters } from 'node:util'
import { createTranscript, getOutputFacts, writeOutput } from '../../src/domain/output/transcript.ts'
import type { Progress } from '../../src/domain/progress/progress.ts'
import { observeOutput, type Tracker } from '../../src/domain/progress/tracker.ts'
import { TMON_SIZE } from './terminals.ts'

const TOLERANCE_PERCENT = 2
const TOLERANCE_ETA_MS = 2000

/** The fields are described in test/fixtures/progress/README.md. */
export interface Recording {
  readonly name: string
  readonly set: 'tuned' | 'held-out'
  readonly terminal: boolean
  readonly percent: number | null
  readonly scope?: 'stage'
  readonly etaMs?: number
  readonly labelledAtMs?: number
  readonly timed?: { readonly isNested?: boolean; readonly etaPattern?: string; readonly innerEtaPattern?: string }
  readonly events: ReadonlyArray<readonly [atMs: number, text: string]>
}

export const readRecordings = (): Recording[] =>
  (['tuned', 'held-out'] as const).flatMap((set) => {
    const directory = new URL(`../fixtures/progress/${set}/`, import.meta.url)
    return (existsSync(directory) ? readdirSync(directory) : []).map((file) => ({
      name: file.replace('.json', ''),
      set,
      ...JSON.parse(readFileSync(new URL(file, directory), 'utf8')),
    }))
  })

/** Returns the progress after each event up to `untilMs`, and then at `untilMs` if it is given. */
function replayRecording({ terminal, events }: Recording, untilMs?: number): Array<Progress | undefined> {
  const transcript = createTranscript(0, terminal ? TMON_SIZE : undefined)
  const getProgressAt = (at: number) => getOutputFacts(transcript, at, (time) => time).progress
  const history = events
    .filter(([at]) => at <= (untilMs ?? Infinity))
    .map(([at, text]) => {
      writeOutput(transcript, { text, channel: 'stdout' }, at)
      return getProgressAt(at)
    })
  return untilMs === undefined ? history : [...history, getProgressAt(untilMs)]
}

export type Verdict = 'found' | 'missed' | 'wrong' | 'silent' | 'false alarm'

export function scoreRecording(recording: Recording): { verdict: Verdict; hasPrintedEta?: boolean; last?: Progress } {
  const { percent, scope, etaMs, labelledAtMs } = recording
  const history = replayRecording(recording, labelledAtMs)
  const last = history.at(-1)
  if (percent === null) {
    const hasFigure = history.some((progress) => (progress?.percent ?? progress?.stagePercent) !== undefined)
    return { verdict: hasFigure ? 'false alarm' : 'silent', last }
  }
  const actual = scope === 'stage' ? last?.stagePercent : last?.percent
  const claimsWholeRun = scope === 'stage' && (last?.percent ?? (etaMs ? undefined : last?.etaMs)) !== undefined
  const isWrong = claimsWholeRun || Math.abs((actual ?? percent) - percent) > TOLERANCE_PERCENT
  const verdict = isWrong ? 'wrong' : actual === undefined ? 'missed' : 'found'
  if (etaMs === undefined) return { verdict, last }
  const hasPrintedEta = last?.etaSource === 'program' && Math.abs((last.etaMs ?? Infinity) - etaMs) <= TOLERANCE_ETA_MS
  return { verdict, hasPrintedEta, last }
}

/** The relative errors of each ETA at `share` of a timed run. An ETA that we do not give has an error of 1. */
export function measureEtaErrors(recording: Recording, share: number) {
  const { events, timed } = recording
  const durationMs = events.at(-1)![0]
  const atMs = share * durationMs
  const getError = (etaMs: number) => Math.abs(etaMs / (durationMs - atMs) - 1)
  const text = stripVTControlCharacters(events.flatMap(([at, chunk]) => (at <= atMs ? chunk : [])).join(''))
  const getPrintedError = (pattern: string | undefined) => {
    const clock = pattern && [...text.matchAll(new RegExp(pattern, 'g'))].at(-1)?.[1]
    return clock
      ? getError(1000 * clock.split(':').reduce((seconds, part) => 60 * seconds + Number(part), 0))
      : undefined
  }
  const { etaMs = 0, etaSource, percent = 100, percentPerMinute = 1 } = replayRecording(recording, atMs).at(-1) ?? {}
  return {
    reported: getError(etaMs),
    /** What the observed rate gives, also where the program's ETA takes precedence. */
    fromRate: getError(etaSource === 'program' ? (60_000 * (100 - percent)) / percentPerMinute : etaMs),
    printed: getPrintedError(timed?.etaPattern),
    innerBar: getPrintedError(timed?.innerEtaPattern),
  }
}

/** Observes a screen that holds exactly `lines`. */
export const observeLines = (tracker: Tracker, lines: ReadonlyArray<string>, now: number): Tracker =>
  observeOutput(tracker, { lineCount: lines.length, getLines: (from, to) => lines.slice(from, to) }, now)
