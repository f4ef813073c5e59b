import * as Effect from 'effect/Effect'
import type { SessionId } from '../../domain/shared/session.ts'
import { startsDetachedProcess } from '../../domain/supervisor/pipeline.ts'
import { HostJobs } from '../host/jobs.ts'
import { Sessions } from '../host/sessions.ts'

/** Whether `command` leaves processes behind, and runs under bubblewrap, which ends them with its shell. */
export const checkWorkersKilled = Effect.fnUntraced(function* (session: SessionId, command: string) {
  if (!startsDetachedProcess(command) || !(yield* (yield* HostJobs).hasPrivateTemp)) return false
  return (yield* (yield* Sessions).getSandboxMode(session)) !== 'danger-full-access'
})
