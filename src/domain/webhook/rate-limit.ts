/** DingTalk and WeCom allow 20 messages a minute. */
const MIN_INTERVAL_MS = 4000
const BURST_COUNT = 10
const BURST_WINDOW_MS = 600_000
const SUSTAINED_INTERVAL_MS = 60_000

/** Records a request at `now`, and returns how long the next one must wait. */
export function recordRequest(requestTimes: ReadonlyArray<number>, now: number) {
  const recent = [...requestTimes.filter((at) => now - at < BURST_WINDOW_MS), now]
  return { requestTimes: recent, delayMs: recent.length < BURST_COUNT ? MIN_INTERVAL_MS : SUSTAINED_INTERVAL_MS }
}
