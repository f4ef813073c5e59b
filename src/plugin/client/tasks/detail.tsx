import { useEffect, useState } from 'react'
import type { TaskRecord } from '../../../domain/task/record.ts'
import { getDisplayStatus } from '../../../domain/ui/attention.ts'
import type { TaskAction } from '../../../domain/ui/protocol.ts'
import { Banner, CopyButton, HostMessage, RequestError, useRequest } from '../controls.tsx'
import { useFeed, usePage, useText } from '../page.tsx'
import { describePoll, describeStatus, describeWait, getTargetName, getTaskName, listFacts } from '../text/describe.ts'
import type { Text } from '../text/en.ts'
import { Actions } from './actions.tsx'
import { Members } from './members.tsx'
import { ProgressBar } from './progress.tsx'
import { Screen } from './screen.tsx'
import { Timeline } from './timeline.tsx'

interface DetailProps {
  readonly listed: TaskRecord
  readonly now: number
  readonly onSelect: (id: string) => void
  readonly onAction: (action: TaskAction) => Promise<void>
}

function Facts({ task, now, onSelect }: Pick<DetailProps, 'now' | 'onSelect'> & { readonly task: TaskRecord }) {
  const text = useText()
  const snapshot = useFeed((state) => state.snapshot)
  const { monitor } = task
  const heldNotices = snapshot.wakes.flatMap(({ held }) => held)
  const heldCount = heldNotices.filter(({ tasks }) => tasks.some(({ id }) => id === task.id)).length
  return (
    <dl className="lr-facts">
      {listFacts(task, heldCount, now, text).map(([name, value]) => (
        <div key={name} data-fact={name}>
          <dt>{text.facts[name]}</dt>
          <dd>{value}</dd>
        </div>
      ))}
      {monitor && (
        <div data-fact="target">
          <dt>{text.facts.target}</dt>
          <dd>
            {snapshot.tasksById.has(monitor.target) ? (
              <button type="button" className="lr-link" onClick={() => onSelect(monitor.target)}>
                {getTargetName(monitor, snapshot)}
              </button>
            ) : (
              monitor.target
            )}
          </dd>
        </div>
      )}
    </dl>
  )
}

function TaskWarnings({ task, now }: { readonly task: TaskRecord; readonly now: number }) {
  const text = useText()
  const { activity, stale, survivors } = task
  const status = getDisplayStatus(task)
  return (
    <>
      {status === 'prompt' && (
        <Banner>
          {text.tasks.prompt} <code>{activity?.prompt}</code>
        </Banner>
      )}
      {status === 'hang' && <Banner>{`${text.tasks.hang} ${describeWait(activity?.wait, text) ?? ''}`}</Banner>}
      {stale && (
        <Banner>
          {text.tasks.stale(text.elapsed(now - stale.since))} <HostMessage summary={text.cause} message={stale.error} />
        </Banner>
      )}
      {!!survivors?.length && (
        <Banner>
          {text.tasks.survivors} <code>{survivors.map(({ name, pid }) => `${name} (${pid})`).join(', ')}</code>
        </Banner>
      )}
    </>
  )
}

function getNoOutputReason({ monitor, lineCount, ending, piped, watch }: TaskRecord): keyof Text['tasks']['noOutput'] {
  if (monitor) return monitor.matches > 0 ? 'delivered' : 'noMatch'
  if (watch?.log === 'loading' || watch?.log === 'missing' || watch?.log === 'not-started') return watch.log
  if (lineCount === undefined) return 'unavailable'
  if (ending) return 'none'
  return piped ? 'buffered' : 'notYet'
}

/**
 * `detailed` has the whole command and sampled facts, and may be one reply older. An ended task is listed as it was
 * at its end, so only `detailed` knows whether its log has been read since.
 */
const mergeRecords = (listed: TaskRecord, detailed: TaskRecord): TaskRecord =>
  detailed.ending ? { ...listed, ...detailed } : { ...detailed, ...listed, label: detailed.label }

