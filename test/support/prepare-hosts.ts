// Builds the release tarball once, and installs it into a home of each generation that the tests then copy.
import { execFileSync } from 'node:child_process'
import { existsSync, mkdtempSync, readdirSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { NPM_BUILD, ROOT, runDsh } from '../../demo/driver/dsh-process.ts'
import { findProgram } from './programs.ts'

const WHEEL = 'deepseek-harness-runtime-bin==0.2.1rc2'
const WHEEL_DIRECTORY = join(ROOT, '.cache/wheel')

const runProgram = (program, args) => execFileSync(program, args, { cwd: ROOT, encoding: 'utf8', stdio: 'pipe' })

function installWheel() {
  const runtime = join(WHEEL_DIRECTORY, 'deepseek_harness_runtime/runtime')
  if (!existsSync(runtime)) {
    const pip = findProgram('pip3') ?? findProgram('pip')
    if (!pip) return undefined
    runProgram(pip, ['install', '--quiet', '--no-deps', '--target', WHEEL_DIRECTORY, WHEEL])
  }
  return [
    join(
      runtime,
      readdirSync(runtime).find((name) => /^deepseek-harness-.*(64|64\.exe)$/.test(name)),
    ),
  ]
}

export async function prepareHosts() {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), 'longrun-')))
  const tarball = runProgram(process.execPath, ['scripts/package.ts', directory]).trim()
  const executables = { 0.1: NPM_BUILD, 0.2: installWheel() }
  for (const [generation, executable] of Object.entries(executables)) {
    const home = join(directory, `installed-${generation}`)
    if (executable && (process.env.HOST_GENERATION ?? generation) === generation)
      await runDsh({ executable, home }, ['plugin', '--profile', 'web', 'add', tarball])
  }
  process.env.LONGRUN_HOSTS = JSON.stringify({ directory, tarball, executables })
  return () => rmSync(directory, { recursive: true, force: true })
}

export { prepareHosts as setup }
