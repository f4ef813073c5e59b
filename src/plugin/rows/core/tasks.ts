import * as Effect from 'effect/Effect'
import * as FiberHandle from 'effect/FiberHandle'
import * as Layer from 'effect/Layer'
import { TaskHistory } from '../../../services/task/history.ts'
import { provideJobTasks } from '../../../services/task/job-tasks.ts'
import { withHostService } from '../../cordis/context.ts'
import { registerInspectTool, registerWaitTool } from './tools.ts'

const start = Effect.gen(function* () {
  const history = yield* TaskHistory
  yield* provideJobTasks
  yield* registerInspectTool
  yield* registerWaitTool
  const run = yield* FiberHandle.makeRuntime<never>()
  // Only a host that stays up can wake stored sessions. A headless run on the same home leaves them alone.
  yield* withHostService('webServer', () => {
    run(history.runAsResident)
    return () => {}
  })
})

export const layer = Layer.provide(Layer.effectDiscard(start), TaskHistory.layer)
