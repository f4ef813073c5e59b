import { type ChildProcess, execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, openSync, closeSync, readFileSync, readdirSync, rmSync } from 'node:fs'
import { type AddressInfo, createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { basename, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'

const TIMEOUT_MS = 90_000

/** Ports on loopback that nothing uses. */
export async function findFreePorts(count: number): Promise<Array<number>> {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'))
  await Promise.all(servers.map((server) => once(server, 'listening')))
  const ports = servers.map((server) => (server.address() as AddressInfo).port)
  await Promise.all(servers.map((server) => once(server.close(), 'close')))
  return ports
}

/** DSH's sandbox hides /tmp, and leaves this directory readable. */
export const SANDBOX_VISIBLE_TMP = '/var/tmp'

/** A private directory under `parent`, and the system daemons that a test runs in it. */
export function createDaemonFixture(
  name: string,
  getVariables: (directory: string) => Record<string, string> = () => ({}),
  parent = tmpdir(),
) {
  const directory = mkdtempSync(join(parent, `${name}-`))
  const env = getVariables(directory)
  const options = { cwd: directory, env: { ...process.env, PATH: `${process.env.PATH}:/usr/sbin`, ...env } }
  const daemons: Array<ChildProcess> = []

  async function stopDaemon(daemon: ChildProcess): Promise<void> {
    if (daemon.exitCode !== null || daemon.signalCode !== null) return
    const killTimer = setTimeout(() => daemon.kill('SIGKILL'), 5000)
    daemon.kill()
    await once(daemon, 'exit')
    clearTimeout(killTimer)
  }

  const readLogs = () =>
    readdirSync(directory)
      .filter((file) => file.endsWith('.daemon-log'))
      .map((file) => `${file}:\n${readFileSync(join(directory, file), 'utf8').slice(-1500)}`)

  return {
    directory,
    env,
    stopDaemon,
    run: async (program: string, ...args: Array<string>) =>
      (await promisify(execFile)(program, args, options)).stdout.trim(),
    startDaemon(program: string, ...args: Array<string>): ChildProcess {
      const log = openSync(join(directory, `${basename(program)}.daemon-log`), 'a')
      const daemon = spawn(program, args, { ...options, stdio: ['ignore', log, log] })
      closeSync(log)
      daemons.push(daemon)
      return daemon
    },
    /** Calls `check` until it returns a truthy value without throwing. */
    waitUntil: async (description: string, check: () => Promise<unknown>): Promise<void> => {
      const deadline = Date.now() + TIMEOUT_MS
      while (!(await check().catch(() => false))) {
        if (Date.now() > deadline) throw new Error([`Timed out waiting for ${description}.`, ...readLogs()].join('\n'))
        await sleep(200)
      }
    },
    close: async (): Promise<void> => {
      for (const daemon of daemons.toReversed()) await stopDaemon(daemon)
      rmSync(directory, { recursive: true, force: true })
    },
  }
}
