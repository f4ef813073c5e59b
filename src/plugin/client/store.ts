export interface Store<State> {
  readonly getState: () => State
  readonly setState: (next: State) => void
  readonly subscribe: (listener: () => void) => () => void
}

/** An observable value, in the shape that React's `useSyncExternalStore` takes. */
export function createStore<State>(state: State): Store<State> {
  const listeners = new Set<() => void>()
  return {
    getState: () => state,
    setState: (next) => {
      state = next
      for (const listener of listeners) listener()
    },
    subscribe: (listener) => {
      listeners.add(listener)
      return () => void listeners.delete(listener)
    },
  }
}
