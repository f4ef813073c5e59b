import { baseCss } from './base.ts'
import { chatCss } from './chat.ts'
import { settingsCss } from './settings.ts'
import { statesCss } from './states.ts'
import { tasksCss } from './tasks.ts'

export function addStyles(): () => void {
  const style = document.createElement('style')
  style.dataset.longrun = 'styles'
  style.textContent = statesCss + baseCss + tasksCss + chatCss + settingsCss
  document.head.append(style)
  return () => style.remove()
}
