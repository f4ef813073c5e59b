import { formatElapsed } from '../shared/duration.ts'
import type { InspectResult, TaskSummary } from './inspect-result.ts'
import { formatCount, truncateText, joinParts, appendParenthetical } from '../shared/format.ts'
import { STATUSES } from './status.ts'

const MAX_HEADER_CHARS = 499
const SHOWN_LABEL_CHARS = 80

/** The text for the model: a short header, then the lines unchanged. */
export function renderInspectResult(result: InspectResult): string {
  const [task] = result.tasks
  if (result.counts) return renderList(result)
  if (task === undefined) return result.reason ?? ''
  const headline = describeTask(task)
  const pageLine = joinParts([result.reason, describePage(result)], ' ')
  const remainingChars = MAX_HEADER_CHARS - headline.length - pageLine.length - 2
  const header = joinParts(
    [headline, task.note && remainingChars > 1 && truncateText(task.note, remainingChars), pageLine],
    '\n',
  )
  return [header, ...(result.tail ?? [])].join('\n')
}

export const describeTask = ({ id, status, phase, verdict, elapsedMs, outputLines, cmd }: TaskSummary): string =>
  joinParts(
    [
      `${truncateText(id, 60)} ${phase === 'unlisted' ? 'not listed yet' : (phase ?? status)}`,
      verdict !== 'unknown' && `verdict ${verdict}`,
      `elapsed ${formatElapsed(elapsedMs)}`,
      outputLines > 0 && formatCount(outputLines, 'line'),
      truncateText(cmd, SHOWN_LABEL_CHARS),
    ],
    ' | ',
  )

function describePage({ tail = [], tailOffset = 0, totalLines, page, pageCount = 1, truncated }: InspectResult) {
  if (tail.length === 0) return undefined
  const range = `Lines ${tailOffset + 1}-${tailOffset + tail.length} of ${totalLines}`
  return `${appendParenthetical(range, [pageCount > 1 && `page ${page} of ${pageCount}, 1 is newest`, truncated && 'truncated'])}:`
}

function renderList({ tasks, total = 0, matched = 0, counts, reason }: InspectResult): string {
  if (total === 0) return 'No tasks.'
  const totals = appendParenthetical(
    formatCount(total, 'task'),
    STATUSES.map((status) => Boolean(counts?.[status]) && `${counts?.[status]} ${status}`),
  )
  const selection = joinParts(
    [matched < total && `${matched} with that status`, tasks.length < matched && `the newest ${tasks.length} shown`],
    ', ',
  )
  const rows = tasks.map((task) => joinParts([describeTask(task), task.note], '\n  '))
  return joinParts([`${joinParts([totals, selection], '; ')}.`, reason, ...rows], '\n')
}
