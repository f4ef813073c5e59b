import { Button, Modal } from '@deepseek-ai/dsh-client-ui-primitives'
import { useRef, useState } from 'react'
import type { TaskAction } from '../../../domain/ui/protocol.ts'
import type { TaskRecord } from '../../../domain/task/record.ts'
import { useText } from '../page.tsx'
import { getTaskName } from '../text/describe.ts'

export function Actions(props: {
  readonly task: TaskRecord
  readonly offered: ReadonlyArray<TaskAction>
  readonly isBusy: boolean
  readonly onAction: (action: TaskAction) => void
}) {
  const { task, offered, isBusy, onAction } = props
  const text = useText().tasks
  const [confirming, setConfirming] = useState<'stop' | 'dismiss'>()
  const opener = useRef<HTMLElement>()

  function onPress(action: TaskAction, button: HTMLElement): void {
    opener.current = button
    // Dismissing a job that still runs gives up its wake.
    if (action === 'stop' || (action === 'dismiss' && !task.ending)) setConfirming(action)
    else onAction(action)
  }

  function closeDialog(): void {
    setConfirming(undefined)
    opener.current?.focus()
  }

  const question = confirming === 'stop' ? text.confirm[task.monitor ? 'stopMonitor' : 'stopJob'] : text.confirm.dismiss
  return (
    <>
      {offered.map((action) => (
        <Button
          key={action}
          size="sm"
          variant="outline"
          aria-busy={isBusy}
          // The second click of a double-click would reach the next task's button.
          onClick={(event) => event.detail < 2 && onPress(action, event.currentTarget)}
        >
          {text.action[action]}
        </Button>
      ))}
      {confirming && offered.includes(confirming) && (
        <Modal
          open
          onClose={closeDialog}
          closeLabel={text.close}
          title={question.title}
          description={question.consequence}
          footer={
            <>
              <Button variant="outline" autoFocus onClick={closeDialog}>
                {text.cancel}
              </Button>
              <Button
                variant="primary"
                onClick={() => {
                  closeDialog()
                  onAction(confirming)
                }}
              >
                {text.action[confirming]}
              </Button>
            </>
          }
        >
          <code className="lr-confirm-label">{getTaskName(task)}</code>
        </Modal>
      )}
    </>
  )
}