export function Detail({ listed, now, onSelect, onAction }: DetailProps) {
  const { id, session, watch } = listed
  const { feed } = usePage()
  const text = useText()
  const { isBusy, failure, runRequest } = useRequest()
  const [isRefreshed, setRefreshed] = useState(false)
  const [memberIndex, setMemberIndex] = useState<number>()
  const followedId = (memberIndex !== undefined && watch?.memberIdTemplate?.replace('{}', `${memberIndex}`)) || id
  useEffect(() => feed.followTask({ id: followedId, session }), [feed, followedId, session])
  const detail = useFeed((state) => (state.followed?.id === followedId ? state.detail : undefined))
  const followedScreen = useFeed((state) => (detail ? state.screen : undefined))
  const matchedLines = listed.monitor?.recentLines
  const screen = followedScreen?.lines.length ? followedScreen : matchedLines && { first: 0, lines: matchedLines }
  const isMember = followedId !== id
  // The actions are the sweep's, also while a member's log is shown.
  const [actions, setActions] = useState<ReadonlyArray<TaskAction>>([])
  if (detail && !isMember && detail.actions !== actions) setActions(detail.actions)

  const task = detail && !isMember ? mergeRecords(listed, detail.record) : listed
  const output = isMember ? detail?.record : task
  const readError = detail?.screenError ?? output?.readError
  const selectSelf = () => onSelect(id)

  return (
    <section
      className="lr-detail"
      aria-label={getTaskName(task)}
      onKeyDown={selectSelf}
      onMouseDown={(event) => event.detail < 2 && selectSelf()}
      onWheel={selectSelf}
    >
      {/* After Dismiss, the second press of a double-click would move focus to the next task's button. */}
      <header onMouseDown={(event) => event.detail > 1 && event.preventDefault()}>
        <span className="lr-state" data-status={getDisplayStatus(task)} title={describeStatus(task, text)} />
        <h3>{getTaskName(listed)}</h3>
        <Actions
          task={task}
          offered={actions}
          isBusy={isBusy}
          onAction={(action) => runRequest(() => onAction(action).then(() => setRefreshed(action === 'refresh')))}
        />
      </header>
      {(task.kind === 'job' || task.kind === 'tmon') && (
        <div className="lr-command">
          <code tabIndex={0} role="group" aria-label={text.tasks.command}>
            {task.label}
          </code>
          <CopyButton label={text.tasks.copyCommand} getValue={() => task.label} />
        </div>
      )}
      <Facts task={task} now={now} onSelect={onSelect} />
      {isRefreshed && (
        <p className="lr-muted" role="status">
          {describePoll(task, now, text)}
        </p>
      )}
      <ProgressBar task={output ?? task} />
      {failure && (
        <Banner tone="error">
          <RequestError failure={failure} />
        </Banner>
      )}
      <TaskWarnings task={task} now={now} />
      {watch?.memberGroups && (
        <Members
          groups={watch.memberGroups}
          selectedIndex={memberIndex}
          onSelect={watch.memberIdTemplate === undefined ? undefined : setMemberIndex}
        />
      )}
      {readError !== undefined && output?.watch?.log !== 'missing' && (
        <Banner>
          {text.tasks.readError} <HostMessage summary={text.cause} message={readError} />
        </Banner>
      )}
      {detail?.timeline && output?.lastOutputAt !== undefined && (
        <Timeline timeline={detail.timeline} task={output} now={now} />
      )}
      {output && screen?.lines.length ? (
        <Screen
          key={followedId}
          live={screen}
          title={
            isMember
              ? text.screen.memberTitle(memberIndex!)
              : text.screen[screen === followedScreen ? 'title' : 'matchedLines']
          }
          isRunning={!output.ending}
        />
      ) : (
        <p className="lr-no-output">{text.tasks.noOutput[detail && output ? getNoOutputReason(output) : 'loading']}</p>
      )}
    </section>
  )
}
