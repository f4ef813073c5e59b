/** Progress that is stated explicitly: by a tmon task, or by the `progress` pattern of a monitor. */

export interface Report {
  readonly percent?: number
  /** With `total`, an alternative to `percent`. The two may arrive in separate reports. */
  readonly current?: number
  readonly total?: number
  readonly stage?: string
  readonly message?: string
}

const GROUP_NAMES = ['current', 'total', 'percent'] as const
const AMOUNT = /^(\d+(?:\.\d+)?(?:e[+-]?\d+)?)(?:([kmgt])(i?))?b?%?$/

/** Returns an error message if the named groups of a `progress` pattern cannot give a percentage. */
export function validateProgressGroups(groupNames: ReadonlyArray<string>): string | undefined {
  if (groupNames.includes('percent') || (groupNames.includes('current') && groupNames.includes('total'))) return
  return String.raw`progress needs the named groups current and total, as in "step (?<current>\d+) of (?<total>\d+)", or the group percent. If the total is on another line, join both with |.`
}

/** Converts the named groups of one match. Returns undefined if none of them holds a number. */
export function parseProgressGroups(groups: Readonly<Record<string, string | undefined>>): Report | undefined {
  const entries = GROUP_NAMES.map((name) => [name, parseAmount(groups[name] ?? '')] as const)
  const numeric = entries.filter(([, value]) => Number.isFinite(value))
  return numeric.length > 0 ? Object.fromEntries(numeric) : undefined
}

/** Parses `1,500`, `1_500`, `1.5e3`, `1.5k` or `1.5 MiB`. Returns NaN for any other text. */
export function parseAmount(text: string): number {
  const normalized = text
    .normalize('NFKC')
    .toLowerCase()
    .replaceAll(/[\s_]|,(?=\d{3}(?!\d))/g, '')
  const [, digits, prefix, binary] = AMOUNT.exec(normalized.replace(',', '.')) ?? []
  return Number(digits) * (binary ? 1024 : 1000) ** (prefix ? 'kmgt'.indexOf(prefix) + 1 : 0)
}
