// All that the browser client knows of DSH's page, and every difference between its generations.
import * as primitives from '@deepseek-ai/dsh-client-ui-primitives'
import type { ComponentType } from 'react'
import type { TurnClock } from '../../domain/timer/turn-clock.ts'

type Dispose = () => void

export interface SlotEntry {
  readonly name: string
  readonly id?: string
  readonly key?: string
  readonly order?: number
  /** Of the entries with one key, the lowest priority is rendered. */
  readonly priority?: number
  /** The namespace of the component's `t` prop. */
  readonly locale?: string
  readonly label?: () => string
}

interface HostList<Snapshot> {
  readonly list: { getSnapshot(): Snapshot }
}

interface SessionSummary {
  readonly displayTitle: string
  readonly origin?: string
  readonly parentId?: string
}

interface WorkspaceList {
  readonly items: ReadonlyArray<{
    readonly workspaceId: string
    readonly path: string
    readonly sessionIds: ReadonlyArray<string>
  }>
  readonly archivedSessionIds: ReadonlyArray<string>
}

export interface HostContext {
  readonly slots: {
    /** Waits until the slot is declared, which may be never. */
    inject(name: string, register: () => Dispose): Dispose
    register<Props>(entry: SlotEntry, component: ComponentType<Props>): Dispose
    entries(name: string): ReadonlyArray<{ readonly options: SlotEntry; readonly component: ComponentType<object> }>
  }
  readonly locale: {
    getSnapshot(): { readonly active: string }
    subscribe(listener: () => void): Dispose
    register(namespace: string, dictionaries: Record<'en' | 'zh', Record<string, string>>): Dispose
    bind(namespace: string): (key: string) => string
  }
  get(service: 'uiWorkspace'): { openSession(id: string): void } | undefined
  get(service: 'uiConversation'): { readonly events: { register(definition: object): Dispose } } | undefined
  get(service: 'workspaces'): HostList<WorkspaceList> | undefined
  get(
    service: 'sessions',
  ): (HostList<{ readonly byId: Partial<Record<string, SessionSummary>> }> & { open(id: string): void }) | undefined
  effect(start: () => Dispose): unknown
}

export interface SessionSlotProps {
  readonly sessionId: string
  readonly useProjection: (key: 'watchdog') => TurnClock | undefined
}

/** A running call has `argsRaw`, and a finished one the rest. */
export interface ToolSlotProps {
  readonly toolName: string
  readonly block: {
    readonly argsRaw?: string
    readonly call?: { readonly argsRaw: string } | null
    readonly content?: MessageData['content']
    readonly isError?: boolean
  }
}

/** Only newer hosts have this slot. On 0.1 the row's `title` is the tooltip. */
export const ROW_HOVER_SLOT = 'sidebar.session.row.hover'

/** Whether the sidebar has panels and slots in its rows. */
export const hasPanels = (ctx: HostContext): boolean => ctx.get('uiWorkspace') !== undefined

export const getSessionTitle = (ctx: HostContext, id: string): string | undefined =>
  ctx.get('sessions')?.list.getSnapshot().byId[id]?.displayTitle

/** A subagent's session has no row in the sidebar, so its marks go to the session that started it. */
export function getRootSession(ctx: HostContext, id: string): string {
  const { origin, parentId } = ctx.get('sessions')?.list.getSnapshot().byId[id] ?? {}
  return origin === 'subagent' && parentId !== undefined ? getRootSession(ctx, parentId) : id
}

export const isSessionArchived = (ctx: HostContext, id: string): boolean =>
  ctx.get('workspaces')?.list.getSnapshot().archivedSessionIds.includes(id) ?? false

export function openSession(ctx: HostContext, id: string): void {
  if (isSessionArchived(ctx, id)) return
  const workspace = ctx.get('uiWorkspace')
  if (workspace) workspace.openSession(id)
  else ctx.get('sessions')?.open(id)
}

/** DSH has no call that selects a session's tab from outside it. */
export const selectSessionTab = (label: string): void =>
  [...document.querySelectorAll<HTMLElement>('[role="tab"]')].find((tab) => tab.textContent === label)?.click()

export const isChatVisible = (): boolean =>
  [...document.querySelectorAll('[data-chat-flow-kind]')].some((row) => row.checkVisibility())

export const SIDEBAR_ROW = '[role="treeitem"]'
/** Workspace rows are tree items too, but cannot be selected. */
export const SESSION_ROW = `${SIDEBAR_ROW}[aria-selected]`
/** A collapsed workspace, or the "Show more" button of an expanded one. */
const FOLDING_ROW = `${SIDEBAR_ROW}[aria-expanded="false"], [role="tree"] button[aria-expanded="false"]:not(${SIDEBAR_ROW} *)`

interface Fiber {
  readonly key: string | null
  readonly return: Fiber | null
}

const MAX_FIBER_HOPS = 8

/** 0.1 puts no id on its rows. The nearest React key is a row's session, or its workspace. */
export function getRowId(ctx: HostContext, row: HTMLElement): string | undefined {
  if (hasPanels(ctx)) return /^\w+:(.*)/.exec(row.dataset.rowKey ?? '')?.[1]
  const property = Object.keys(row).find((name) => name.startsWith('__reactFiber$'))
  let fiber = property === undefined ? null : (Reflect.get(row, property) as Fiber | null)
  for (let hop = 0; fiber && hop < MAX_FIBER_HOPS; hop++, fiber = fiber.return) if (fiber.key !== null) return fiber.key
  return undefined
}

