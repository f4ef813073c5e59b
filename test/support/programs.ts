import { spawnSync } from 'node:child_process'

const SEARCH_PATH = `${process.env.PATH}:/usr/sbin`

export function findProgram(name) {
  const found = spawnSync('sh', ['-c', 'command -v "$0"', name], { env: { PATH: SEARCH_PATH }, encoding: 'utf8' })
  return found.stdout.trim() || undefined
}

/** Says that a suite is skipped, and how to run it. With `LONGRUN_NO_SKIPS`, as in CI, it fails instead. */
export function reportSkip(suite, reason) {
  const message = `Skipping "${suite}": ${reason}`
  if (process.env.LONGRUN_NO_SKIPS) throw new Error(message)
  process.stderr.write(`${message}\n`)
  return true
}

/** For `describe.skipIf(lacks('Slurm', ['sbatch'], 'slurm-client'))`. */
export function lacksPrograms(suite, programs, debianPackages) {
  const missing = programs.filter((name) => !findProgram(name))
  if (missing.length === 0) return false
  return reportSkip(suite, `${missing.join(', ')} not found. Install with: sudo apt-get install ${debianPackages}`)
}
