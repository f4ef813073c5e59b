import type { ComponentProps, ReactNode } from 'react'
import { Switch } from '../host.tsx'

export const SwitchRow = ({ hint, ...control }: ComponentProps<typeof Switch> & { readonly hint: ReactNode }) => (
  <div className="lr-setting">
    <div>
      <div>{control.label}</div>
      <small>{hint}</small>
    </div>
    <Switch {...control} />
  </div>
)
