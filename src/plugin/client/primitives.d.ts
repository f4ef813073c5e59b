/** What we use of the components that DSH shares with plugins at run time. */
declare module '@deepseek-ai/dsh-client-ui-primitives' {
  import type { ButtonHTMLAttributes, ComponentType, InputHTMLAttributes, ReactNode } from 'react'

  export const Button: ComponentType<
    ButtonHTMLAttributes<HTMLButtonElement> & {
      variant?: 'primary' | 'ghost' | 'outline'
      size?: 'md' | 'sm'
      icon?: ReactNode
    }
  >
  export const Input: ComponentType<InputHTMLAttributes<HTMLInputElement> & { icon?: ReactNode }>
  export const Modal: ComponentType<{
    open: boolean
    onClose: () => void
    title: string
    closeLabel: string
    description?: string
    className?: string
    footer?: ReactNode
    children?: ReactNode
  }>
  export const DisclosureRow: ComponentType<{
    icon: ReactNode
    title: string
    open: boolean
    expandable: boolean
    expandOnRowClick: boolean
    keepContentWhenOpen: boolean
    onToggle: () => void
    collapsedContent: ReactNode
    children: ReactNode
  }>
  export function writeClipboard(text: string): Promise<boolean>
}
