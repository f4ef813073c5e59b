import * as Effect from 'effect/Effect'
import * as Path from 'effect/Path'
import { SessionId } from '../../domain/shared/session.ts'
import { Sessions } from '../host/sessions.ts'
import { LogFiles } from '../output/log-files.ts'
import { openOutputView } from '../output/output-view.ts'
import type { MonitorRecord } from './monitor-records.ts'
import type { MonitorTarget } from './monitor-target.ts'

export const openFileTarget = Effect.fnUntraced(function* (path: string, record: MonitorRecord) {
  const { directory, encoding, resume } = record
  const session = SessionId(record.session)
  const source = (yield* LogFiles).source({ session, path, directory, encoding, resume })
  const output = yield* source.open
  const view = yield* openOutputView(source)
  const base = directory ?? (yield* (yield* Sessions).getWorkspace(session)) ?? ''
  return {
    kind: 'file',
    name: path,
    identity: (yield* Path.Path).resolve(base, path),
    output,
    reportProgress: view.reportProgress,
    getFacts: view.facts,
    measureFacts: view.facts,
    isFinite: Effect.succeed(false),
    screen: view,
  } satisfies MonitorTarget
})
