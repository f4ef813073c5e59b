import * as Effect from 'effect/Effect'
import { quoteText } from '../../domain/shared/format.ts'
import type { SessionId } from '../../domain/shared/session.ts'
import { NotificationQueue } from '../notice/notification-queue.ts'
import { TaskRegistry } from '../task/task-registry.ts'
import { Alerts } from '../ui/alerts.ts'
import type { TmonLog } from './follower.ts'

const CHECK_INTERVAL_MS = 1000
/** The pause between samples of a task that shows a prompt and is still working. */
const SAMPLE_INTERVAL_MS = 2000

/** Reports each prompt of a task once to the agent, and to the user for as long as it is unanswered. Runs forever. */
export const reportPrompts = Effect.fnUntraced(function* (id: string, session: SessionId, log: TmonLog) {
  const notices = yield* NotificationQueue
  const registry = yield* TaskRegistry
  const alerts = yield* Alerts
  const alertKey = `tmon-prompt:${id}`

  const reportUntilAnswered = Effect.fnUntraced(
    function* (prompt: string, label: string) {
      const lineIndex = log.getPromptLineIndex()
      const quoted = quoteText(prompt, 120)
      yield* notices.post({
        session,
        key: `${alertKey}:${log.getOffset()}`,
        urgency: 'alert',
        wake: true,
        cause: 'prompt',
        tasks: [{ id, name: label }],
        headline: `tmon task ${id} is idle, and its last line reads as a prompt`,
        quoted: [prompt],
        remarks: [`Its command is ${quoteText(label, 120)}. The user can type an answer in the Terminal tab.`],
      })
      yield* registry.raiseAttention(id, 'prompt')
      yield* alerts.raise({
        key: alertKey,
        sessions: [session],
        message: `tmon task ${id} is waiting at a prompt: ${quoted}. You can answer in the Terminal tab.`,
        messageZh: `tmon 任务 ${id} 正在等待输入：${quoted}。可在“命令终端”标签页中回答。`,
      })
      while (log.getPromptLineIndex() === lineIndex) yield* Effect.sleep(CHECK_INTERVAL_MS)
    },
    Effect.ensuring(Effect.andThen(alerts.clear(alertKey), registry.clearAttention(id, 'prompt'))),
  )

  return yield* Effect.gen(function* () {
    yield* Effect.sleep(CHECK_INTERVAL_MS)
    if (log.getPromptLineIndex() === undefined) return
    const { activity, label } = yield* log.task.record
    if (activity?.prompt !== undefined) yield* reportUntilAnswered(activity.prompt, label)
    else if (activity) yield* Effect.sleep(SAMPLE_INTERVAL_MS)
  }).pipe(Effect.forever)
})
