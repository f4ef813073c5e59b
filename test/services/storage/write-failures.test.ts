import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import * as NodeFileSystem from '@effect/platform-node/NodeFileSystem'
import * as NodePath from '@effect/platform-node/NodePath'
import { describe, expect, it } from '@effect/vitest'
import * as Effect from 'effect/Effect'
import * as Fiber from 'effect/Fiber'
import * as FileSystem from 'effect/FileSystem'
import * as Layer from 'effect/Layer'
import * as PlatformError from 'effect/PlatformError'
import * as Schema from 'effect/Schema'
import { Environment } from '../../../src/services/platform/environment.ts'
import { JsonStores } from '../../../src/services/storage/json-store.ts'
import { RecordDirectories } from '../../../src/services/storage/record-directory.ts'
import { Alerts } from '../../../src/services/ui/alerts.ts'
import { advanceClock } from '../../support/wait-for-idle.ts'

const schema = Schema.Struct({ names: Schema.Array(Schema.String) })
const addName = (name) => (value) => ({ names: [...(value?.names ?? []), name] })
const listAlerts = Alerts.use((alerts) => Effect.map(alerts.all, (all) => all.map(({ message }) => message)))
const readNames = (path) => JSON.parse(readFileSync(path, 'utf8')).names

/** Real files, but each method named in `faults` fails with that error code. */
const test = (name, body, platform = 'linux') =>
  it.effect(name, () =>
    Effect.gen(function* () {
      const real = yield* FileSystem.FileSystem
      const directory = yield* real.makeTempDirectoryScoped()
      const faults = {}
      const injectFault =
        (method) =>
        (...args) =>
          Effect.suspend(() =>
            faults[method]
              ? Effect.fail(
                  PlatformError.systemError({
                    _tag: 'Unknown',
                    module: 'FileSystem',
                    method,
                    cause: { code: faults[method] },
                  }),
                )
              : real[method](...args),
          )
      const methods = ['writeFileString', 'open', 'rename', 'remove'].map((method) => [method, injectFault(method)])
      const services = Layer.merge(JsonStores.layer, RecordDirectories.layer).pipe(
        Layer.provideMerge([
          Alerts.layer,
          NodePath.layer,
          Layer.succeed(FileSystem.FileSystem, { ...real, ...Object.fromEntries(methods) }),
          Layer.succeed(Environment, { ...Environment.defaultValue(), platform }),
        ]),
      )
      yield* Effect.gen(function* () {
        const path = join(directory, 'names.json')
        const store = (yield* JsonStores).open({ path, version: 1, schema, empty: { names: [] } })
        const recordsPath = join(directory, 'records')
        const records = (yield* RecordDirectories).open({ path: recordsPath, version: 1, schema })
        yield* body({ path, store, recordsPath, records, faults })
      }).pipe(Effect.provide(services))
    }).pipe(Effect.provide(NodeFileSystem.layer)),
  )

describe('a store', () => {
  test('works from memory on a full disk, and later merges with what another host wrote', function* (fixture) {
    const { path, store, faults } = fixture
    yield* store.update(addName('saved'))
    faults.open = 'ENOSPC'
    yield* store.update(addName('a'))
    yield* store.update(addName('b'))
    yield* advanceClock('10 seconds')
    expect([(yield* store.read).names, readNames(path)]).toEqual([['saved', 'a', 'b'], ['saved']])
    expect(yield* store.getWriteError).toBe(`Cannot save ${path}: the disk is full (ENOSPC).`)
    expect(yield* listAlerts).toEqual([expect.stringContaining('the disk is full')])

    writeFileSync(path, '{"names": ["saved", "other"]}')
    delete faults.open
    yield* advanceClock('30 seconds')
    expect(readNames(path)).toEqual(['saved', 'other', 'a', 'b'])
    expect([yield* store.getWriteError, yield* listAlerts]).toEqual([undefined, []])
  })

  test('leaves a damaged file on a read-only disk, and still works', function* ({ path, store, faults }) {
    writeFileSync(path, '{"names": [')
    faults.writeFileString = 'EROFS'
    expect((yield* store.update(addName('a'))).names).toEqual(['a'])
    expect(yield* listAlerts).toEqual([expect.stringContaining('read-only (EROFS)')])
  })

  test(
    'retries a rename with a back-off on Windows',
    function* ({ path, store, faults }) {
      faults.rename = 'EPERM'
      const update = yield* Effect.forkChild(store.update(addName('a')))
      for (let tick = 0; tick < 10; tick++) yield* advanceClock('100 millis')
      expect(update.pollUnsafe()).toBeUndefined()
      delete faults.rename
      yield* advanceClock('2 seconds')
      yield* Fiber.join(update)
      expect([readNames(path), yield* listAlerts]).toEqual([['a'], []])
    },
    'win32',
  )
})

describe('a record directory', () => {
  test('keeps one private file per record', function* ({ recordsPath, records }) {
    yield* Effect.all([records.put('a', { names: ['训练'] }), records.update('b', addName('b')), records.remove('b')])
    expect([...(yield* records.readAll)]).toEqual([['a', { names: ['训练'] }]])
    expect([recordsPath, join(recordsPath, 'a.json')].map((path) => statSync(path).mode & 0o777)).toEqual([
      0o700, 0o600,
    ])
  })

  test('quarantines a damaged record, skips a newer one and removes a dead writer’s lock', function* (fixture) {
    const { recordsPath, records } = fixture
    mkdirSync(recordsPath)
    const files = { 'a.json': '{"names": []}', 'b.json': '{', 'c.json': '{"version": 2}', 'd.json.lock-99999999-x': '' }
    for (const [name, text] of Object.entries(files)) writeFileSync(join(recordsPath, name), text)
    expect([...(yield* records.readAll).keys()]).toEqual(['a'])
    expect(readdirSync(recordsPath).toSorted()).toEqual(['a.json', expect.stringContaining('b.json.damaged'), 'c.json'])
  })

  test('keeps writes and removals in memory on a read-only disk, and saves them later', function* (fixture) {
    const { recordsPath, records, faults } = fixture
    yield* records.put('old', { names: [] })
    Object.assign(faults, { writeFileString: 'EROFS', remove: 'EROFS' })
    expect(yield* records.put('new', { names: ['a'] })).toBe(false)
    yield* Effect.all([records.update('new', addName('b')), records.remove('old')])
    expect([...(yield* records.readAll)]).toEqual([['new', { names: ['a', 'b'] }]])
    Object.assign(faults, { writeFileString: undefined, remove: undefined })
    yield* advanceClock('1 second')
    expect([readdirSync(recordsPath), yield* listAlerts]).toEqual([['new.json'], []])
    expect(readNames(join(recordsPath, 'new.json'))).toEqual(['a', 'b'])
  })
})
