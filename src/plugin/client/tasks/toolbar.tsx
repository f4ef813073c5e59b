import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import type { TaskRecord } from '../../../domain/task/record.ts'
import { getTaskStatus } from '../../../domain/task/status.ts'
import { needsAttention } from '../../../domain/ui/attention.ts'
import { Banner, RequestError, useRequest } from '../controls.tsx'
import { Switch } from '../host.tsx'
import { useFeed, usePage, useText } from '../page.tsx'

function TimeLeft({ sessionId, now }: { readonly sessionId: string; readonly now: number }) {
  const text = useText()
  const view = useFeed(({ snapshot }) => snapshot.features.timer?.budgets.find(({ session }) => session === sessionId))
  if (!view) return null
  const { budgetSeconds, deadlineAt } = view
  const budget = text.span(budgetSeconds)
  const isOverdue = deadlineAt !== undefined && deadlineAt <= now
  return (
    <span className="lr-budget" data-over={isOverdue}>
      <span className="lr-state" />
      {deadlineAt === undefined
        ? text.tasks.budgetWaits(budget)
        : text.tasks[isOverdue ? 'budgetOver' : 'budgetLeft'](text.elapsed(Math.abs(deadlineAt - now)), budget)}
    </span>
  )
}

export function Toolbar(props: {
  readonly sessionId: string | undefined
  readonly tasks: ReadonlyArray<TaskRecord>
  readonly showsAll: boolean
  readonly onShowAll: (showsAll: boolean) => void
}) {
  const { sessionId, tasks, showsAll, onShowAll } = props
  const { feed } = usePage()
  const text = useText().tasks
  const { failure, runRequest } = useRequest()
  const now = useFeed((state) => state.now ?? 0)
  const wakes = useFeed(({ snapshot }) => snapshot.wakes.find(({ session }) => session === sessionId))
  const { running = [], pending = [] } = Object.groupBy(tasks, getTaskStatus)
  const attentionCount = tasks.filter((task) => needsAttention(task, now)).length
  const acknowledgeAll = () => feed.runAction({ action: 'acknowledge', session: showsAll ? undefined : sessionId })
  return (
    <>
      <div className="lr-toolbar">
        <span className="lr-summary">
          <span>{text.summary(tasks.length, running.length, pending.length)}</span>
          {attentionCount > 0 && <span className="lr-warning">{text.attentionCount(attentionCount)}</span>}
          {tasks.some(({ attention }) => attention) && (
            <Button size="sm" className="lr-link" onClick={() => runRequest(acknowledgeAll)}>
              {text.markAllSeen}
            </Button>
          )}
          {sessionId !== undefined && <TimeLeft sessionId={sessionId} now={now} />}
        </span>
        {sessionId !== undefined && (
          <span className="lr-controls">
            <span className="lr-muted" title={text.wakesHint}>
              {text.wakes(wakes?.wakes ?? 0)}
            </span>
            <label title={text.pauseHint}>
              {text.pause}
              <Switch
                label={text.pause}
                checked={wakes?.paused ?? false}
                onChange={(paused) => runRequest(() => feed.runAction({ action: 'pause', session: sessionId, paused }))}
              />
            </label>
            <label>
              {text.allSessions}
              <Switch label={text.allSessions} checked={showsAll} onChange={onShowAll} />
            </label>
          </span>
        )}
      </div>
      {failure && (
        <Banner tone="error">
          <RequestError failure={failure} />
        </Banner>
      )}
    </>
  )
}
