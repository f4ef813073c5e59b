import type { Timeline as TimelineData } from '../../../domain/output/timeline.ts'
import type { TaskRecord } from '../../../domain/task/record.ts'
import { SILENT_AFTER_MS } from '../../../domain/task/status.ts'
import { useText } from '../page.tsx'
import { getShownSilenceMs } from '../text/describe.ts'

/** A young task's few bars keep a normal width. */
const MIN_SLOTS = 40
const MIN_BAR_HEIGHT = 0.12

/** Output over time. The square root keeps a trickle visible beside a burst. */
export function Timeline({
  timeline,
  task,
  now,
}: {
  readonly timeline: TimelineData
  readonly task: TaskRecord
  readonly now: number
}) {
  const text = useText()
  const { startAt, spanMs, amounts, observedFrom = startAt } = timeline
  const lengthMs = Math.max(amounts.length * spanMs, (task.endedAt ?? now) - startAt)
  const usedSlots = Math.ceil(lengthMs / spanMs)
  const slots = Math.max(MIN_SLOTS, usedSlots)
  const peak = Math.max(1, ...amounts)
  const bars = amounts.map((amount, index) => {
    const height = Math.max(MIN_BAR_HEIGHT, Math.sqrt(amount / peak))
    return amount > 0 ? `M${slots - usedSlots + index} 1v-${height.toFixed(2)}h.7V1z` : ''
  })
  const silenceMs = getShownSilenceMs(task, now) ?? 0
  const isStalled = silenceMs >= SILENT_AFTER_MS
  const stallSlots = Math.min(usedSlots, silenceMs / spanMs)
  const unobservedSlots = Math.min(usedSlots, (observedFrom - startAt) / spanMs)
  return (
    <figure className="lr-timeline">
      <svg viewBox={`0 0 ${slots} 1`} preserveAspectRatio="none" role="img" aria-label={text.tasks.timeline}>
        {isStalled && <rect x={slots - stallSlots} width={stallSlots} height={1} />}
        {unobservedSlots >= 1 && <rect data-unobserved x={slots - usedSlots} width={unobservedSlots} height={1} />}
        <path d={bars.join('')} />
      </svg>
      <figcaption>
        <span>{text.tasks.timeline}</span>
        {unobservedSlots >= 1 && (
          <span data-unobserved>{text.tasks.notObserved(text.elapsed(observedFrom - startAt))}</span>
        )}
        <span className={isStalled ? 'lr-warning' : undefined}>
          {isStalled
            ? text.silentFor(text.elapsed(silenceMs))
            : task.ending
              ? text.tasks.timelineEnd
              : text.tasks.timelineNow}
        </span>
      </figcaption>
    </figure>
  )
}
