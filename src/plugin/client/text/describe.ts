import type { NoticeTask } from '../../../domain/notice/notice.ts'
import type { NoticeView } from '../../../domain/notice/views.ts'
import { joinParts } from '../../../domain/shared/format.ts'
import type { Activity, Wait } from '../../../domain/task/activity.ts'
import type { MonitorFacts } from '../../../domain/task/monitor-facts.ts'
import type { TaskRecord } from '../../../domain/task/record.ts'
import { getElapsedMs, getSilenceMs } from '../../../domain/task/status.ts'
import { countMembers, type MemberGroupFacts } from '../../../domain/task/watch-facts.ts'
import { type DisplayStatus, getDisplayStatus } from '../../../domain/ui/attention.ts'
import type { MarkIcon } from '../../../domain/ui/marks.ts'
import type { Alert } from '../../../domain/ui/protocol.ts'
import type { FeedSnapshot } from '../../../domain/ui/snapshot.ts'
import type { Text } from './en.ts'

/** A shorter silence is normal between lines, and showing it would only flicker. */
export const MIN_SHOWN_SILENCE_MS = 3000

/** An estimate of ten minutes or more is rounded to the minute. */
export const formatEstimate = (ms: number, text: Text): string =>
  ms < 600_000 ? text.elapsed(ms) : text.span(Math.round(ms / 60_000) * 60)

/** The local time, with its date unless that is `day`, a result of `Date.toDateString`. */
export function formatTime(at: number, day: string, text: Text, hasSeconds = false): string {
  const date = new Date(at)
  const time = date.toTimeString().slice(0, hasSeconds ? 8 : 5)
  return date.toDateString() === day ? time : `${text.date(date)} ${time}`
}

/** An untranslated cause in a Chinese message: a phrase in parentheses, or whatever follows the last sentence. */
const ENGLISH_CAUSE = /（(?=[^）]*[a-z] [a-z])([^）]*)）|(?<=。)([^。]+)$/

/** `cause` is the English text that the Chinese page collapses under `summary`. */
export function describeAlert({ message, messageZh }: Alert, text: Text): { summary: string; cause?: string } {
  if (text.language === 'en') return { summary: message }
  if (messageZh === undefined) return { summary: text.hostFault, cause: message }
  const match = ENGLISH_CAUSE.exec(messageZh)
  return { summary: messageZh.replace(ENGLISH_CAUSE, ''), cause: match?.[1] ?? match?.[2] }
}

export const getTaskName = ({ description, label }: TaskRecord): string => description || label

export function getTargetName({ target }: MonitorFacts, { tasksById }: FeedSnapshot): string {
  const task = tasksById.get(target)
  return task ? getTaskName(task) : target
}

export const describeUrlState = ({ url }: MonitorFacts, text: Text): string | undefined =>
  url &&
  text.appendDetails(text.chat.causes[url.state] ?? text.status.unlisted, [
    url.status !== undefined && `HTTP ${url.status}`,
  ])

/** Undefined where silence says nothing: for a monitor, and for a job that has not started. */
export const getShownSilenceMs = (task: TaskRecord, now: number): number | undefined =>
  task.monitor || task.phase ? undefined : getSilenceMs(task, now)

/** `Failed (TIMEOUT, exit code 1)`: our word, then the source's own. */
export function describeStatus(task: TaskRecord, text: Text): string {
  const { ending, watch } = task
  const status = getDisplayStatus(task)
  const code = task.interrupted ? 'host-exit' : (ending?.reason ?? watch?.unknownReason)
  // A detail that has a code is an English phrase of ours, and any other is the source's own word.
  const detail = code
    ? (text.reasons[code] ?? (text.language === 'en' ? ending?.detail : undefined))
    : (ending?.detail ?? text.reasons[watch?.reason ?? ''] ?? watch?.reason ?? watch?.rawState)
  const isRedundant =
    !code && (status === 'succeeded' || /^r(un(ning)?)?$/i.test(detail ?? '') || detail?.toLowerCase() === status)
  return text.appendDetails(text.status[status], [
    !isRedundant && detail && text.rawState(detail),
    !!ending?.exitCode && text.exitCode(ending.exitCode),
    watch?.failedStep && text.failedStep,
  ])
}

/** The task's unseen match, or else its status. */
export const describeEvent = (task: TaskRecord, text: Text): string =>
  task.attention?.cause === 'matched' ? text.chat.causes.match! : describeStatus(task, text)

export const MEMBER_STATUS: Record<MemberGroupFacts['phase'], DisplayStatus> = {
  running: 'running',
  waiting: 'pending',
  blocked: 'blocked',
  odd: 'unlisted',
  failed: 'failed',
  cancelled: 'cancelled',
  left: 'unknown',
  ended: 'unknown',
  succeeded: 'succeeded',
}

export function describeMemberGroup({ phase, count, stat, reason, exitCode }: MemberGroupFacts, text: Text): string {
  const status = MEMBER_STATUS[phase]
  return text.appendDetails(text.memberCount(count, text.status[status]), [
    reason ?? (status === 'failed' && stat && stat.toLowerCase() !== status && text.rawState(stat)),
    !!exitCode && text.exitCode(exitCode),
  ])
}

