import * as Clock from 'effect/Clock'
import * as Effect from 'effect/Effect'
import * as FileSystem from 'effect/FileSystem'
import * as Schema from 'effect/Schema'
import { StorageError } from '../../domain/shared/errors.ts'
import { type StoredFormat, parseStored } from '../../domain/shared/stored.ts'
import { Ids } from '../platform/ids.ts'
import { Alerts } from '../ui/alerts.ts'
import { isNotFound, renameFile, withFileLock } from './file-lock.ts'

/** One JSON file that a kill at any moment leaves whole. Its value is undefined while it does not exist. */
export function openStoredFile<A>(path: string, format: StoredFormat<A>) {
  const versionAlertKey = `store-newer:${path}`
  let cached: { readonly text: string; readonly value: A } | undefined

  const parseFile = Effect.gen(function* () {
    const alerts = yield* Alerts
    const fs = yield* FileSystem.FileSystem
    const text = yield* fs.readFileString(path).pipe(Effect.catchIf(isNotFound, () => Effect.undefined))
    if (text === undefined) cached = undefined
    if (cached !== undefined && text === cached.text) return { value: cached.value }
    const parsed = text === undefined ? { value: undefined } : parseStored(text, format)
    if ('newer' in parsed) {
      const message = `${path} has format version ${parsed.newer}, and this dsh-longrun reads up to ${format.version}. It was left alone: upgrade dsh-longrun to use it.`
      const messageZh = `${path} 的格式版本是 ${parsed.newer}，当前 dsh-longrun 只能读到 ${format.version}。文件未作改动，请升级 dsh-longrun。`
      yield* alerts.raise({ key: versionAlertKey, message, messageZh })
      return yield* new StorageError(message)
    }
    yield* alerts.clear(versionAlertKey)
    if (text !== undefined && 'value' in parsed) cached = { text, value: parsed.value as A }
    return parsed
  })

  const quarantineFile = Effect.fnUntraced(function* (damage: string) {
    const copyPath = `${path}.damaged-${yield* Clock.currentTimeMillis}-${(yield* Ids).generateId().slice(0, 4)}`
    yield* renameFile(path, copyPath)
    yield* (yield* Alerts).raise({
      key: `store-damaged:${path}`,
      message: `${path} is damaged (${damage}). It was kept as ${copyPath}, and a new file takes its place.`,
      messageZh: `${path} 已损坏（${damage}）。原文件已保存为 ${copyPath}，并改用新文件。`,
    })
    return cached?.value
  })

  /** Under the lock. `change` returns its argument to write nothing, and runs again if the lock was lost. */
  const updateFile = (change: (current: A | undefined) => A | undefined) =>
    withFileLock(
      path,
      Effect.fnUntraced(function* (replaceFile) {
        const parsed = yield* parseFile
        const current = 'damage' in parsed ? yield* quarantineFile(parsed.damage) : parsed.value
        const value = change(current)
        if (value === undefined || (value === current && 'value' in parsed)) return value
        const json = yield* Effect.mapError(
          Schema.encodeEffect(format.schema)(value),
          (error) => new StorageError(`Cannot save ${path}: ${error.message}`),
        )
        const text = `${JSON.stringify(json, undefined, 2)}\n`
        yield* replaceFile(text)
        cached = { text, value }
        return value
      }),
    )

  // Only the lock's holder may move a damaged file: a good one could have replaced it since it was read.
  const readFile = Effect.flatMap(parseFile, (parsed) =>
    'value' in parsed
      ? Effect.succeed(parsed.value)
      : updateFile((value) => value).pipe(
          // The disk is not writable. The next update reports that.
          Effect.catchTag('PlatformError', () => Effect.succeed(cached?.value)),
        ),
  )

  return { readFile, updateFile }
}
