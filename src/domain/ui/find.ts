import { escapeForRegExp } from '../shared/text.ts'
import type { LineRange } from '../output/scrollback.ts'

export const MAX_SEARCH_MATCHES = 1000

export interface SearchMatch {
  /** The zero-based number of the line in the task's output. */
  readonly line: number
  readonly start: number
  readonly end: number
}

/** The newest occurrences of `query` as plain text, ignoring case, oldest first. */
export function findInScreen({ first, lines }: LineRange, query: string): Array<SearchMatch> {
  if (query === '') return []
  const pattern = new RegExp(escapeForRegExp(query), 'giu')
  const found: Array<SearchMatch> = []
  for (let index = lines.length - 1; index >= 0 && found.length < MAX_SEARCH_MATCHES; index--) {
    for (const match of [...lines[index]!.matchAll(pattern)].reverse()) {
      found.push({ line: first + index, start: match.index, end: match.index + match[0].length })
    }
  }
  return found.slice(0, MAX_SEARCH_MATCHES).reverse()
}
