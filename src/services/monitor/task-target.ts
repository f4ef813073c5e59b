import * as Effect from 'effect/Effect'
import { describeEnding } from '../../domain/shared/ending.ts'
import { ValidationError } from '../../domain/shared/errors.ts'
import type { SessionId } from '../../domain/shared/session.ts'
import { createExpectedEndCheck } from '../task/expected-end.ts'
import { TaskRegistry } from '../task/task-registry.ts'
import type { MonitorTarget } from './monitor-target.ts'

export const openTaskTarget = Effect.fnUntraced(function* (session: SessionId, taskId: string) {
  const registry = yield* TaskRegistry
  const { id, output, record, reportProgress } = yield* registry.find(taskId, session)
  if (!output) {
    const { ending } = yield* record
    return yield* new ValidationError(
      ending
        ? `job_id ${id} has already ended. It ${describeEnding(ending)}. job_inspect shows what is known of it.`
        : `job_id ${id} has no output that can be followed. If it writes a log, give that as path.`,
    )
  }

  return {
    kind: 'task',
    name: id,
    identity: id,
    output: yield* output.open,
    modelReads: output.modelReads,
    reportProgress,
    getFacts: Effect.flatMap(registry.get(id), (task) => task?.cachedRecord ?? record),
    measureFacts: record,
    isFinite: Effect.flatMap(record, yield* createExpectedEndCheck),
  } satisfies MonitorTarget
})
