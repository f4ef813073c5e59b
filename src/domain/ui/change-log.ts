import { memoize } from 'effect/Function'
import { type Changes, type Entry, getEntryKey } from './protocol.ts'

/** A reader that has missed more removals than this is sent everything again. */
export const MAX_TRACKED_REMOVALS = 1000

/** When each entry last changed. It keeps nothing per reader, so any number of tabs cost the same. */
export interface ChangeLog {
  /** Tells this log's cursors from those of an earlier run of the host. */
  readonly epoch: string
  revision: number
  /** Cursors below this have missed a removal that is no longer remembered. */
  floor: number
  entries: Map<string, { readonly entry: Entry; readonly json: string; readonly revision: number }>
  readonly removals: Map<string, number>
}

export const createChangeLog = (epoch: string): ChangeLog => ({
  epoch,
  revision: 0,
  floor: 0,
  entries: new Map(),
  removals: new Map(),
})

/** Cached by identity, so that a caller can spread the cost of many entries over several event loop turns. */
export const serializeValue = memoize((value: Entry['value']): string => JSON.stringify(value))

export function recordEntries(log: ChangeLog, current: Iterable<Entry>): void {
  const revision = log.revision + 1
  const previous = log.entries
  log.entries = new Map()
  for (const entry of current) {
    const key = getEntryKey(entry)
    const known = previous.get(key)
    const json = serializeValue(entry.value)
    if (known?.json === json) {
      log.entries.set(key, known)
      continue
    }
    log.entries.set(key, { entry, json, revision })
    log.removals.delete(key)
    log.revision = revision
  }
  for (const key of previous.keys()) {
    if (log.entries.has(key)) continue
    log.removals.set(key, revision)
    log.revision = revision
  }
  for (const [key, removedAt] of log.removals) {
    if (log.removals.size <= MAX_TRACKED_REMOVALS) break
    log.removals.delete(key)
    log.floor = removedAt
  }
}

export function getChangesSince(log: ChangeLog, cursor: string | undefined): Changes {
  const [epoch, position] = cursor?.split('.') ?? []
  const seen = Number(position)
  const reset = !(epoch === log.epoch && seen >= log.floor && seen <= log.revision)
  return {
    cursor: `${log.epoch}.${log.revision}`,
    reset,
    changed: [...log.entries.values()].filter(({ revision }) => reset || revision > seen).map(({ entry }) => entry),
    removed: reset ? [] : [...log.removals].filter(([, revision]) => revision > seen).map(([key]) => key),
  }
}
