import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import { Home } from '../../services/host/home.ts'
import * as HostAgents from './agents.ts'
import { Cordis } from '../cordis/context.ts'
import * as Jobs01 from './jobs-0.1.ts'
import * as Jobs02 from './jobs-0.2.ts'
import * as HostSessions from './sessions.ts'

const jobs = Layer.unwrap(
  Cordis.useSync((ctx) => (typeof ctx.get('jobs').readAt === 'function' ? Jobs02.layer : Jobs01.layer)),
)

const home = Layer.effect(
  Home,
  Effect.map(Cordis, (ctx) => ({ path: ctx.get('dshHomePath') })),
)

/** DSH behind our own contracts, whichever generation it is. */
export const layer = Layer.mergeAll(jobs, home, HostAgents.layer, HostSessions.layer)
