import { basename, dirname } from 'node:path'
import * as Effect from 'effect/Effect'
import { FileEvents, type FileListener } from './file-events.ts'
import { statPath } from './log-access.ts'
import { getIdentity, isOnRemoteFileSystem } from './log-reader.ts'

/** A writer can cause an event for each line, and one poll reads all of them. */
const MIN_EVENT_INTERVAL_MS = 10

/** Calls `action` at once, and again at the end of the interval if there were more calls. */
export function throttle(action: () => void, intervalMs = MIN_EVENT_INTERVAL_MS): () => void {
  let callCount = 0
  return function trigger() {
    if (callCount++ > 0) return
    action()
    setTimeout(() => {
      const isPending = callCount > 1
      callCount = 0
      if (isPending) trigger()
    }, intervalMs).unref()
  }
}

/**
 * Watches the entry `name` of `directory`, or the nearest ancestor while that does not exist. Returns the effect that
 * moves the watch after directories were created or removed.
 */
export const createEntryWatch = Effect.fnUntraced(function* (directory: string, name: string, listener: FileListener) {
  const events = yield* FileEvents
  let current = { key: '', hasEvents: false, unsubscribe: undefined as (() => void) | undefined }
  yield* Effect.addFinalizer(() => Effect.sync(() => current.unsubscribe?.()))

  return Effect.gen(function* () {
    let [path, entry] = [directory, name]
    let stats = yield* statPath(path)
    while (!stats && dirname(path) !== path) {
      ;[path, entry] = [dirname(path), basename(path)]
      stats = yield* statPath(path)
    }
    const identity = stats ? getIdentity(stats) : ''
    if (current.key !== identity + path) {
      const isRemote = yield* isOnRemoteFileSystem(path)
      current.unsubscribe?.()
      const unsubscribe = events.subscribe(path, identity, entry, listener)
      current = { key: identity + path, unsubscribe, hasEvents: unsubscribe !== undefined && !isRemote }
      // The entry may have appeared before the watch began.
      listener('rename')
    }
    return { hasDirectory: path === directory, hasEvents: current.hasEvents }
  })
})
