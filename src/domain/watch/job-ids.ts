import type { Provider } from './provider.ts'

export const MAX_ID_CHARS = 200

const VALID_ID = /^[\p{L}\p{N}_.:@][\p{L}\p{M}\p{N}_.:@+=/-]*(?:\[\d*\][\w.@-]*)?$/u
/** Slurm's spellings with a cluster, or with all or a range of an array's members. */
const SLURM_ID = /^\d[\w.+]*(?:(?<=_)(?:\*|\[[\d,:%-]+\]))?(?:;[\w.-]+)?$/
const SBATCH_RECEIPT = /(?:Submitted batch job )?\b(\d+) on cluster ([\w.-]+)|Submitted batch job (\d+)/g

export const isValidId = (id: string): boolean => id.length <= MAX_ID_CHARS && (VALID_ID.test(id) || SLURM_ID.test(id))

/** Full-width digits and stray spaces, as a Chinese keyboard gives them, name the same job. */
export const normalizeJobId = (id: string): string => id.normalize('NFKC').trim()

/** Models also send a list as one string: `1, 2`, `1 2` or `["1","2"]`. What holds no id is kept, to be rejected. */
export function splitIds(given: string): Array<string> {
  const text = normalizeJobId(given).replace(
    SBATCH_RECEIPT,
    (_whole, id, cluster, localId) => localId ?? `${id};${cluster}`,
  )
  const list = text.replace(/^\[(.*)\]$/s, '$1')
  const parts = list.split(/^[\d\s]+$/.test(list) ? /\s/ : /[,、\n](?![\d,:%-]{0,200}\])/)
  const ids = parts.map((part) => part.trim().replace(/^(["'])(.*)\1$/, '$2')).filter(Boolean)
  return ids.length > 0 ? ids : [text]
}

/** A job, and the providers that it may belong to. */
export interface WatchRequest {
  readonly jobId: string
  readonly providers: ReadonlyArray<Provider>
  /**
   * Separates jobs that the model did not name together, so that each wakes on its own. Otherwise a tmux session that
   * stays open would delay the notice for all the rest.
   */
  readonly group?: string
}

/** Partitions `ids` by whether some provider could have them. An id may name one of `nameable` as a prefix. */
export function partitionIds(
  ids: ReadonlyArray<string>,
  candidates: ReadonlyArray<Provider>,
  nameable: ReadonlyArray<Provider>,
): { readonly requests: ReadonlyArray<WatchRequest>; readonly rejected: ReadonlyArray<string> } {
  const all = [...new Set(ids.flatMap(splitIds))].map((given) => {
    // job_inspect and the Tasks tab call a job `provider:id`.
    const named = nameable.find(({ id }) => given.startsWith(`${id}:`))
    const jobId = named ? given.slice(named.id.length + 1) : given
    const owners = (named ? [named] : nameable).filter(({ lister }) => lister.ownsId?.(jobId))
    if (owners.length > 0) return { jobId, providers: owners }
    // A semicolon names a cluster, which only some providers have.
    const accepts = ({ lister }: Provider) => VALID_ID.test(jobId) || lister.selectCluster !== undefined
    const possible = isValidId(jobId) ? (named ? [named] : candidates).filter(accepts) : []
    return { jobId, providers: possible.filter(({ lister }) => lister.canonicalizeId(jobId)) }
  })
  return {
    requests: all.filter(({ providers }) => providers.length > 0),
    rejected: all.filter(({ providers }) => providers.length === 0).map(({ jobId }) => jobId),
  }
}
