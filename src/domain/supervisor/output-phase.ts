import type { OutputFacts } from '../output/facts.ts'

/** What a task's output says about the run, where its processes alone are ambiguous. */
export interface OutputPhase {
  /** It draws a spinner or a clock, and nothing new. */
  readonly isAnimated: boolean
  /** The animation is a clock that it prints as lines, as a polling loop does. */
  readonly printsClockLines?: boolean | undefined
  /** New content came at several separate times, or it is animated. */
  readonly wasSteady: boolean
  /** Its last line shows unfinished progress. */
  readonly isMidRun: boolean
}

const ANIMATED_AFTER_MS = 1000
/** Programs such as Terraform print a clock every 10 or 30 s. */
const MAX_TICK_INTERVAL_MS = 35_000
const PROGRESS_FIGURE = /\d ?%|\d ?(?:\/|of) ?\d+(?![\d./])/

export function getOutputPhase(facts: OutputFacts, now: number): OutputPhase {
  const { lastOutputAt = 0, lastContentAt = lastOutputAt, usualGapMs, progress, lastLine = '' } = facts
  const isAnimated = lastOutputAt - lastContentAt >= ANIMATED_AFTER_MS && now - lastOutputAt <= MAX_TICK_INTERVAL_MS
  const percent = progress?.percent ?? progress?.stagePercent ?? 100
  return {
    isAnimated,
    printsClockLines: facts.printsClockLines,
    wasSteady: isAnimated || usualGapMs !== undefined,
    isMidRun: percent < 100 && PROGRESS_FIGURE.test(lastLine),
  }
}
