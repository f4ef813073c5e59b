import { formatElapsed } from '../shared/duration.ts'
import { appendParenthetical, joinParts, quoteText } from '../shared/format.ts'
import type { Progress } from './progress.ts'

/** For example `progress 37% (2.1%/min, ETA 4m 05s)` or `stage progress 80% (stage ETA 6s)`. */
export function describeProgress(progress: Progress, isRunning: boolean): string {
  const { percent, percentPerMinute, etaMs, stagePercent, stageEtaMs, etaSource, stage, message } = progress
  const origin = etaSource === 'program' ? ' as printed by the program' : ''
  const forecast = [
    percentPerMinute !== undefined && `${Number(percentPerMinute.toPrecision(2))}%/min`,
    etaMs !== undefined && `ETA ${formatElapsed(etaMs)}${origin}`,
    stageEtaMs !== undefined && `stage ETA ${formatElapsed(stageEtaMs)}${origin}`,
  ].filter(() => isRunning)
  const shownPercent = percent ?? stagePercent
  const name = percent === undefined ? 'stage progress' : 'progress'
  return joinParts(
    [
      shownPercent === undefined
        ? joinParts(forecast, ', ')
        : appendParenthetical(`${name} ${Math.floor(shownPercent)}%`, forecast),
      stage && `stage ${quoteText(stage, 40)}`,
      message && `message ${quoteText(message, 60)}`,
    ],
    ', ',
  )
}
