import { useEffect, useState } from 'react'
import type { Quoted } from '../../../domain/notice/notice.ts'
import type { DeliveredMessage } from '../../../domain/notice/views.ts'
import { NOTICES_PATH } from '../../../domain/ui/protocol.ts'
import type { NoticeNodeProps } from '../host.tsx'
import { requestJson } from '../http.ts'
import { showTask } from '../navigation.tsx'
import { useFeed, usePage, useText } from '../page.tsx'
import { describeNoticeCause, formatTime, getNoticeTaskName, getNoticeTone } from '../text/describe.ts'

/** The host records a message just after DSH has logged it, so a new one is requested again for this long. */
const RECORD_DELAY_MS = 5000
const MAX_NAMED_TASKS = 5

/** The cards that are rendered together share one request. */
const pendingRequests = new Map<string, Promise<ReadonlyArray<DeliveredMessage>>>()

function fetchMessages(session: string): Promise<ReadonlyArray<DeliveredMessage>> {
  const request =
    pendingRequests.get(session) ??
    requestJson<Array<DeliveredMessage>>(`${NOTICES_PATH}?${new URLSearchParams({ session })}`)
      // The card then shows the message's summary.
      .catch(() => [])
      .finally(() => pendingRequests.delete(session))
  pendingRequests.set(session, request)
  return request
}

/** Undefined while loading, and null for a message of which the host has no record. */
function useDeliveredMessage({ sessionId, node }: NoticeNodeProps): DeliveredMessage | null | undefined {
  const [message, setMessage] = useState<DeliveredMessage | null>()
  const retryAt = useFeed(({ now = 0 }) => (!message && now < node.data.time + RECORD_DELAY_MS ? now : 0))
  useEffect(() => {
    if (message) return
    void fetchMessages(sessionId).then((messages) =>
      setMessage(messages.find(({ messageId }) => messageId === node.id) ?? null),
    )
  }, [sessionId, node.id, retryAt])
  return message
}

function QuotedLines({ quoted }: { readonly quoted: ReadonlyArray<Quoted> }) {
  const text = useText().chat
  return (
    <pre tabIndex={0}>
      {quoted.map((line, index) =>
        typeof line === 'string' ? (
          `${line}\n`
        ) : (
          <div key={index}>
            <span className="lr-muted">
              {'leftOut' in line ? text.leftOut(line.leftOut) : text.repeats(line.repeats)}
            </span>
            {'latest' in line && ` ${line.latest}`}
          </div>
        ),
      )}
    </pre>
  )
}

function Notice(props: { readonly notice: DeliveredMessage['notices'][number]; readonly sessionId: string }) {
  const { notice, sessionId } = props
  const page = usePage()
  const text = useText()
  const tasksById = useFeed(({ snapshot }) => snapshot.tasksById)
  const { tasks, quoted, postedAt } = notice
  return (
    <div>
      <div className="lr-card-head">
        <span className="lr-state" data-mark={getNoticeTone(notice)} />
        <span className="lr-grow">
          {tasks.slice(0, MAX_NAMED_TASKS).map((task) => (
            <button
              key={task.id}
              type="button"
              className="lr-notice-task"
              disabled={!tasksById.has(task.id)}
              onClick={() => showTask(page, sessionId, task.id)}
            >
              {getNoticeTaskName(task, tasksById)}
            </button>
          ))}
          {tasks.length > MAX_NAMED_TASKS && `${text.andMore(tasks.length - MAX_NAMED_TASKS)} `}
          {describeNoticeCause(notice, text)}
        </span>
        <time className="lr-muted">{formatTime(postedAt, new Date().toDateString(), text)}</time>
      </div>
      {quoted.length > 0 && <QuotedLines quoted={quoted} />}
    </div>
  )
}

/** One of our messages to the agent, as its task, its cause and its lines. */
export function NoticeCard(props: NoticeNodeProps) {
  const text = useText()
  const message = useDeliveredMessage(props)
  const { content, source } = props.node.data
  return (
    <section className="lr-notice" data-longrun="notice" aria-label={text.chat.notice}>
      {message?.notices.map((notice, index) => (
        <Notice key={index} notice={notice} sessionId={props.sessionId} />
      ))}
      {message === null && <strong>{text.language === 'en' ? source.summary : text.chat.notice}</strong>}
      <details>
        <summary className="lr-muted">{text.chat.fullText}</summary>
        <pre tabIndex={0}>{content.map((block) => block.text).join('\n')}</pre>
      </details>
    </section>
  )
}
