const MAX_SPANS = 120
const FIRST_SPAN_MS = 1000

/** How much was printed in each equal span of time since `startAt`. Spans double as the task goes on. */
export interface Timeline {
  readonly startAt: number
  spanMs: number
  amounts: Array<number>
  /** Output before this time was not observed as it was printed, so `amounts` shows no stall there. */
  observedFrom?: number
}

export const createTimeline = (startAt: number): Timeline => ({ startAt, spanMs: FIRST_SPAN_MS, amounts: [] })

/** An amount of 0 only extends the timeline to `at`, which is how a stall becomes visible. */
export function addToTimeline(timeline: Timeline, at: number, amount: number): void {
  const offset = Math.max(0, at - timeline.startAt)
  while (offset >= timeline.spanMs * MAX_SPANS) {
    const { amounts } = timeline
    timeline.amounts = Array.from(
      { length: Math.ceil(amounts.length / 2) },
      (_, index) => amounts[2 * index]! + (amounts[2 * index + 1] ?? 0),
    )
    timeline.spanMs *= 2
  }
  const span = Math.floor(offset / timeline.spanMs)
  while (timeline.amounts.length <= span) timeline.amounts.push(0)
  timeline.amounts[span]! += amount
}
