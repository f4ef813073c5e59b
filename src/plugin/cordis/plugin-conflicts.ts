import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import { Alerts } from '../../services/ui/alerts.ts'
import { Cordis, findEnabledRow } from './context.ts'

// dsh-job-watch is not among them: it has the same row id as ours, so DSH does not boot with both.
const REPLACED_ROW_IDS: Readonly<Record<string, string>> = {
  'longrun-monitor': 'tool-monitor',
  'longrun-timer': 'dsh-time-watchdog',
  'longrun-tmon': 'tmon',
}

/**
 * A row stays off while the plugin that it replaces is installed. Both register the same names, and whichever
 * came second would throw, which in the other plugin stops DSH's boot.
 */
export const disableOnConflict = <E, R>(
  rowId: string,
  layer: Layer.Layer<never, E, R>,
): Layer.Layer<never, E, R | Cordis | Alerts> =>
  Layer.unwrap(
    Effect.gen(function* () {
      const replacedId = REPLACED_ROW_IDS[rowId]
      const module = replacedId && findEnabledRow(yield* Cordis, replacedId)
      if (!module) return layer
      const name = /^(@[^/]+\/)?[\w.-]+/.exec(module)?.[0] ?? module
      const command = `dsh plugin --profile <profile> remove ${name}`
      yield* (yield* Alerts).raise({
        key: `row:${rowId}`,
        message: `${name} is still installed, so ${rowId}, which replaces it, is off. Run "${command}" and restart DSH.`,
        messageZh: `${name} 仍未卸载，因此替代它的 ${rowId} 未启用。请运行“${command}”并重启 DSH。`,
      })
      return Layer.empty
    }),
  )
