/** Members beyond this many in one array are not counted. Slurm's own default limit is 1,001. */
export const MAX_MEMBERS = 100_000

const MEMBER_ID = /^(\d+)(?:[_+](\d+|\[[\d,:%.-]*\]?)|(\[[\d,:%-]*\]))$/
const RANGE = /^(\d{1,9})(?:-(\d{1,9})(?::(\d{1,9}))?)?$/

/** Splits the spellings of array members: Slurm's `9_1`, `9_[3-10%2]` and `9+1`, and the `9[1]` of LSF and PBS. */
export function splitMemberId(id: string): { readonly id: string; readonly indexes?: string } {
  const match = MEMBER_ID.exec(id)
  if (!match) return { id }
  const [, base = id, suffix, brackets] = match
  return brackets === '[]' ? { id: base } : { id: base, indexes: suffix ?? brackets }
}

/** Listings cut a long list of members short, even in the middle of a number. */
export const isTruncated = (indexes: string): boolean =>
  indexes.startsWith('[') && !/^[\d,:-]*[%\]]/.test(indexes.slice(1))

export function expandIndexes(indexes: string): Array<number> {
  const parts = indexes.replace(/^\[|[%\]].*/g, '').split(',')
  const members: Array<number> = []
  for (const part of isTruncated(indexes) ? parts.slice(0, -1) : parts) {
    const [, first, last = first, step = 1] = RANGE.exec(part) ?? []
    for (let index = Number(first); index <= Number(last) && members.length < MAX_MEMBERS;) {
      members.push(index)
      index += Number(step) || 1
    }
  }
  return members
}

/** In the syntax of `sbatch --array`: `1,3,5-7`. */
export function formatIndexes(members: ReadonlyArray<number>): string {
  const sorted = members.toSorted((a, b) => a - b)
  const parts: Array<string> = []
  for (let from = 0, to = 0; from < sorted.length; from = ++to) {
    while (sorted[to + 1] === sorted[to]! + 1) to++
    parts.push(from === to ? `${sorted[from]}` : `${sorted[from]}-${sorted[to]}`)
  }
  return parts.join(',')
}

/** Splits `77;alpha`, the id of a job on another cluster. */
export function splitClusterId(jobId: string): { readonly id: string; readonly cluster?: string } {
  if (!jobId.includes(';')) return { id: jobId }
  const [, id = jobId, cluster] = /^(\d[\d_+]*);([\w.-]+)$/.exec(jobId) ?? []
  return { id, cluster }
}

/** The id of one member of the array or heterogeneous job `jobId`. */
export function formatMemberId(jobId: string, index: number | string, isHeterogeneous = false): string {
  const { id, cluster } = splitClusterId(jobId)
  return `${id}${isHeterogeneous ? '+' : '_'}${index}${cluster === undefined ? '' : `;${cluster}`}`
}

/** Replaces `%a`, or `%3a` for three digits, by `index`, and `%%` by `%`. */
export const expandIndexPattern = (pattern: string, index: number | string): string =>
  !pattern.includes('%')
    ? pattern
    : pattern.replace(/%%|%(\d{0,2})a/g, (_whole, width?: string) =>
        width === undefined ? '%' : String(index).padStart(Math.min(Number(width), 10), '0'),
      )
