import * as Clock from 'effect/Clock'
import * as Effect from 'effect/Effect'
import * as Semaphore from 'effect/Semaphore'
import type { Notice } from '../../domain/notice/notice.ts'
import { StoredNotice } from '../../domain/notice/schema.ts'
import { Home } from '../host/home.ts'
import { Leases } from '../storage/leases.ts'
import { RecordDirectories } from '../storage/record-directory.ts'

const TOMBSTONE_RETENTION_MS = 3_600_000
const NOTICE_RETENTION_MS = 30 * 86_400_000

type PendingRecord = StoredNotice & { readonly notice: Notice }

const isExpired = ({ at, notice }: StoredNotice, now: number) =>
  now - at >= (notice ? NOTICE_RETENTION_MS : TOMBSTONE_RETENTION_MS)

/** One file per pending notice. It names the host that holds its lease, and only that host delivers it. */
export const createNoticeStore = Effect.gen(function* () {
  const leases = yield* Leases
  const path = (yield* Home).path('longrun', 'notices')
  const directory = (yield* RecordDirectories).open({ path, version: 1, schema: StoredNotice })
  const withMutex = Semaphore.makeUnsafe(1).withPermits(1)
  /** This host's notices and tombstones. `save` writes the entry as it is then, so the order of writes is free. */
  const owned = new Map<string, StoredNotice>()

  const save = Effect.fnUntraced(
    function* (id: string) {
      const hostId = yield* leases.acquireHostId
      const record = owned.get(id)
      return record ? yield* directory.put(id, { ...record, hostId }) : yield* Effect.as(directory.remove(id), true)
    },
    withMutex,
    Effect.uninterruptible,
  )

  /**
   * Compare-and-swap: writes `record` under this host's lease if the file still matches `expected`. `onOwned` runs
   * under the file's lock, before the write, so that delivery does not wait for the disk.
   */
  const takeLease = Effect.fnUntraced(function* (
    id: string,
    expected: StoredNotice | undefined,
    record: StoredNotice,
    onOwned: () => void,
  ) {
    const leased = { ...record, isUndeliverable: undefined, hostId: yield* leases.acquireHostId }
    let isOwned = false
    const { isStored } = yield* directory.update(id, (current) => {
      if (current?.hostId !== expected?.hostId || current?.at !== expected?.at) return current
      if (!isOwned) onOwned()
      isOwned = true
      return leased
    })
    return isStored
  }, Effect.uninterruptible)

  return {
    save,
    /** Changes memory only; undefined deletes the record. */
    set(id: string, record: StoredNotice | undefined): void {
      if (record) owned.set(id, record)
      else owned.delete(id)
    },

    markUndeliverable(id: string): Effect.Effect<unknown> {
      const record = owned.get(id)
      if (!record?.notice || record.isUndeliverable) return Effect.void
      owned.set(id, { ...record, isUndeliverable: true })
      return save(id)
    },

    /**
     * Stores a notice with a key and runs `enqueue`, unless it was delivered or another live host has it. Returns
     * whether it is on disk.
     */
    claim: Effect.fnUntraced(function* (id: string, record: PendingRecord, enqueue: () => void) {
      const hostId = yield* leases.acquireHostId
      const known = owned.get(id)
      if (known?.notice) return yield* Effect.andThen(Effect.sync(enqueue), directory.put(id, { ...record, hostId }))
      if (known && !isExpired(known, record.at)) return true
      const current = yield* directory.get(id)
      const isCurrent = current !== undefined && !isExpired(current, record.at)
      if (isCurrent && (!current.notice || (yield* leases.isOtherLiveHost(current.hostId)))) return true
      return yield* takeLease(id, current, record, enqueue)
    }, withMutex),

    /** Stores a notice with no lease, for a host that can load its session. Returns whether it is on disk. */
    handOver: (id: string, record: PendingRecord) =>
      Effect.map(
        directory.update(id, (current) => current ?? record),
        ({ isStored }) => isStored,
      ),

    /**
     * Deletes what has expired, and compares the leases on disk with memory. Returns the ids of the notices that
     * another host has taken from this one.
     */
    synchronize: Effect.fnUntraced(function* (host: {
      readonly canLoadSessions: boolean
      readonly isLoaded: (notice: Notice) => Effect.Effect<boolean>
      readonly onAcquired: (id: string, notice: Notice, postedAt: number) => void
    }) {
      const now = yield* Clock.currentTimeMillis
      const lostIds = new Set<string>()
      const synchronizeRecord = Effect.fnUntraced(function* (id: string) {
        const known = owned.get(id)
        if (known && !known.isUndeliverable && (known.notice || !isExpired(known, now))) return
        const record = yield* directory.get(id)
        if (known?.notice) {
          const isLost = record?.hostId !== (yield* leases.acquireHostId)
          if (isLost && owned.delete(id)) lostIds.add(id)
        } else if (!record || isExpired(record, now)) {
          owned.delete(id)
          if (record) yield* directory.remove(id)
        } else if (record.notice) {
          const isLoaded = yield* host.isLoaded(record.notice)
          const isAvailable = (yield* leases.isOtherLiveHost(record.hostId))
            ? isLoaded && record.isUndeliverable
            : isLoaded || host.canLoadSessions
          // A record of this host that is not in memory is about to be removed.
          if (!isAvailable || record.hostId === (yield* leases.acquireHostId)) return
          const { notice, at } = record
          yield* takeLease(id, record, record, () => host.onAcquired(id, notice, at))
        }
      }, withMutex)
      yield* Effect.forEach(new Set([...(yield* directory.listKeys), ...owned.keys()]), synchronizeRecord)
      return lostIds
    }),
  }
})
