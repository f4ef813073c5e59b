import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { type KeyboardEvent, memo, type Ref, useState } from 'react'
import type { TaskRecord } from '../../../domain/task/record.ts'
import { getElapsedMs, SILENT_AFTER_MS } from '../../../domain/task/status.ts'
import { getDisplayStatus } from '../../../domain/ui/attention.ts'
import { getSessionTitle, isSessionArchived, OpenIcon } from '../host.tsx'
import { showTask } from '../navigation.tsx'
import { useFeed, usePage, useText } from '../page.tsx'
import {
  describeMembers,
  describeStatus,
  describeUrlState,
  formatTime,
  getShownSilenceMs,
  getTargetName,
  getTaskName,
  MIN_SHOWN_SILENCE_MS,
} from '../text/describe.ts'
import { ProgressBar } from './progress.tsx'

const PAGE_SIZE = 100

const Row = memo(function Row(props: {
  readonly task: TaskRecord
  readonly now: number
  /** A time on any other day is shown with its date. */
  readonly today: string
  readonly isSelected: boolean
  readonly onSelect: (id: string) => void
  /** Given for another session's task. */
  readonly sessionTitle: string | undefined
  readonly isArchived: boolean
}) {
  const { task, now, today, isSelected, onSelect, sessionTitle, isArchived } = props
  const page = usePage()
  const text = useText()
  const targetName = useFeed(({ snapshot }) => task.monitor && getTargetName(task.monitor, snapshot))
  const status = getDisplayStatus(task)
  const silenceMs = getShownSilenceMs(task, now) ?? 0
  const line =
    task.activity?.prompt ?? task.errorLine ?? describeMembers(task, text) ?? task.lastLine ?? task.watch?.note
  const tabIndex = isSelected ? 0 : -1
  const endTime = task.endedAt && formatTime(task.endedAt, new Date(task.startedAt).toDateString(), text)
  return (
    <li className="lr-row" data-task={task.id} data-selected={isSelected}>
      <button type="button" aria-current={isSelected} tabIndex={tabIndex} onClick={() => onSelect(task.id)}>
        <span className="lr-state" data-status={task.attention?.cause === 'matched' ? 'matched' : status} />
        <span className="lr-row-title">
          <span className="lr-row-label">{getTaskName(task)}</span>
          {task.attention && <span className="lr-unseen">{text.tasks.unseen}</span>}
          <span className="lr-muted">{text.elapsed(getElapsedMs(task, now))}</span>
        </span>
        <span className="lr-row-title">
          <span className="lr-row-line">
            <span data-tone={status}>{describeStatus(task, text)}</span>
            {silenceMs >= MIN_SHOWN_SILENCE_MS && (
              <span data-tone={silenceMs >= SILENT_AFTER_MS ? 'silent' : undefined}>
                {` · ${text.silentFor(text.elapsed(silenceMs))}`}
              </span>
            )}
            {task.monitor &&
              ` · ${describeUrlState(task.monitor, text) ?? text.matches(task.monitor.matches)} · ${targetName}`}
            {task.watch && ` · ${task.watch.provider} ${task.watch.jobId}`}
            {task.kind === 'tmon' && ' · tmon'}
          </span>
          <time className="lr-muted">{formatTime(task.startedAt, today, text) + (endTime ? `–${endTime}` : '')}</time>
        </span>
        {line && <code className="lr-row-line">{line}</code>}
        {!task.ending && <ProgressBar task={task} isBrief />}
      </button>
      {sessionTitle !== undefined &&
        (isArchived ? (
          <span className="lr-row-session" data-archived>
            {text.tasks.archivedSession(sessionTitle)}
          </span>
        ) : (
          <button
            type="button"
            className="lr-row-session"
            tabIndex={tabIndex}
            aria-label={text.tasks.openSession(sessionTitle)}
            onClick={() => showTask(page, task.session!, task.id)}
          >
            <span>{sessionTitle}</span>
            <OpenIcon size={10} />
          </button>
        ))}
    </li>
  )
})

function moveSelection(event: KeyboardEvent<HTMLElement>): void {
  const rows = [...event.currentTarget.querySelectorAll<HTMLElement>('[aria-current]')]
  const index = rows.findIndex((row) => row.ariaCurrent === 'true')
  const targetIndex = { ArrowDown: index + 1, ArrowUp: index - 1, Home: 0, End: rows.length - 1 }[event.key]
  if (targetIndex === undefined) return
  event.preventDefault()
  rows[targetIndex]?.focus()
  rows[targetIndex]?.click()
}

export function TaskList(props: {
  readonly listRef: Ref<HTMLUListElement>
  readonly tasks: ReadonlyArray<TaskRecord>
  readonly omittedCount: number
  readonly now: number
  readonly selectedId: string
  readonly onSelect: (id: string) => void
  readonly sessionId: string | undefined
}) {
  const { listRef, tasks, omittedCount, now, selectedId, onSelect, sessionId } = props
  const { ctx } = usePage()
  const text = useText().tasks
  const [limit, setLimit] = useState(PAGE_SIZE)
  const shown = tasks.filter((task, index) => index < limit || task.id === selectedId)
  const today = new Date(now).toDateString()
  return (
    <div className="lr-list">
      <ul ref={listRef} aria-label={text.tab} onKeyDown={moveSelection}>
        {shown.map((task) => {
          const otherSession = task.session === sessionId ? undefined : task.session
          return (
            <Row
              key={task.id}
              task={task}
              // A constant for an ended task, so that its row is not rendered again.
              now={task.endedAt ?? now}
              today={today}
              isSelected={task.id === selectedId}
              onSelect={onSelect}
              sessionTitle={otherSession && getSessionTitle(ctx, otherSession)}
              isArchived={otherSession !== undefined && isSessionArchived(ctx, otherSession)}
            />
          )
        })}
      </ul>
      {shown.length < tasks.length ? (
        <Button size="sm" onClick={() => setLimit(limit + PAGE_SIZE)}>
          {text.showMore(tasks.length - shown.length)}
        </Button>
      ) : (
        omittedCount > 0 && <p className="lr-muted">{text.omitted(omittedCount)}</p>
      )}
    </div>
  )
}
