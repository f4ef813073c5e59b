import { execFileSync } from 'node:child_process'
import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { ROOT } from '../../demo/driver/dsh-process.ts'
import { findProgram } from './programs.ts'

const WHEEL = 'deepseek-harness-runtime-bin==0.1.5rc1'
const WHEEL_DIRECTORY = join(ROOT, '.cache/wheel-0.1.5')

/** The executable of DSH 0.1.5, which has a login but no `connection.admit`. It is installed on first use. */
export function installLoginHost() {
  const runtime = join(WHEEL_DIRECTORY, 'deepseek_harness_runtime/runtime')
  if (!existsSync(runtime))
    execFileSync(findProgram('pip3'), ['install', '--quiet', '--no-deps', '--target', WHEEL_DIRECTORY, WHEEL])
  const name = readdirSync(runtime).find((entry) => /^deepseek-harness-.*64(\.exe)?$/.test(entry))
  return [join(runtime, name)]
}
