import type { Progress } from '../progress/progress.ts'

/** What a task's output shows. Times are epoch ms. */
export interface OutputFacts {
  /** The time of the last output or progress report. */
  readonly lastOutputAt?: number
  /** The time of the last output that was not a spinner or a ticking clock. */
  readonly lastContentAt?: number
  /** The usual interval between bursts of such output. */
  readonly usualGapMs?: number
  /** Since that output, a clock was printed as a line of its own. */
  readonly printsClockLines?: boolean
  /** The last line has no line end. */
  readonly hasUnfinishedLine?: boolean
  /** Absent when the output cannot be read. */
  readonly lineCount?: number
  readonly lastLine?: string
  /** Why the output cannot be read at present. */
  readonly readError?: string
  readonly progress?: Progress
}
