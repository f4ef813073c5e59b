import { type FSWatcher, type WatchEventType, watch } from 'node:fs'
import * as Context from 'effect/Context'

/** `rename` stands for creation and removal too. */
export type FileListener = (type: WatchEventType) => void

interface SharedWatcher {
  readonly watcher: FSWatcher
  /** By entry name. `ANY_ENTRY` holds those for every name. */
  readonly listeners: Map<string, Set<FileListener>>
}

export const ANY_ENTRY = ''

function createFileEvents() {
  const watchers = new Map<string, SharedWatcher>()

  function startWatcher(path: string): SharedWatcher {
    const listeners: SharedWatcher['listeners'] = new Map()
    const watcher = watch(path, { persistent: false }, (type, name) => {
      for (const listener of listeners.get(ANY_ENTRY) ?? []) listener(type)
      if (name) for (const listener of listeners.get(name) ?? []) listener(type)
    })
    // Windows reports the removal of a watched directory as an error.
    watcher.on('error', () => listeners.forEach((group) => group.forEach((listener) => listener('rename'))))
    return { watcher, listeners }
  }

  /**
   * Returns the function that unsubscribes, or undefined where the system has no watch to spare, so that the caller
   * polls faster. `identity` distinguishes a file or directory from an earlier one at the same path.
   */
  function subscribe(path: string, identity: string, name: string, listener: FileListener): (() => void) | undefined {
    const key = `${identity}:${path}`
    try {
      if (!watchers.has(key)) watchers.set(key, startWatcher(path))
    } catch {
      return undefined
    }
    const { watcher, listeners } = watchers.get(key)!
    const group = listeners.get(name) ?? new Set()
    listeners.set(name, group.add(listener))
    return () => {
      if (!group.delete(listener) || group.size > 0) return
      listeners.delete(name)
      if (listeners.size > 0) return
      watcher.close()
      watchers.delete(key)
    }
  }

  return { subscribe }
}

/** The operating system's change events, with one watch for each file or directory however many subscribe. */
export const FileEvents = Context.Reference('longrun/FileEvents', { defaultValue: createFileEvents })
