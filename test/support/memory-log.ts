import { crc32 } from 'node:zlib'
import * as Effect from 'effect/Effect'
import { MARK_BYTES } from '../../src/domain/output/log-state.ts'

/** A directory in memory, with a `LogReader` for its file `app.log`. */
export function createMemoryLog() {
  const entries = new Map()
  const openFiles = new Map()
  let clock = 1000
  let inodeCount = 0
  let isWrittenInPlace = false
  const toStatus = (name, file) => ({ ...file, name, size: file.content.length, accessedAt: 0, isRemote: false })
  const findName = (inode) => [...entries].find(([, file]) => file.inode === inode)?.[0]

  const directory = {
    create(name, content = '') {
      const file = { inode: String(++inodeCount), content: Buffer.from(content), createdAt: ++clock, modifiedAt: clock }
      entries.set(name, file)
      if (name === 'app.log') isWrittenInPlace = true
      return file
    },
    write: (file, content) => Object.assign(file, { content: Buffer.from(content), modifiedAt: ++clock }),
    append: (file, text) => directory.write(file, Buffer.concat([file.content, Buffer.from(text)])),
    rename(from, to) {
      entries.set(to, entries.get(from))
      entries.delete(from)
      isWrittenInPlace = false
    },
    get: (name) => entries.get(name),
    remove: (name) => entries.delete(name),
    /** As a restart of the host does. */
    closeFiles: () => openFiles.clear(),
  }

  const reader = {
    getName: () => 'app.log',
    statLog: Effect.sync(() => entries.has('app.log') && toStatus('app.log', entries.get('app.log'))).pipe(
      Effect.map((status) => status || undefined),
    ),
    listSiblings: Effect.sync(() => [...entries].filter(([name]) => name !== 'app.log').map((e) => toStatus(...e))),
    read: (inode, from, length) =>
      Effect.sync(() => {
        const name = findName(inode)
        const file = openFiles.get(inode) ?? entries.get(name)
        if (!file) return undefined
        openFiles.set(inode, file)
        const bytes = file.content.subarray(from, from + length)
        const getMark = (offset) => crc32(bytes.subarray(Math.max(0, offset - from - MARK_BYTES), offset - from))
        return { ...toStatus(name ?? 'app.log', file), isDeleted: name === undefined, from, bytes, getMark }
      }),
    isWrittenInPlace: () => isWrittenInPlace,
    retain: (inodes) => Effect.sync(() => openFiles.forEach((_, key) => inodes.includes(key) || openFiles.delete(key))),
  }
  return { directory, reader }
}
