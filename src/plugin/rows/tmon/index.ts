import type { Context as CordisContext } from '@deepseek-ai/cordis'
import { mountRow, withConfig } from '../../cordis/row.ts'
import { TmonConfig, layer } from './layer.ts'

export const name = 'longrun-tmon'

export const apply = (ctx: CordisContext, config: unknown): Promise<void> =>
  mountRow(ctx, name, withConfig(TmonConfig, config, layer))
