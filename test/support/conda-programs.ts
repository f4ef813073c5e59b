import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { findProgram, reportSkip } from './programs.ts'

const CONDA_BIN = join(import.meta.dirname, '../../.cache/conda/bin')

/** A PATH that prefers the programs from conda-forge. */
export const CONDA_PATH = `${CONDA_BIN}:${process.env.PATH}`

/** Like `lacksPrograms`, for programs that Debian does not have. */
export function lacksCondaPrograms(suite: string, programs: ReadonlyArray<string>): boolean {
  const missing = programs.filter((name) => !existsSync(join(CONDA_BIN, name)) && !findProgram(name))
  const command = 'micromamba create -p "$PWD/.cache/conda" -c conda-forge kubernetes-server kubernetes-client gh'
  return missing.length > 0 && reportSkip(suite, `${missing.join(', ')} not found. Install with: ${command}`)
}
