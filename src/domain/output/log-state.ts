/** Decides which bytes of a log are new, through appends, truncation, rotation and replacement. */
import type { FilePosition } from '../shared/chunk.ts'

/** The mark of a position is a checksum of this many bytes before it. */
export const MARK_BYTES = 256
/** `write` updates the mtime before the size, so a new mtime alone is a rewrite only if it stays so for this long. */
const REWRITE_CONFIRM_MS = 100
const MAX_DRAINED_FILES = 4
/** An open handle keeps a deleted file's disk space in use. */
const DELETED_FILE_TIMEOUT_MS = 60_000

const TRUNCATED = 'The file was truncated or replaced, and any lines at its old end were not read.'
const REWRITTEN = 'The file was rewritten, and is read again from its start.'
const COMPRESSED = 'The file was rotated and compressed before it was read, so some lines were not read.'

export interface FileStatus {
  /** The last known name in its directory. */
  readonly name: string
  readonly inode: string
  readonly size: number
  readonly modifiedAt: number
  readonly accessedAt: number
  /** 0 where the file system has no birth time. */
  readonly createdAt: number
  readonly isDeleted: boolean
  /** On a network file system, where there are no change events and the mtime can change after a write. */
  readonly isRemote: boolean
}

export interface FileSlice extends FileStatus {
  readonly from: number
  readonly bytes: Uint8Array
  readonly getMark: (offset: number) => number
}

/** A file that is no longer at the log's path. Its writer may still have it open. */
export interface RotatedFile {
  readonly name: string
  readonly position: FilePosition
  /** Its unread bytes continue the log's last line. */
  readonly continuesLog: boolean
  /** Made by copy-and-truncate, so it has no writer, and the next rotation may overwrite it. */
  readonly isCopy: boolean
  /** When it was last read to its end with new bytes. Absent until the first time. */
  readonly drainedAt?: number
}

export interface LogState {
  readonly position: FilePosition
  /** Oldest first. */
  readonly rotated: ReadonlyArray<RotatedFile>
  /** The `getVersion` of each sibling at the last listing. */
  readonly knownSiblings?: ReadonlySet<string>
  readonly rewriteSuspectedAt?: number
  /** The last read stopped before the log's end. */
  readonly isBehind?: boolean
}

/** The position in a log that does not exist. */
export const NO_FILE: FilePosition = { inode: '', offset: 0, mark: 0 }

/** What a rotation may have left behind. Each slice covers the mark of the state's position. */
export interface RotationEvidence {
  readonly siblings: ReadonlyArray<FileSlice>
  /** The file that was being read, if it is no longer at the log's path and can still be read. */
  readonly previous: FileSlice | undefined
  /** The file at the log's path was written there, and not moved there. */
  readonly isWrittenInPlace: boolean
}

export type LogEvent = { readonly now: number } & (
  | { readonly type: 'logRead'; readonly file: FileSlice }
  | {
      readonly type: 'rotationChecked'
      readonly logName: string
      readonly file: FileSlice | undefined
      readonly evidence: RotationEvidence
    }
  | { readonly type: 'rotatedFileRead'; readonly rotated: RotatedFile; readonly file: FileSlice | undefined }
)

export interface LogOutput {
  /** The bytes of `file` from `start` on are new. `member` names a rotated file that has lines of its own. */
  readonly segment?: { readonly file: FileSlice; readonly start: FilePosition; readonly member?: string }
  /** A position from which a restart loses nothing can be taken from `segment`. */
  readonly isResumable?: boolean
  /** The log's last line has ended, also without a line end. */
  readonly endsLine?: boolean
  /** Bytes that were seen to exist are gone. */
  readonly hasGap?: boolean
  readonly remark?: string
  /** Polling again at once may give more. */
  readonly hasMore?: boolean
}

type Transition = readonly [LogState, LogOutput]

export const getVersion = ({ inode, modifiedAt }: FileStatus): string => `${inode}:${modifiedAt}`

export const getPosition = (file: FileSlice, offset: number, modifiedAt = file.modifiedAt): FilePosition => ({
  inode: file.inode,
  offset,
  mark: file.getMark(offset),
  modifiedAt,
})

