import { type Command, type SyntaxNode, forEachChild, parse } from 'unbash'
import type { Provider } from './provider.ts'

/** Bounds nested substitutions, `sh -c` and `ssh`, each of which parses its text again. */
const MAX_DEPTH = 4
const MAX_WRAPPERS = 8

/** Programs that run their operands as a command, each with a pattern for its options that take a separate value. */
const WRAPPERS = new Map<string, RegExp | undefined>([
  ...['command', 'exec', 'nohup', 'setsid', 'time'].map((name) => [name, undefined] as const),
  ['env', /^(?:-[uC]|--unset|--chdir)$/],
  ['nice', /^-n$/],
  ['parallel', /^(?:-[jNP]|--jobs)$/],
  ['sshpass', /^-[pfdP]$/],
  ['stdbuf', /^-[ioe]$/],
  ['sudo', /^-[ugCD]$/],
  ['timeout', /^-[sk]$/],
  ['xargs', /^-[adEILnPs]$/],
  ...['conda', 'mamba', 'micromamba', 'pixi', 'poetry', 'uv'].map(
    (name) => [`${name} run`, /^(?:-[npre]|--(?:name|prefix|cwd|environment|python|project|with))$/] as const,
  ),
])
const SHELLS = new Set(['sh', 'bash', 'zsh', 'dash'])
const SSH_OPTION_WITH_VALUE = /^-[46AaCfGgKkMNnqsTtVvXxYy]*[BbcDEeFIiJLlmOoPpQRSWw]$/

interface CallContext {
  /** The host that ssh runs the program on. */
  readonly host?: string
  /** It runs under `setsid`, or under `nohup` in the background. */
  readonly isDetached?: boolean
  readonly isBackground?: boolean
  readonly depth: number
}

/** One program that a shell line runs. */
export interface Call extends Pick<CallContext, 'host' | 'isDetached'> {
  readonly program: string
  readonly args: ReadonlyArray<string>
}

const getBaseName = (path: string): string => path.slice(path.lastIndexOf('/') + 1).replace(/\.exe$/, '')

/** `user@Login1`, `ssh://login1:22` and `login1` are one host. */
const getHostName = (destination: string): string =>
  destination
    .replace(/^ssh:\/\/(.*?)(?::\d+)?\/?$/, '$1')
    .replace(/^.*@/s, '')
    .toLowerCase()

/**
 * Returns the programs that a shell line runs, as far as its text shows: through lists, pipes, loops, substitutions,
 * wrappers such as `env`, `bash -c` and `ssh`. Quoted text and here-documents that are only data run nothing.
 */
export function parseCalls(line: string, context: CallContext = { depth: 0 }): Array<Call> {
  const calls: Array<Call> = []
  const pending: Array<readonly [SyntaxNode, CallContext]> = context.depth > MAX_DEPTH ? [] : [[parse(line), context]]
  for (let entry; (entry = pending.pop());) {
    const [node, outer] = entry
    const inner = enterNode(node, outer)
    if (inner.depth > MAX_DEPTH) continue
    if (node.type === 'Command') for (const call of getCommandCalls(node, inner)) calls.push(call)
    const children: Array<SyntaxNode> = []
    forEachChild(node, (child) => {
      // Parsing a word into its parts is slow, and only a substitution in it can run a program.
      if (child.type !== 'Word' || /[(`{]/.test(child.text)) children.push(child)
    })
    for (const child of children.reverse()) pending.push([child, inner])
  }
  return calls
}

function enterNode(node: SyntaxNode, outer: CallContext): CallContext {
  if (node.type === 'CommandExpansion' || node.type === 'ProcessSubstitution')
    return { ...outer, depth: outer.depth + 1 }
  return node.type === 'Statement' && node.background ? { ...outer, isBackground: true } : outer
}

function skipOptions(words: ReadonlyArray<string>, optionWithValue: RegExp | undefined): ReadonlyArray<string> {
  let index = 0
  while (/^(?:-|\w+=)/.test(words[index] ?? '')) index += optionWithValue?.test(words[index]!) ? 2 : 1
  return words.slice(index)
}

function getCommandCalls(command: Command, context: CallContext): Array<Call> {
  if (!command.name) return []
  let words: ReadonlyArray<string> = [command.name, ...command.args].map((word) =>
    word.type === 'Word' && /['"\\]/.test(word.text) ? word.value : word.text,
  )
  let { isDetached } = context
  for (let count = 0; count < MAX_WRAPPERS && words.length > 0; count++) {
    const name = getBaseName(words[0]!)
    const wrapper = [name, `${name} ${words[1]}`].find((key) => WRAPPERS.has(key))
    if (wrapper === undefined || (name === 'command' && /^-[vV]$/.test(words[1] ?? ''))) break
    isDetached ||= name === 'setsid' || (name === 'nohup' && context.isBackground)
    words = skipOptions(words.slice(wrapper === name ? 1 : 2), WRAPPERS.get(wrapper))
    // Its first operand is the duration.
    if (name === 'timeout') words = words.slice(1)
  }
  const [path, ...args] = words
  if (path === undefined) return []
  const call = { program: getBaseName(path), args, host: context.host, isDetached }
  const input = command.redirects.findLast((redirect) => redirect.type === 'HereDoc')?.body.text ?? ''
  const depth = context.depth + 1
  if (SHELLS.has(call.program)) {
    const optionIndex = args.findIndex((word) => /^-[a-z]*c$/.test(word))
    return [
      call,
      ...parseCalls(optionIndex < 0 ? input : (args[optionIndex + 1] ?? ''), { ...context, isDetached, depth }),
    ]
  }
  if (call.program !== 'ssh') return [call]
  const [destination = '', ...operands] = skipOptions(args, SSH_OPTION_WITH_VALUE)
  const remoteLine = (operands[0]?.startsWith('-') ? skipOptions(operands, SSH_OPTION_WITH_VALUE) : operands).join(' ')
  const runsInput = /^(?:(?:\S*\/)?(?:ba|z)?sh(?: -[a-z-]+)*)?$/.test(remoteLine)
  return [call, ...parseCalls(runsInput ? input : remoteLine, { host: getHostName(destination), depth })]
}

/** Returns the host that a provider's commands run on, or undefined for this one. */
export const getProviderHost = ({ ssh, command = '' }: Provider): string | undefined =>
  ssh === undefined ? parseCalls(command).find((call) => call.host !== undefined)?.host : getHostName(ssh)
