import { homedir } from 'node:os'
import { join } from 'node:path'
import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import * as Schema from 'effect/Schema'
import { renderInspectResult } from '../../../domain/task/inspect-text.ts'
import { TaskQuery } from '../../../domain/task/query.ts'
import { Environment } from '../../../services/platform/environment.ts'
import { Features } from '../../../services/ui/features.ts'
import { TmonResult, inspectTmon, getTmonStatus } from '../../../services/tmon/inspect.ts'
import { TmonApi, TmonDirectory } from '../../../services/tmon/api.ts'
import { findTmon } from '../../../services/tmon/presence.ts'
import { provideTmonTasks } from '../../../services/tmon/session-tasks.ts'
import { TmonLogs } from '../../../services/tmon/logs.ts'
import { TmonStreams } from '../../../services/tmon/streams.ts'
import { registerPromptSection, registerSkill } from '../../cordis/prompt.ts'
import { registerRoute } from '../../cordis/route.ts'
import { registerTool } from '../../cordis/tool.ts'
import { POINTER_SECTION, TMON_SECTION, TMON_SKILL } from './guidance.ts'

const SECTION_ORDER = 3

export const TmonConfig = Schema.Struct({
  /** Whether the model gets the tool, the skill and the prompt section. `auto` looks for tmon, once at load. */
  offer: Schema.Literals(['auto', 'always', 'never']).pipe(Schema.withDecodingDefaultKey(Effect.succeed('auto'))),
})

const registerTasksTool = registerTool({
  name: 'tmon_tasks',
  description:
    "Lists tmon's tasks from all sessions, or shows one (its id is 8 hex digits) with its status, silence, " +
    'progress and a page of its output, however old.',
  parameters: TaskQuery,
  result: TmonResult,
  run: inspectTmon,
  render: renderInspectResult,
})

const startRow = Effect.fnUntraced(function* ({ offer }: typeof TmonConfig.Type) {
  // Decided once: a prompt that changed during a session would lose its cached prefix.
  const presence = offer === 'auto' ? yield* findTmon(yield* TmonDirectory) : offer === 'always' ? 'command' : 'absent'
  if (presence !== 'absent') yield* registerTasksTool
  if (presence === 'command') {
    yield* registerSkill(TMON_SKILL)
    yield* registerPromptSection({ name: 'tool:tmon', orderOffset: SECTION_ORDER, text: TMON_SECTION })
  } else yield* registerPromptSection({ name: 'tool:job_inspect', orderOffset: SECTION_ORDER, text: POINTER_SECTION })

  // These cost no tokens, so they also serve a tmon that is installed later.
  yield* provideTmonTasks
  yield* registerRoute('/tmon/status', { GET: () => getTmonStatus })
  yield* (yield* Features).announce(Effect.succeed({ tmon: true }))
})

const getDataDirectory = Effect.gen(function* () {
  const { TMON_DATA_DIR, TMON_HOME } = (yield* Environment).variables
  return TMON_DATA_DIR || TMON_HOME || join(homedir(), '.tmon')
})

export const layer = (config: typeof TmonConfig.Type) =>
  Layer.effectDiscard(startRow(config)).pipe(
    Layer.provide(TmonLogs.layer),
    Layer.provide(Layer.merge(TmonApi.layer, TmonStreams.layer)),
    Layer.provide(Layer.effect(TmonDirectory, getDataDirectory)),
  )
