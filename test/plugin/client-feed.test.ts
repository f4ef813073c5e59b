import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest'
import { createFeed } from '../../src/plugin/client/feed.ts'
import { keepWatchedJobsFresh } from '../../src/plugin/client/watch-refresh.ts'
import { createWatchRecord } from '../support/task-records.ts'

describe("the page's feed", () => {
  const document = Object.assign(new EventTarget(), { hidden: false })
  let queries: Array<URLSearchParams>
  let isHostUp: boolean
  let changed: Array<object>
  let feed: ReturnType<typeof createFeed>
  let stop: () => void

  beforeEach(() => {
    queries = []
    isHostUp = true
    changed = []
    document.hidden = false
    vi.useFakeTimers()
    vi.stubGlobal('document', document)
    vi.stubGlobal('window', new EventTarget())
    vi.stubGlobal('fetch', async (url: string) => {
      queries.push(new URL(url, 'http://localhost').searchParams)
      if (!isHostUp) throw new Error('Failed to fetch')
      const reply = { cursor: `run.${queries.length}`, reset: false, changed, removed: [], now: 5_000_000 }
      return { ok: true, json: async () => reply }
    })
    feed = createFeed(() => 'zh')
    stop = feed.start()
  })

  afterEach(() => {
    stop()
    vi.useRealTimers()
    // In this order, since a spy on the stubbed fetch would put that stub back for later files.
    vi.restoreAllMocks()
    vi.unstubAllGlobals()
  })

  async function countRequests(ms: number): Promise<number> {
    const before = queries.length
    await vi.advanceTimersByTimeAsync(ms)
    return queries.length - before
  }

  it('asks every second from its last cursor, and not at all once it is stopped', async () => {
    await countRequests(2000)
    expect(queries.map((query) => query.get('since'))).toEqual([null, 'run.1', 'run.2'])
    stop()
    expect(await countRequests(60_000)).toBe(0)
  })

  it('slows down and leaves the screen out while hidden, and catches up at once when shown', async () => {
    feed.followTask({ id: 'bash-1', session: 's1' })
    document.hidden = true
    await countRequests(0)
    expect(await countRequests(60_000)).toBe(6)
    expect(queries.at(-1).has('task')).toBe(false)
    document.hidden = false
    document.dispatchEvent(new Event('visibilitychange'))
    expect(await countRequests(0)).toBe(1)
    expect(Object.fromEntries(queries.at(-1))).toMatchObject({ task: 'bash-1', language: 'zh' })
  })

  it('backs off while the host is down, and says so', async () => {
    isHostUp = false
    expect(await countRequests(60_000)).toBe(8)
    expect(feed.getState().isOffline).toBe(true)
    isHostUp = true
    await countRequests(10_000)
    expect(feed.getState().isOffline).toBeUndefined()
  })

  it('requests a poll of watched jobs only while the page is visible', async () => {
    const fetched = vi.spyOn(globalThis, 'fetch')
    const countRefreshRequests = () =>
      fetched.mock.calls.filter(([url]) => url === '/api/job-watch/refresh-stale').length
    keepWatchedJobsFresh(feed)
    await countRequests(5000)
    document.hidden = true
    changed = [{ type: 'task', value: createWatchRecord('881') }]
    await countRequests(30_000)
    expect(countRefreshRequests()).toBe(0)
    document.hidden = false
    await countRequests(30_000)
    expect(countRefreshRequests()).toBe(1)
  })

  it("keeps the host's time between replies, whatever the browser's clock does", async () => {
    await countRequests(400)
    vi.setSystemTime(0)
    expect(feed.getHostTime()).toBe(5_000_400)
  })
})
