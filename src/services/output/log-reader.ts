import { type BigIntStats, constants } from 'node:fs'
import { type FileHandle, open, readdir, statfs } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { crc32 } from 'node:zlib'
import * as Effect from 'effect/Effect'
import type { LogReader } from '../../domain/output/log-follower.ts'
import { type FileSlice, type FileStatus, MARK_BYTES } from '../../domain/output/log-state.ts'
import { ValidationError } from '../../domain/shared/errors.ts'
import { Environment } from '../platform/environment.ts'
import { ANY_ENTRY, FileEvents } from './file-events.ts'
import { type AccessCheck, callFileSystem, resolveLinks, statPath } from './log-access.ts'

const MAX_SIBLINGS = 100
/** The `statfs` types of ext4, XFS, Btrfs, tmpfs, overlayfs, ZFS, F2FS and bcachefs. */
const LOCAL_FILE_SYSTEMS = [0xef53, 0x58465342, 0x9123683e, 0x01021994, 0x794c7630, 0x2fc12fc1, 0xf2f52010, 0xca451a4e]
// Opening a FIFO that was swapped in would otherwise block.
const OPEN_FLAGS = constants.O_RDONLY | constants.O_NONBLOCK

interface OpenFile {
  readonly handle: FileHandle
  readonly isRemote: boolean
  readonly unwatch: (() => void) | undefined
}

export const getIdentity = ({ ino, birthtimeNs }: BigIntStats): string => `${ino}:${birthtimeNs}`

export const isOnRemoteFileSystem = (path: string): Effect.Effect<boolean> =>
  Environment.use(({ platform }) =>
    platform === 'linux'
      ? Effect.match(
          callFileSystem(() => statfs(path)),
          { onSuccess: (info) => !LOCAL_FILE_SYSTEMS.includes(info?.type ?? 0), onFailure: () => true },
        )
      : Effect.succeed(path.startsWith('\\\\') || path.startsWith('/Volumes/')),
  )

const toStatus = (name: string, stats: BigIntStats, isRemote = false): FileStatus => ({
  name,
  inode: String(stats.ino),
  size: Number(stats.size),
  modifiedAt: Number(stats.mtimeNs / 1000n) / 1000,
  accessedAt: Number(stats.atimeNs / 1000n) / 1000,
  createdAt: Number(stats.birthtimeNs / 1000n) / 1000,
  isDeleted: stats.nlink === 0n,
  isRemote,
})

/**
 * Reads a log and its rotated files by inode. They stay open, so that one which is moved or deleted can be read to its
 * end, except on Windows and network file systems, where an open file keeps its directory from being removed.
 */
