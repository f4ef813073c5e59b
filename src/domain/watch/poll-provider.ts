import * as Arr from 'effect/Array'
import * as Effect from 'effect/Effect'
import { memoize } from 'effect/Function'
import { type ClassifiedResult, classifyCommandResult } from './command-result.ts'
import { expandIndexes, splitClusterId, splitMemberId } from './indexes.ts'
import type { Command, Query } from './lister.ts'
import { indexByMember } from './members.ts'
import type { Provider } from './provider.ts'
import { type CommandResult, type Invocation, buildInvocation } from './remote.ts'
import type { Row } from './status.ts'

/** Keeps a command within the 128 kB that Linux allows one argument. */
const MAX_IDS_PER_QUERY = 4000

type RowsById = ReadonlyMap<string, ReadonlyArray<Row>>

/** The result of one poll of one provider. */
export interface PollResult extends Omit<ClassifiedResult, 'rows'> {
  readonly queue: RowsById
  /** `queue` overrides it wherever the two differ. */
  readonly history: RowsById
  /** Whether the history answered. Absent where this poll did not query it. */
  readonly hasHistory?: boolean
  /** Polls have now failed for `outageNoticeMinutes`, not counting system sleep. */
  readonly isLong?: boolean
  /** The results from the other clusters that watched ids name. */
  readonly clusters?: ReadonlyMap<string, PollResult>
}

const groupRowsById = (rows: ReadonlyArray<Row>): RowsById => Map.groupBy(rows, (row) => row.id)

const NOT_POLLED: PollResult = { queue: new Map(), history: new Map(), absence: 'unproven', error: 'not polled yet' }

/** The part of `result` that covers the cluster of `jobId`. */
export function selectClusterResult(result: PollResult, jobId: string): PollResult {
  const { cluster } = splitClusterId(jobId)
  if (cluster === undefined || !result.clusters) return result
  return { ...(result.clusters.get(cluster) ?? NOT_POLLED), isLong: result.isLong }
}

export const listClusterResults = (result: PollResult): Array<PollResult> => [
  result,
  ...(result.clusters?.values() ?? []),
]

const getRowsByRawId = memoize(
  (listing: RowsById) => new Map([...listing.values()].flat().map((row) => [row.rawId, row])),
)

/** The rows of `jobId` in the listing of its cluster. A member that is watched alone is given as a plain job. */
export function getRows(listing: RowsById, jobId: string): ReadonlyArray<Row> {
  if (listing.size === 0) return []
  const localId = splitClusterId(jobId).id
  const rows = listing.get(jobId) ?? listing.get(localId)
  if (rows) return rows
  const { id, indexes } = splitMemberId(localId)
  const array = listing.get(id)
  const row =
    indexes === undefined
      ? getRowsByRawId(listing).get(id)
      : array && indexByMember(array).get(expandIndexes(indexes)[0] ?? -1)
  return row ? [{ ...row, indexes: undefined, isHeterogeneous: undefined }] : []
}

/** What earlier polls of a provider have shown. */
export interface ProviderHints {
  readonly banner: ReadonlyArray<string>
  readonly hasHistory?: boolean
}

/** `command` is `invocation` without the ssh call around it. */
export type RunCommand = (invocation: Invocation, command: Command) => Effect.Effect<CommandResult>

/** Polls one provider, and each other cluster that one of `ids` names. */
export const pollProvider = Effect.fnUntraced(function* (
  provider: Provider,
  ids: ReadonlyArray<string>,
  hints: ProviderHints,
  run: RunCommand,
): Effect.fn.Return<PollResult> {
  const { selectCluster } = provider.lister
  if (!selectCluster) return yield* pollCluster(provider, ids, hints, run)
  const idsByCluster = Map.groupBy(ids, (id) => splitClusterId(id).cluster)
  const result = yield* pollCluster(provider, idsByCluster.get(undefined) ?? [], hints, run)
  const clusters = new Map<string, PollResult>()
  for (const [cluster, clusterIds] of idsByCluster) {
    if (cluster === undefined) continue
    const selected = { ...provider, args: [...(provider.args ?? []), ...selectCluster(cluster)] }
    const localIds = clusterIds.map((id) => splitClusterId(id).id)
    // A second refused login would count towards locking the account.
    clusters.set(cluster, result.cause === 'login' ? result : yield* pollCluster(selected, localIds, hints, run))
  }
  return { ...result, clusters }
})

/** Queries the queue once, and the history for those of `ids` that the queue may have dropped. */
const pollCluster = Effect.fnUntraced(function* (
  provider: Provider,
  ids: ReadonlyArray<string>,
  { banner, hasHistory }: ProviderHints,
  run: RunCommand,
): Effect.fn.Return<PollResult> {
  const { queue, history, retentionMs } = provider.lister
  const runQuery = (query: Query, queriedIds: ReadonlyArray<string>, knownBanner: ReadonlyArray<string>) => {
    const command = query.command(queriedIds, provider.args ?? [])
    return Effect.map(run(buildInvocation(provider, command), command), (result) =>
      classifyCommandResult(provider, query, result, knownBanner),
    )
  }

  const { rows: queueRows, ...status } = yield* runQuery(queue, ids, banner)
  const result: PollResult = { ...status, queue: groupRowsById(queueRows), history: new Map() }
  if (!history || result.absence !== 'gone') return result

  const droppedIds = ids.filter((id) => {
    const rows = getRows(result.queue, id)
    return rows.length === 0 || rows.some((row) => row.indexes !== undefined)
  })
  const isProbe = droppedIds.length === 0 && hasHistory === undefined && retentionMs !== undefined
  const historyIds = isProbe ? ids.slice(0, 1) : droppedIds
  if (historyIds.length === 0) return result
  let historyRows: ReadonlyArray<Row> = []
  for (const chunk of Arr.chunksOf(historyIds, MAX_IDS_PER_QUERY)) {
    const { rows, absence, error, cause } = yield* runQuery(history, chunk, [...banner, ...(result.banner ?? [])])
    if (absence !== 'gone') {
      const isOutage = cause === 'login' || (cause !== 'unavailable' && !isProbe)
      return { ...result, hasHistory: false, ...(isOutage && { absence: 'unproven', error, cause }) }
    }
    historyRows = historyRows.concat(rows)
  }
  return { ...result, absence: 'lagging', history: groupRowsById(historyRows), hasHistory: true }
})
