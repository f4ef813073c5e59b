import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync } from 'node:fs'
import { delimiter, join, resolve } from 'node:path'

export const ROOT = resolve(import.meta.dirname, '../..')

/** The program and its first arguments. Node runs the npm build directly, since a shim would outlive a signal. */
export type Executable = readonly [string, ...Array<string>]
export const NPM_BUILD: Executable = [
  process.execPath,
  join(ROOT, 'demo/host/node_modules/@deepseek-ai/dsh/lib/bin.js'),
]

export interface LaunchOptions {
  readonly executable: Executable
  readonly home: string
  readonly env?: Readonly<Record<string, string | undefined>>
}

export const getWorkspacePath = (home: string): string => join(home, 'workspace')

export function launchDsh({ executable: [program, ...first], home, env }: LaunchOptions, args: ReadonlyArray<string>) {
  mkdirSync(getWorkspacePath(home), { recursive: true })
  const child = spawn(program, [...first, ...args], {
    cwd: getWorkspacePath(home),
    stdio: ['ignore', 'pipe', 'pipe'],
    env: {
      ...process.env,
      // `dsh plugin` needs pnpm.
      PATH: [join(ROOT, 'node_modules/.bin'), process.env.PATH].join(delimiter),
      DSH_HOME: home,
      DSH_TELEMETRY_DISABLED: '1',
      ...env,
    },
  })
  let output = ''
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', (text) => (output += text))
  const killOnExit = () => child.kill()
  process.on('exit', killOnExit)
  const exited = once(child, 'exit').finally(() => process.off('exit', killOnExit))
  return {
    child,
    exited,
    output: () => output,
    async stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<void> {
      child.kill(signal)
      // A frozen host never handles SIGTERM.
      const force = setTimeout(() => child.kill('SIGKILL'), 10_000)
      await exited
      clearTimeout(force)
    },
  }
}

/** Runs one `dsh` command to its end, and gives what it printed. */
export async function runDsh(launch: LaunchOptions, args: ReadonlyArray<string>): Promise<string> {
  const { child, output } = launchDsh(launch, args)
  const [code] = await once(child, 'close')
  if (code !== 0) throw new Error(`dsh ${args.join(' ')} exited with ${code}:\n${output()}`)
  return output()
}