export const createLogReader = Effect.fnUntraced(function* (path: string, check: AccessCheck, onChange: () => void) {
  const events = yield* FileEvents
  const { platform } = yield* Environment
  const files = new Map<string, OpenFile>()
  const pathsByInode = new Map<string, string>()
  // A link to an open file has no directory to search.
  const isDescriptorLink = /^\/proc\/self\/fd\/\d+$/.test(path)
  let hasEvents = false
  let realName = basename(path)

  const statFile = (filePath: string) =>
    Effect.tap(statPath(filePath), (stats) => Effect.sync(() => stats && pathsByInode.set(String(stats.ino), filePath)))

  const statLog = Effect.flatMap(statFile(path), (stats) =>
    stats && !stats.isFile()
      ? Effect.andThen(check(path), new ValidationError(`${path} is not a regular file.`))
      : Effect.succeed(stats && toStatus(basename(path), stats)),
  )

  const listSiblings = Effect.gen(function* () {
    if (isDescriptorLink) return []
    // Resolving a path into a sandbox would give the host's file of that name.
    const real = path.startsWith('/proc/') ? path : yield* resolveLinks(path)
    realName = basename(real)
    const stem = realName.split(/(?<=.)\./)[0]!
    const isSibling = (name: string) =>
      name !== realName && name.startsWith(stem) && /^[^\p{L}\d]/u.test(name.slice(stem.length))
    const names = (yield* callFileSystem(() => readdir(dirname(real)))) ?? []
    const siblings = yield* Effect.forEach(names.filter(isSibling).slice(-10 * MAX_SIBLINGS), (name) =>
      Effect.match(statFile(join(dirname(real), name)), {
        onSuccess: (stats) => (stats?.isFile() ? [toStatus(name, stats)] : []),
        onFailure: () => [],
      }),
    )
    return siblings
      .flat()
      .toSorted((a, b) => a.modifiedAt - b.modifiedAt)
      .slice(-MAX_SIBLINGS)
  }).pipe(
    // A directory may allow opening a file and forbid listing.
    Effect.orElseSucceed((): Array<FileStatus> => []),
  )

  const openAt = Effect.fnUntraced(function* (filePath: string, inode: string) {
    yield* check(filePath)
    const handle = yield* callFileSystem(() => open(filePath, OPEN_FLAGS))
    if (!handle) return undefined
    const openVerified = Effect.gen(function* () {
      const stats = yield* callFileSystem(() => handle.stat({ bigint: true }))
      // A link that was swapped in between the check and the open leads to another inode than a second check does.
      yield* check(filePath)
      if (!stats?.isFile() || String(stats.ino) !== inode || (yield* statPath(filePath))?.ino !== stats.ino) return
      const isRemote = yield* isOnRemoteFileSystem(filePath)
      const isKept = !isRemote && platform !== 'win32'
      const unwatch = isKept ? events.subscribe(filePath, getIdentity(stats), ANY_ENTRY, () => onChange()) : undefined
      if (filePath === path) hasEvents = unwatch !== undefined
      files.set(inode, { handle, isRemote, unwatch })
    })
    yield* Effect.ensuring(
      openVerified,
      Effect.suspend(() => (files.has(inode) ? Effect.void : closeHandle(handle))),
    )
    return files.get(inode)
  }, Effect.uninterruptible)

  const openKnownPath = (inode: string) =>
    Effect.suspend(() => {
      const filePath = pathsByInode.get(inode)
      if (filePath === undefined) return Effect.undefined
      // A sibling that may not be read is no reason to stop following the log.
      return filePath === path ? openAt(path, inode) : Effect.orElseSucceed(openAt(filePath, inode), () => undefined)
    })

  const read: LogReader['read'] = Effect.fnUntraced(function* (inode, from, length) {
    const file =
      files.get(inode) ?? (yield* openKnownPath(inode)) ?? (yield* Effect.andThen(listSiblings, openKnownPath(inode)))
    const stats = file ? yield* callFileSystem(() => file.handle.stat({ bigint: true })) : undefined
    if (!file || !stats) return undefined
    const buffer = Buffer.allocUnsafe(Math.max(0, Math.min(length, Number(stats.size) - from)))
    const result = buffer.length > 0 ? yield* callFileSystem(() => file.handle.read({ buffer, position: from })) : null
    const bytes = buffer.subarray(0, result?.bytesRead ?? 0)
    return {
      ...toStatus(basename(pathsByInode.get(inode) ?? path), stats, file.isRemote),
      from,
      bytes,
      getMark: (offset) => crc32(bytes.subarray(Math.max(0, offset - from - MARK_BYTES), Math.max(0, offset - from))),
    } satisfies FileSlice
  })

  const retain = Effect.fnUntraced(function* (inodes: ReadonlyArray<string>) {
    for (const inode of pathsByInode.keys()) if (!inodes.includes(inode)) pathsByInode.delete(inode)
    for (const [inode, { handle, unwatch }] of files) {
      if (unwatch && inodes.includes(inode)) continue
      files.delete(inode)
      unwatch?.()
      yield* closeHandle(handle)
    }
  })
  yield* Effect.addFinalizer(() => retain([]))

  return { getName: () => realName, statLog, listSiblings, read, retain, hasEvents: () => hasEvents }
})

export const closeHandle = (handle: FileHandle): Effect.Effect<void> =>
  Effect.ignore(
    callFileSystem(() => handle.close()),
    { log: 'Warn' },
  )
