import { formatElapsed } from '../shared/duration.ts'
import { appendParenthetical, truncateText } from '../shared/format.ts'
import type { Language } from '../shared/session.ts'
import { getByteLength } from '../shared/text.ts'
import type { TaskChange } from '../task/change.ts'

const MAX_NAME_CHARS = 100
const MAX_LINE_CHARS = 200
/** WeCom accepts 2,048 bytes, the least of the services. */
const MAX_TEXT_BYTES = 2000
/** Also the keyword for a DingTalk or Feishu robot that requires one. */
export const SENDER_NAME = 'dsh-longrun'

/** In order of priority. */
const PHRASES = {
  failed: { en: 'failed', zh: '失败' },
  prompt: { en: 'is waiting for input', zh: '正在等待输入' },
  hang: { en: 'is idle, with no new output', zh: '处于空闲且没有新输出' },
  unknown: { en: 'ended with an unknown outcome', zh: '已结束，结果未知' },
  succeeded: { en: 'succeeded', zh: '已成功' },
  test: { en: 'works', zh: '工作正常' },
} as const
const EVENT_TYPES = Object.keys(PHRASES)

/** The `json` format sends these fields unchanged. */
export interface WebhookEvent {
  readonly type: keyof typeof PHRASES
  /** Epoch milliseconds. */
  readonly at: number
  readonly name: string
  readonly taskId?: string
  readonly session?: string | undefined
  readonly exitCode?: number | undefined
  /** The source's own word for the ending, such as `TIMEOUT`. */
  readonly detail?: string | undefined
  readonly durationMs?: number | undefined
  readonly lines?: ReadonlyArray<string>
}

/** The event for a change in the task registry, if the change is one to post. It holds none of the task's output. */
export function toWebhookEvent({ type, record }: TaskChange): WebhookEvent | undefined {
  const { attention, ending, endedAt } = record
  if (!attention || attention.cause === 'matched' || record.foreground) return undefined
  // The target's own ending is the event.
  if (ending?.reason === 'target-ended') return undefined
  const isLiveCause = attention.cause === 'hang' || attention.cause === 'prompt'
  if (isLiveCause ? type !== 'attention' || ending : type !== 'ended') return undefined
  return {
    type: attention.cause,
    at: attention.at,
    name: truncateText(record.description ?? record.label, MAX_NAME_CHARS),
    taskId: record.id,
    session: record.session,
    exitCode: ending?.exitCode,
    detail: ending?.detail && !ending.reason ? truncateText(ending.detail, MAX_NAME_CHARS) : undefined,
    durationMs: endedAt === undefined ? undefined : endedAt - record.startedAt,
  }
}

export const addLines = (event: WebhookEvent, lines: ReadonlyArray<string>): WebhookEvent => ({
  ...event,
  lines: lines.map((line) => truncateText(line, MAX_LINE_CHARS)),
})

export const needsAction = ({ type }: WebhookEvent): boolean => ['failed', 'prompt', 'hang'].includes(type)

function describeEvent({ type, name, exitCode, detail, durationMs }: WebhookEvent, language: Language): string {
  const isChinese = language === 'zh'
  return appendParenthetical(`${name} ${PHRASES[type][language]}`, [
    detail,
    exitCode ? `${isChinese ? '退出码' : 'exit code'} ${exitCode}` : undefined,
    durationMs === undefined ? undefined : `${isChinese ? '用时' : 'after'} ${formatElapsed(durationMs)}`,
  ])
}

/** One line per event, by priority, each followed by the last of its lines that fit in its share of the text. */
export function formatEvents(events: ReadonlyArray<WebhookEvent>, language: Language): string {
  const describeRest = (count: number) => (language === 'zh' ? `……另有 ${count} 项` : `… and ${count} more`)
  let remainingBytes = MAX_TEXT_BYTES - getByteLength(describeRest(events.length))
  const reserveLine = (line: string, maxBytes = remainingBytes): boolean => {
    const bytes = getByteLength(line) + 1
    if (bytes <= maxBytes) remainingBytes -= bytes
    return bytes <= maxBytes
  }
  const shown = events
    .toSorted((a, b) => EVENT_TYPES.indexOf(a.type) - EVENT_TYPES.indexOf(b.type))
    .map((event) => ({ event, headline: `[${SENDER_NAME}] ${describeEvent(event, language)}` }))
    .filter(({ headline }) => reserveLine(headline))
  const lines = shown.flatMap(({ event, headline }, index) => {
    const floorBytes = remainingBytes - remainingBytes / (shown.length - index)
    const quoted = (event.lines ?? []).map((line) => `| ${line}`)
    const lastOmitted = quoted.findLastIndex((line) => !reserveLine(line, remainingBytes - floorBytes))
    return [headline, ...quoted.slice(lastOmitted + 1)]
  })
  if (shown.length < events.length) lines.push(describeRest(events.length - shown.length))
  return lines.join('\n').toWellFormed()
}
