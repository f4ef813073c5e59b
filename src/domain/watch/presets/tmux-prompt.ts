/** Detects whether the shell in a tmux pane has returned to its prompt. */
import { isPromptLine } from '../../task/prompt.ts'

export const SHELL_NAMES = 'sh|bash|zsh|dash|ash|ksh|mksh|fish|csh|tcsh|nu'

/** A shell with no script and no `-c`. */
const INTERACTIVE_SHELL = new RegExp(
  String.raw`^-?(?:\S*/)?(?:${SHELL_NAMES})(?: -[abd-z]+| --(?:rcfile|init-file) \S+| --[a-z-]+)*$`,
)
/** The daemon that the Powerlevel10k prompt keeps on the terminal. */
const PROMPT_HELPER = /^\S*\bgitstatusd/
const PROMPT_SYMBOL = /[$#%>❯»λ]$/
const PROCESS_ROW = /^ *(\d+) +(\d+) +(-?\d+) +(\S+) +(.*)$/

interface TerminalProcess {
  readonly pid: number
  readonly parent: number
  readonly foregroundGroup: number
  readonly isIdleShell: boolean
}

interface ShellPane {
  readonly pid: number
  /** The non-blank lines of the screen. */
  readonly lines: ReadonlyArray<string>
  readonly cursorColumn: number
  readonly historySize: number
  readonly startCommand: string
}

/** Parses `ps -o pid,ppid,tpgid,stat,args`, without zombies and prompt helpers. */
export const parseTerminalProcesses = (lines: ReadonlyArray<string>): Array<TerminalProcess> =>
  lines.flatMap((line) => {
    const [, pid, parent, foregroundGroup, state = '', args] = PROCESS_ROW.exec(line) ?? []
    if (args === undefined || state.startsWith('Z') || PROMPT_HELPER.test(args)) return []
    const isIdleShell = /^[SI]/.test(state) && INTERACTIVE_SHELL.test(args.trim())
    return { pid: Number(pid), parent: Number(parent), foregroundGroup: Number(foregroundGroup), isIdleShell }
  })

/** `unused` is a shell at its first prompt, and `returned` one that is at its prompt after a command. */
export function getShellState(
  processes: ReadonlyArray<TerminalProcess>,
  pane: ShellPane,
): 'busy' | 'unused' | 'returned' {
  const foregroundPid = processes.find(({ pid }) => pid === pane.pid)?.foregroundGroup
  // The descendants include background jobs. A forked copy of the shell is a prompt worker, unless it has children.
  const tree = new Set(processes.filter(({ pid }) => pid === foregroundPid))
  for (const member of tree) for (const child of processes) if (child.parent === member.pid) tree.add(child)
  const isIdle = tree.size > 0 && tree.values().every(({ isIdleShell }) => isIdleShell)
  // The builtin `read` also leaves the shell idle.
  const lastLine = pane.lines.at(-1) ?? ''
  const asksForInput = isPromptLine(lastLine) && !PROMPT_SYMBOL.test(lastLine)
  if (!isIdle || pane.cursorColumn === 0 || asksForInput) return 'busy'
  return hasRunCommand(pane) ? 'returned' : 'unused'
}

function hasRunCommand({ lines, historySize, startCommand }: ShellPane): boolean {
  const command = startCommand.replace(/^"(.*)"$/, '$1')
  if (historySize > 0 || (command !== '' && !INTERACTIVE_SHELL.test(command))) return true
  // An earlier prompt shares the first word or the final symbol of the current one, and has a command after it.
  const prompt = lines.at(-1) ?? ''
  const [firstWord] = prompt.split(' ')
  const symbol = PROMPT_SYMBOL.exec(prompt)?.[0]
  return lines
    .slice(0, -1)
    .some((line) => line !== prompt && (line.startsWith(`${firstWord} `) || (symbol && line.includes(`${symbol} `))))
}
