import { truncateText, joinParts } from '../shared/format.ts'
import { type Query, splitLines } from './lister.ts'
import { isOutageMessage, isRefusedLogin } from './error-patterns.ts'
import type { Provider } from './provider.ts'
import { type CommandResult, stripLoginOutput } from './remote.ts'
import type { Row } from './status.ts'

const MAX_ERROR_CHARS = 400
const SSH_FAILED = 255
const NOT_FOUND = 127

/** What one command's result proves. */
export interface ClassifiedResult {
  readonly rows: ReadonlyArray<Row>
  /**
   * What it means for a job to have no row: it is `gone`; it may yet appear in `lagging` accounting; nothing is
   * proved, because of `error`; or the listing is `ambiguous`, being either empty or broken.
   */
  readonly absence: 'gone' | 'lagging' | 'unproven' | 'ambiguous'
  readonly error?: string
  readonly warning?: string
  readonly cause?: 'login' | 'unavailable'
  /** Lines on stderr that accompanied a valid listing, and are therefore not errors. */
  readonly banner?: ReadonlyArray<string>
}

/** Dates and counts in a banner change from one login to the next. */
const getBannerKey = (line: string): string => line.replace(/\d+/g, '0').slice(0, 200)

const formatLastLines = (lines: ReadonlyArray<string>): string =>
  truncateText(lines.slice(-2).join(' / '), MAX_ERROR_CHARS)

/** Returns a one-line description of a failed command, and its cause where that is known. */
export function describeFailure(result: CommandResult): Pick<ClassifiedResult, 'error' | 'cause'> {
  const messages = splitLines(result.stderr).map((line) => line.trim())
  const loginError = messages.find(isRefusedLogin)
  if (loginError) return { error: formatLastLines([loginError]), cause: 'login' }
  const isMissing = result.exitCode === NOT_FOUND || result.failure?.endsWith(': not found')
  const error = joinParts([result.failure ?? `exited with ${result.exitCode}`, formatLastLines(messages)], ': ')
  return { error, cause: isMissing ? 'unavailable' : undefined }
}

export function classifyCommandResult(
  provider: Provider,
  query: Query,
  rawResult: CommandResult,
  banner: ReadonlyArray<string>,
): ClassifiedResult {
  const result = stripLoginOutput(provider, rawResult)
  const { stdout } = result
  const failure = describeFailure(result)
  const outage: ClassifiedResult = { rows: [], absence: 'unproven', ...failure }
  if (result.failure !== undefined) return outage

  const { rows, unparsedLines = [], isComplete = false, error } = query.parse(stdout)
  if (error !== undefined) return { rows, absence: 'unproven', error: formatLastLines([error]) }
  // A banner or a header can match `linePattern`, but it has no known state.
  const hasValidRows = rows.some((row) => row.phase !== 'odd')
  const exitCode = hasValidRows && result.exitCode === query.harmlessExitCode ? 0 : result.exitCode
  const isValid = hasValidRows || (isComplete && exitCode === 0)
  const isHarmless = (line: string) => Boolean(query.ignoredMessages?.test(line) || provider.harmlessStderr?.test(line))
  const messages = [...unparsedLines, ...splitLines(result.stderr)].map((line) => line.trim())
  const bannerKeys = new Set(banner)
  const errorLines = messages.filter(
    (line) => !isHarmless(line) && (isOutageMessage(line) || !bannerKeys.has(getBannerKey(line))),
  )

  if (messages.some((line) => query.unavailable?.test(line))) return { ...outage, cause: 'unavailable' }
  if (errorLines.some(isOutageMessage) || (errorLines.length > 0 && !(isValid && exitCode === 0))) {
    const cause = errorLines.some(isRefusedLogin) ? 'login' : failure.cause
    return { rows: isValid ? rows : [], absence: 'unproven', error: formatLastLines(errorLines), cause }
  }
  if (exitCode === 0) return { rows, absence: 'gone', banner: errorLines.map(getBannerKey) }

  const usesSsh = provider.ssh !== undefined || /\bssh\b/.test(provider.command ?? '')
  // bjobs exits with 255 too, when it reports an empty listing.
  const reportsEmpty = messages.some((line) => query.ignoredMessages?.test(line))
  if (exitCode === SSH_FAILED && usesSsh && !reportsEmpty) return outage
  if (messages.some(isHarmless) || provider.emptyExitCodes?.includes(exitCode!)) return { rows, absence: 'gone' }
  if (provider.command === undefined || (provider.emptyExitCodes !== undefined && !isValid)) return outage
  if (isValid) return { rows, absence: 'gone', warning: `exited with ${exitCode}` }
  return {
    rows: [],
    absence: 'ambiguous',
    error:
      `the command listed nothing and exited with ${exitCode} in silence. On the provider, set ` +
      `emptyExitCodes: [${exitCode}] if that means no jobs, or emptyExitCodes: [] if it means a failure`,
  }
}
