import { useCallback, useEffect, useRef, useState } from 'react'
import type { BudgetView, CommandReplyView } from '../../domain/ui/features.ts'
import { readTurn, type TurnClock } from '../../domain/timer/turn-clock.ts'
import { isChatVisible, type SessionSlotProps } from './host.tsx'
import { useFeed, usePage, useText } from './page.tsx'

const CARD_MS = 5000
const REPLY_CARD_MS = 10_000

/** True for `durationMs` after each call of the second value. */
function useFlash(durationMs = CARD_MS): readonly [boolean, () => void] {
  const [token, setToken] = useState<object>()
  useEffect(() => {
    if (!token) return undefined
    // A call in the same tick as the timeout has replaced the token, and its card must stay.
    const timer = setTimeout(() => setToken((current) => (current === token ? undefined : current)), durationMs)
    return () => clearTimeout(timer)
  }, [token, durationMs])
  return [token !== undefined, useCallback(() => setToken({}), [])]
}

function Card(props: {
  readonly kind: string
  readonly title: string
  readonly aside?: string
  readonly body?: string | null
}) {
  return (
    <div className="lr-card" data-card={props.kind}>
      <div className="lr-card-head">
        <span className="lr-state" />
        <strong>{props.title}</strong>
        <span>{props.aside}</span>
      </div>
      {props.body && <p>{props.body}</p>}
    </div>
  )
}

function ElapsedCard({ clock, intervalMs }: { readonly clock: TurnClock; readonly intervalMs: number }) {
  const { feed } = usePage()
  const text = useText()
  const [isVisible, flash] = useFlash()
  const [shownAt, setShownAt] = useState<number>()
  const dueAt = (shownAt ?? clock.turnStartedAt ?? 0) + intervalMs
  useEffect(() => {
    const timer = setTimeout(() => {
      const now = feed.getHostTime()
      // A timer that is a few milliseconds off must not shift every later card.
      setShownAt(now - dueAt < 1000 ? dueAt : now)
      flash()
    }, dueAt - feed.getHostTime())
    return () => clearTimeout(timer)
  }, [dueAt, feed, flash])
  if (!isVisible || shownAt === undefined) return null
  const { turn, elapsedMs } = readTurn(clock, shownAt)
  return <Card kind="elapsed" title={text.cards.elapsed(text.elapsed(elapsedMs))} aside={text.cards.turn(turn)} />
}

function SentCard({ clock, detailed }: { readonly clock: TurnClock; readonly detailed: boolean }) {
  const text = useText()
  const [isVisible, flash] = useFlash()
  const seen = useRef(clock.injectSeq)
  useEffect(() => {
    if (clock.injectSeq > seen.current) flash()
    seen.current = clock.injectSeq
  }, [clock.injectSeq, flash])
  return isVisible ? <Card kind="sent" title={text.cards.sent} body={detailed ? clock.lastNoticeText : null} /> : null
}

function DeadlineCard({ budget, deadlineAt }: { readonly budget: BudgetView; readonly deadlineAt: number }) {
  const { feed } = usePage()
  const text = useText()
  const [isVisible, flash] = useFlash()
  const shown = useRef(false)
  useEffect(() => {
    const leftMs = deadlineAt - feed.getHostTime()
    // The deadline moves when the plan is replaced, or the machine has slept.
    if (leftMs > 0) shown.current = false
    if (shown.current || leftMs < -CARD_MS) return undefined
    const timer = setTimeout(() => {
      shown.current = true
      flash()
    }, leftMs)
    return () => clearTimeout(timer)
  }, [deadlineAt, feed, flash])
  if (!isVisible) return null
  return (
    <Card
      kind="deadline"
      title={text.cards.deadline(text.span(budget.budgetSeconds))}
      body={budget.remindsAtDeadline ? text.cards.deadlineReminder : text.cards.deadlineNoReminder}
    />
  )
}

/** DSH shows a command's reply only in the chat, which a new session and the other tabs do not show. */
function ReplyCard({ reply }: { readonly reply: CommandReplyView }) {
  const { feed } = usePage()
  const { language } = useText()
  const [isVisible, flash] = useFlash(REPLY_CARD_MS)
  useEffect(() => {
    if (feed.getHostTime() - reply.at < REPLY_CARD_MS && !isChatVisible()) flash()
  }, [reply.at, feed, flash])
  return isVisible && <Card kind={`reply-${reply.kind}`} title={language === 'zh' ? reply.textZh : reply.text} />
}

export function Cards({ sessionId, useProjection }: SessionSlotProps) {
  const clock = useProjection('watchdog')
  const timer = useFeed(({ snapshot }) => snapshot.features.timer)
  if (!timer) return null
  const { intervalSeconds, toastOnPrompt, toastDetail } = timer.cards
  const budget = timer.budgets.find(({ session }) => session === sessionId)
  const reply = timer.replies.findLast(({ session }) => session === sessionId)
  return (
    <div className="lr-cards" role="status" key={sessionId}>
      {reply && <ReplyCard reply={reply} />}
      {clock && intervalSeconds !== null && clock.turnStartedAt !== null && (
        <ElapsedCard key={clock.turn} clock={clock} intervalMs={intervalSeconds * 1000} />
      )}
      {clock && toastOnPrompt && <SentCard clock={clock} detailed={toastDetail} />}
      {budget?.deadlineAt !== undefined && <DeadlineCard budget={budget} deadlineAt={budget.deadlineAt} />}
    </div>
  )
}
