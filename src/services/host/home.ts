import * as Context from 'effect/Context'

/** DSH's home directory: `DSH_HOME`, else `~/.dsh`. */
export class Home extends Context.Service<Home, { readonly path: (...parts: ReadonlyArray<string>) => string }>()(
  'longrun/Home',
) {}
