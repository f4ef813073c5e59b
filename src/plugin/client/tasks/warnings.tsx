import type { WakeView } from '../../../domain/notice/views.ts'
import { hasHeldNotices } from '../../../domain/ui/attention.ts'
import type { Alert } from '../../../domain/ui/protocol.ts'
import { Banner, CollapsedCause } from '../controls.tsx'
import { getSessionTitle } from '../host.tsx'
import { useFeed, usePage, useText } from '../page.tsx'
import { describeAlert, describeNoticeCause, getNoticeTaskName } from '../text/describe.ts'

const MAX_SHOWN_NOTICES = 20

function HeldNotices({ wakes, title }: { readonly wakes: WakeView; readonly title: string | undefined }) {
  const text = useText()
  const now = useFeed((state) => state.now ?? 0)
  const tasksById = useFeed(({ snapshot }) => snapshot.tasksById)
  const { held, heldBecause, deliveryError } = wakes
  return (
    <Banner>
      <details>
        <summary>
          {title !== undefined && <b>{title} · </b>}
          {text.tasks.held(held.length)} {heldBecause && text.tasks.heldBecause[heldBecause]}
        </summary>
        <code>{deliveryError}</code>
        <ul>
          {held.slice(-MAX_SHOWN_NOTICES).map((notice, index) => (
            <li key={index}>
              <b>{notice.tasks[0] && `${getNoticeTaskName(notice.tasks[0], tasksById)} `}</b>
              {describeNoticeCause(notice, text)}{' '}
              <span className="lr-muted">{text.ago(text.elapsed(now - notice.postedAt))}</span>
            </li>
          ))}
          {held.length > MAX_SHOWN_NOTICES && <li>{text.andMore(held.length - MAX_SHOWN_NOTICES)}</li>}
        </ul>
      </details>
    </Banner>
  )
}

function AlertBanner({ alert }: { readonly alert: Alert }) {
  const { summary, cause } = describeAlert(alert, useText())
  return <Banner>{cause === undefined ? summary : <CollapsedCause summary={summary} cause={cause} />}</Banner>
}

/** Faults that belong to no task: a host that does not answer, held notices, and errors of providers and files. */
export function Warnings(props: {
  readonly sessionId: string | undefined
  readonly isShown: (session: string) => boolean
}) {
  const { sessionId, isShown } = props
  const { ctx } = usePage()
  const text = useText()
  const { wakes, alerts } = useFeed((state) => state.snapshot)
  const isOffline = useFeed((state) => state.isOffline)
  return (
    <div className="lr-warnings">
      {isOffline && <Banner>{text.offline}</Banner>}
      {wakes
        .filter((view) => isShown(view.session) && hasHeldNotices(view))
        .map((view) => (
          <HeldNotices
            key={view.session}
            wakes={view}
            title={view.session === sessionId ? undefined : (getSessionTitle(ctx, view.session) ?? view.session)}
          />
        ))}
      {alerts
        .filter((alert) => !alert.sessions?.length || alert.sessions.some(isShown))
        .map((alert) => (
          <AlertBanner key={alert.key} alert={alert} />
        ))}
    </div>
  )
}
