import { joinShellWords } from './lister.ts'

const MAX_FIRST_READ_BYTES = 64 * 1024
const MIN_FIRST_READ_BYTES = 4 * 1024
const MAX_BYTES_PER_FILE = 1024 * 1024
/** Once a call has read this much, the remaining files are deferred to the next. */
const MAX_BYTES_PER_CALL = 4 * 1024 * 1024
/** Linux allows one argument 128 kB, and quoting and the poll's own commands need some of that. */
const MAX_COMMAND_BYTES = 80_000

export interface LogRequest {
  readonly path: string
  /** Absent at the first read, which takes the file's end. */
  readonly offset?: number
}

/** `from` is above the offset where bytes were skipped, and below it where the file was truncated. */
export type LogSlice =
  | { readonly from: number; readonly base64: string; readonly ageMs: number }
  | 'missing'
  | 'unreadable'
  | 'deferred'

// `r PREFIX SUFFIX OFFSET:MIDDLE...` reads the files PREFIX MIDDLE SUFFIX. An empty OFFSET is a first read. Offsets
// count bytes, and a read may end inside a character, so the bytes travel as base64.
const READ_FUNCTION = [
  'r() { p=$1; s=$2; shift 2; for a do f=$p${a#*:}$s; o=${a%%:*}; m=$max; test -n "$o" || { o=0; m=$first; }',
  'if test $left -le 0; then echo @deferred',
  'elif test -f "$f" && test -r "$f"; then n=$(($(wc -c <"$f"))); test $n -ge $o || o=0',
  'test $((n-o)) -le $m || o=$((n-m)); left=$((left-n+o))',
  'if test $n -eq $o; then echo "@$o:0"; else echo "@$o:$((now - $(date -r "$f" +%s 2>/dev/null || echo $now)))"',
  'tail -c +$((o+1)) "$f" | head -c $((n-o)) | base64; fi',
  'elif test -e "$f"; then echo @unreadable; else echo @missing; fi; done; }',
].join('; ')

/** Splits a path around the digits of its file name, which are what differs between the members of an array. */
function splitPath(path: string): readonly [prefix: string, middle: string, suffix: string] {
  const first = path.slice(path.lastIndexOf('/') + 1).search(/\d/)
  const start = first < 0 ? path.search(/\d|$/) : path.lastIndexOf('/') + 1 + first
  const end = Math.max(start, path.search(/(?<=\d)\D*$/))
  return [path.slice(0, start), path.slice(start, end), path.slice(end)]
}

/**
 * One command that reads what is new in several files. `included` has as many of `requests` as fit, first come first
 * served, in the order of the command's output.
 */
export function buildReadLogsCommand<R extends LogRequest>(requests: ReadonlyArray<R>) {
  const groups = new Map<string, { readonly requests: Array<R>; readonly words: Array<string> }>()
  let byteCount = 0
  for (const request of requests) {
    const [prefix, middle, suffix] = splitPath(request.path)
    const call = joinShellWords(['r', prefix, suffix])
    const word = joinShellWords([`${request.offset ?? ''}:${middle}`])
    byteCount += new TextEncoder().encode(groups.has(call) ? word : call + word).length + 3
    if (byteCount > MAX_COMMAND_BYTES) break
    const group = groups.get(call) ?? groups.set(call, { requests: [], words: [] }).get(call)!
    group.requests.push(request)
    group.words.push(word)
  }
  const share = Math.floor(MAX_BYTES_PER_CALL / requests.length)
  const firstReadBytes = Math.max(MIN_FIRST_READ_BYTES, Math.min(MAX_FIRST_READ_BYTES, share))
  const limits = `left=${MAX_BYTES_PER_CALL} max=${MAX_BYTES_PER_FILE} first=${firstReadBytes} now=$(date +%s)`
  const calls = [...groups].map(([call, { words }]) => `${call} ${words.join(' ')}`)
  return {
    command: [limits, READ_FUNCTION, ...calls].join('; '),
    included: [...groups.values()].flatMap((group) => group.requests),
  }
}

export function parseLogSlices(stdout: string): Array<LogSlice> {
  return stdout
    .split('@')
    .slice(1)
    .map((part) => {
      const [header, from, ageSeconds] = /^(\d+):(-?\d+)/.exec(part) ?? []
      if (header === undefined)
        return (['missing', 'deferred'] as const).find((it) => part.startsWith(it)) ?? 'unreadable'
      return { from: Number(from), base64: part.slice(header.length), ageMs: Math.max(0, Number(ageSeconds) * 1000) }
    })
}
