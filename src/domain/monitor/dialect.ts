/** Translates the regular expression dialects that models write into JavaScript's. */

const INLINE_FLAGS = /^\(\?(?<flags>[ims]+)\)(?<source>.+)$/
/** Without a flag or any syntax between its slashes, as in `/health/`, it is a path. */
const REGEX_LITERAL = /^\/(?=.*[|^$*+?[\\].*\/\w*$|.*\/g?i\w*$)(?<source>(?:[^\\/]|\\.)+)\/(?<flags>g?i?g?m?)$/
const TOKEN = /\\.|\[(?:[^\\\]]|\\.)*\]|\(\?P<|[^]/g
const ALTERNATIVE_START = /^(?:[\p{L}\p{N}^[]|\\[<b[(])/u
const GREP_OPERATOR = /^\\[|+?{}]$/

export interface TranslatedPattern {
  readonly source: string
  readonly ignoresCase: boolean
  /** `\|` was read as alternation, although JavaScript reads it as a literal bar. */
  readonly hasGrepAlternation: boolean
}

/** Throws for syntax that JavaScript would read as plain characters, since the pattern would silently never match. */
export function translatePattern(written: string): TranslatedPattern {
  const { source = written, flags = '' } = (INLINE_FLAGS.exec(written) ?? REGEX_LITERAL.exec(written))?.groups ?? {}
  for (const [token] of source.matchAll(/\\.|\[:(?:alnum|alpha|blank|x?digit|lower|punct|space|upper|word):\]/g)) {
    if (token.startsWith('[')) throw new Error(`it has no ${token}. Use \\d, \\s, \\w or a range.`)
    if (/[AZz]/.test(token)) throw new Error(`it has no ${token}. Use ^ and $, or \\\\ for a backslash.`)
  }
  const tokens: Array<string> = source.match(TOKEN) ?? []
  const hasGrepAlternation = isGrepAlternation(tokens)
  if (hasGrepAlternation) unescapeGrepGroups(tokens)
  const translated = tokens.map((token, index) => {
    if (token === '(?P<') return '(?<'
    if (token === '\\<' && /^[\w([]|^\\[wd]/.test(tokens[index + 1] ?? '')) return '\\b'
    if (token === '\\>' && /[\w)\]+*]$/.test(tokens[index - 1] ?? '')) return '\\b'
    return hasGrepAlternation && GREP_OPERATOR.test(token) ? token.slice(1) : token
  })
  return { source: translated.join(''), ignoresCase: flags.includes('i'), hasGrepAlternation }
}

/** True for `ERROR\|FATAL`. False for literal bars, as in `\| 500 \|`, `100%\|` or beside a real alternation. */
const isGrepAlternation = (tokens: ReadonlyArray<string>): boolean =>
  tokens.includes('\\|') &&
  !tokens.includes('|') &&
  tokens.every((token, index) => token !== '\\|' || (index > 0 && ALTERNATIVE_START.test(tokens[index + 1] ?? '')))

/** `\(a\|b\)` is a group. Escaped parentheses with no alternation between them are literal. */
function unescapeGrepGroups(tokens: Array<string>): void {
  const openIndexes: Array<number> = []
  for (const [index, token] of tokens.entries()) {
    if (token === '\\(') openIndexes.push(index)
    const start = token === '\\)' ? openIndexes.pop() : undefined
    if (start === undefined || !tokens.slice(start, index).includes('\\|')) continue
    tokens[start] = '('
    tokens[index] = ')'
  }
}
