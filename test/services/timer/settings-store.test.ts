import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import * as NodeFileSystem from '@effect/platform-node/NodeFileSystem'
import * as NodePath from '@effect/platform-node/NodePath'
import { expect, it } from '@effect/vitest'
import * as Context from 'effect/Context'
import * as Effect from 'effect/Effect'
import * as FileSystem from 'effect/FileSystem'
import * as Layer from 'effect/Layer'
import { DEFAULT_SETTINGS } from '../../../src/domain/timer/settings.ts'
import { DEFAULT_TEMPLATES } from '../../../src/domain/timer/templates.ts'
import { Alerts } from '../../../src/services/ui/alerts.ts'
import { Home } from '../../../src/services/host/home.ts'
import { JsonStores } from '../../../src/services/storage/json-store.ts'
import { SETTINGS_FILE, TimerSettingsStore } from '../../../src/services/timer/settings-store.ts'

const ORIGINAL = {
  intervalSeconds: 45,
  toastOnPrompt: false,
  toastDetail: true,
  templates: { start: '预算：&t2&。', before: '', firstOverdue: 'Late by &t4&.', afterOverdue: 'Still late: &t4&.' },
}

const platform = Layer.provideMerge(
  JsonStores.layer,
  Layer.mergeAll(Alerts.layer, NodeFileSystem.layer, NodePath.layer),
)

function writeFile(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, text)
}

const setup = Effect.gen(function* () {
  const directory = yield* (yield* FileSystem.FileSystem).makeTempDirectoryScoped()
  const originalPath = join(directory, '.dsh', ...SETTINGS_FILE)
  const home = Layer.succeed(Home, { path: (...parts) => join(directory, 'home', ...parts) })
  const open = Effect.suspend(() => Layer.build(Layer.provide(TimerSettingsStore.layer(originalPath), home))).pipe(
    Effect.map(Context.get(TimerSettingsStore)),
  )
  return { path: join(directory, 'home', ...SETTINGS_FILE), originalPath, open }
})

const test = (name: string, body: (made: Effect.Success<typeof setup>) => Generator) =>
  it.live(name, () => Effect.flatMap(setup, (made) => Effect.gen(() => body(made))).pipe(Effect.provide(platform)))

test("the original's file is read whole, also with a BOM and CRLF", function* ({ path, open }) {
  writeFile(path, `\ufeff${JSON.stringify(ORIGINAL, undefined, 2).replaceAll('\n', '\r\n')}`)
  expect(yield* (yield* open).cached).toMatchObject(ORIGINAL)
})

test("the original's file outside DSH_HOME serves until the first save, and is never written", function* (made) {
  writeFile(made.originalPath, JSON.stringify(ORIGINAL))
  yield* (yield* made.open).change({ intervalSeconds: 10 })
  expect(JSON.parse(readFileSync(made.path, 'utf8'))).toEqual({ ...ORIGINAL, version: 1, intervalSeconds: 10 })
  expect(readFileSync(made.originalPath, 'utf8')).toBe(JSON.stringify(ORIGINAL))
})

test('a missing or invalid field takes its default, and the others are kept', function* ({ path, open }) {
  writeFile(path, JSON.stringify({ intervalSeconds: 'often', toastDetail: true, templates: { start: 7, before: 'b' } }))
  expect(yield* (yield* open).read).toEqual({
    ...DEFAULT_SETTINGS,
    version: 1,
    toastDetail: true,
    templates: { before: 'b' },
  })
})

test('only changed templates are stored', function* ({ path, open }) {
  const store = yield* open
  const stored = () => JSON.parse(readFileSync(path, 'utf8')).templates
  yield* store.change({ templates: { ...DEFAULT_TEMPLATES.zh, start: 'Go.', before: '' } })
  expect(stored()).toEqual({ start: 'Go.', before: '' })
  yield* store.change({ templates: { start: null } })
  expect(stored()).toEqual({ before: '' })
})

test('a damaged file is set aside and reported', function* ({ path, open }) {
  writeFile(path, '{"intervalSeconds": 4')
  expect(yield* (yield* open).read).toMatchObject(DEFAULT_SETTINGS)
  expect(readdirSync(dirname(path))).toEqual([expect.stringContaining('.damaged-')])
  expect(yield* (yield* Alerts).all).toHaveLength(1)
})

test('a failed write is refused with its cause, and changes nothing', function* ({ path, open }) {
  writeFile(dirname(path), 'a file where the directory should be')
  const store = yield* open
  expect((yield* Effect.flip(store.change({ intervalSeconds: 5 }))).message).toContain(path)
  expect(yield* store.cached).toMatchObject(DEFAULT_SETTINGS)
})
