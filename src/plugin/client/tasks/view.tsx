import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useCallback, useEffect, useRef, useState } from 'react'
import type { TaskRecord } from '../../../domain/task/record.ts'
import { compareByPriority, findNewestWithOutput, getPriority } from '../../../domain/ui/attention.ts'
import type { TaskAction } from '../../../domain/ui/protocol.ts'
import { Command, RequestError, useRequest, View } from '../controls.tsx'
import type { SessionSlotProps } from '../host.tsx'
import { useRequestedTaskId } from '../navigation.tsx'
import { useFeed, usePage, useText } from '../page.tsx'
import { getTaskName } from '../text/describe.ts'
import { Detail } from './detail.tsx'
import { TaskList } from './list.tsx'
import { Toolbar } from './toolbar.tsx'
import { Warnings } from './warnings.tsx'

const UNDO_MS = 30_000

function EmptyState() {
  const text = useText().tasks
  return (
    <div className="lr-empty">
      <h3>{text.empty}</h3>
      <p>{text.emptyHint}</p>
      {text.examples.map((example) => (
        <Command key={example}>{example}</Command>
      ))}
    </div>
  )
}

function UndoToast(props: {
  readonly task: TaskRecord
  readonly autoFocus: boolean
  readonly onClose: (isRestored: boolean) => void
}) {
  const { task, autoFocus, onClose } = props
  const { feed } = usePage()
  const text = useText().tasks
  const { failure, runRequest } = useRequest()
  useEffect(() => {
    const timer = setTimeout(() => onClose(false), UNDO_MS)
    return () => clearTimeout(timer)
  }, [])
  const restoreTask = () => feed.runAction({ action: 'restore', task: task.id }).then(() => onClose(true))
  return (
    <div className="lr-card lr-undo" role="status">
      <span>{failure ? <RequestError failure={failure} /> : text.dismissed(getTaskName(task))}</span>
      <Button size="sm" variant="outline" autoFocus={autoFocus} onClick={() => runRequest(restoreTask)}>
        {text.undo}
      </Button>
    </div>
  )
}

/** The tasks of the session `sessionId`, or without one of all sessions. */
export function TasksView({ sessionId }: { readonly sessionId?: string }) {
  const { feed, navigation } = usePage()
  const snapshot = useFeed((state) => state.snapshot)
  const now = useFeed((state) => state.now)
  const requestedId = useRequestedTaskId(sessionId)
  const [showsAll, setShowsAll] = useState(sessionId === undefined)
  const [chosenId, setChosenId] = useState(requestedId)
  const [dismissed, setDismissed] = useState<TaskRecord>()
  const lastShownId = useRef<string>()
  const list = useRef<HTMLUListElement>(null)
  // A task keeps its position while this view is open, although seeing it lowers its priority.
  const [seenPriorities] = useState(() => new Map<string, number>())

  const isShown = (session: string | undefined): boolean => showsAll || session === sessionId
  const tasks = snapshot.tasks
    .filter(({ session }) => isShown(session))
    .sort(compareByPriority((task) => Math.min(getPriority(task, now ?? 0), seenPriorities.get(task.id) ?? Infinity)))
  const findTask = (id: string | undefined) => tasks.find((task) => task.id === id)
  // Until the user chooses, the view follows the work, and stays on a task that has just ended.
  const selected = findTask(chosenId) ?? findNewestWithOutput(tasks) ?? findTask(lastShownId.current) ?? tasks[0]
  lastShownId.current = selected?.id

  /** Only the user's input counts as seeing a task: a page can be visible with nobody in front of it. */
  const chooseTask = useCallback(
    (id: string) => {
      setChosenId(id)
      const task = feed.getState().snapshot.tasksById.get(id)
      if (!task?.attention) return
      if (task.ending) seenPriorities.set(id, getPriority(task, 0))
      // If this fails the mark stays, and the next click tries again.
      feed.runAction({ action: 'acknowledge', task: id, session: task.session }).catch(console.warn)
    },
    [feed, seenPriorities],
  )

  useEffect(() => {
    if (requestedId === undefined) return
    chooseTask(requestedId)
    navigation.setState(undefined)
  }, [requestedId, navigation, chooseTask])

  /** The pressed button is about to go, and focus must not pass to another task's button. */
  async function runAction(task: TaskRecord, action: TaskAction): Promise<void> {
    const index = tasks.indexOf(task)
    const next = action === 'dismiss' ? (tasks[index + 1] ?? tasks[index - 1]) : task
    if (action !== 'refresh')
      list.current?.querySelector<HTMLElement>(`[data-task="${CSS.escape((next ?? task).id)}"] > button`)?.focus()
    await feed.sendAction({ action, task: task.id, session: task.session })
    if (action === 'dismiss') setChosenId(next?.id)
    await feed.refresh()
    if (action === 'dismiss') setDismissed(task)
  }

  const omittedCount = Object.entries(snapshot.omittedCounts).reduce(
    (sum, [session, count]) => sum + (isShown(session) ? count : 0),
    0,
  )
  return (
    <View name={sessionId === undefined ? 'overview' : 'tasks'}>
      <Toolbar sessionId={sessionId} tasks={tasks} showsAll={showsAll} onShowAll={setShowsAll} />
      <Warnings sessionId={sessionId} isShown={isShown} />
      {selected && now !== undefined ? (
        <div className="lr-split">
          <TaskList
            listRef={list}
            tasks={tasks}
            omittedCount={omittedCount}
            now={now}
            selectedId={selected.id}
            onSelect={chooseTask}
            sessionId={sessionId}
          />
          <Detail
            key={selected.id}
            listed={selected}
            now={now}
            onSelect={chooseTask}
            onAction={(action) => runAction(selected, action)}
          />
        </div>
      ) : (
        now !== undefined && <EmptyState />
      )}
      {dismissed && (
        <UndoToast
          key={dismissed.id}
          task={dismissed}
          autoFocus={tasks.length === 0}
          onClose={(isRestored) => {
            setDismissed(undefined)
            if (isRestored) setChosenId(dismissed.id)
          }}
        />
      )}
    </View>
  )
}

export const TasksTab = ({ sessionId }: SessionSlotProps) => <TasksView key={sessionId} sessionId={sessionId} />
