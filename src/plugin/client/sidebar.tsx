import { getDisplayStatus } from '../../domain/ui/attention.ts'
import { computeMarks, type Mark, selectHighestIcon } from '../../domain/ui/marks.ts'
import { joinParts, truncateText } from '../../domain/shared/format.ts'
import type { TaskRecord } from '../../domain/task/record.ts'
import type { FeedState } from './feed.ts'
import { createFoldingRowFinder, getRootSession, getRowId, hasPanels, SESSION_ROW, SIDEBAR_ROW } from './host.tsx'
import { type Page, getText, useFeed, useText } from './page.tsx'
import { describeAlert, describeEvent, getTaskName } from './text/describe.ts'
import type { Text } from './text/en.ts'

const MAX_TOOLTIP_TASKS = 8
const MAX_TOOLTIP_LINES = 16
const MAX_TOOLTIP_LINE_CHARS = 120

function getTooltipLines(mark: Mark, { now = 0, isOffline }: FeedState, text: Text): Array<string> {
  const describeTask = (task: TaskRecord): string => {
    const { watch } = task
    const name = getTaskName(task)
    const title = joinParts(
      [watch && `${watch.jobId} [${watch.provider}]`, name !== watch?.jobId && truncateText(name, 40)],
      ' ',
    )
    const age =
      task.stale && getDisplayStatus(task) === 'stale' ? `, ${text.staleFor(text.elapsed(now - task.stale.since))}` : ''
    return `${title}: ${describeEvent(task, text)}${age}`
  }
  const omittedCount = mark.tasks.length - MAX_TOOLTIP_TASKS
  return [
    ...mark.tasks.slice(0, MAX_TOOLTIP_TASKS).map(describeTask),
    ...(omittedCount > 0 ? [text.andMore(omittedCount)] : []),
    ...(mark.wakes ? [text.tasks.held(mark.wakes.held.length)] : []),
    ...mark.alerts.map((alert) => describeAlert(alert, text).summary),
    ...(isOffline ? [text.offline] : []),
  ].map((line) => truncateText(line, MAX_TOOLTIP_LINE_CHARS))
}

/** Our lines in the hover card of a session's row. */
export function RowHover({ sessionId }: { readonly sessionId: string }) {
  const state = useFeed((all) => all)
  const text = useText()
  const mark = computeMarks(state.snapshot).get(sessionId)
  if (!mark) return null
  return (
    <div className="lr-hover">
      {getTooltipLines(mark, state, text).map((line, index) => (
        <div key={index}>{line}</div>
      ))}
    </div>
  )
}

/** The row's own slot is hidden while its session runs, so the icon is a child that we add after the title. */
function addIcon(row: HTMLElement): HTMLElement {
  const icon = Object.assign(document.createElement('span'), { className: 'lr-state lr-mark', role: 'img' })
  const title = [...row.children].find((child) => getComputedStyle(child).flexGrow !== '0')
  row.insertBefore(icon, title?.nextSibling ?? null)
  return icon
}

function setAttribute(element: Element, name: string, value: string): void {
  if (element.getAttribute(name) !== value) element.setAttribute(name, value)
}

export function markSidebar(page: Page): () => void {
  const { ctx, feed } = page
  const icons = new Map<HTMLElement, HTMLElement>()
  let snapshot = feed.getState().snapshot
  let marks = computeMarks(snapshot)
  let scanCount = 0
  let hasWarned = false

  function removeMark(row: HTMLElement): void {
    icons.get(row)?.remove()
    icons.delete(row)
    for (const name of ['data-job-watch', 'data-mark']) row.removeAttribute(name)
    if (!hasPanels(ctx)) row.removeAttribute('title')
  }

  /** A row that folds sessions away shows the highest of their marks. */
  function paintRow(row: HTMLElement, rowMarks: ReadonlyArray<Mark>): void {
    const icon = icons.get(row) ?? addIcon(row)
    const isSessionRow = row.matches(SESSION_ROW)
    const lines = rowMarks.flatMap((mark) => getTooltipLines(mark, feed.getState(), getText(page)))
    const tooltip = lines.slice(0, MAX_TOOLTIP_LINES).join('\n')
    icons.set(row, icon)
    if (isSessionRow) setAttribute(row, 'data-job-watch', rowMarks[0]!.state)
    for (const element of [row, icon]) setAttribute(element, 'data-mark', selectHighestIcon(rowMarks)!)
    setAttribute(icon, 'aria-label', tooltip)
    if (!hasPanels(ctx)) setAttribute(row, 'title', tooltip)
    else if (!isSessionRow) setAttribute(icon, 'title', tooltip)
  }

  function scanRows() {
    scanCount++
    const rows = [...document.querySelectorAll<HTMLElement>(SESSION_ROW)]
    const rowsBySession = new Map(rows.map((row) => [getRowId(ctx, row), row]))
    rowsBySession.delete(undefined)
    const resolved = rowsBySession.size
    const findRow = createFoldingRowFinder(ctx)
    const marksByRow = Map.groupBy(marks, ([id]) => {
      const session = getRootSession(ctx, id)
      return rowsBySession.get(session) ?? findRow(session)
    })
    for (const row of icons.keys()) if (!marksByRow.has(row)) removeMark(row)
    for (const [row, entries] of marksByRow) {
      const rowMarks = entries.map(([, mark]) => mark)
      if (row) paintRow(row, rowMarks)
    }
    // Search results are buttons, and newer hosts name no session on them.
    if (rows.some((row) => row.tagName !== 'BUTTON') && resolved === 0 && !hasWarned) {
      hasWarned = true
      console.warn(
        'dsh-longrun: cannot tell which session a sidebar row shows, so no row is marked. The Tasks tab still works.',
      )
    }
    return { rows: rows.length, resolved, marked: rows.filter((row) => icons.has(row)).length }
  }

  function repaint(): void {
    if (snapshot !== feed.getState().snapshot) marks = computeMarks((snapshot = feed.getState().snapshot))
    if (marks.size > 0 || icons.size > 0) scanRows()
  }

  const containsRow = (node: Node): boolean =>
    node instanceof Element && (node.matches(SIDEBAR_ROW) || node.querySelector(SIDEBAR_ROW) !== null)
  const observer = new MutationObserver((changes) => {
    if (
      marks.size > 0 &&
      changes.some(({ addedNodes, removedNodes }) => [...addedNodes, ...removedNodes].some(containsRow))
    )
      scanRows()
  })
  observer.observe(document.body, { childList: true, subtree: true })
  const unsubscribe = feed.subscribe(repaint)

  const getState = () => ({
    sessions: Object.fromEntries(
      [...marks].map(([session, mark]) => [session, { state: mark.state, jobs: listWatchedJobs(mark) }]),
    ),
  })
  Reflect.set(window, '__dshJobWatch', {
    stats: scanRows,
    state: getState,
    rescans: () => scanCount,
    refresh: () => feed.refresh().then(getState),
  })

  return () => {
    observer.disconnect()
    unsubscribe()
    for (const row of icons.keys()) removeMark(row)
    Reflect.deleteProperty(window, '__dshJobWatch')
  }
}

const listWatchedJobs = ({ tasks }: Mark) =>
  tasks.flatMap(({ watch, label }) =>
    watch
      ? { jobId: watch.jobId, provider: watch.provider, state: watch.state, stat: watch.rawState, name: label }
      : [],
  )
