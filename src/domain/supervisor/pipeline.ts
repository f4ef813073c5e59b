/** What the form of a shell command hides: its output, its exit code, or processes that it does not wait for. */

const MAX_COMMAND_CHARS = 4000
const MAX_LINE_CHARS = 300
const HERE_DOCUMENT = /<<-?\s?(['"]?)(\w{1,40})\1[^]*?(?:\n\t*\2(?=\n)|$)/g
const DETACHING = /(?<![&>|<\\])&(?=[\s)]|$)|\btmux new\S* (?:\S+ ){0,6}-\w*d|\bscreen -dm/
const QUOTED_TEXT = /'[^']*'|"(?:\\.|[^"\\])*"|\$\([^()]*\)|(?<!\S)#.*/g
/** `tail -n +2` copies its input as it arrives. */
const HOLDING_STAGE = /(?<!\|)\|&?\s*(tail(?![^|;&\n]*\+\d)|tac|sort|wc)(?![\w.-])/
/** Filters that write to a pipe in blocks, unless they are given one of these options. */
const BUFFERING_STAGE =
  /(?<!\|)\|&?\s*([ef]?grep|sed|[gm]?awk|cut|tr)(?![\w.-])(?![^|;&\n]*(?:--line-buffered|--unbuffered| -[a-zE]*u\b))/
const PYTHON_SCRIPT = /(?<![\w-])python[\d.]*(?:\.exe)? /
const UNBUFFERED = /PYTHONUNBUFFERED=|python[\d.]*(?:\.exe)? -\w*u|\bunbuffer /
const LAST_STAGE = /(?<!\|)\|&?\s*(tee|tail|head|cat)(?![\w.-])(?:[^|;&\n]|>&)*$/
/** The last line of a stack trace from Python, Node, the JVM, Go or Rust. */
const TRACEBACK_END =
  /^(?:\w+\.)*\w*(?:Error|Exception|Interrupt)(?::|$)|^\s+at \S.*:\d+\)?$|^\s+\.\.\. \d+ more$|^Node\.js v\d|^\s+\S+\.go:\d+|^note: run with `RUST_BACKTRACE/
/** The summary of a test runner or a build tool after a failure. */
const FAILURE_SUMMARY =
  /(?<![\w.])[1-9]\d* fail(?:ed|ing)\b|^FAIL(?:ED)?\b|^\S*make(?:\[\d+\])?: \*\*\*|^npm (?:error|ERR!)|^ninja: build stopped|^error: (?:could not compile|test failed)|\bBUILD FAIL(?:ED|URE)\b/
/** npm prints these after a script's own output. */
const TRAILER = /^(?:npm notice|\s*$)/
/** A traceback that these print is an old one, from a file. */
const FILE_READER = /(?:^|[;&\n])\s*(?:cat|tail|head|grep|rg|sed|awk|git|journalctl|\S+ logs) [^;&\n]*(?:>&[^;&\n]*)?$/
const FINAL_LINES = 5
/** Enough for `FINAL_LINES` and a trailer. */
export const FAILURE_SEARCH_LINES = 20

const removeQuotedText = (command: string): string =>
  command.replace(HERE_DOCUMENT, '').slice(-MAX_COMMAND_CHARS).replace(QUOTED_TEXT, '_').trim()

/** For a running `command` that pipes into a program which delays its input. */
export function describeHeldOutput(command: string): string | undefined {
  const text = removeQuotedText(command)
  const program = HOLDING_STAGE.exec(text)?.[1]
  if (program) return `\`${program}\` holds the output until the command before it ends`
  const filter = BUFFERING_STAGE.exec(text)?.[1]
  return filter && `\`${filter}\` may hold the output until it has 4 kB (\`stdbuf -oL ${filter}\` turns that off)`
}

/** For a running `command` that has printed nothing so far. */
export const describePythonBuffering = (command: string): string | undefined =>
  PYTHON_SCRIPT.test(removeQuotedText(command)) && !UNBUFFERED.test(command)
    ? 'unless it is flushed, Python holds what print() writes to a pipe or a file until it has 8 kB or exits, which delays a match (`python -u` turns that off)'
    : undefined

/** The last program of `command`'s pipeline, if its exit code replaces that of the program which does the work. */
export function findMaskingProgram(command: string): string | undefined {
  const text = removeQuotedText(command)
  return command.includes('pipefail') || FILE_READER.test(text) ? undefined : LAST_STAGE.exec(text)?.[1]
}

/** The line that shows a failure of a `command` that exited with code 0, and whose output ends with `lastLines`. */
export const findMaskedFailure = (command: string, lastLines: ReadonlyArray<string>): string | undefined =>
  findMaskingProgram(command) &&
  lastLines
    .map((line) => line.slice(0, MAX_LINE_CHARS))
    .filter((line) => !TRAILER.test(line))
    .slice(-FINAL_LINES)
    .findLast((line) => TRACEBACK_END.test(line) || FAILURE_SUMMARY.test(line))

export function describeMaskedExitCode(command: string, lastLines: ReadonlyArray<string>): string | undefined {
  const line = findMaskedFailure(command, lastLines)
  if (!line) return undefined
  const evidence = TRACEBACK_END.test(line) ? 'a traceback' : 'a report of failure'
  return `its output ends in ${evidence}, and exit code 0 is \`${findMaskingProgram(command)}\`'s, not the program's (\`set -o pipefail\` keeps that)`
}

/** Whether `command` starts a process in the background, and neither waits for it nor stops it. */
export function startsDetachedProcess(command: string): boolean {
  const text = removeQuotedText(command)
  const start = text.search(DETACHING)
  return start >= 0 && !/\b(?:wait|p?kill)\b/.test(text.slice(start))
}
