import { useEffect, useSyncExternalStore } from 'react'
import { openSession, selectSessionTab, type SessionSlotProps } from './host.tsx'
import { type Page, usePage, useText } from './page.tsx'

/** Opens `session` on its Tasks tab, with the task `taskId` selected. */
export function showTask({ ctx, navigation }: Page, session: string, taskId: string): void {
  navigation.setState({ session, taskId })
  openSession(ctx, session)
}

/** The task that `showTask` asked for in this session. The Tasks tab clears the request. */
export function useRequestedTaskId(sessionId: string | undefined): string | undefined {
  const { navigation } = usePage()
  const request = useSyncExternalStore(navigation.subscribe, navigation.getState)
  return request?.session === sessionId ? request?.taskId : undefined
}

/** Renders nothing. It is mounted in the session's header, so its effect runs once the tabs exist. */
export function TasksTabOpener({ sessionId }: SessionSlotProps) {
  const taskId = useRequestedTaskId(sessionId)
  const label = useText().tasks.tab
  useEffect(() => {
    if (taskId !== undefined) selectSessionTab(label)
  }, [taskId, label])
  return null
}
