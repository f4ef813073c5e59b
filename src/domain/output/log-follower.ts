/** Runs the reducer of log-state.ts over an injected reader, and decodes the new bytes. */
import * as Effect from 'effect/Effect'
import type { FilePosition, OutputChunk, OutputRead } from '../shared/chunk.ts'
import type { OperationError } from '../shared/errors.ts'
import {
  type FileSlice,
  type FileStatus,
  getPosition,
  getVersion,
  isUnchanged,
  type LogEvent,
  type LogOutput,
  type LogState,
  MARK_BYTES,
  needsRotationCheck,
  NO_FILE,
  reduceLog,
} from './log-state.ts'
import { createLogDecoder, findLastLineEnd, isUndecoded, removeNuls } from './log-text.ts'

const READ_BYTES = 64 * 1024
const EARLIER_BYTES = 64 * 1024
const LINE_END: OutputChunk = { text: '\n', channel: 'stdout' }

type Result<A> = Effect.Effect<A, OperationError>

export interface LogReader {
  /** The name in the directory of its siblings, which differs from the path's if that is a link. */
  readonly getName: () => string
  /** The file that is at the log's path now. */
  readonly statLog: Result<FileStatus | undefined>
  /** The files beside the log whose names start like its own. */
  readonly listSiblings: Result<ReadonlyArray<FileStatus>>
  /** Reads a file under whatever name it has now. Undefined if it cannot be found. */
  readonly read: (inode: string, from: number, length: number) => Result<FileSlice | undefined>
  readonly isWrittenInPlace: () => boolean
  /** Allows every other file to be closed. */
  readonly retain: (inodes: ReadonlyArray<string>) => Effect.Effect<void>
}

export interface FollowOptions {
  readonly encoding?: string | undefined
  /** Continue from here, and not from the file's end. */
  readonly resume?: FilePosition | undefined
  readonly earlierBytes?: number
}

export interface PollResult {
  readonly read: OutputRead | undefined
  /** Polling again at once may give more. */
  readonly hasMore: boolean
}

