import { expandIndexPattern } from '../indexes.ts'
import { type Row, isQueued } from '../status.ts'

/** Slurm's NO_VAL, which is `%a` for a job that is no array. */
export const NO_INDEX = '4294967294'

const NO_FILE = new Set(['', '(null)', 'N/A', '/dev/null'])
const NO_NODE = new Set(['', 'n/a', '(null)'])
const NUMERIC_SYMBOLS = 'AabJjnrt'
const MAX_PADDING = 10
const MAX_PATH_CHARS = 4096

/** The fields of a squeue row that its log paths depend on. */
export interface LogFields {
  readonly directory: string
  readonly stdout: string
  readonly stderr: string
  readonly rawId?: string
  readonly user?: string
  readonly restartCount?: string
  readonly node: string
  readonly hostname?: string
}

/** The values of Slurm's file name symbols. An undefined one is not known yet. */
type SymbolValues = Record<string, string | undefined>

const escapePercent = (text: string): string => (text.includes('%') ? text.replaceAll('%', '%%') : text)

const validatePath = (path: string): string | undefined =>
  path.length <= MAX_PATH_CHARS && !path.includes('\0') ? path : undefined

/**
 * Expands the symbols in a path that squeue reported, for `expandIndexPattern`: `%a` stays unless `values` has it.
 * Returns undefined if there is no file, or if a symbol's value is not known.
 */
function expandLogPath(reported: string, directory: string, values: SymbolValues): string | undefined {
  if (!directory.startsWith('/') || NO_FILE.has(reported)) return undefined
  let path = reported.startsWith('/') ? '' : `${escapePercent(directory)}/`
  // A backslash turns expansion off.
  if (reported.includes('\\')) return validatePath(path + escapePercent(reported.replaceAll('\\', '')))
  const parts = reported.split(/%(\d{0,2})(.?)/)
  for (let index = 1; index < parts.length; index += 3) {
    const width = parts[index]!
    const symbol = parts[index + 1]!
    const value = values[symbol]
    path += parts[index - 1]!
    if (value !== undefined) {
      path += escapePercent(
        value.padStart(NUMERIC_SYMBOLS.includes(symbol) ? Math.min(Number(width), MAX_PADDING) : 0, '0'),
      )
    } else if (symbol === 'a') path += `%${width}a`
    else if (symbol in values) return undefined
    else path += symbol === '%' ? '%%' : `%%${width}${symbol}`
  }
  return validatePath(path + parts.at(-1)!)
}

/** Returns the `logs` and `logPatterns` of `row`, or undefined if it has no known log file. */
export function getLogPaths(row: Row, fields: LogFields): Pick<Row, 'logs' | 'logPatterns'> | undefined {
  const { directory, stdout, stderr, rawId, node, hostname = node } = fields
  const index = row.isHeterogeneous ? undefined : row.indexes
  const hasNode = !NO_NODE.has(node)
  const hasStarted = Boolean(row.runMs) || (!isQueued(row) && (row.phase !== 'cancelled' || hasNode))
  // Only the first component of a heterogeneous job runs the batch script.
  if (row.isHeterogeneous ? row.indexes !== '0' : index !== undefined && !hasStarted && !isQueued(row)) return undefined
  // A member has no id of its own until it starts.
  const ownId = index === undefined || hasStarted ? rawId : undefined
  const values: SymbolValues = {
    n: '0',
    t: '0',
    s: 'batch',
    // squeue is not asked for this id, because older versions reject the field.
    S: undefined,
    N: undefined,
    A: row.id,
    a: index === undefined ? NO_INDEX : undefined,
    j: ownId,
    J: ownId,
    u: fields.user,
    x: row.name,
    r: fields.restartCount,
    b: (index ?? NO_INDEX).at(-1),
  }
  // `%N` is the node's host name in older versions, and its name in Slurm in newer ones.
  const nodeNames = !hasStarted || !hasNode ? [undefined] : hostname === node ? [node] : [hostname, node]
  const patterns: Array<string> = []
  for (const path of stdout === stderr ? [stdout] : [stdout, stderr]) {
    // squeue 22.05 misnames an array member's default file.
    const isDefault = index !== undefined && path === `${directory}/slurm-${rawId}.out`
    for (const nodeName of nodeNames) {
      values.N = nodeName
      const pattern = expandLogPath(isDefault ? 'slurm-%A_%a.out' : path, directory, values)
      if (pattern !== undefined && !patterns.includes(pattern)) patterns.push(pattern)
    }
  }
  if (patterns.length === 0) return undefined
  const hasLogs = index === undefined || hasStarted
  return {
    logs: hasLogs ? patterns.map((pattern) => expandIndexPattern(pattern, index ?? NO_INDEX)) : undefined,
    logPatterns: index === undefined ? undefined : patterns,
  }
}
