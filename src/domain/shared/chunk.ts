import type { Report } from '../progress/report.ts'
import type { Ending } from './ending.ts'

export type Channel = 'stdout' | 'stderr'

/** Decoded text: it never ends inside a character, but may end inside a line or an escape sequence. */
export interface OutputChunk {
  readonly text: string
  readonly channel: Channel
  /** Which of several logs it is from: a sweep member or a file. Lines continue only within one member and channel. */
  readonly member?: string
  /** Output was lost between the previous chunk and this one. */
  readonly gapBefore?: boolean
}

export interface OutputRead {
  readonly chunks: ReadonlyArray<OutputChunk>
  /** Where the next read begins, in the source's own unit. */
  readonly offset: number
  /** When the last chunk was written, in epoch ms, if that may be long before it was read. */
  readonly writtenAt?: number
  readonly reports?: ReadonlyArray<Report>
  /** Set on the last read. */
  readonly ending?: Ending
  /** A non-fatal error that the reader should pass on once, such as an outage or undecodable text. */
  readonly readError?: string
  /** Information that is not worth a wake, such as a truncation. */
  readonly remark?: string
  /** For a file: where to continue after a restart, which is the end of the last whole line. */
  readonly resume?: ResumePosition
  /** For a resumed file: more of its backlog follows. A read without this flag, possibly empty, ends the backlog. */
  readonly isBacklog?: boolean
}

export interface FilePosition {
  readonly inode: string
  readonly offset: number
  /** A checksum of the bytes just before `offset`, which shows whether the file was rewritten. */
  readonly mark: number
  /** The log's mtime when this position was read. */
  readonly modifiedAt?: number
}

export interface ResumePosition extends FilePosition {
  /** For a glob: the position in each file. */
  readonly members?: Readonly<Record<string, FilePosition>>
  /** The file is in a sandbox's private /tmp, which does not outlive DSH. */
  readonly isPrivate?: boolean
}

/** One `job_output` result, without escape sequences. `offset` is the source's offset at that time. */
export interface ModelRead {
  readonly offset: number
  readonly text: string
}