const getStart = ({ inode, modifiedAt }: FileStatus): FilePosition => ({ inode, offset: 0, mark: 0, modifiedAt })
const getEndOffset = ({ from, bytes }: FileSlice): number => from + bytes.length
const hasPrefix = (file: FileSlice, { offset, mark }: FilePosition): boolean =>
  file.size >= offset && file.getMark(offset) === mark
/** `touch` sets both times, and a write only the mtime. */
const wasWrittenSince = (file: FileStatus, { modifiedAt = Infinity }: FilePosition): boolean =>
  file.modifiedAt > modifiedAt && file.accessedAt !== file.modifiedAt

export const isUnchanged = ({ position }: LogState, file: FileStatus | undefined): boolean =>
  file
    ? file.inode === position.inode && file.size === position.offset && file.modifiedAt === position.modifiedAt
    : position.inode === NO_FILE.inode

/** An empty prefix proves nothing, so any write to a log that was empty may hide a copy-and-truncate. */
export const needsRotationCheck = ({ position }: LogState, file: FileSlice): boolean =>
  file.inode !== position.inode ||
  !hasPrefix(file, position) ||
  (position.offset === 0 && file.modifiedAt !== position.modifiedAt)

export function reduceLog(state: LogState, event: LogEvent): Transition {
  if (event.type === 'logRead') return applyLogRead(state, event.file, event.now)
  if (event.type === 'rotatedFileRead') return applyRotatedRead(state, event.rotated, event.file, event.now)
  return applyRotationCheck(state, event.logName, event.file, event.evidence)
}

function applyLogRead({ rewriteSuspectedAt, ...state }: LogState, file: FileSlice, now: number): Transition {
  const { position } = state
  const end = getEndOffset(file)
  if (end > position.offset) {
    const output = { segment: { file, start: position }, isResumable: true, hasMore: end < file.size }
    return [{ ...state, position: getPosition(file, end), isBehind: output.hasMore }, output]
  }
  if (rewriteSuspectedAt === undefined && (file.isRemote || !wasWrittenSince(file, position))) {
    return [{ ...state, position: { ...position, modifiedAt: file.modifiedAt } }, {}]
  }
  if (now - (rewriteSuspectedAt ?? now) < REWRITE_CONFIRM_MS) {
    return [{ ...state, rewriteSuspectedAt: rewriteSuspectedAt ?? now }, {}]
  }
  return [
    { ...state, position: getStart(file) },
    { endsLine: true, remark: REWRITTEN, hasMore: true },
  ]
}

function applyRotatedRead(state: LogState, rotated: RotatedFile, file: FileSlice | undefined, now: number): Transition {
  const { position, continuesLog, drainedAt } = rotated
  const replace = (replacement: RotatedFile | undefined) => ({
    ...state,
    rotated: state.rotated.flatMap((other) => (other === rotated ? (replacement ?? []) : other)),
  })
  const isReadable = file !== undefined && hasPrefix(file, position)
  if (isReadable && getEndOffset(file) > position.offset) {
    // An earlier mtime lets a restart find the files that were rotated after this one.
    const end = getPosition(file, getEndOffset(file), position.modifiedAt)
    const segment = { file, start: position, ...(!continuesLog && { member: rotated.name }) }
    return [
      replace({ ...rotated, position: end, ...(drainedAt !== undefined && { drainedAt: now }) }),
      { segment, isResumable: drainedAt === undefined, hasMore: true },
    ]
  }
  if (drainedAt === undefined) {
    const output = { endsLine: continuesLog, hasMore: true, ...(!isReadable && { remark: TRUNCATED }) }
    return [replace(rotated.isCopy ? undefined : { ...rotated, continuesLog: false, drainedAt: now }), output]
  }
  const isExpired = (!isReadable || file.isDeleted) && now - drainedAt >= DELETED_FILE_TIMEOUT_MS
  return [isExpired ? replace(undefined) : state, {}]
}

const COMPRESSED_SUFFIX = /\.(gz|bz2|xz|zst|zip)$/
const ROTATION_SUFFIX = /^[._-]\d[\d._T:-]*$/

