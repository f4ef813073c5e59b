import type { OutputFacts } from '../output/facts.ts'
import type { Progress } from '../progress/progress.ts'
import { countMembers } from '../task/watch-facts.ts'
import type { Job } from './ledger.ts'
import { getOutcome } from './status.ts'

function combineProgress({ members = [] }: Job, sampled: ReadonlyArray<OutputFacts>): Progress | undefined {
  const percents = sampled.flatMap(({ progress }) => progress?.percent ?? [])
  if (percents.length === 0) return undefined
  const totalCount = countMembers(members)
  const endedCount = countMembers(members.filter(({ phase }) => getOutcome(phase)))
  const runningCount = countMembers(members.filter(({ phase }) => phase === 'running'))
  const meanPercent = percents.reduce((total, percent) => total + percent, 0) / percents.length
  const percent = Math.round(((endedCount * 100 + runningCount * meanPercent) / totalCount) * 10) / 10

  // The sweep ends with its slowest member, so an ETA needs one from each member that has not ended.
  const withEta = sampled.flatMap(({ progress }) => (progress?.etaMs === undefined ? [] : progress))
  if (withEta.length < totalCount - endedCount) return { percent }
  const { etaMs, etaSource } = withEta.reduce((slowest, other) => (other.etaMs! > slowest.etaMs! ? other : slowest))
  return { percent, etaMs, etaSource }
}

/** The facts of a live array: the line count of the log that it shows, and the rest from running members. */
export function combineMemberFacts(job: Job, shown: OutputFacts, sampled: ReadonlyArray<OutputFacts>): OutputFacts {
  const readable = sampled.filter(({ lineCount }) => lineCount !== undefined)
  // Without a running member there is no silence to report.
  if (readable.length === 0) return { readError: shown.readError }
  const { lastOutputAt, lastContentAt, lastLine } = readable.reduce((latest, other) =>
    (other.lastOutputAt ?? 0) > (latest.lastOutputAt ?? 0) ? other : latest,
  )
  const { lineCount = 0, readError } = shown
  return { lineCount, readError, lastOutputAt, lastContentAt, lastLine, progress: combineProgress(job, readable) }
}
