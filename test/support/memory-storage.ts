import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import * as Schema from 'effect/Schema'
import { Home } from '../../src/services/host/home.ts'
import { JsonStores } from '../../src/services/storage/json-store.ts'
import { Leases } from '../../src/services/storage/leases.ts'
import { RecordDirectories } from '../../src/services/storage/record-directory.ts'

function openMemoryDirectory(files, { path, schema }) {
  const prefix = `${path}/`
  const listKeys = () => [...files.keys()].flatMap((name) => (name.startsWith(prefix) ? name.slice(prefix.length) : []))
  const read = (key) =>
    files.has(prefix + key) ? Schema.decodeSync(schema)(JSON.parse(files.get(prefix + key))) : undefined
  const update = (key, change) =>
    Effect.sync(() => {
      const value = change(read(key))
      if (value !== undefined) files.set(prefix + key, JSON.stringify(Schema.encodeSync(schema)(value)))
      return { value, isStored: true }
    })
  return {
    update,
    put: (key, value) =>
      Effect.as(
        update(key, () => value),
        true,
      ),
    remove: (key) => Effect.sync(() => void files.delete(prefix + key)),
    get: (key) => Effect.sync(() => read(key)),
    listKeys: Effect.sync(listKeys),
    readAll: Effect.sync(() => new Map(listKeys().map((key) => [key, read(key)]))),
  }
}

/** `Home`, `JsonStores`, `RecordDirectories` and the real `Leases` over the Map `files`, which outlives a restart. */
export const createMemoryStorage = (files = new Map()) =>
  Layer.provideMerge(
    Layer.fresh(Leases.layer),
    Layer.mergeAll(
      Layer.succeed(Home, { path: (...parts) => parts.join('/') }),
      Layer.succeed(RecordDirectories, { open: (spec) => openMemoryDirectory(files, spec) }),
      Layer.succeed(JsonStores, {
        open: ({ path, empty }) => ({
          read: Effect.sync(() => files.get(path) ?? empty),
          update: (change) => Effect.sync(() => files.set(path, change(files.get(path) ?? empty)).get(path)),
          getWriteError: Effect.undefined,
        }),
      }),
    ),
  )
