import { findNewEvents, getEventKey } from '../../domain/ui/attention.ts'
import { MAX_CLAIMED_KEYS } from '../../domain/ui/protocol.ts'
import { truncateText } from '../../domain/shared/format.ts'
import type { TaskRecord } from '../../domain/task/record.ts'
import { showTask } from './navigation.tsx'
import { type Page, getText } from './page.tsx'
import { describeEvent, getTaskName } from './text/describe.ts'
import type { Text } from './text/en.ts'

/** Kept in the browser, as the permission is. */
const ENABLED_KEY = 'dsh-longrun.notifications'
/** More events than this in one reply share a notification. */
const MAX_SEPARATE_NOTIFICATIONS = 3

export const areNotificationsEnabled = (): boolean =>
  'Notification' in window && Notification.permission === 'granted' && localStorage.getItem(ENABLED_KEY) === 'on'

/** Resolves to whether they are now on, which the browser may refuse. */
export async function setNotificationsEnabled(enabled: boolean): Promise<boolean> {
  if (enabled && 'Notification' in window) await Notification.requestPermission()
  localStorage.setItem(ENABLED_KEY, enabled ? 'on' : 'off')
  return areNotificationsEnabled()
}

/** Keeps `(2) ` in front of whatever title DSH sets. */
function createTitleCount() {
  let prefix = ''
  const observer = new MutationObserver(() => {
    if (!document.title.startsWith(prefix)) document.title = prefix + document.title
  })
  return (count: number): void => {
    const title = document.title.startsWith(prefix) ? document.title.slice(prefix.length) : document.title
    prefix = count > 0 ? `(${count}) ` : ''
    if (document.title !== prefix + title) document.title = prefix + title
    if (count > 0) observer.observe(document.head, { childList: true, characterData: true, subtree: true })
    else observer.disconnect()
  }
}

const formatTitle = (task: TaskRecord, text: Text): string =>
  `${truncateText(getTaskName(task), 80)}: ${describeEvent(task, text)}`

/** A visible tab claims its events too, so that a hidden one does not announce what the user has seen. */
async function notifyOnce(page: Page, changedTasks: ReadonlyArray<TaskRecord>): Promise<void> {
  const isHidden = document.hidden
  const tasksByKey = new Map(changedTasks.map((task) => [getEventKey(task)!, task]))
  const { granted = [] } = await page.feed.sendAction({ action: 'claim', keys: [...tasksByKey.keys()] })
  if (!isHidden) return
  const text = getText(page)
  const tasks = granted.flatMap((key) => tasksByKey.get(key) ?? [])
  const showNotification = (title: string, body: string, { session, id }: TaskRecord) =>
    new Notification(title, { body }).addEventListener('click', () => {
      window.focus()
      if (session !== undefined) showTask(page, session, id)
    })
  if (tasks.length > MAX_SEPARATE_NOTIFICATIONS) {
    const lines = tasks.slice(0, MAX_SEPARATE_NOTIFICATIONS).map((task) => formatTitle(task, text))
    return showNotification(text.tasksChanged(tasks.length), lines.join('\n'), tasks[0]!)
  }
  for (const task of tasks) showNotification(formatTitle(task, text), task.errorLine ?? task.lastLine ?? '', task)
}

/** While the page is hidden, its title counts the tasks with an unseen event, and each new event is notified. */
export function startBackgroundNotifications(page: Page): () => void {
  const { feed } = page
  const setTitleCount = createTitleCount()
  const updateTitle = () =>
    setTitleCount(document.hidden ? feed.getState().snapshot.tasks.filter(({ attention }) => attention).length : 0)
  let previous = feed.getState()

  const unsubscribe = feed.subscribe(() => {
    const { snapshot, now } = previous
    previous = feed.getState()
    if (snapshot === previous.snapshot) return
    updateTitle()
    if (now === undefined || !areNotificationsEnabled()) return
    const changedTasks = findNewEvents(snapshot, now, previous.snapshot).slice(0, MAX_CLAIMED_KEYS)
    if (changedTasks.length === 0) return
    notifyOnce(page, changedTasks).catch((error: unknown) =>
      console.warn('dsh-longrun: a notification was not sent.', error),
    )
  })
  document.addEventListener('visibilitychange', updateTitle)

  return () => {
    unsubscribe()
    document.removeEventListener('visibilitychange', updateTitle)
    setTitleCount(0)
  }
}
