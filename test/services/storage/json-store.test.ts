import * as NodeFileSystem from '@effect/platform-node/NodeFileSystem'
import * as NodePath from '@effect/platform-node/NodePath'
import { expect, it } from '@effect/vitest'
import * as Effect from 'effect/Effect'
import * as FileSystem from 'effect/FileSystem'
import * as Layer from 'effect/Layer'
import * as Schema from 'effect/Schema'
import { spawnSync } from 'node:child_process'
import { readFileSync, readdirSync, readlinkSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Alerts } from '../../../src/services/ui/alerts.ts'
import { JsonStores } from '../../../src/services/storage/json-store.ts'

const schema = Schema.Struct({ version: Schema.optionalKey(Schema.Finite), names: Schema.Array(Schema.String) })
const addName = (name: string) => (value: typeof schema.Type) => ({ version: 1, names: [...value.names, name] })

const layer = JsonStores.layer.pipe(
  Layer.provideMerge(Layer.mergeAll(Alerts.layer, NodeFileSystem.layer, NodePath.layer)),
)

const createFixture = Effect.gen(function* () {
  const directory = yield* (yield* FileSystem.FileSystem).makeTempDirectoryScoped()
  const path = join(directory, 'names.json')
  const stores = yield* JsonStores
  const open = (at = path) => stores.open({ path: at, version: 1, schema, empty: { names: [] } })
  const alerts = Effect.map((yield* Alerts).all, (all) => all.map((alert) => alert.message))
  return { directory, path, open, alerts }
})

const test = <E>(name: string, body: (fixture: Effect.Success<typeof createFixture>) => Effect.Effect<void, E>) =>
  it.live(name, () => Effect.flatMap(createFixture, body).pipe(Effect.provide(layer)))

test('a value outlives the store that wrote it, and no other file is left', ({ directory, open }) =>
  Effect.gen(function* () {
    const path = join(directory, 'new', 'names.json')
    yield* open(path).update(addName('训练'))
    expect((yield* open(path).read).names).toEqual(['训练'])
    expect(readdirSync(join(directory, 'new'))).toEqual(['names.json'])
  }))

test('an unchanged value writes nothing', ({ directory, open }) =>
  Effect.gen(function* () {
    yield* open().update((value) => value)
    expect(readdirSync(directory)).toEqual([])
  }))

test('a BOM, CRLF and a missing version are accepted', ({ path, open }) =>
  Effect.gen(function* () {
    writeFileSync(path, '\uFEFF{\r\n"names": ["a"]\r\n}\r\n')
    expect(yield* open().read).toEqual({ names: ['a'] })
  }))

for (const text of ['{"version": 1, "names": ["a', '', '{"names": 3}', 'Welcome!\n{"names": []}']) {
  test(`a damaged file is quarantined and reported: ${JSON.stringify(text)}`, ({ directory, path, open, alerts }) =>
    Effect.gen(function* () {
      writeFileSync(path, text)
      expect((yield* open().read).names).toEqual([])
      const copy = join(directory, readdirSync(directory)[0] ?? '')
      expect(readFileSync(copy, 'utf8')).toBe(text)
      expect(yield* alerts).toEqual([expect.stringContaining(`kept as ${copy}`)])
    }))
}

test('a file damaged while it is in use starts again from its last good value', ({ directory, path, open }) =>
  Effect.gen(function* () {
    const store = open()
    yield* store.update(addName('a'))
    writeFileSync(path, '{"names": ["a", ')
    expect((yield* store.read).names).toEqual(['a'])
    expect((yield* open().read).names).toEqual(['a'])
    expect(readdirSync(directory)).toHaveLength(2)
  }))

test("a newer version's file is left alone", ({ path, open, alerts }) =>
  Effect.gen(function* () {
    writeFileSync(path, '{"version": 2}')
    expect((yield* Effect.flip(open().update(addName('a')))).message).toContain('format version 2')
    expect(readFileSync(path, 'utf8')).toBe('{"version": 2}')
    expect(yield* alerts).toHaveLength(1)
  }))

test('writers that share a file lose nothing', ({ open }) =>
  Effect.gen(function* () {
    const names = Array.from({ length: 20 }, (_, index) => `name-${index}`)
    yield* Effect.forEach(names, (name) => open().update(addName(name)), { concurrency: 4 })
    expect((yield* open().read).names.toSorted()).toEqual(names.toSorted())
  }))

test('the lock of a process that has died is removed', ({ directory, path, open }) =>
  Effect.gen(function* () {
    writeFileSync(`${path}.lock-${spawnSync(process.execPath, ['-v']).pid}-left`, '{"half')
    yield* open().update(addName('a'))
    expect(readdirSync(directory)).toEqual(['names.json'])
  }))

test('a writer whose lock was taken away starts again from what the other writer wrote', ({ directory, path, open }) =>
  Effect.gen(function* () {
    const saved = yield* open().update((value) => {
      if (value.names.length === 0) {
        for (const lockName of readdirSync(directory)) rmSync(join(directory, lockName))
        writeFileSync(path, '{"names": ["other"]}')
      }
      return addName('slow')(value)
    })
    expect(saved.names).toEqual(['other', 'slow'])
  }))

test('a symbolic link stays one', ({ directory, path, open }) =>
  Effect.gen(function* () {
    const real = join(directory, 'real.json')
    writeFileSync(real, '{"names": []}')
    symlinkSync(real, path)
    yield* open().update(addName('a'))
    expect(readlinkSync(path)).toBe(real)
    expect((yield* open(real).read).names).toEqual(['a'])
  }))

test('a path that cannot be used is named', ({ directory, open }) =>
  Effect.gen(function* () {
    expect((yield* Effect.flip(open(directory).read)).message).toContain(`Cannot use ${directory}`)
  }))
