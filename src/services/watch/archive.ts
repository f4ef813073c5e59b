import * as Effect from 'effect/Effect'
import { SHARD_COUNT, addToShard, getShardIndex } from '../../domain/watch/archive.ts'
import { EMPTY_LEDGER, type Job, LEDGER_VERSION, Ledger, getJobKey } from '../../domain/watch/ledger.ts'
import { type JsonStore, JsonStores } from '../storage/json-store.ts'

/** The ended jobs that have left the ledger at `ledgerPath`. Each shard is a file in the ledger's own format. */
export const createArchive = Effect.fnUntraced(function* (ledgerPath: string) {
  const jsonStores = yield* JsonStores
  const stores = new Map<number, JsonStore<Ledger>>()
  const shards = new Map<number, Ledger>()

  function getStore(index: number): JsonStore<Ledger> {
    const spec = {
      path: `${ledgerPath}.ended/${index}.json`,
      version: LEDGER_VERSION,
      schema: Ledger,
      empty: EMPTY_LEDGER,
    }
    return stores.get(index) ?? stores.set(index, jsonStores.open(spec)).get(index)!
  }

  const updateShard = (index: number, change: (shard: Ledger) => Ledger) =>
    Effect.map(getStore(index).update(change), (shard) => void shards.set(index, shard))

  return {
    getJob: (key: string): Job | undefined => shards.get(getShardIndex(key))?.jobs.get(key),
    /** The jobs whose key `ledger` does not have. */
    listJobs(ledger: Ledger): Array<Job> {
      const jobs: Array<Job> = []
      for (const shard of shards.values()) shard.jobs.forEach((job, key) => ledger.jobs.has(key) || jobs.push(job))
      return jobs
    },

    load: Effect.gen(function* () {
      for (let index = 0; index < SHARD_COUNT; index++) shards.set(index, yield* getStore(index).read)
    }),

    /** Returns those of `jobs` that are now on disk. */
    add: Effect.fnUntraced(function* (jobs: ReadonlyArray<Job>) {
      const stored: Array<Job> = []
      for (const [index, added] of Map.groupBy(jobs, (job) => getShardIndex(getJobKey(job)))) {
        yield* updateShard(index, (shard) => addToShard(shard, added))
        if ((yield* getStore(index).getWriteError) !== undefined) break
        stored.push(...added)
      }
      return stored
    }),

    /** Applies `change` to each shard, and returns whether any changed. */
    update: Effect.fnUntraced(function* (change: (shard: Ledger) => Ledger) {
      let hasChanged = false
      for (const [index, shard] of shards) {
        if (change(shard) === shard) continue
        yield* updateShard(index, change)
        hasChanged = true
      }
      return hasChanged
    }),
  }
})