/** `app.log.1` and `app.log-20270104` are `suffix` names, and `app-1.log` is an `infix` name. */
function classifyName(name: string, logName: string): 'suffix' | 'infix' | undefined {
  const plain = name.replace(COMPRESSED_SUFFIX, '')
  if (plain.startsWith(logName) && ROTATION_SUFFIX.test(plain.slice(logName.length))) return 'suffix'
  const dot = logName.lastIndexOf('.')
  const isAround = dot > 0 && plain.startsWith(logName.slice(0, dot)) && plain.endsWith(logName.slice(dot))
  return isAround && ROTATION_SUFFIX.test(plain.slice(dot, dot - logName.length)) ? 'infix' : undefined
}

/** The siblings that rotations have made since the last read, oldest first. */
function findNewRotations(state: LogState, logName: string, { siblings, previous }: RotationEvidence) {
  const since = state.position.modifiedAt ?? previous?.modifiedAt ?? Infinity
  const isNew = (file: FileSlice) =>
    state.knownSiblings
      ? file.modifiedAt >= since && !state.knownSiblings.has(getVersion(file))
      : file.modifiedAt > since
  const isTracked = (file: FileSlice) =>
    file.inode === state.position.inode || state.rotated.some(({ position }) => position.inode === file.inode)
  return siblings
    .filter((file) => {
      const kind = classifyName(file.name, logName)
      // An older `worker-1.log` beside `worker.log` is a log of its own.
      const isRotation = kind === 'suffix' || (kind === 'infix' && (file.createdAt || Infinity) >= since)
      return isRotation && isNew(file) && !isTracked(file)
    })
    .toSorted((a, b) => a.modifiedAt - b.modifiedAt)
}

function applyRotationCheck(
  state: LogState,
  logName: string,
  file: FileSlice | undefined,
  evidence: RotationEvidence,
): Transition {
  const { position } = state
  const { siblings, previous, isWrittenInPlace } = evidence
  const knownSiblings = new Set(siblings.map(getVersion))
  const isSameFile = file?.inode === position.inode
  const renamed = siblings.find(({ inode }) => inode === position.inode)
  const continueAt = (next: FilePosition): Transition => [
    { knownSiblings, position: next, rotated: state.rotated.filter((old) => old.position.inode !== next.inode) },
    { hasMore: true },
  ]

  const returned = state.rotated.find((old) => old.position.inode === file?.inode && position.inode === NO_FILE.inode)
  if (returned && !isWrittenInPlace) return continueAt({ ...returned.position, modifiedAt: undefined })
  // rsync moves a longer copy over the log.
  if (file && !isSameFile && !renamed && !isWrittenInPlace && position.offset > 0 && hasPrefix(file, position)) {
    return continueAt(getPosition(file, position.offset))
  }

  const rotations = findNewRotations(state, logName, evidence)
  const plain = rotations.filter(({ name }) => !COMPRESSED_SUFFIX.test(name))
  // A position that an older version stored has no mtime, so only its mark can identify the copy.
  const copies = position.modifiedAt === undefined ? siblings.filter(({ name }) => classifyName(name, logName)) : plain
  const copy = position.offset > 0 ? copies.find((other) => hasPrefix(other, position)) : undefined
  const old = previous && hasPrefix(previous, position) ? previous : copy
  const added: Array<RotatedFile> = plain
    .filter((other) => other !== old)
    .map((other) => ({ name: other.name, position: getStart(other), continuesLog: false, isCopy: isSameFile }))
  if (old) {
    const name = (old === copy ? copy : renamed)?.name ?? `${logName} (moved or deleted)`
    added.unshift({ name, position: { ...position, inode: old.inode }, continuesLog: true, isCopy: old === copy })
  }

  const wasEmptied = file?.size === 0 && wasWrittenSince(file, position) && added.length === 0
  const isTruncated = !old && position.inode !== NO_FILE.inode && (!isSameFile || position.offset > 0 || wasEmptied)
  // One archive is expected where the old file was read through its handle after its name had gone.
  const isCompressed = rotations.length - plain.length > (old === previous && old && !renamed ? 1 : 0)
  const remark = isCompressed ? COMPRESSED : isTruncated ? TRUNCATED : undefined
  const kept = state.rotated.filter((other) => other.position.inode !== file?.inode).slice(1 - MAX_DRAINED_FILES)
  const next = file ? getStart(file) : { ...NO_FILE, modifiedAt: position.modifiedAt }
  return [
    { knownSiblings, position: next, rotated: [...kept, ...added] },
    { endsLine: !old && position.offset > 0, hasGap: !old && state.isBehind, remark, hasMore: true },
  ]
}
