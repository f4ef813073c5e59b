import * as Clock from 'effect/Clock'
import * as Effect from 'effect/Effect'
import { StorageError } from '../../domain/shared/errors.ts'
import {
  HISTORY_VERSION,
  HistoryEntry,
  type HistoryHeader,
  selectExpiredKeys,
  toHistoryHeader,
  toTaskRecord,
} from '../../domain/task/history.ts'
import { Home } from '../host/home.ts'
import { RecordDirectories } from '../storage/record-directory.ts'
import { TaskRegistry } from './task-registry.ts'
import type { ProvidedTask } from './task.ts'

/** The history's files, one per task. Those of ended tasks are offered to the registry as its archive. */
export const openHistoryStore = Effect.gen(function* () {
  const path = (yield* Home).path('longrun', 'history')
  const directory = (yield* RecordDirectories).open({ path, version: HISTORY_VERSION, schema: HistoryEntry })
  const archive = yield* (yield* TaskRegistry).openProvider({ isArchive: true })
  const headers = new Map<string, HistoryHeader>()
  /** The id in the archive, by key. */
  const archivedIds = new Map<string, string>()

  function createArchivedTask(key: string, header: HistoryHeader, id: string): ProvidedTask {
    const record = Effect.succeed({ ...toTaskRecord(header), id })
    const { lineCount = 0 } = header.record
    return {
      record,
      cachedRecord: record,
      aliases: [header.record.id],
      lines: Effect.fnUntraced(function* (from, to) {
        const entry = yield* directory.get(key)
        if (!entry) return yield* new StorageError(`The stored screen of ${id} is missing from ${path}.`)
        const firstStored = lineCount - entry.lines.length
        const first = Math.max(from, firstStored)
        return { first, lines: entry.lines.slice(first - firstStored, Math.max(0, to - firstStored)) }
      }),
      acknowledge: update(key, (entry) => ({ ...entry, record: { ...entry.record, attention: undefined } })),
    }
  }

  function index(key: string, entry: HistoryEntry): Effect.Effect<void> {
    const header = toHistoryHeader(entry)
    headers.set(key, header)
    if (!entry.record.ending) return Effect.void
    if (!archivedIds.has(key)) {
      // Two DSH 0.1 hosts on one home number their jobs independently.
      const isTaken = archivedIds.values().some((id) => id === entry.record.id)
      archivedIds.set(key, isTaken ? `${entry.record.id}~${key.slice(0, 4)}` : entry.record.id)
    }
    return archive.put(createArchivedTask(key, header, archivedIds.get(key)!))
  }

  const put = (key: string, entry: HistoryEntry): Effect.Effect<void> =>
    Effect.andThen(directory.put(key, entry), () => index(key, entry))

  function update(key: string, change: (entry: HistoryEntry) => HistoryEntry): Effect.Effect<void> {
    return Effect.flatMap(directory.get(key), (entry) => (entry ? put(key, change(entry)) : Effect.void))
  }

  const remove = Effect.fnUntraced(function* (key: string) {
    if (!headers.delete(key)) return
    const id = archivedIds.get(key)
    archivedIds.delete(key)
    if (id !== undefined) yield* archive.remove(id)
    yield* directory.remove(key)
  })

  return {
    headers: headers as ReadonlyMap<string, HistoryHeader>,
    get: directory.get,
    put,
    update,
    remove,
    /** Reads one file at a time, so that DSH's boot is not held up. */
    load: Effect.gen(function* () {
      for (const key of yield* directory.listKeys) {
        const entry = yield* directory.get(key)
        if (entry && !headers.has(key)) yield* index(key, entry)
      }
    }),
    removeExpired: Effect.flatMap(Clock.currentTimeMillis, (now) =>
      Effect.forEach(selectExpiredKeys(headers, now), remove, { discard: true }),
    ),
  }
})

export type HistoryStore = Effect.Success<typeof openHistoryStore>