/** Gives a function from a session that has no row to the row that folds it away. */
export function createFoldingRowFinder(ctx: HostContext): (session: string) => HTMLElement | undefined {
  const rows = new Map([...document.querySelectorAll<HTMLElement>(FOLDING_ROW)].map((row) => [getRowId(ctx, row), row]))
  const workspaces = ctx.get('workspaces')?.list.getSnapshot().items ?? []
  return (session) => {
    if (rows.size === 0 || getSessionTitle(ctx, session) === undefined || isSessionArchived(ctx, session))
      return undefined
    const owner = workspaces.find(({ sessionIds }) => sessionIds.includes(session))
    // A workspace can be nested in a collapsed one, whose path is then a prefix of its own.
    const ancestor = workspaces.find(
      ({ workspaceId, path }) => rows.get(workspaceId)?.matches(SIDEBAR_ROW) && owner?.path.startsWith(`${path}/`),
    )
    return rows.get(owner?.workspaceId ?? '') ?? (ancestor && rows.get(ancestor.workspaceId))
  }
}

interface MessageData {
  readonly content: ReadonlyArray<{ readonly text?: string }>
  readonly source: { readonly kind: string; readonly plugin?: string; readonly summary?: string }
}

export interface NoticeNodeProps {
  readonly sessionId: string
  /** `id` is the message's. */
  readonly node: { readonly id: string; readonly data: MessageData & { readonly time: number } }
}

/** A time reminder has the same source, and not this prefix. */
const isNotice = ({ source, content }: MessageData): boolean =>
  (source.plugin ?? source.kind.replace('plugin:', '')) === 'dsh-longrun' &&
  content[0]?.text?.startsWith('[dsh-longrun]') === true

const CHAT_NODE_SLOT = 'conversation.chat.node'
const OVERRIDE_PRIORITY = -7
const NOTICE_KIND = 'longrun-notice'

interface SessionEvent {
  readonly type: string
  readonly seq: number
  readonly time: number
  readonly data: MessageData & { readonly id: string }
}

/** Newer hosts have no chat row for a message that joins a running turn, so there each notice gets a node of ours. */
const NOTICE_NODE_DEFINITION = {
  kind: NOTICE_KIND,
  target: 'chat',
  match: ({ type, data }: SessionEvent) =>
    type === 'user/message' && isNotice(data) ? { id: data.id, role: 'start' } : null,
  start: (_context: unknown, { event }: { readonly event: SessionEvent }) => ({
    ...event.data,
    seq: event.seq,
    time: event.time,
  }),
  update: ({ state }: { readonly state: unknown }) => state,
  buildViewNode: ({
    key,
    id,
    state,
    start,
  }: {
    key: string
    id: string
    state?: { seq: number }
    start?: { location: unknown }
  }) =>
    state && start
      ? {
          key,
          id,
          kind: NOTICE_KIND,
          target: 'chat',
          anchorSeq: state.seq,
          location: start.location,
          visibility: 'visible',
          groupTree: 'input',
          data: state,
        }
      : null,
}

/** Renders our notices in the chat with `Card`, and leaves every other message to DSH's own component. */
export function registerNoticeNode(
  ctx: HostContext,
  registerSlot: (entry: SlotEntry, component: ComponentType<NoticeNodeProps>) => Dispose,
  Card: ComponentType<NoticeNodeProps>,
): Dispose {
  const override = (key: string, locale: string, Replacement: ComponentType<NoticeNodeProps>) =>
    registerSlot({ name: CHAT_NODE_SLOT, key, locale, priority: OVERRIDE_PRIORITY }, (props) => {
      if (isNotice(props.node.data)) return <Replacement {...props} />
      const Original = ctx.slots
        .entries(CHAT_NODE_SLOT)
        .find(({ options }) => options.key === key && (options.priority ?? 0) > OVERRIDE_PRIORITY)?.component
      return Original && <Original {...props} />
    })
  return ctx.slots.inject(CHAT_NODE_SLOT, () => {
    const events = ctx.get('uiConversation')?.events
    if (!events) return override('context', 'conversation', Card)
    const disposers = [
      registerSlot({ name: CHAT_NODE_SLOT, key: NOTICE_KIND }, Card),
      events.register(NOTICE_NODE_DEFINITION),
      override('turn-trigger', 'chat', () => null),
    ]
    return () => disposers.forEach((dispose) => dispose())
  })
}

const getPrimitive = <Props,>(name: string) => Reflect.get(primitives, name) as ComponentType<Props> | undefined

/** 0.1 names an icon by its size, and newer hosts by its weight. */
const getIcon = (name: string): ComponentType<{ readonly size?: number }> =>
  getPrimitive(`Icon${name}Regular`) ?? getPrimitive(`Icon${name}16`) ?? getPrimitive(`Icon${name}14`) ?? (() => null)

export const CheckIcon = getIcon('CheckOutline')
export const CopyIcon = getIcon('CopyOutline')
export const DownIcon = getIcon('ChevronDownOutline')
export const OpenIcon = getIcon('RightUpOutline')
export const RefreshIcon = getIcon('RefreshOutline')
export const SearchIcon = getIcon('SearchOutline')
export const TasksIcon = getIcon('ChecklistOutline')
export const UpIcon = getIcon('ChevronUpOutline')

interface SwitchProps {
  readonly checked: boolean
  readonly label: string
  readonly onChange: (checked: boolean) => void
}

/** 0.1 has no switch, so there we draw the newer hosts' one. */
export const Switch =
  getPrimitive<SwitchProps>('Switch') ??
  (({ checked, label, onChange }: SwitchProps) => (
    <button
      type="button"
      role="switch"
      className="lr-switch"
      aria-checked={checked}
      aria-label={label}
      onClick={() => onChange(!checked)}
    />
  ))
