import type { Feed } from './feed.ts'
import { requestJson } from './http.ts'

const REFRESH_INTERVAL_MS = 60_000

/**
 * While someone looks at watched jobs, this route has their providers polled every
 * `requestStaleSeconds`. Its reply is not needed, since the feed brings the result, and shows any failure.
 */
export function keepWatchedJobsFresh(feed: Feed): () => void {
  let requestedAt = -Infinity
  return feed.subscribe(() => {
    const { snapshot, isOffline } = feed.getState()
    if (document.hidden || isOffline || Math.abs(feed.getHostTime() - requestedAt) < REFRESH_INTERVAL_MS) return
    // Watched jobs are listed only while their row, and so its route, is loaded.
    if (!snapshot.tasks.some(({ watch, ending }) => watch && !ending)) return
    requestedAt = feed.getHostTime()
    requestJson('/api/job-watch/refresh-stale').catch(() => {})
  })
}