export const createLogFollower = Effect.fnUntraced(function* (reader: LogReader, options: FollowOptions) {
  const { encoding, resume, earlierBytes = EARLIER_BYTES } = options
  const decoders = new Map<string, { readonly decoder: TextDecoder; readonly member: string | undefined }>()
  let state: LogState = { position: resume ?? NO_FILE, rotated: [] }
  let hasUndecoded = false

  const readAt = (inode: string, { offset }: FilePosition, length = READ_BYTES) =>
    reader.read(inode, Math.max(0, offset - MARK_BYTES), Math.min(offset, MARK_BYTES) + length)

  const decode = Effect.fnUntraced(function* (segment: NonNullable<LogOutput['segment']>, gapBefore = false) {
    const { file, start, member } = segment
    const known = decoders.get(file.inode)
    let from = start.offset - file.from
    // A first byte alone may be half of a byte order mark, so the decoder is chosen again with the second.
    if (file.size === 1 && file.bytes[0]! >= 0xfe) return { chunks: [] }
    if (start.offset === 1 && file.bytes[0]! >= 0xfe) from = 0
    const isContinued = known !== undefined && known.member === member && from > 0
    const head = isContinued || file.from === 0 ? file : yield* reader.read(file.inode, 0, 2)
    const decoder = isContinued ? known.decoder : createLogDecoder((head ?? file).bytes, encoding)
    decoders.set(file.inode, { decoder, member })
    // A late write to a rotated file may complete a line that began before the rotation.
    if (member !== undefined && !isContinued) {
      from = findLastLineEnd(file.bytes.subarray(0, from), file.from, decoder.encoding)
    }
    const bytes = file.bytes.subarray(from)
    const text = decoder.decode(bytes, { stream: true })
    const lineEnd = findLastLineEnd(bytes, file.from + from, decoder.encoding)
    const isFirstUndecoded = !hasUndecoded && isUndecoded(gapBefore ? text.slice(text.indexOf('\n')) : text)
    hasUndecoded ||= isFirstUndecoded
    const modifiedAt = file.inode === state.position.inode ? file.modifiedAt : start.modifiedAt
    return {
      chunks: [{ text: removeNuls(text), channel: 'stdout', gapBefore, ...(member !== undefined && { member }) }],
      resume: lineEnd > 0 ? getPosition(file, file.from + from + lineEnd, modifiedAt) : undefined,
      writtenAt: Math.floor(file.modifiedAt),
      readError: isFirstUndecoded
        ? `some of its text is not valid ${decoder.encoding}, and a pattern may miss it. The encoding argument names another, such as gbk`
        : undefined,
    } satisfies Partial<OutputRead>
  })

  const dispatch = Effect.fnUntraced(function* (event: LogEvent): Effect.fn.Return<PollResult, OperationError> {
    const [next, { segment, isResumable, endsLine, hasGap, remark, hasMore = false }] = reduceLog(state, event)
    state = next
    const { offset } = state.position
    const isAtStart = offset === 0 && state.rotated.every(({ drainedAt }) => drainedAt !== undefined)
    if (segment) {
      const decoded = yield* decode(segment)
      const { member } = segment
      const read = { ...decoded, offset, ...(!isResumable && { resume: undefined }) }
      // No later read would end the last line of a rotated file.
      const isLast =
        member !== undefined && isResumable && segment.file.from + segment.file.bytes.length >= segment.file.size
      return { read: isLast ? { ...read, chunks: [...read.chunks, { ...LINE_END, member }] } : read, hasMore }
    }
    if (!endsLine && remark === undefined) return { read: undefined, hasMore }
    const start = isAtStart && state.position.inode !== NO_FILE.inode ? state.position : undefined
    return {
      read: { chunks: endsLine ? [{ ...LINE_END, gapBefore: hasGap }] : [], offset, remark, resume: start },
      hasMore,
    }
  })

  const checkRotation = Effect.fnUntraced(function* (file: FileSlice | undefined, now: number) {
    const { position } = state
    const listed = yield* reader.listSiblings
    const siblings = yield* Effect.forEach(listed, ({ inode }) => readAt(inode, position, 0))
    const isElsewhere = position.inode !== NO_FILE.inode && position.inode !== file?.inode
    const evidence = {
      siblings: siblings.filter((sibling) => sibling !== undefined),
      previous: isElsewhere ? yield* readAt(position.inode, position, 0) : undefined,
      isWrittenInPlace: reader.isWrittenInPlace(),
    }
    return yield* dispatch({ type: 'rotationChecked', logName: reader.getName(), file, evidence, now })
  })

  const pollFiles = Effect.fnUntraced(function* (now: number): Effect.fn.Return<PollResult, OperationError> {
    for (const rotated of state.rotated) {
      const file = yield* readAt(rotated.position.inode, rotated.position)
      const result = yield* dispatch({ type: 'rotatedFileRead', rotated, file, now })
      if (result.hasMore) return result
    }
    const status = yield* reader.statLog
    if (isUnchanged(state, status)) return { read: undefined, hasMore: false }
    const file = status && (yield* readAt(status.inode, state.position))
    if (status && !file) return { read: undefined, hasMore: false }
    if (!file || needsRotationCheck(state, file)) return yield* checkRotation(file, now)
    return yield* dispatch({ type: 'logRead', file, now })
  })

  const releaseFiles = Effect.suspend(() => {
    const inodes = [state, ...state.rotated].map(({ position }) => position.inode)
    for (const inode of decoders.keys()) if (!inodes.includes(inode)) decoders.delete(inode)
    return reader.retain(inodes)
  })

  /** The text before `end`. After a truncation it is no longer what preceded a resumed position, but only context. */
  const readTail = Effect.fnUntraced(function* (inode: string, end: number) {
    // An even offset is a character boundary in UTF-16.
    const offset = end > earlierBytes ? end - earlierBytes - (end % 2) : 0
    const file = yield* readAt(inode, { ...NO_FILE, offset }, end - offset)
    if (!file || file.size < end) return undefined
    const start = getPosition(file, offset)
    if (!resume) state = { ...state, position: getPosition(file, file.from + file.bytes.length) }
    const decoded = end > 0 ? yield* decode({ file, start }, offset > 0) : { chunks: [] }
    return { resume: undefined, ...decoded, start }
  })

  const readEarlier = Effect.gen(function* (): Effect.gen.Return<OutputRead, OperationError> {
    const status = yield* reader.statLog
    if (resume) {
      const tail =
        status?.inode === resume.inode && earlierBytes > 0 ? yield* readTail(resume.inode, resume.offset) : undefined
      decoders.clear()
      return { chunks: tail?.chunks ?? [], writtenAt: tail?.writtenAt, offset: resume.offset, resume, isBacklog: true }
    }
    state = { ...state, knownSiblings: new Set((yield* reader.listSiblings).map(getVersion)) }
    const tail = status && (yield* readTail(status.inode, status.size))
    if (!tail) return { chunks: [], offset: 0, resume: NO_FILE }
    const { start, ...read } = tail
    return { ...read, offset: state.position.offset, resume: read.resume ?? start }
  })

  return {
    earlier: yield* Effect.ensuring(readEarlier, releaseFiles),
    poll: (now: number) => Effect.ensuring(pollFiles(now), releaseFiles),
  }
})
