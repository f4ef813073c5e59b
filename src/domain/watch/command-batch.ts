import { type Command, joinShellWords } from './lister.ts'
import type { CommandResult } from './remote.ts'

/** One POSIX command that runs `commands` in order. `separator` must not occur in their output. */
export function buildBatchCommand(commands: ReadonlyArray<Command>, separator: string): string {
  const subshells = commands.map((command) => `(${typeof command === 'string' ? command : joinShellWords(command)})`)
  return ['true', ...subshells].map((part) => `${part}; echo ${separator}$?; echo ${separator}0 >&2`).join('; ')
}

/**
 * The result of each of `count` commands, as if it had run alone: it begins with whatever the login printed. A command
 * that did not run to its end has the result of the whole batch.
 */
export function splitBatchResult(result: CommandResult, count: number, separator: string): Array<CommandResult> {
  const pattern = new RegExp(`${separator}(\\d+)\\r?\\n`)
  const [loginStdout = '', , ...stdoutParts] = result.stdout.split(pattern)
  const [loginStderr = '', , ...stderrParts] = result.stderr.split(pattern)
  return Array.from({ length: count }, (_, index) => {
    const exitCode = stdoutParts[index * 2 + 1]
    const stderr = loginStderr + (stderrParts[index * 2] ?? '')
    if (exitCode !== undefined)
      return { stdout: loginStdout + stdoutParts[index * 2], stderr, exitCode: Number(exitCode) }
    const failure = result.failure ?? (stdoutParts.length > 0 ? `exited with ${result.exitCode}` : undefined)
    return { ...result, stdout: loginStdout, stderr, failure }
  })
}
