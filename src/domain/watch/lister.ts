import * as CommandLine from 'effect/process/CommandLine'
import * as Result from 'effect/Result'
import { splitPlainLines } from '../terminal/line-assembler.ts'
import type { Phase, Row } from './status.ts'

/** A string runs in a shell. An array is a program and its arguments. */
export type Command = string | readonly [string, ...Array<string>]

export interface Listing {
  readonly rows: ReadonlyArray<Row>
  /** Lines that are not rows. They are treated like lines on stderr. */
  readonly unparsedLines?: ReadonlyArray<string>
  /** The format proves that the listing is complete even without rows, as a JSON document does. */
  readonly isComplete?: boolean
  /** Set when some ids could not be queried. `rows` are valid, but a missing row proves nothing. */
  readonly error?: string
}

export interface Query {
  /** `ids` are the watched job ids, and `args` come from the provider's config. */
  readonly command: (ids: ReadonlyArray<string>, args: ReadonlyArray<string>) => Command
  readonly parse: (stdout: string) => Listing
  /** Matches messages that only report an empty result. */
  readonly ignoredMessages?: RegExp
  /** Matches messages that report that the host has no such service. */
  readonly unavailable?: RegExp
  /** A non-zero exit code that is no failure when the command also prints valid rows. */
  readonly harmlessExitCode?: number
}

export interface OutputRequest<Cursor> {
  readonly jobId: string
  readonly pid?: number
  readonly phase?: Phase
  /** Undefined for the first read. */
  readonly cursor?: Cursor
}

export interface OutputUpdate<Cursor> {
  readonly cursor: Cursor
  /** Terminal text to append to the job's output. */
  readonly text: string
  readonly gapBefore?: boolean
  /** When `text` was written, in epoch ms, if the provider records it. */
  readonly writtenAt?: number
  /** The unterminated last line, if it asks for input. */
  readonly prompt?: string
  /** The read was too short, and must be repeated at once with `cursor`. */
  readonly needsReread?: boolean
  /** The job's state may have changed, so the provider should be polled. */
  readonly needsPoll?: boolean
}

/** Reads job output that is not in a file, such as a tmux pane or a pod's log. */
export interface OutputQuery<Cursor = unknown> {
  /** One command serves all requests, and `parse` selects the request's part. Otherwise each has its own command. */
  readonly isBatched?: boolean
  isReadable(request: OutputRequest<Cursor>): boolean
  buildCommand(requests: ReadonlyArray<OutputRequest<Cursor>>, args: ReadonlyArray<string>): Command
  parse(stdout: string, request: OutputRequest<Cursor>): OutputUpdate<Cursor>
}

/** All that differs between kinds of provider: the commands to run, and their parsers. */
export interface Lister {
  readonly queue: Query
  /** Queried for jobs that the queue no longer lists. It may lag behind the queue. */
  readonly history?: Query
  readonly output?: OutputQuery
  /** How long the queue retains an ended job. Without a history, this bounds the poll interval. */
  readonly retentionMs?: number
  /** Returns the id as listings spell it, or undefined if `id` is invalid for this provider. */
  readonly canonicalizeId: (id: string) => string | undefined
  /** Describes a valid id, for the message that rejects an invalid one. */
  readonly idHint?: string
  /** Returns the lister to use instead when the provider has these `args`. */
  readonly applyArgs?: (args: ReadonlyArray<string>) => Lister
  /** True for an id that no other kind of provider can have, such as the URL of a CI run. */
  readonly ownsId?: (id: string) => boolean
  /** Returns the extra `args` that direct a query to the cluster `name`. */
  readonly selectCluster?: (name: string) => ReadonlyArray<string>
  /** The provider is offered without config when this program is on PATH. */
  readonly program?: string
  /** The program that submits a job to this provider. */
  readonly submitter?: string
  /** Its rows give the paths of each job's output files. */
  readonly hasLogs?: boolean
  /** Its rows give each job's root pid, so that activity can be measured. */
  readonly hasProcesses?: boolean
  /** It queries only its own host, so `minPollGapSeconds` does not apply without `ssh`. */
  readonly isHostLocal?: boolean
  /** It lists only the requested ids, without delay. It is used only when the call names it. */
  readonly namedOnly?: boolean
}

export const joinShellWords = (words: ReadonlyArray<string>): string => Result.getOrThrow(CommandLine.join(words))

/** Like `joinShellWords`, but uses double quotes where sh and cmd.exe read them alike. */
export const joinPortableWords = (words: ReadonlyArray<string>): string =>
  words
    .map((word) =>
      /^[\w./=,:@-]+$/.test(word) ? word : /["$`%\n]|\\(?:\\|$)/.test(word) ? joinShellWords([word]) : `"${word}"`,
    )
    .join(' ')

export interface Section {
  /** The words of the section's `@` line. */
  readonly header: ReadonlyArray<string>
  readonly lines: Array<string>
}

/** Splits the output of a script at lines that start with `@`. The first section has an empty header. */
export function splitSections(stdout: string): [Section, ...Array<Section>] {
  const sections: [Section, ...Array<Section>] = [{ header: [], lines: [] }]
  for (const line of stdout.replace(/\r?\n$/, '').split(/\r?\n/)) {
    if (line.startsWith('@')) sections.push({ header: line.slice(1).trim().split(' '), lines: [] })
    else sections.at(-1)!.lines.push(line)
  }
  return sections
}

/** Returns the non-blank lines of `text`, without escape sequences. */
export const splitLines = splitPlainLines

const HEADER = /^(?:[-=+| ]+$|(?:job[ _-]?(?:array)?id|CLUSTER:)(?:[\s|,;]|$))/i

export const isHeader = (line: string): boolean => HEADER.test(line.trim())

/** Creates a parser for a listing with one row per line. */
export const parseEachLine =
  (parseRow: (line: string) => Row | undefined) =>
  (stdout: string): Listing => {
    const rows: Array<Row> = []
    const unparsedLines: Array<string> = []
    for (const line of splitLines(stdout)) {
      const row = parseRow(line.trim())
      if (row) rows.push(row)
      else if (!isHeader(line)) unparsedLines.push(line)
    }
    return { rows, unparsedLines }
  }

/** Splits `line` at `|` into `count` fields. Only the last field may contain `|`. */
export function splitFields(line: string, count: number): Array<string> {
  const parts = line.split('|')
  if (parts.length < count) return []
  if (parts.length > count) parts.push(parts.splice(count - 1).join('|'))
  return parts.map((field) => field.trim())
}

export const parseInteger = (text: string | undefined): number | undefined =>
  text !== undefined && /^-?\d{1,10}$/.test(text) ? Number(text) : undefined

/** Parses `[[days-]hours:]minutes:seconds`. */
export function parseClockMs(text: string | undefined): number | undefined {
  const match = /^(?:(\d{1,5})-)?(?:(\d{1,6}):)?(\d\d?):(\d\d)$/.exec(text ?? '')
  if (!match) return undefined
  const getNumber = (group: number) => Number(match[group] ?? 0)
  return (((getNumber(1) * 24 + getNumber(2)) * 60 + getNumber(3)) * 60 + getNumber(4)) * 1000
}
