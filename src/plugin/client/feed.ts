import type { Language } from '../../domain/shared/session.ts'
import {
  type Action,
  ACTION_PATH,
  type ActionReply,
  FEED_PATH,
  type FeedReply,
  type TaskDetail,
} from '../../domain/ui/protocol.ts'
import { mergeScreen, type ScreenCopy } from '../../domain/ui/screen-window.ts'
import { applyChanges, EMPTY_SNAPSHOT, type FeedSnapshot } from '../../domain/ui/snapshot.ts'
import { requestJson } from './http.ts'
import { createStore } from './store.ts'

// Short polls: DSH holds one stream per tab, and a second would exhaust the browser's six connections.
const VISIBLE_POLL_MS = 1000
const HIDDEN_POLL_MS = 10_000
const MAX_RETRY_MS = 10_000
/** A refresh waits for the cluster's answer. */
const ACTION_TIMEOUT_MS = 120_000

interface FollowedTask {
  readonly id: string
  readonly session: string | undefined
}

export interface FeedState {
  readonly snapshot: FeedSnapshot
  /** The host's time at its last reply. Absent until the first. */
  readonly now?: number
  /** The task that `detail` and `screen` describe. */
  readonly followed?: FollowedTask
  readonly detail?: TaskDetail
  readonly screen?: ScreenCopy
  /** The last request failed, so the rest is stale. */
  readonly isOffline?: boolean
}

export type Feed = ReturnType<typeof createFeed>

const sendAction = (action: Action) =>
  requestJson<ActionReply>(ACTION_PATH, { method: 'POST', body: action, timeoutMs: ACTION_TIMEOUT_MS })

/** The one source of the host's state for all our components. */
export function createFeed(getLanguage: () => Language) {
  const { getState, setState, subscribe } = createStore<FeedState>({ snapshot: EMPTY_SNAPSHOT })
  let cursor: string | undefined
  let followedTasks: ReadonlyArray<FollowedTask> = []
  let hostClockOffset = Date.now() - performance.now()
  let failureCount = 0
  let isRunning = false
  let timer: ReturnType<typeof setTimeout> | undefined
  let inFlight = Promise.resolve()
  let queued: Promise<void> | undefined

  async function fetchState(): Promise<FeedState> {
    const requested = document.hidden ? undefined : getState().followed
    const parameters = Object.entries({
      since: cursor,
      task: requested?.id,
      session: requested?.session,
      seen: requested && getState().screen?.stamp,
      language: document.hidden ? undefined : getLanguage(),
    }).filter((pair): pair is [string, string] => pair[1] !== undefined)
    const reply = await requestJson<FeedReply>(`${FEED_PATH}?${new URLSearchParams(parameters)}`)
    const state = getState()
    const detail = requested === state.followed ? reply.detail : undefined
    const snapshot = applyChanges(state.snapshot, reply)
    cursor = reply.cursor
    hostClockOffset = reply.now - performance.now()
    return {
      snapshot,
      now: reply.now,
      followed: state.followed,
      detail: detail ?? state.detail,
      screen: detail?.screen ? mergeScreen(state.screen, detail.screen) : state.screen,
    }
  }

  async function pollFeed(): Promise<void> {
    clearTimeout(timer)
    if (!isRunning) return
    const next = await fetchState().catch(() => ({ ...getState(), isOffline: true }))
    if (!isRunning) return
    failureCount = next.isOffline ? failureCount + 1 : 0
    const visibleDelayMs = Math.min(VISIBLE_POLL_MS * 2 ** failureCount, MAX_RETRY_MS)
    timer = setTimeout(refresh, document.hidden ? HIDDEN_POLL_MS : visibleDelayMs)
    setState(next)
  }

  /** Resolves once the reply to a request made after this call has been published. */
  function refresh(): Promise<void> {
    queued ??= inFlight.then(() => {
      queued = undefined
      return (inFlight = pollFeed().catch((error: unknown) => console.error('dsh-longrun:', error)))
    })
    return queued
  }

  function setFollowedTasks(tasks: ReadonlyArray<FollowedTask>): void {
    const followed = (followedTasks = tasks).at(-1)
    if (followed === getState().followed) return
    setState({ ...getState(), followed, detail: undefined, screen: undefined })
    if (followed) void refresh()
  }

  function refreshIfVisible(): void {
    if (!document.hidden) void refresh()
  }

  return {
    getState,
    subscribe,
    refresh,
    sendAction,
    runAction: (action: Action) => sendAction(action).then(refresh),
    /** The host's time, whatever the browser's clock says. */
    getHostTime: () => performance.now() + hostClockOffset,
    /** Adds one task's detail and screen to every reply, until the result is called. The newest call wins. */
    followTask: (task: FollowedTask) => {
      setFollowedTasks([...followedTasks, task])
      return () => setFollowedTasks(followedTasks.filter((other) => other !== task))
    },
    start: () => {
      isRunning = true
      document.addEventListener('visibilitychange', refreshIfVisible)
      window.addEventListener('focus', refreshIfVisible)
      void refresh()
      return () => {
        isRunning = false
        clearTimeout(timer)
        document.removeEventListener('visibilitychange', refreshIfVisible)
        window.removeEventListener('focus', refreshIfVisible)
      }
    },
  }
}
