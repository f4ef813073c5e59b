import * as Clock from 'effect/Clock'
import * as Effect from 'effect/Effect'
import type { FeatureViews } from '../../../domain/ui/features.ts'
import { Budgets } from '../../../services/timer/budgets.ts'
import { Features } from '../../../services/ui/features.ts'
import { CommandReplies } from '../../../services/timer/replies.ts'
import { TimerSettingsStore } from '../../../services/timer/settings-store.ts'

/** Two clocks go into a deadline. Rounding hides their jitter, which the feed would send as a change. */
const DEADLINE_RESOLUTION_MS = 100

/** Gives the page what its cards and the Tasks tab need. */
export const announceTimer = Effect.gen(function* () {
  const budgets = yield* Budgets
  const settings = yield* TimerSettingsStore
  const replies = yield* CommandReplies
  const view = Effect.gen(function* () {
    const { intervalSeconds, toastOnPrompt, toastDetail, templates } = yield* settings.cached
    const now = yield* Clock.currentTimeMillis
    const views = Array.from(yield* budgets.getStatuses, ([session, { plan, turn, leftMs }]) => ({
      session,
      budgetSeconds: plan.budget,
      remindsAtDeadline: templates.firstOverdue?.trim() !== '',
      deadlineAt:
        turn === undefined ? undefined : Math.round((now + leftMs) / DEADLINE_RESOLUTION_MS) * DEADLINE_RESOLUTION_MS,
    }))
    const cards = { intervalSeconds, toastOnPrompt, toastDetail }
    return { timer: { cards, budgets: views, replies: yield* replies.listRecent } } satisfies FeatureViews
  })
  yield* (yield* Features).announce(view)
})
