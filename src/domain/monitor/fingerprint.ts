/** Splits a line into what identifies it and what may vary between occurrences. */
import * as Hash from 'effect/Hash'
import { copyString } from '../shared/unicode.ts'

/** A longer key is kept as its start and a hash. */
const MAX_KEY_CHARS = 400
/** Further numbers are compared as identifiers. */
const MAX_QUANTITIES = 64

const NAMED_DATE = String.raw`\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +)?(?:\d\d?[ /-])?(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[ /-]+\d+`
const CLOCK = String.raw`\d\d?:\d\d(?::\d\d)*(?:[.,]\d+)?(?!\d)(?: ?[AP]M)?`
const DATE = String.raw`\d{4}[-/年]\d\d?[-/月]\d\d?(?:[T ]${CLOCK})?`
/** The lookbehind excludes `file.c:12:34`, `10.0.0.1:80` and a linter's indented `12:34`. */
const TIME = String.raw`(?<![\d.]|[a-z]:|(?:^|\n) {2,8})${CLOCK}`
const UUID = String.raw`\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b`
const OPAQUE_ID = String.raw`\b\d{10,}(?:\.\d+)?\b|\b0x[\da-fA-F]+|\b(?=[a-f]{0,40}\d)(?=\d{0,40}[a-f])[\da-f]{7,64}\b`
const ADDRESS = String.raw`(\d+(?:\.\d+){3})`
const UNIT = String.raw`(?: ?(?:[a-zA-Z]{1,8}/(?:s|it|step|batch)|[nuµm]?s|[kKMGT]i?B|B)\b)?`
const NUMBER = String.raw`(\d+(?:,\d{3}(?!\d))*(?:\.\d+)?(?:[eE][-+]?\d+)?)${UNIT}`
/** How each token begins. Testing this first saves trying them all at every letter. */
const TOKEN_START = String.raw`(?=\d|\b[A-Wa-f])`
const TOKEN = new RegExp(
  `${TOKEN_START}(?:${[NAMED_DATE, DATE, TIME, UUID, OPAQUE_ID, ADDRESS, NUMBER].join('|')})`,
  'g',
)
/** A bar, which may be drawn with digits. */
const BAR = /(?<=%)\|[^|]{0,200}\|/g
/** tqdm's `?it/s` is read as `0it/s`, so that the numbers after it keep their index. */
const UNKNOWN_RATE = /\?(?=[a-zA-Z]{1,8}\/s)/g

/** Sticky lookbehinds, tested at the start of a number. */
const IN_NAME = /(?<=[A-Za-z_][-[(]?|#|(?:\.\w{1,8}|localhost|[\d\]]|\s):)/y
const AFTER_LABEL =
  /(?<=(?:\b(?:port|rank|gpu|cuda|device|node|worker|line|test|case|ok|status|code|errno|signal|exit(?:ed)?(?: with)?|responded|returned)|状态码?|端口|错误码)["']?[ :：=(|]{0,3})/iy
const AFTER_REQUEST = /(?<=(?:HTTP\S{0,8}|\b(?:GET|POST|PUT|PATCH|DELETE|HEAD) +\S{1,200}(?: -+>)?)["']?[ :=(|]{1,3})/y
const STATUS_WITH_TEXT =
  /[1-5]\d\d (?:\||OK|Not|Bad|Internal|Service|Gateway|Forbidden|Unauthorized|Too|Moved|Found|Created)/y

export interface Fingerprint {
  /** The line without its timestamps, opaque ids and numbers. */
  readonly template: string
  /** The numbers that name something, such as a port, a rank, a test or an exit code. These are never counters. */
  readonly identifiers: string
  /** The other numbers: counters and measurements. */
  readonly quantities: ReadonlyArray<number>
}

export function computeFingerprint(line: string): Fingerprint {
  const text = line.includes('%|') ? line.replace(BAR, '').replace(UNKNOWN_RATE, '0') : line
  const quantities: Array<number> = []
  let template = ''
  let identifiers = ''
  let copiedLength = 0
  TOKEN.lastIndex = 0
  for (let match = TOKEN.exec(text); match; match = TOKEN.exec(text)) {
    const { 0: token, 1: address, 2: number, index } = match
    // Columns are padded to the width of their numbers.
    template += `${text.slice(copiedLength, index).trimEnd()}#`
    copiedLength = TOKEN.lastIndex
    if (number === undefined) {
      if (address || (token.startsWith('0x') && testAt(AFTER_LABEL, text, index))) identifiers += `${token},`
    } else if (quantities.length >= MAX_QUANTITIES || (number === token && isIdentifier(number, text, index))) {
      identifiers += `${number},`
      template += '#'
    } else quantities.push(Number(number.includes(',') ? number.replaceAll(',', '') : number))
  }
  return {
    template: limitKey(`${template}${text.slice(copiedLength)}\n`),
    identifiers: limitKey(identifiers),
    quantities,
  }
}

/** A key ends in a concatenation, so that it is a copy and retains no block. */
const limitKey = (text: string): string =>
  text.length > MAX_KEY_CHARS ? copyString(text.slice(0, MAX_KEY_CHARS / 4)) + Hash.string(text) : text

function testAt(expression: RegExp, text: string, index: number): boolean {
  expression.lastIndex = index
  return expression.test(text)
}

const isIdentifier = (number: string, text: string, index: number): boolean =>
  !number.includes('.') &&
  (testAt(IN_NAME, text, index) ||
    testAt(AFTER_LABEL, text, index) ||
    (number.length === 3 && (testAt(AFTER_REQUEST, text, index) || testAt(STATUS_WITH_TEXT, text, index))))
