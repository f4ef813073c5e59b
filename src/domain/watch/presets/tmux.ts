import { type Lister, type Listing, parseEachLine, parseInteger, splitFields, splitSections } from '../lister.ts'
import { type Row, selectHighestPriority } from '../status.ts'
import { SHELL_NAMES, getShellState, parseTerminalProcesses } from './tmux-prompt.ts'
import { buildTmuxCall, tmuxScreen } from './tmux-screen.ts'

const PANE_FORMAT = '#{pane_dead} #{pane_pid}|#{pane_dead_status}|#{pane_dead_signal}|#{session_name}'
const SHELL_FORMAT = '#{pane_id} #{pane_pid} #{pane_tty} #{pane_current_command}'
const SCREEN_FORMAT = '@screen #{pane_pid} #{cursor_x} #{history_size} #{=100:pane_start_command}'
/** tmux can miss a pane's exit, and then has no status for it until another of its children exits. */
const REAP_CHILDREN = ['run-shell', 'true', ';']

export const NO_TMUX_SERVER = /^no server running on |^error connecting to .*\(No such file or directory\)$/

/** With `exit-empty off`, a server outlives its last session. */
const NO_SESSIONS = new RegExp(`${NO_TMUX_SERVER.source}|^no current target$`)

/** tmux replaces `.` and `:` in a session name before 3.7a, and keeps them since. Ids use the older spelling. */
const canonicalizeId = (name: string): string => name.replace(/[.:]/g, '_')

/**
 * Lists all panes, then the screen and the processes of those whose foreground program is a shell. The processes come
 * last, so that a command that is on the screen has either started or ended when they are listed.
 */
function buildScript(args: ReadonlyArray<string>): string {
  const tmux = buildTmuxCall(args)
  return [
    `${buildTmuxCall([...args, ...REAP_CHILDREN, 'list-panes', '-a', '-F', PANE_FORMAT])} || exit`,
    'exec 2>/dev/null',
    `${tmux} list-panes -a -F '${SHELL_FORMAT}' | grep -E ' -?(${SHELL_NAMES})$' | { ttys=`,
    'while read -r pane pid tty rest',
    `do ${tmux} display -p -t $pane '${SCREEN_FORMAT}' ';' capture-pane -p -J -t $pane | sed '1!s/^/ /'`,
    'ttys=$ttys,${tty#/dev/}',
    'done',
    'echo @processes',
    '[ -z "$ttys" ] || ps -o pid= -o ppid= -o tpgid= -o stat= -o args= -t "${ttys#,}"',
    'true; }',
  ].join('; ')
}

/** A dead pane stays listed, with its exit status, only under `remain-on-exit`. */
function parsePane(line: string): Row | undefined {
  const [head = '', status, signal, name] = splitFields(line, 4)
  const [dead, pid] = head.split(' ')
  if (!name) return undefined
  const id = canonicalizeId(name)
  const pane = { id, name: id === name ? undefined : name, pid: parseInteger(pid) }
  if (dead !== '1') return dead === '0' ? { ...pane, phase: 'running' } : undefined
  if (signal) return { ...pane, phase: 'failed', stat: `signal ${signal}` }
  const exitCode = parseInteger(status)
  return { ...pane, phase: exitCode === undefined ? 'ended' : exitCode === 0 ? 'succeeded' : 'failed', exitCode }
}

/** Returns one row per session. A shell that has run no command counts only in a session with no other pane. */
function parseListing(stdout: string): Listing {
  const [panes, ...sections] = splitSections(stdout)
  const listing = parseEachLine(parsePane)(panes.lines.join('\n'))
  const processes = parseTerminalProcesses(sections.find(({ header }) => header[0] === 'processes')?.lines ?? [])
  const screens = new Map(sections.map((section) => [Number(section.header[1]), section]))

  function applyShellState(pane: Row): Row {
    const screen = screens.get(pane.pid ?? 0)
    if (!screen || pane.phase !== 'running') return pane
    const [, , cursorColumn, historySize, ...startCommand] = screen.header
    const state = getShellState(processes, {
      pid: pane.pid!,
      lines: screen.lines.map((line) => line.trim()).filter(Boolean),
      cursorColumn: Number(cursorColumn),
      historySize: Number(historySize),
      startCommand: startCommand.join(' '),
    })
    if (state === 'unused') return { ...pane, phase: 'waiting', reason: 'NoCommandYet' }
    return state === 'returned' ? { ...pane, phase: 'ended', stat: 'back at the shell prompt' } : pane
  }

  const sessions = Map.groupBy(listing.rows.map(applyShellState), ({ id }) => id)
  const rows = [...sessions.values()].map(
    (sessionPanes) =>
      selectHighestPriority(sessionPanes.filter(({ phase }) => phase !== 'waiting')) ?? sessionPanes[0]!,
  )
  return { ...listing, rows }
}

export const tmux: Lister = {
  program: 'tmux',
  submitter: 'tmux',
  isHostLocal: true,
  hasProcesses: true,
  canonicalizeId,
  queue: { command: (_ids, args) => buildScript(args), parse: parseListing, ignoredMessages: NO_SESSIONS },
  output: tmuxScreen,
}
