import { memoize } from 'effect/Function'
import {
  MAX_MEMBERS,
  expandIndexes,
  expandIndexPattern,
  formatIndexes,
  formatMemberId,
  isTruncated,
} from './indexes.ts'
import type { Job, MemberGroup, MemberLogs } from './ledger.ts'
import { PHASES, type Row, type Status, selectHighestPriority, getOutcome, isQueued } from './status.ts'

interface ArrayView {
  readonly groups: ReadonlyArray<MemberGroup>
  /** A member that was unfinished at the last poll has no row in this one. */
  readonly hasLostMember: boolean
}

/** A row for one member overrides a row for a range, which accounting updates late. */
export const indexByMember = memoize((rows: ReadonlyArray<Row>): ReadonlyMap<number, Row> => {
  const members = new Map<number, Row>()
  const singles = new Map<number, Row>()
  for (const row of rows) {
    const { indexes = '' } = row
    if (/^\[?\d{1,9}\]?$/.test(indexes)) {
      const index = Number.parseInt(indexes.replace('[', ''))
      const other = singles.get(index)
      singles.set(index, other ? selectRepresentativeRow([other, row])! : row)
    } else if (members.size < MAX_MEMBERS) for (const index of expandIndexes(indexes)) members.set(index, row)
  }
  for (const [index, row] of singles) members.set(index, row)
  return members
})

/** Selects the current row of one job or member. Accounting may list an attempt that was requeued beside the next. */
export const selectRepresentativeRow = (rows: ReadonlyArray<Row>): Row | undefined =>
  selectHighestPriority(rows.filter((row) => row.stat !== 'REQUEUED')) ?? rows[0]

/** Joins what was known of an array's members with a new listing, which drops ended members after a while. */
export function foldMembers(
  known: ReadonlyArray<MemberGroup>,
  queue: ReadonlyArray<Row>,
  history: ReadonlyArray<Row>,
  isComplete: boolean,
): ArrayView {
  const members = new Map<number, Status>(indexByMember(queue))
  const past = indexByMember(history)
  const canProveAbsence = isComplete && !queue.some((row) => row.indexes !== undefined && isTruncated(row.indexes))
  let hasLostMember = false
  for (const group of known) {
    const hasEnded = getOutcome(group.phase) !== undefined
    for (const index of expandIndexes(group.indexes)) {
      // An ending from the queue overrides accounting, which may still have it running.
      if (members.has(index) || (past.has(index) && (!hasEnded || group.phase === 'left'))) continue
      const isLost = !hasEnded && canProveAbsence
      hasLostMember ||= isLost
      members.set(index, isLost ? { phase: 'left' } : group)
    }
  }
  for (const [index, status] of past) if (!members.has(index)) members.set(index, status)
  return { groups: toGroups(members), hasLostMember }
}

function toGroups(members: ReadonlyMap<number, Status>): Array<MemberGroup> {
  const getCause = ({ phase, stat, exitCode, reason, failedStep: step }: Status) =>
    `${phase} ${stat?.replace(/ by \d+$/, '')} ${exitCode} ${reason} ${step?.exitCode} ${step?.signal}`
  return [...Map.groupBy(members, ([, status]) => getCause(status)).values()]
    .map((group) => {
      const { phase, stat, exitCode, reason, failedStep } = group[0]![1]
      const indexes = formatIndexes(group.map(([index]) => index))
      return { phase, stat, exitCode, reason, failedStep, indexes, count: group.length }
    })
    .sort(
      (a, b) =>
        PHASES.indexOf(a.phase) - PHASES.indexOf(b.phase) ||
        b.count - a.count ||
        parseInt(a.indexes) - parseInt(b.indexes),
    )
}

const indexPatterns = (memberLogs: ReadonlyArray<MemberLogs> = []): Map<number, ReadonlyArray<string>> =>
  new Map(memberLogs.flatMap(({ indexes, patterns }) => expandIndexes(indexes).map((index) => [index, patterns])))

/** Adds the log patterns in `queue` to those of members that it no longer lists. */
export function foldMemberLogs(known: Job['memberLogs'], queue: ReadonlyArray<Row>): Job['memberLogs'] {
  if (!known && !queue.some((row) => row.logPatterns)) return undefined
  const patternsByIndex = indexPatterns(known)
  for (const [index, { logPatterns }] of indexByMember(queue)) {
    if (logPatterns) patternsByIndex.set(index, logPatterns)
    else patternsByIndex.delete(index)
  }
  return [...Map.groupBy(patternsByIndex, ([, patterns]) => patterns.join('\0')).values()].map((group) => ({
    indexes: formatIndexes(group.map(([index]) => index)),
    patterns: group[0]![1],
  }))
}

const parseMemberRuns = (text: string | undefined): Map<number, ReadonlyArray<number>> =>
  new Map(text?.split(',').map((entry) => [Number.parseInt(entry), entry.split(':').map(Number)]))

/** Adds the start and run time of each started member in `rows`. A later row overrides an earlier one. */
export function foldMemberRuns(known: string | undefined, rows: ReadonlyArray<Row>): string | undefined {
  const runs = parseMemberRuns(known)
  for (const row of rows) {
    const { rawId, indexes, startAt, runMs } = row
    if (rawId === undefined || startAt === undefined || runMs === undefined || isQueued(row)) continue
    const index = Number(indexes)
    if (Number.isInteger(index)) runs.set(index, [index, startAt / 1000, runMs / 1000])
  }
  return [...runs.values()].map((run) => run.join(':')).join(',') || undefined
}

/** Each member of an array as a plain job, by index and in the order of `PHASES`. */
export const getMemberJobs = memoize((job: Job): ReadonlyMap<number, Job> => {
  const { provider, sessionId, name, batch, registeredAt, startedAt, seenAt, submittedAt, stale } = job
  const patternsByIndex = indexPatterns(job.memberLogs)
  const runs = parseMemberRuns(job.memberRuns)
  const members = new Map<number, Job>()
  for (const { indexes, count: _count, ...status } of job.members ?? []) {
    const outcome = getOutcome(status.phase) ?? job.outcome
    const state = outcome ? 'done' : status.phase === 'odd' ? 'unknown' : 'running'
    const common = { provider, sessionId, name, batch, registeredAt, startedAt, seenAt, submittedAt, acked: true }
    const template = { ...common, ...status, state, outcome, stale: outcome ? undefined : stale } as const
    for (const index of expandIndexes(indexes)) {
      const [, start, run] = runs.get(index) ?? []
      const patterns = isQueued(status) ? undefined : patternsByIndex.get(index)
      members.set(index, {
        ...template,
        jobId: formatMemberId(job.jobId, index, job.isHeterogeneous),
        runStartedAt: start && start * 1000,
        runMs: run && run * 1000,
        timeLimit: job.timeLimit?.member === index ? job.timeLimit : undefined,
        logs: patterns?.map((pattern) => expandIndexPattern(pattern, index)),
      })
    }
  }
  return members
})
