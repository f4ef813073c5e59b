import { DisclosureRow } from '@deepseek-ai/dsh-client-ui-primitives'
import { useState } from 'react'
import { joinParts } from '../../../domain/shared/format.ts'
import { TasksIcon, type ToolSlotProps } from '../host.tsx'
import { combineDisposers, type Page, registerSlot, useFeed, useText } from '../page.tsx'
import { getTaskName } from '../text/describe.ts'
import { en } from '../text/en.ts'

/** The arguments that name what a call is about, most readable first. */
const SUBJECT_KEYS = ['description', 'note', 'job_id', 'id', 'ids', 'jobIds', 'path', 'url']

function parseArguments(json: string): Partial<Record<string, unknown>> {
  try {
    return { ...JSON.parse(json) }
  } catch {
    // The model is still writing them.
    return {}
  }
}

/** DSH titles every plugin's call "Tool call", whatever the tool presents. */
function ToolRow({ toolName, block }: ToolSlotProps) {
  const text = useText().chat
  const [isOpen, setOpen] = useState(false)
  const argsJson = block.call?.argsRaw ?? block.argsRaw ?? ''
  const args = parseArguments(argsJson)
  const subjects = [SUBJECT_KEYS.map((key) => args[key]).find(Boolean) ?? []].flat().map(String)
  const subject = useFeed(({ snapshot: { tasksById } }) =>
    subjects.map((id) => (tasksById.has(id) ? getTaskName(tasksById.get(id)!) : id)).join(', '),
  )
  const result = block.content?.map((part) => part.text).join('\n')
  const title = text.toolActions[`${toolName}:${String(args.action)}`] ?? text.tools[toolName]!
  return (
    <div className="lr-tool" data-tool={toolName} data-failed={block.isError}>
      <DisclosureRow
        icon={<TasksIcon size={14} />}
        title={title}
        open={isOpen}
        expandable
        expandOnRowClick
        keepContentWhenOpen
        onToggle={() => setOpen(!isOpen)}
        collapsedContent={
          <span className="lr-tool-subject">{joinParts([subject, block.isError && text.callFailed], ' · ')}</span>
        }
      >
        <pre tabIndex={0}>{joinParts([`${toolName} ${argsJson}`, result], '\n\n')}</pre>
      </DisclosureRow>
    </div>
  )
}

export const registerToolRows = (page: Page): (() => void) =>
  combineDisposers(
    Object.keys(en.chat.tools).map((key) => registerSlot(page, { name: 'tool.call.toolview', key }, ToolRow)),
  )
