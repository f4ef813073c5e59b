import { type ComponentType, createContext, useContext, useSyncExternalStore } from 'react'
import type { Feed, FeedState } from './feed.ts'
import type { HostContext, SlotEntry } from './host.tsx'
import type { Store } from './store.ts'
import { en, type Text } from './text/en.ts'
import { zh } from './text/zh.ts'

export interface Page {
  readonly ctx: HostContext
  readonly feed: Feed
  /** The task that a link asked for, until its session's Tasks tab has selected it. */
  readonly navigation: Store<{ readonly session: string; readonly taskId: string } | undefined>
}

const PageContext = createContext<Page | undefined>(undefined)

export const usePage = (): Page => useContext(PageContext)!

/** `select` must return a part of the state, never a new object. */
export function useFeed<A>(select: (state: FeedState) => A): A {
  const { feed } = usePage()
  return useSyncExternalStore(feed.subscribe, () => select(feed.getState()))
}

export const getText = ({ ctx }: Pick<Page, 'ctx'>): Text =>
  ctx.locale.getSnapshot().active.startsWith('zh') ? zh : en

const TextContext = createContext(en)

export const useText = (): Text => useContext(TextContext)

/** Puts a component into one of DSH's slots, for as long as that slot exists or until the result is called. */
export function registerSlot<Props extends object>(page: Page, entry: SlotEntry, Component: ComponentType<Props>) {
  const { slots, locale } = page.ctx
  const subscribe = (listener: () => void) => locale.subscribe(listener)
  function Provided(props: Props) {
    const text = useSyncExternalStore(subscribe, () => getText(page))
    return (
      <PageContext.Provider value={page}>
        <TextContext.Provider value={text}>
          <Component {...props} />
        </TextContext.Provider>
      </PageContext.Provider>
    )
  }
  return slots.inject(entry.name, () => startIsolated(entry.name, () => slots.register(entry, Provided)))
}

export const combineDisposers = (disposers: ReadonlyArray<() => void>) => (): void =>
  disposers.toReversed().forEach((dispose) => dispose())

/** An error that reached DSH would replace its whole page, so a part that fails to start is only left out. */
export function startIsolated(part: string, start: () => () => void): () => void {
  try {
    return start()
  } catch (error) {
    console.error(`dsh-longrun: ${part} could not start.`, error)
    return () => {}
  }
}
