import { useState } from 'react'
import { setNotificationsEnabled, areNotificationsEnabled } from '../background-notifications.ts'
import { useFeed, useText } from '../page.tsx'
import { ReminderSettings } from './reminders.tsx'
import { SwitchRow } from './switch-row.tsx'
import { WebhookSetting } from './webhook.tsx'

function NotificationSetting() {
  const text = useText().settings
  const [allowed, setAllowed] = useState(areNotificationsEnabled)
  const [refused, setRefused] = useState(false)
  async function change(enabled: boolean): Promise<void> {
    const granted = await setNotificationsEnabled(enabled)
    setAllowed(granted)
    setRefused(enabled && !granted)
  }
  return (
    <SwitchRow
      label={text.notifications}
      hint={
        refused ? (
          <span role="alert" className="lr-error">
            {text.notificationsRefused}
          </span>
        ) : (
          text.notificationsHint
        )
      }
      checked={allowed}
      onChange={(enabled) => void change(enabled)}
    />
  )
}

export function SettingsSection() {
  const text = useText()
  const timerLoaded = useFeed(({ snapshot }) => snapshot.features.timer !== undefined)
  return (
    <section className="lr-settings" data-longrun="settings">
      <h2>{text.settings.title}</h2>
      <p>{timerLoaded ? text.settings.intro : text.settings.timerOff}</p>
      <NotificationSetting />
      <WebhookSetting />
      {timerLoaded && <ReminderSettings key={text.language} />}
    </section>
  )
}
