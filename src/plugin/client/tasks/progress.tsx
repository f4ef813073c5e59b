import { joinParts } from '../../../domain/shared/format.ts'
import type { TaskRecord } from '../../../domain/task/record.ts'
import { useText } from '../page.tsx'
import { formatEstimate } from '../text/describe.ts'

/** A task that failed keeps the bar at which it stopped. One that succeeded has none, whatever it printed last. */
export function ProgressBar({ task, isBrief }: { readonly task: TaskRecord; readonly isBrief?: boolean }) {
  const text = useText()
  const { progress = {}, ending } = task
  const { percent, stagePercent, percentPerMinute, etaMs, stageEtaMs, etaSource } = progress
  const barPercent = percent ?? stagePercent
  if (ending?.outcome === 'succeeded' || (barPercent === undefined && (ending || etaMs === undefined))) return null

  const isStage = percent === undefined
  const wholePercent = barPercent === undefined ? undefined : Math.floor(barPercent)
  const eta =
    etaMs !== undefined
      ? text.eta(formatEstimate(etaMs, text))
      : stageEtaMs !== undefined && !isBrief && text.stageEta(formatEstimate(stageEtaMs, text))
  const rate = !isBrief && percentPerMinute !== undefined && text.perMinute(Number(percentPerMinute.toPrecision(2)))
  return (
    <span className="lr-progress" data-running={!ending} data-scope={isStage ? 'stage' : 'run'}>
      {wholePercent !== undefined && (
        <span role="progressbar" aria-label={isStage ? text.stageProgress : text.progress} aria-valuenow={wholePercent}>
          <span style={{ width: `${barPercent}%` }} />
        </span>
      )}
      {joinParts(
        [
          wholePercent !== undefined && (isStage ? text.stagePercent(wholePercent) : `${wholePercent}%`),
          !ending && rate,
          !ending && eta && text.appendDetails(eta, [!isBrief && etaSource === 'program' && text.programEta]),
        ],
        ' · ',
      )}
    </span>
  )
}
