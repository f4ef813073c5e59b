import type * as Effect from 'effect/Effect'
import type { MonitorSettings, MonitorSpec } from '../../domain/monitor/monitor.ts'
import type { SessionId } from '../../domain/shared/session.ts'
import type { MonitorRecord } from './monitor-records.ts'
import type { MonitorTarget } from './monitor-target.ts'

/** Where a monitor keeps what a restart needs. */
export interface MonitorStorage {
  readonly survivesRestart: boolean
  /** The fields that were saved before the restart. */
  readonly saved: Partial<MonitorRecord>
  readonly save: (changes: Partial<MonitorRecord>) => Effect.Effect<void>
  /** Saves some time later, together with other monitors. */
  readonly saveLater: (changes: Partial<MonitorRecord>) => Effect.Effect<void>
  readonly remove: Effect.Effect<void>
}

export interface MonitorOptions {
  /** Identifies it to the notification queue, also after a restart. */
  readonly key: string
  readonly session: SessionId
  readonly spec: MonitorSpec
  readonly settings: MonitorSettings
  readonly target: MonitorTarget
  readonly storage: MonitorStorage
}
