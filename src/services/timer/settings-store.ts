import * as Context from 'effect/Context'
import * as Effect from 'effect/Effect'
import * as FileSystem from 'effect/FileSystem'
import * as Layer from 'effect/Layer'
import type { OperationError } from '../../domain/shared/errors.ts'
import { parseStored } from '../../domain/shared/stored.ts'
import {
  changeSettings,
  DEFAULT_SETTINGS,
  type SettingsChange,
  type TimerSettings,
} from '../../domain/timer/settings.ts'
import { SETTINGS_VERSION, StoredSettings } from '../../domain/timer/settings-schema.ts'
import { Home } from '../host/home.ts'
import { JsonStores } from '../storage/json-store.ts'

export const SETTINGS_FILE = ['storages', 'dsh-time-watchdog.json'] as const

const FORMAT = { version: SETTINGS_VERSION, schema: StoredSettings }

export class TimerSettingsStore extends Context.Service<
  TimerSettingsStore,
  {
    readonly read: Effect.Effect<TimerSettings, OperationError>
    /** Logs a read failure, and returns the cached settings instead. */
    readonly readOrCached: Effect.Effect<TimerSettings>
    /** The settings as last read or saved, without I/O. */
    readonly cached: Effect.Effect<TimerSettings>
    readonly change: (change: SettingsChange) => Effect.Effect<TimerSettings, OperationError>
  }
>()('longrun/TimerSettingsStore') {
  /** `originalPath` is where dsh-time-watchdog saves whatever `DSH_HOME` says. It is used until our first save. */
  static readonly layer = (originalPath: string) =>
    Layer.effect(
      TimerSettingsStore,
      Effect.gen(function* () {
        const path = (yield* Home).path(...SETTINGS_FILE)
        const original = path === originalPath ? undefined : yield* readOriginal(originalPath)
        const empty = original ?? { version: SETTINGS_VERSION, ...DEFAULT_SETTINGS }
        const store = (yield* JsonStores).open({ ...FORMAT, path, empty })

        let cached: TimerSettings = empty
        const updateCache = Effect.map((settings: TimerSettings) => (cached = settings))
        const read = updateCache(store.read)
        const readOrCached = Effect.catch(read, ({ message }) => Effect.map(Effect.logWarning(message), () => cached))
        yield* readOrCached

        return {
          read,
          readOrCached,
          cached: Effect.sync(() => cached),
          change: (change) =>
            updateCache(store.update((stored) => ({ ...changeSettings(stored, change), version: SETTINGS_VERSION }))),
        }
      }),
    )
}

/** The file belongs to another home, so it is only read: never locked, rewritten or quarantined. */
const readOriginal = Effect.fnUntraced(
  function* (path: string) {
    const fs = yield* FileSystem.FileSystem
    const stored = parseStored(yield* fs.readFileString(path), FORMAT)
    return 'value' in stored ? stored.value : undefined
  },
  Effect.orElseSucceed(() => undefined),
)
