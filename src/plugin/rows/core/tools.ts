import * as Effect from 'effect/Effect'
import { ValidationError } from '../../../domain/shared/errors.ts'
import type { SessionId } from '../../../domain/shared/session.ts'
import { InspectResult } from '../../../domain/task/inspect-result.ts'
import { renderInspectResult } from '../../../domain/task/inspect-text.ts'
import { TaskQuery } from '../../../domain/task/query.ts'
import { WaitArguments, WaitResult, renderWaitResult } from '../../../domain/task/wait.ts'
import { inspectTasks } from '../../../services/task/inspect.ts'
import { waitForTasks } from '../../../services/task/wait.ts'
import { registerTool } from '../../cordis/tool.ts'

const requireSession = (toolName: string, session: SessionId | undefined) =>
  session === undefined
    ? Effect.fail(new ValidationError(`${toolName} needs a calling session.`))
    : Effect.succeed(session)

export const registerInspectTool = registerTool({
  name: 'job_inspect',
  description:
    "Shows a task's screen, outcome, progress, ETA and what it waits on: a job, monitor, watched job or tmon task, " +
    'also from before a restart. Leaves job_output unread.',
  parameters: TaskQuery,
  result: InspectResult,
  run: (query, caller) =>
    Effect.flatMap(requireSession('job_inspect', caller), (session) => inspectTasks(query, session)),
  render: renderInspectResult,
  getCallTitle: ({ id }) => (id?.trim() ? `Inspect ${id.trim()}` : 'List tasks'),
})

export const registerWaitTool = registerTool({
  name: 'job_wait',
  description:
    'Waits in this turn for tasks of any kind to end, and gives their outcomes. ' +
    'Returns early at a failure, hang or notice.',
  parameters: WaitArguments,
  result: WaitResult,
  run: (args, caller) => Effect.flatMap(requireSession('job_wait', caller), (session) => waitForTasks(args, session)),
  render: renderWaitResult,
  getCallTitle: ({ ids, until }) => `Wait for ${ids.join(until === 'any' ? ' or ' : ', ')}`,
})
