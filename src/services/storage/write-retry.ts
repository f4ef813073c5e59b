import * as Effect from 'effect/Effect'
import * as FiberMap from 'effect/FiberMap'
import type { PlatformError } from 'effect/PlatformError'
import * as Schedule from 'effect/Schedule'
import { Alerts } from '../ui/alerts.ts'
import { getErrorCode } from './file-lock.ts'

const FIRST_RETRY_MS = 1000
const RETRY_SCHEDULE = Schedule.min([Schedule.exponential(FIRST_RETRY_MS), Schedule.spaced('30 seconds')])

const CAUSES: Readonly<Record<string, readonly [english: string, chinese: string]>> = {
  ENOSPC: ['the disk is full', '磁盘已满'],
  EDQUOT: ['the disk quota is exceeded', '磁盘配额已用完'],
  EROFS: ['the file system is read-only', '文件系统只读'],
  EACCES: ['permission is denied', '没有权限'],
  EPERM: ['the operation is not permitted', '操作不被允许'],
}

/** Reports failed writes and repeats them. A store keeps its unsaved values in memory meanwhile. */
export const createWriteRetry = Effect.gen(function* () {
  const alerts = yield* Alerts
  const retries = yield* FiberMap.make<string>()
  const errors = new Map<string, string>()

  return {
    getWriteError: (path: string) => errors.get(path),
    /** Runs `save` with a back-off until `reportSuccess(path)` is called. */
    reportFailure: Effect.fnUntraced(function* (path: string, error: PlatformError, save: Effect.Effect<unknown>) {
      const code = getErrorCode(error) ?? error.reason._tag
      const [cause, causeZh] = CAUSES[code] ?? ['the write failed', '写入失败']
      const message = `Cannot save ${path}: ${cause} (${code}).`
      errors.set(path, message)
      yield* alerts.raise({
        key: `store-unsaved:${path}`,
        message: `${message} Changes are kept in memory and the write is retried; a restart would lose them.`,
        messageZh: `无法保存 ${path}：${causeZh}（${code}）。更改暂存于内存并会重试写入；此时重启会丢失这些更改。`,
      })
      const retry = Effect.repeat(save, { schedule: RETRY_SCHEDULE, while: () => errors.has(path) })
      yield* FiberMap.run(retries, path, Effect.delay(retry, FIRST_RETRY_MS), { onlyIfMissing: true })
    }),
    reportSuccess: (path: string) =>
      Effect.suspend(() => (errors.delete(path) ? alerts.clear(`store-unsaved:${path}`) : Effect.void)),
  }
})

export type WriteRetry = Effect.Success<typeof createWriteRetry>
