/** Output as a pattern sees it: every line that was printed, without colours, even if it was overwritten later. */
import * as Stream from 'effect/Stream'
import type { OutputChunk, OutputRead } from '../shared/chunk.ts'
import { copyString, isLowSurrogate } from '../shared/unicode.ts'
import { type Handler, isInText, createParser, parseText, type Parser } from './parser.ts'

/** A longer line is split into pieces of this length. */
export const MAX_ASSEMBLED_LINE = 16_384
/** Each piece repeats this much of the previous one, so that a split hides no match up to this length. */
export const PIECE_OVERLAP = 512
/** Matching much more than this at once would block the event loop. */
const MAX_BLOCK_CHARS = 128 * 1024
/** Two channels for each member of a large sweep. Past this, the oldest state is dropped. */
export const MAX_STREAMS = 4096

/** Consecutive lines of one stream, which is one channel of one member. */
export interface LineBlock {
  readonly streamKey: string
  readonly member: string | undefined
  /** A line ends in LF or CRLF, or in a lone CR if the cursor moved away from it. */
  readonly text: string
  /** The rest of `text` is an unfinished line. The stream's next block starts with it again. */
  readonly completeLength: number
}

export interface AssembledRead {
  readonly read: OutputRead
  readonly blocks: ReadonlyArray<LineBlock>
}

interface StreamState {
  readonly key: string
  readonly member: string | undefined
  parser: Parser
  /** Text without escape sequences that is in no complete line yet. */
  pending: string
  /** The start of the current line was lost. */
  isFragment: boolean
}

type Assembler = Map<string, StreamState>

const CSI_LINE_ENDS = 'ABDEFGHJdfu`'
const ESCAPE_LINE_ENDS = '8DEMc'
const LINE_BREAK = /[\r\n]/g

const plainTextHandler: Handler<StreamState> = {
  text(stream, source, from) {
    const escapeIndex = source.indexOf('\x1b', from)
    const end = escapeIndex < 0 ? source.length : escapeIndex
    stream.pending += source.slice(from, end)
    return end
  },
  escape(stream, final, marker) {
    if (marker === '' && ESCAPE_LINE_ENDS.includes(final)) stream.pending += '\r'
  },
  csi(stream, final, { marker }) {
    if (marker !== '') return
    // Windows consoles write the gap between two words as a move to the right.
    if (final === 'C') stream.pending += ' '
    else if (CSI_LINE_ENDS.includes(final)) stream.pending += '\r'
  },
}

/** The read that has `ending` completes every line. */
export const assembleLines = <E, R>(reads: Stream.Stream<OutputRead, E, R>): Stream.Stream<AssembledRead, E, R> =>
  Stream.mapAccum(
    reads,
    (): Assembler => new Map(),
    (assembler, read) => [assembler, [{ read, blocks: assembleRead(assembler, read) }]],
  )

/** The non-blank lines of a complete `text`, without escape sequences. */
export const splitPlainLines = (text: string): Array<string> =>
  assembleRead(new Map(), { chunks: [{ text: `${text}\n`, channel: 'stdout' }], offset: 0 })[0]!
    .text.split(/[\r\n]/)
    .filter((line) => line.trim() !== '')

function assembleRead(assembler: Assembler, { chunks, ending }: OutputRead): Array<LineBlock> {
  const blocks: Array<LineBlock> = []
  let current: StreamState | undefined
  for (const chunk of chunks) {
    const stream = getStream(assembler, chunk)
    if (current && (stream !== current || chunk.gapBefore || current.pending.length > MAX_BLOCK_CHARS)) {
      blocks.push(takeBlock(current))
    }
    if (chunk.gapBefore) discardUnfinishedLines(assembler, stream)
    if (isInText(stream.parser) && !chunk.text.includes('\x1b')) stream.pending += chunk.text
    else parseText(stream.parser, chunk.text, plainTextHandler, stream)
    current = stream
  }
  if (current) blocks.push(takeBlock(current))
  for (const stream of ending ? assembler.values() : []) {
    if (stream.pending === '') continue
    stream.pending += '\n'
    blocks.push(takeBlock(stream))
  }
  return blocks
}

function getStream(assembler: Assembler, { channel, member }: OutputChunk): StreamState {
  const key = member === undefined ? channel : `${channel} ${member}`
  let stream = assembler.get(key)
  if (stream) return stream
  if (assembler.size >= MAX_STREAMS) assembler.delete(assembler.keys().next().value!)
  stream = { key, member, parser: createParser(), pending: '', isFragment: false }
  assembler.set(key, stream)
  return stream
}

/** The other channel keeps its next line unless it was cut off too: that may be the one error after a flood. */
function discardUnfinishedLines(assembler: Assembler, resumed: StreamState): void {
  for (const stream of assembler.values()) {
    if (stream.member !== resumed.member) continue
    stream.isFragment ||= stream === resumed || stream.pending !== ''
    stream.parser = createParser()
    stream.pending = ''
  }
}

function takeBlock(stream: StreamState): LineBlock {
  let text = splitLongLines(stream.pending)
  if (stream.isFragment) {
    const fragmentEnd = text.search(/[\r\n]/)
    stream.isFragment = fragmentEnd < 0
    text = stream.isFragment ? '' : text.slice(fragmentEnd)
  }
  // A final CR completes no line yet, since it may be the start of CRLF, or of a pty's CRCRLF.
  const completeLength = findLineStart(text, text.length - (text.endsWith('\r\r') ? 2 : text.endsWith('\r') ? 1 : 0))
  stream.pending = copyString(text.slice(completeLength))
  return { streamKey: stream.key, member: stream.member, text, completeLength }
}

const isLineBreak = (code: number): boolean => code === 0x0a || code === 0x0d

export function findLineStart(text: string, index: number, minIndex = 0): number {
  while (index > minIndex && !isLineBreak(text.charCodeAt(index - 1))) index--
  return index
}

export function findLineEnd(text: string, index: number): number {
  LINE_BREAK.lastIndex = index
  return LINE_BREAK.test(text) ? LINE_BREAK.lastIndex - 1 : text.length
}

/** Examines one line in each span of the maximum length, so ordinary lines cost nothing. */
function splitLongLines(text: string): string {
  let result = ''
  let copiedLength = 0
  for (let start = 0; text.length - start > MAX_ASSEMBLED_LINE;) {
    const limit = start + MAX_ASSEMBLED_LINE
    const lastLineStart = findLineStart(text, limit + 1, start)
    if (lastLineStart > start) start = lastLineStart
    else {
      result += `${text.slice(copiedLength, findCharacterStart(text, limit))}\n`
      start = copiedLength = findCharacterStart(text, limit - PIECE_OVERLAP)
    }
  }
  return result + text.slice(copiedLength)
}

export const findCharacterStart = (text: string, index: number): number =>
  isLowSurrogate(text.charCodeAt(index)) ? index - 1 : index
