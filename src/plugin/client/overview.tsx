import { Modal } from '@deepseek-ai/dsh-client-ui-primitives'
import { useEffect, useState } from 'react'
import { computeMarks, selectHighestIcon } from '../../domain/ui/marks.ts'
import { hasPanels, TasksIcon } from './host.tsx'
import { combineDisposers, getText, type Page, registerSlot, useFeed, usePage, useText } from './page.tsx'
import { TasksView } from './tasks/view.tsx'

const PANEL_ID = 'longrun-tasks'

/** It carries the highest mark of all sessions, so that a mark shows whichever rows the sidebar hides. */
function OverviewIcon({ size = 16 }: { readonly size?: number }) {
  const icon = selectHighestIcon([...computeMarks(useFeed(({ snapshot }) => snapshot)).values()])
  return (
    <span className="lr-overview-icon">
      <TasksIcon size={size} />
      {icon && <span className="lr-state" data-mark={icon} />}
    </span>
  )
}

const OverviewPanel = () => (
  <div className="lr-overview">
    <h2>{useText().tasks.overview}</h2>
    <TasksView />
  </div>
)

/** For hosts without panels. `wide` is false while the sidebar is collapsed. */
function OverviewButton({ wide }: { readonly wide: boolean }) {
  const { navigation } = usePage()
  const text = useText().tasks
  const [isOpen, setOpen] = useState(false)
  useEffect(() => navigation.subscribe(() => setOpen(false)), [navigation])
  return (
    <>
      <button type="button" className="lr-overview-button" aria-label={text.overview} onClick={() => setOpen(true)}>
        <OverviewIcon />
        {wide && text.overview}
      </button>
      {isOpen && (
        <Modal
          open
          className="lr-overview-dialog"
          title={text.overview}
          closeLabel={text.close}
          onClose={() => setOpen(false)}
        >
          <TasksView />
        </Modal>
      )}
    </>
  )
}

/** The tasks of all sessions, reachable from the sidebar. */
export const registerOverview = (page: Page): (() => void) =>
  combineDisposers([
    registerSlot(page, { name: 'main', key: PANEL_ID }, OverviewPanel),
    registerSlot(
      page,
      { name: 'sidebar.panellist', id: PANEL_ID, order: 20, label: () => getText(page).tasks.overview },
      OverviewIcon,
    ),
    registerSlot(page, { name: 'sidebar.footer.action', id: PANEL_ID }, (props: { readonly wide: boolean }) =>
      hasPanels(page.ctx) ? null : <OverviewButton {...props} />,
    ),
  ])
