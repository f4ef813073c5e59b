import type { Channel } from '../shared/chunk.ts'

export interface Redirection {
  readonly path: string
  readonly channel: Channel
  readonly isAppend: boolean
}

const MAX_COMMAND_CHARS = 4096
/** A quoted string, a redirection operator, a separator, or a run of other characters. */
const TOKEN = /'[^']*'|"(?:[^"\\]|\\.)*"|(?<![^\s])[12&*]?>>?[&|]?|>>?[&|]?|&&|\s+|[^\s'">&]+|./gs
const OPERATOR = /^([12&*]?)>(>?)[&|]?$/

/**
 * The literal files that a single command, with at most `cd` commands before it, redirects its output to. Any other
 * command line gives none: in a list or a script, a redirection more often writes a data file than a log.
 */
export function parseRedirections(command: string): ReadonlyArray<Redirection> {
  if (command.length > MAX_COMMAND_CHARS || !command.includes('>')) return []
  const redirections: Array<Redirection> = []
  let directory = ''
  let words = ['']
  for (const token of command.trim().match(TOKEN) ?? []) {
    if (token === '&&') {
      const [name, target, ...rest] = words.filter(Boolean)
      if (name !== 'cd' || target === undefined || rest.length > 0) return []
      directory = joinPath(directory, target)
      words = ['']
    } else if (OPERATOR.test(token)) words.push(`\0${token}`, '')
    else if (/^['"]./s.test(token)) words.push(words.pop() + token.slice(1, -1))
    else if (/[;|&\n(`]|<</.test(token)) return []
    else words.push(token.trim() === '' ? '' : words.pop() + token)
  }
  words = words.filter(Boolean)
  for (const [index, word] of words.entries()) {
    const [, fd, append] = (word.startsWith('\0') && OPERATOR.exec(word.slice(1))) || []
    const target = words[index + 1]
    if (fd === undefined || target === undefined || (word.endsWith('&') && /^[\d-]$/.test(target))) continue
    const path = joinPath(directory, target)
    if (!/[$*?\0]/.test(path))
      redirections.push({ path, channel: fd === '2' ? 'stderr' : 'stdout', isAppend: append !== '' })
  }
  return redirections
}

const joinPath = (directory: string, path: string): string =>
  directory === '' || /^([/\\~]|\w:)/.test(path) ? path : `${directory}/${path}`
