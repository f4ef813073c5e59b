import { fileURLToPath } from 'node:url'
import type { Context as CordisContext } from '@deepseek-ai/cordis'
import * as Layer from 'effect/Layer'
import { Matchers } from '../../../services/monitor/matchers.ts'
import { MonitorConfig } from './config.ts'
import * as Monitor from './layer.ts'
import { mountRow, withConfig } from '../../cordis/row.ts'

export const name = 'longrun-monitor'

export function apply(ctx: CordisContext, config: unknown): Promise<void> {
  const matchers = Matchers.layer(fileURLToPath(new URL('matcher-child.cjs', import.meta.url)))
  return mountRow(ctx, name, Layer.provide(withConfig(MonitorConfig, config, Monitor.layer), matchers))
}
