import type { Command } from './lister.ts'
import type { Provider } from './provider.ts'

export interface Invocation {
  readonly command: Command
  /** Added to the host's environment, after its secrets are removed. */
  readonly env?: Readonly<Record<string, string>>
}

export interface CommandResult {
  readonly stdout: string
  readonly stderr: string
  /** Absent when the command did not run to its end, and `failure` then says why. */
  readonly exitCode?: number
  readonly failure?: string
}

/** Printed on both streams before the command. It proves the login, and separates a banner from the output. */
const START_MARKER = 'dsh-longrun-begins'

const toSshOptions = (...settings: Array<string>) => settings.flatMap((setting) => ['-o', setting])

// The first value that ssh is given wins, so `sshArgs` can change the defaults and not these.
const FIXED_OPTIONS = toSshOptions(
  'BatchMode=yes',
  // An open master connection is used, but a poll never becomes one: it would be killed with the poll.
  'ControlMaster=no',
  // With it ssh discards what a jump host says, a refused login included.
  'ControlPersist=no',
  'ClearAllForwardings=yes',
  'RemoteCommand=none',
)
const DEFAULT_OPTIONS = toSshOptions('ConnectTimeout=10')

/**
 * A jump host's ssh does not inherit BatchMode. Without a terminal, it would send three empty passwords, which can lock
 * the account. It does inherit SSH_ASKPASS, and this ends it before the first.
 */
export const ASKPASS_SCRIPT = `#!/bin/sh
# dsh-longrun has ssh run this in place of a prompt.
case "$1" in 'Enter passphrase'* | 'Enter PIN'* | 'Confirm user presence'* | *'(yes/no'*) exit 1 ;; esac
echo 'Permission denied (password).' >&2
kill -KILL $PPID
`

/**
 * Quotes `words` for sh, csh and fish alike. Inside single quotes csh expands `!` and fish reads backslash escapes, so
 * both characters are escaped outside the quotes. csh accepts no newline in a word.
 */
const joinLoginShellWords = (words: ReadonlyArray<string>): string =>
  words.map((word) => (/^[\w./-]+$/.test(word) ? word : `'${word.replace(/['!\\]/g, "'\\$&'")}'`)).join(' ')

const printsMarker = ({ ssh, setup }: Provider): boolean => ssh !== undefined || setup !== undefined

/** Returns the invocation that runs `command` on the provider's host, after its `setup`. */
export function buildInvocation(provider: Provider, command: Command): Invocation {
  const { ssh, sshArgs = [], setup, askpass = 'false' } = provider
  if (!printsMarker(provider)) return { command }
  // The login shell may be csh or fish. The user's own command is written for it, and ours for sh.
  const argv = typeof command !== 'string' ? command : command === provider.command ? undefined : ['sh', '-c', command]
  const marker = joinLoginShellWords(['sh', '-c', `echo ${START_MARKER}; echo ${START_MARKER} >&2`])
  const script = [...(setup ? [setup.trim()] : []), marker, argv ? joinLoginShellWords(argv) : command].join('\n')
  if (ssh === undefined) return { command: script }
  return {
    command: ['ssh', '-T', ...FIXED_OPTIONS, ...sshArgs, ...DEFAULT_OPTIONS, '--', ssh, script],
    env: { SSH_ASKPASS: askpass, SSH_ASKPASS_REQUIRE: 'force' },
  }
}

/** Removes what the login and `setup` printed. The result has a `failure` if the command never started. */
export function stripLoginOutput(provider: Provider, result: CommandResult): CommandResult {
  if (!printsMarker(provider) || result.failure !== undefined) return result
  const stripBanner = (text: string) =>
    text.includes(START_MARKER) ? text.slice(text.indexOf(START_MARKER) + START_MARKER.length) : text
  if (result.stdout.includes(START_MARKER))
    return { ...result, stdout: stripBanner(result.stdout), stderr: stripBanner(result.stderr) }
  return { ...result, failure: `${provider.ssh ? 'ssh' : 'setup'} exited with ${result.exitCode}` }
}