/** `2 running · 1 failed`. Undefined for a task that is not a sweep. */
export function describeMembers({ watch }: TaskRecord, text: Text): string | undefined {
  if (!watch?.memberGroups) return undefined
  const counts = [...Map.groupBy(watch.memberGroups, ({ phase }) => MEMBER_STATUS[phase])].map(([status, groups]) =>
    text.memberCount(countMembers(groups), text.status[status]),
  )
  return counts.join(' · ')
}

export const describeWait = (wait: Wait | undefined, text: Text): string | undefined =>
  wait && text.appendDetails(text.wait(wait.process, text.waitKinds[wait.kind] ?? text.waitKinds.event!), [wait.target])

const BYTE_RATE = new Intl.NumberFormat('en', {
  notation: 'compact',
  style: 'unit',
  unit: 'byte-per-second',
  unitDisplay: 'narrow',
})

const describeActivity = ({ state, cpuPercent, ioBytesPerSecond }: Activity, text: Text): string =>
  text.appendDetails(text.activity[state], [
    cpuPercent !== undefined && `CPU ${cpuPercent}%`,
    ioBytesPerSecond !== undefined && `I/O ${BYTE_RATE.format(ioBytesPerSecond)}`,
  ])

/** When a watched job was polled, and when it will be. */
export function describePoll({ watch, ending }: TaskRecord, now: number, text: Text): string {
  const { lastPollAt, nextPollAt } = watch ?? {}
  const format = (at: number) => formatTime(at, new Date(now).toDateString(), text, true)
  return joinParts(
    [
      lastPollAt !== undefined && text.tasks.lastPoll(format(lastPollAt)),
      nextPollAt !== undefined && !ending && text.tasks.nextPoll(format(Math.max(now, nextPollAt))),
    ],
    ' ',
  )
}

type FactName = keyof Text['facts']

/** The record as names and values. What was not observed is left out. */
export function listFacts(
  task: TaskRecord,
  heldCount: number,
  now: number,
  text: Text,
): Array<readonly [FactName, string]> {
  const { monitor, watch, progress, activity, ending } = task
  const silenceMs = getShownSilenceMs(task, now)
  const isSilent = activity && activity.state !== 'prompt' && (silenceMs ?? Infinity) >= MIN_SHOWN_SILENCE_MS
  const liveWatch = ending ? undefined : watch
  const time = (at?: number) => at && formatTime(at, new Date(now).toDateString(), text, true)
  const timeLeft = (at?: number) => at && text[at >= now ? 'eta' : 'overdue'](formatEstimate(Math.abs(at - now), text))
  const facts: Partial<Record<FactName, string | number | false>> = {
    state: describeStatus(task, text),
    [task.phase ? 'submitted' : 'started']: time(task.startedAt),
    ended: time(task.endedAt),
    [task.phase ? 'queued' : 'elapsed']: text.elapsed(getElapsedMs(task, now)),
    ...(!task.phase && watch?.queuedMs && { queued: text.elapsed(watch.queuedMs) }),
    silence: silenceMs !== undefined && text.elapsed(silenceMs),
    lines: !monitor && task.lineCount?.toLocaleString(text.language),
    id: task.id,
    activity: isSilent && describeActivity(activity, text),
    wait: isSilent && describeWait(activity.wait, text),
    stage: !ending && joinParts([progress?.stage, progress?.message], ' · '),
    url: monitor && describeUrlState(monitor, text),
    pattern: monitor && !monitor.url && (monitor.pattern ?? text.everyLine),
    matches: monitor && !monitor.url && `${monitor.matches}`,
    held: heldCount,
    folded: monitor?.heldBack,
    expectedStart: time(liveWatch?.expectedStartAt),
    expectedEnd: timeLeft(liveWatch?.expectedEndAt),
    timeLimit: timeLeft(liveWatch?.timeLimitAt),
    lastPoll: liveWatch?.lastPollAt && text.ago(text.elapsed(Math.max(0, now - liveWatch.lastPollAt))),
    note: watch?.note,
  }
  return Object.entries(facts).flatMap(([name, value]) => (value ? [[name as FactName, String(value)] as const] : []))
}

export const getNoticeTaskName = ({ id, name }: NoticeTask, tasksById: FeedSnapshot['tasksById']): string =>
  tasksById.get(id)?.description ?? name ?? id

/** For an ending, the outcomes of its tasks. */
export function describeNoticeCause({ cause, tasks, headline }: NoticeView, text: Text): string {
  const outcomes = tasks.flatMap(({ outcome, exitCode }) =>
    outcome ? text.appendDetails(text.status[outcome], [!!exitCode && text.exitCode(exitCode)]) : [],
  )
  if (cause === 'ended' && outcomes.length > 0) return [...new Set(outcomes)].join(' · ')
  return cause === 'other' && text.language === 'en' ? headline : (text.chat.causes[cause] ?? text.chat.notice)
}

export function getNoticeTone({ cause, tasks }: NoticeView): MarkIcon {
  if (cause === 'failure' || tasks.some(({ outcome }) => outcome === 'failed')) return 'failed'
  if (cause !== 'ended') return cause === 'up' ? 'succeeded' : 'warning'
  return tasks.length > 0 && tasks.every(({ outcome }) => outcome === 'succeeded') ? 'succeeded' : 'unknown'
}

export const describeWebhookFailure = ({ status, code }: { status?: number; code?: string }, text: Text): string =>
  text.settings.webhookFailed(
    joinParts([status !== undefined && `HTTP ${status}`, code === 'timeout' ? text.timeout : code], ', '),
  )
