import * as Context from 'effect/Context'

/** Random UUIDs. Like Effect's Clock, it has a live default that a Layer can replace. */
export const Ids = Context.Reference<{ readonly generateId: () => string }>('longrun/Ids', {
  defaultValue: () => ({ generateId: () => crypto.randomUUID() }),
})
