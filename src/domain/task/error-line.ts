const ERROR_WORDS = /error|exception|fatal|panic|\bfail(ed|ure)?\b|not found|denied|refused|错误|失败|异常/i
/** Summaries of a build tool, which follow the line that names the cause. */
const SUMMARY_LINE = /^(\S*make(\[\d+\])?: \*\*\*|npm (error|ERR!)|ninja: build stopped|error: could not compile)/

/** Returns the line that best explains a failure. */
export function findErrorLine(lines: ReadonlyArray<string>): string | undefined {
  const candidates = lines.filter((line) => ERROR_WORDS.test(line))
  return (candidates.findLast((line) => !SUMMARY_LINE.test(line)) ?? candidates[0])?.trim()
}
