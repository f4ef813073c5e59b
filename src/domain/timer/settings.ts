import type { Language } from '../shared/session.ts'
import { DEFAULT_TEMPLATES, TEMPLATE_KEYS, type TemplateKey, type Templates } from './templates.ts'

export const CONFIG_PATH = '/dsh-time-watchdog/api/config'
export const MAX_CARD_INTERVAL_SECONDS = 3600

export interface CardSettings {
  /** How often the elapsed card shows. Null: never. */
  readonly intervalSeconds: number | null
  readonly toastOnPrompt: boolean
  readonly toastDetail: boolean
}

export interface TimerSettings extends CardSettings {
  /** Only those that the user changed: the others follow the user's language. */
  readonly templates: Partial<Templates>
}

export interface SettingsChange extends Partial<CardSettings> {
  /** Null restores a template's default. */
  readonly templates?: Readonly<Partial<Record<TemplateKey, string | null>>>
}

export const DEFAULT_SETTINGS: TimerSettings = {
  intervalSeconds: null,
  toastOnPrompt: true,
  toastDetail: false,
  templates: {},
}

export const resolveTemplates = (settings: TimerSettings, language: Language): Templates => ({
  ...DEFAULT_TEMPLATES[language],
  ...settings.templates,
})

export function changeSettings(settings: TimerSettings, change: SettingsChange): TimerSettings {
  const merged = { ...settings.templates, ...change.templates }
  const templates: Partial<Record<TemplateKey, string>> = {}
  for (const key of TEMPLATE_KEYS) {
    const text = merged[key]
    const isDefault = Object.values(DEFAULT_TEMPLATES).some((defaults) => defaults[key] === text)
    if (typeof text === 'string' && !isDefault) templates[key] = text
  }
  return { ...settings, ...change, templates }
}
