/**
 * Tells escape sequences from text, over any chunking. What a sequence means is up to the handler. Strings
 * (OSC, DCS, SOS, PM, APC) change no text, so they are skipped here and never stored.
 */

const MAX_PARAMETERS = 16
const MAX_PARAMETER_VALUE = 65_535

const GROUND = 0
const ESCAPE = 1
const CSI = 2
/** Ends at BEL as well as at ST. */
const OSC = 3
const OTHER_STRING = 4

/** The `marker` of a sequence that is malformed, or of a form that nobody here handles. */
const UNKNOWN = '\0'

export interface Parser {
  state: number
  /** The private prefix or intermediate of the current sequence, such as `?` or `(`. */
  marker: string
  /** Only the first `count` belong to the current sequence. */
  readonly parameters: number[]
  count: number
}

export interface Handler<Target> {
  /** `csi` gets every colour sequence. Otherwise most are skipped. */
  readonly readsColours?: boolean
  /** Takes `source` from `from` up to its next ESC or its end, other controls included, and returns that index. */
  readonly text: (target: Target, source: string, from: number) => number
  readonly escape: (target: Target, final: string, marker: string) => void
  readonly csi: (target: Target, final: string, sequence: Parser) => void
}

export const createParser = (): Parser => ({ state: GROUND, marker: '', parameters: [], count: 0 })

export const cloneParser = (parser: Parser): Parser => ({ ...parser, parameters: [...parser.parameters] })

export const isInText = (parser: Parser): boolean => parser.state === GROUND

/** A parameter of the current CSI sequence; 0 when it was left out. */
export const getParameter = (sequence: Parser, index: number): number =>
  index < sequence.count ? (sequence.parameters[index] ?? 0) : 0

export function parseText<Target>(parser: Parser, source: string, handler: Handler<Target>, target: Target): void {
  let at = 0
  while (at < source.length) {
    if (parser.state === GROUND) {
      const escapeAt = source.charCodeAt(at) === 0x1b ? at : handler.text(target, source, at)
      if (escapeAt === source.length) return
      at = handler.readsColours ? escapeAt : skipColour(source, escapeAt)
      if (at > escapeAt) continue
    }
    at = parser.state >= OSC ? skipString(parser, source, at) : readSequence(parser, source, at, handler, target)
  }
}

/** Most sequences are colours that arrive whole, and those need no state. Returns `at` for anything else. */
function skipColour(source: string, at: number): number {
  if (at + 2 >= source.length || source.charCodeAt(at + 1) !== 0x5b) return at
  for (let next = at + 2; next < source.length; next++) {
    const code = source.charCodeAt(next)
    if (code < 0x30 || code > 0x3b) return code === 0x6d ? next + 1 : at
  }
  return at
}

/** Unlike in a terminal, a line feed ends a string too: one stray `ESC ]` must not hide the rest of a log. */
function skipString(parser: Parser, source: string, from: number): number {
  for (let at = from; at < source.length; at++) {
    const code = source.charCodeAt(at)
    if (code > 0x1b) continue
    const isNextToken = code === 0x1b || code === 0x0a
    if (isNextToken || isCancel(code) || (code === 0x07 && parser.state === OSC)) {
      parser.state = GROUND
      return isNextToken ? at : at + 1
    }
  }
  return source.length
}

const isCancel = (code: number): boolean => code === 0x18 || code === 0x1a

function readSequence<Target>(parser: Parser, source: string, from: number, handler: Handler<Target>, target: Target) {
  for (let at = from; at < source.length; at++) {
    const code = source.charCodeAt(at)
    if (code === 0x1b) {
      parser.state = ESCAPE
      parser.marker = ''
      parser.count = 0
    } else if (code > 0x7f || isCancel(code)) {
      parser.state = GROUND
      return code > 0x7f ? at : at + 1
    } else if (code < 0x20) handler.text(target, source.charAt(at), 0)
    else if (code === 0x7f) continue
    else if (code < 0x30) parser.marker = parser.marker === '' ? source.charAt(at) : UNKNOWN
    else if (parser.state === CSI) {
      if (code < 0x40) readParameter(parser, code)
      else {
        parser.state = GROUND
        handler.csi(target, source.charAt(at), parser)
        return at + 1
      }
    } else {
      parser.state = parser.marker === '' ? getStateAfterEscape(code) : GROUND
      if (parser.state === GROUND) handler.escape(target, source.charAt(at), parser.marker)
      if (parser.state !== CSI) return at + 1
    }
  }
  return source.length
}

function getStateAfterEscape(code: number): number {
  if (code === 0x5b) return CSI
  if (code === 0x5d) return OSC
  return code === 0x50 || code === 0x58 || code === 0x5e || code === 0x5f ? OTHER_STRING : GROUND
}

function readParameter(parser: Parser, code: number): void {
  if (code > 0x39 && code !== 0x3b) {
    const isPrefix = code > 0x3b && parser.count === 0 && parser.marker === ''
    parser.marker = isPrefix ? String.fromCharCode(code) : UNKNOWN
    return
  }
  const { parameters } = parser
  if (parser.count === 0) parameters[parser.count++] = 0
  if (code !== 0x3b) {
    const last = parser.count - 1
    parameters[last] = Math.min((parameters[last] ?? 0) * 10 + code - 0x30, MAX_PARAMETER_VALUE)
  } else if (parser.count < MAX_PARAMETERS) parameters[parser.count++] = 0
  else parser.marker = UNKNOWN
}
