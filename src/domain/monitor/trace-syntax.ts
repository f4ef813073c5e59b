/** Which lines belong to one event: a stack trace, a compiler diagnostic, a test failure or any indented detail. */

/** What torchrun and Docker Compose put before every line. */
const LINE_PREFIX = /^(?:\[rank\d+\]: ?|[a-z][\w.-]*[-_]\d+ +\| ?)/
const TRACEBACK_HEADER = /^Traceback \(most recent call last\)/
const CHAINED_EXCEPTION = /^(?:During handling of the above|The above exception was the direct)/
const SECTION_HEADER = /^_+ [^_\s].* _+$/
const SECTION_END = /^(?:(?:_+|={3,}) [^_\s]|FAILED )/
const SECTION_ERROR = /^E {3}/
/** Vitest indents neither the error under its header nor the diff under the error. */
const TEST_REPORT_START = /^ FAIL {2}\S|^- Expected\b/
const TEST_REPORT_END = /^(?:⎯| ?(?:FAIL|PASS) |Test Suites:)/
const GOROUTINE_HEADER = /^goroutine \d/
const GO_FRAME = /^(?:created by |[\w./*()[\]-]+\(.*\)$)/
const JVM_EXCEPTION = /^(?:[a-z]\w*\.)+[A-Z][\w$]*(?:Exception|Error)\b/
/** Lines that only occur inside an event: frames, causes, source excerpts and notes. */
const TRACE_LINE =
  /^(?:\s+(?:at \S|File "|from \S+:\d|\.\.\. \d+ |[\^~]+\s*$|--> |= \w+:|\/\S+\.go:\d)|\s*(?:Caused by|Suppressed):|>? *\d* +\|(?: |$)|(?:note|help|stack backtrace):|\S+:\d+: +(?:note:|required )|\[signal |goroutine \d|#\d+ +0x)/
/** What a compiler prints before a diagnostic. */
const DIAGNOSTIC_HEADER = /^(?:In file included from |\S+: +(?:In (?:\w+ ){1,4}['‘]|required ))/
/** A first line that frames or an excerpt usually follow. */
const TRACE_START = /Exception|Error\b|error(?:\[\w+\])?:|panic/
/** A line that starts with a timestamp starts an event. Most lines of a log do, and need no other test. */
const TIMESTAMPED = /^\[?(?:\d{4}[-/]\d\d|\d\d:\d\d:\d\d)/
const MAX_BLANK_LINES = 2

export interface TraceState {
  mode: 'start' | 'body' | 'traceback' | 'section' | 'testReport' | 'goroutine'
  readonly baseIndent: number
  previousLine: string
  blankLineCount: number
}

const removePrefix = (line: string): string => line.replace(LINE_PREFIX, '')
const getIndent = (line: string): number => line.search(/\S/)

export function startTrace(firstLine: string): TraceState {
  const line = removePrefix(firstLine)
  return { mode: getFirstMode(line), baseIndent: getIndent(line), previousLine: line, blankLineCount: 0 }
}

function getFirstMode(line: string): TraceState['mode'] {
  if (TRACEBACK_HEADER.test(line)) return 'traceback'
  if (SECTION_HEADER.test(line)) return 'section'
  return TEST_REPORT_START.test(line) ? 'testReport' : 'start'
}

/** Returns whether `nextLine` may belong to the event, and records it if so. */
export function extendTrace(state: TraceState, nextLine: string): boolean {
  if (state.mode !== 'section' && TIMESTAMPED.test(nextLine)) return false
  const line = removePrefix(nextLine)
  const indent = getIndent(line)
  if (indent < 0) return ++state.blankLineCount <= MAX_BLANK_LINES || state.mode === 'section'
  const mode = getNextMode(state, line, indent > state.baseIndent)
  if (!mode) return false
  state.mode = mode
  state.previousLine = line
  state.blankLineCount = 0
  return true
}

function getNextMode(state: TraceState, line: string, isIndented: boolean): TraceState['mode'] | undefined {
  const { mode, previousLine, blankLineCount } = state
  if (mode === 'section') return SECTION_END.test(line) ? undefined : mode
  if (mode === 'testReport') return TEST_REPORT_END.test(line) ? undefined : mode
  // The first line that is not indented is the exception.
  if (mode === 'traceback') return isIndented ? mode : 'body'
  if (TRACEBACK_HEADER.test(line)) {
    return mode === 'start' || CHAINED_EXCEPTION.test(previousLine) ? 'traceback' : undefined
  }
  if (TEST_REPORT_START.test(line)) return TEST_REPORT_END.test(line) ? undefined : 'testReport'
  if (GOROUTINE_HEADER.test(line)) return 'goroutine'
  if (mode === 'goroutine') return isIndented || GO_FRAME.test(line) ? mode : undefined
  if (DIAGNOSTIC_HEADER.test(previousLine)) return 'body'
  const followsFirstLine =
    mode === 'start' &&
    (blankLineCount > 0 ? /^\d+ /.test(line) : previousLine.endsWith(':') || JVM_EXCEPTION.test(line))
  return isIndented || followsFirstLine || TRACE_LINE.test(line) || CHAINED_EXCEPTION.test(line) ? 'body' : undefined
}

/** How certain it is that more lines of the event follow. */
export function predictContinuation({ mode, previousLine }: TraceState): 'certain' | 'likely' | 'unlikely' {
  if (mode === 'traceback') return 'certain'
  return mode !== 'start' || TRACE_START.test(previousLine) ? 'likely' : 'unlikely'
}

/** The lines of the event that precede `matchedLine`, in order. `precedingLines` runs backwards from it. */
export function findLeadingLines(matchedLine: string, precedingLines: Iterable<string>): Array<string> {
  if (TIMESTAMPED.test(matchedLine)) return []
  const candidates: Array<string> = []
  const matched = removePrefix(matchedLine)
  let isInSection = SECTION_ERROR.test(matched)
  let hasTraceLine = TRACE_LINE.test(matched)
  let needsHeader = hasTraceLine || getIndent(matched) !== 0
  for (const original of precedingLines) {
    const line = removePrefix(original)
    const isTraceLine = TRACE_LINE.test(line)
    const isInner = isTraceLine || getIndent(line) !== 0
    isInSection ||= SECTION_ERROR.test(line) && candidates.length <= 1
    // Only the matched line can be an exception, which follows its frames without being indented.
    const isFrame = isInner && candidates.length === 0
    if (!isInSection && !needsHeader && !isFrame && !DIAGNOSTIC_HEADER.test(line)) break
    candidates.push(original)
    hasTraceLine ||= isTraceLine || DIAGNOSTIC_HEADER.test(line) || SECTION_HEADER.test(line)
    if (isInSection && SECTION_END.test(line)) break
    needsHeader = isInner
  }
  if (!hasTraceLine || candidates.length === 0) return []
  candidates.reverse()
  const state = startTrace(candidates[0]!)
  return [...candidates.slice(1), matchedLine].every((line) => extendTrace(state, line)) ? candidates : []
}

/** For a line of pytest's final summary: the title of the earlier section that explains the failure. */
export const getSectionTitle = (line: string): string | undefined =>
  /^FAILED \S+?::(.+?)(?: - |$)/.exec(line)?.[1]!.replaceAll('::', '.')

export function findSection(title: string, text: string): Array<string> {
  const titleIndex = text.lastIndexOf(`_ ${title} _`)
  if (titleIndex < 0) return []
  const lines = text.slice(text.lastIndexOf('\n', titleIndex) + 1).split(/\r*\n/)
  const end = lines.findIndex((line, index) => index > 0 && SECTION_END.test(line))
  return end < 0 ? lines : lines.slice(0, end)
}
