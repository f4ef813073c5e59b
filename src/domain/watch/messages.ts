import { formatElapsed } from '../shared/duration.ts'
import { type Ending, describeEnding } from '../shared/ending.ts'
import { countMembers, describeFailedStep } from '../task/watch-facts.ts'
import { formatCount, quoteText, appendParenthetical } from '../shared/format.ts'
import { normalizeStat } from './job.ts'
import { expandIndexes, formatMemberId } from './indexes.ts'
import type { Job, MemberGroup } from './ledger.ts'
import { NEVER_STARTS } from './presets/slurm-reasons.ts'
import { UNRESOLVED_PROVIDER } from './provider.ts'
import { isValidId } from './job-ids.ts'
import { type Phase, type Status, isFailure } from './status.ts'

const MAX_ITEMS = 8
const MAX_CAUSES = 8
const MAX_INDEX_CHARS = 900
const MIN_QUEUE_TIME_SHOWN_MS = 5000

/** A claimed id is the listing's text, and may be anything. */
export const formatId = (id: string): string => (isValidId(id) ? id : quoteText(id, 80))

export const formatList = (items: ReadonlyArray<string>): string =>
  items.slice(0, MAX_ITEMS).join(', ') + (items.length > MAX_ITEMS ? ` and ${items.length - MAX_ITEMS} more` : '')

export const formatJobName = ({ jobId, provider }: Job): string =>
  provider === UNRESOLVED_PROVIDER ? formatId(jobId) : `${formatId(jobId)} on ${provider}`

export function toEnding(job: Job): Ending | undefined {
  const { outcome, exitCode, phase, stat } = job
  if (!outcome) return undefined
  if (phase !== 'left') return { outcome, exitCode, detail: stat }
  return job.seenAt === undefined
    ? { outcome, detail: 'never listed', reason: 'never-listed' }
    : { outcome, detail: 'no longer listed', reason: 'no-longer-listed' }
}

/** Without the provider's own figure, only the watch can be timed. */
function describeDuration({ runMs, queuedMs = 0, startedAt, endedAt }: Job): string {
  if (runMs === undefined) {
    return endedAt === undefined ? '' : ` within ${formatElapsed(endedAt - startedAt + 999)} of registration`
  }
  const queueTime = queuedMs >= MIN_QUEUE_TIME_SHOWN_MS && `queued for ${formatElapsed(queuedMs)}`
  return appendParenthetical(` after ${formatElapsed(runMs)}`, [queueTime])
}

/** `failed (FAILED, exit code 3) after 4m 05s`. */
export function describeEnd(job: Job, ending: Ending): string {
  if (ending.reason === 'never-listed') return 'does not exist (never listed): it has ended already, or the id is wrong'
  const step = job.failedStep && !job.members ? `, but ${describeFailedStep(job.failedStep)}` : ''
  return describeEnding(ending) + describeDuration(job) + step
}

/** Completes a sentence about a blocked job. */
export function describeBlock({ stat, reason }: Partial<Status>): string {
  if (reason === undefined ? /^PEND/i.test(stat ?? '') : reason === NEVER_STARTS) {
    return 'will never start: it depends on a job that did not end as required'
  }
  return appendParenthetical('is blocked, and will not start without intervention', [stat, reason])
}

const PHASE_LABELS: Record<Phase, string> = {
  running: 'running',
  waiting: 'waiting',
  blocked: 'unable to start',
  odd: 'in an unknown state',
  failed: 'failed',
  cancelled: 'cancelled',
  left: 'ended with an unknown outcome',
  ended: 'ended with an unknown outcome',
  succeeded: 'succeeded',
}

/** `10 members: 2 running, 1 failed, 7 succeeded`. */
export function formatMemberCounts({ members, isHeterogeneous }: Job): string | undefined {
  if (!members) return undefined
  const parts = [...Map.groupBy(members, ({ phase }) => PHASE_LABELS[phase])].map(
    ([word, groups]) => `${countMembers(groups)} ${word}`,
  )
  return `${formatCount(countMembers(members), isHeterogeneous ? 'component' : 'member')}: ${parts.join(', ')}`
}

function formatMembers({ jobId, isHeterogeneous }: Job, { indexes, count }: MemberGroup): string {
  if (isHeterogeneous) return formatList(expandIndexes(indexes).map((index) => formatMemberId(jobId, index, true)))
  if (indexes.length <= MAX_INDEX_CHARS) return `--array=${indexes}`
  return `--array=${indexes.slice(0, indexes.lastIndexOf(',', MAX_INDEX_CHARS))} and more, ${count} in all`
}

/** One line for each cause of failed or blocked members. An array's are ready to be given to `--array`. */
export function describeMemberFailures(job: Job): Array<string> {
  const causes =
    job.members?.filter(({ phase, failedStep }) => isFailure(phase) || phase === 'blocked' || failedStep) ?? []
  const lines = causes.slice(0, MAX_CAUSES).map((group) => {
    const { phase, stat = phase, exitCode, reason, failedStep } = group
    const result = failedStep ? describeFailedStep(failedStep) : exitCode !== undefined && `exit code ${exitCode}`
    return `${appendParenthetical(normalizeStat(stat), [result, reason && normalizeStat(reason)])}: ${formatMembers(job, group)}`
  })
  return causes.length > MAX_CAUSES ? [...lines, `and ${formatCount(causes.length - MAX_CAUSES, 'more cause')}`] : lines
}

function describeState({ outcome, state, seenAt, phase = 'running' }: Job): string {
  if (outcome) return outcome === 'unknown' ? PHASE_LABELS.ended : outcome
  if (state === 'unknown') return state
  return seenAt === undefined ? 'not listed yet' : PHASE_LABELS[phase]
}

/** `2 failed, 5 succeeded, 1 running`. */
export function formatJobCounts(jobs: ReadonlyArray<Job>): string {
  return [...Map.groupBy(jobs, describeState)].map(([word, group]) => `${group.length} ${word}`).join(', ')
}
