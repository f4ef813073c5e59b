import type { SessionId } from '../shared/session.ts'
import type { CardSettings } from '../timer/settings.ts'

export interface BudgetView {
  readonly session: SessionId
  readonly budgetSeconds: number
  /** On the host's wall clock. Absent while the plan waits for the user's next turn. */
  readonly deadlineAt?: number
  /** False when the template of the first overdue reminder is empty. */
  readonly remindsAtDeadline: boolean
}

export interface CommandReplyView {
  readonly session: SessionId
  /** Epoch ms. */
  readonly at: number
  readonly kind: 'success' | 'error'
  readonly text: string
  readonly textZh: string
}

interface WebhookView {
  readonly format: string
  readonly lastSuccessAt?: number
  /** The last delivery failed. `code` is a system error code, `timeout`, or the service's own error code. */
  readonly failure?: { readonly at: number; readonly status?: number; readonly code?: string }
  readonly droppedCount?: number
}

/** What each feature row tells the page. A row that is disabled has no key, and the page then leaves its routes alone. */
export interface FeatureViews {
  readonly timer?: {
    readonly cards: CardSettings
    readonly budgets: ReadonlyArray<BudgetView>
    readonly replies: ReadonlyArray<CommandReplyView>
  }
  readonly tmon?: true
  /** Present only while a URL is configured. */
  readonly webhook?: WebhookView
}
