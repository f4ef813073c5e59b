import { Cards } from './cards.tsx'
import { startBackgroundNotifications } from './background-notifications.ts'
import { NoticeCard } from './chat/notice-card.tsx'
import { registerToolRows } from './chat/tool-row.tsx'
import { createFeed } from './feed.ts'
import { keepWatchedJobsFresh } from './watch-refresh.ts'
import { type HostContext, registerNoticeNode, ROW_HOVER_SLOT } from './host.tsx'
import { startIsolated, registerSlot, type Page, getText } from './page.tsx'
import { TasksTabOpener } from './navigation.tsx'
import { registerOverview } from './overview.tsx'
import { SettingsSection } from './settings/section.tsx'
import { markSidebar, RowHover } from './sidebar.tsx'
import { createStore } from './store.ts'
import { addStyles } from './styles/index.ts'
import { TasksTab } from './tasks/view.tsx'
import { syncTmonTab } from './tmon.tsx'

export const inject = ['slots', 'locale']

export function apply(ctx: HostContext): void {
  const page: Page = {
    ctx,
    feed: createFeed(() => getText({ ctx }).language),
    navigation: createStore<ReturnType<Page['navigation']['getState']>>(undefined),
  }
  const tasksTab = { name: 'conversation.view', id: 'longrun-tasks', order: 30, label: () => getText(page).tasks.tab }
  const cards = { name: 'conversation.input.overlay', id: 'dsh-time-watchdog-toast', order: 900 }
  const settings = {
    name: 'settings.section',
    id: 'dsh-time-watchdog',
    order: 92,
    label: () => getText(page).settings.title,
  }
  const parts = {
    styles: addStyles,
    feed: page.feed.start,
    'polls of watched jobs': () => keepWatchedJobsFresh(page.feed),
    'sidebar marks': () => markSidebar(page),
    'sidebar tooltips': () => registerSlot(page, { name: ROW_HOVER_SLOT, id: 'longrun' }, RowHover),
    'the Tasks tab': () => registerSlot(page, tasksTab, TasksTab),
    'links to tasks': () =>
      registerSlot(page, { name: 'conversation.session.header.actions', id: 'longrun' }, TasksTabOpener),
    'the overview': () => registerOverview(page),
    'notice cards': () =>
      registerNoticeNode(ctx, (entry, component) => registerSlot(page, entry, component), NoticeCard),
    'tool titles': () => registerToolRows(page),
    'the tmon tab': () => syncTmonTab(page),
    cards: () => registerSlot(page, cards, Cards),
    settings: () => registerSlot(page, settings, SettingsSection),
    notifications: () => startBackgroundNotifications(page),
  }
  for (const [part, start] of Object.entries(parts)) ctx.effect(() => startIsolated(part, start))
}
