import { Button, writeClipboard } from '@deepseek-ai/dsh-client-ui-primitives'
import { type ComponentType, type ReactNode, useEffect, useState } from 'react'
import { detectLanguage } from '../../domain/shared/session.ts'
import { CheckIcon, CopyIcon } from './host.tsx'
import { type RequestFailure, toRequestFailure } from './http.ts'
import { useText } from './page.tsx'

const COPIED_MS = 1500

export function IconButton(props: {
  readonly icon: ComponentType<{ readonly size?: number }>
  readonly label: string
  readonly disabled?: boolean
  readonly onClick: () => void
}) {
  const { icon: Icon, label, ...button } = props
  return (
    <Button
      size="sm"
      className="lr-icon-button"
      icon={<Icon size={14} />}
      aria-label={label}
      title={label}
      {...button}
    />
  )
}

export function CopyButton({ label, getValue }: { readonly label: string; readonly getValue: () => string }) {
  const text = useText()
  const [copied, setCopied] = useState(false)
  useEffect(() => {
    if (!copied) return undefined
    const timer = setTimeout(() => setCopied(false), COPIED_MS)
    return () => clearTimeout(timer)
  }, [copied])
  const copy = () => void writeClipboard(getValue()).then(setCopied)
  return <IconButton icon={copied ? CheckIcon : CopyIcon} label={copied ? text.copied : label} onClick={copy} />
}

export function Command({ children }: { readonly children: string }) {
  return (
    <div className="lr-command">
      <code>{children}</code>
      <CopyButton label={useText().copy} getValue={() => children} />
    </div>
  )
}

export function Banner({
  tone = 'warning',
  children,
}: {
  readonly tone?: 'warning' | 'error'
  readonly children: ReactNode
}) {
  return (
    <div className="lr-banner" data-tone={tone} role={tone === 'error' ? 'alert' : 'status'}>
      <span className="lr-state" data-mark={tone === 'error' ? 'failed' : 'warning'} />
      <div>{children}</div>
    </div>
  )
}

/** A session tab that fills its column and scrolls by itself, as DSH's Trajectory tab does. */
export const View = ({ name, children }: { readonly name: string; readonly children: ReactNode }) => (
  <div className="lr-view" data-longrun={name} data-conversation-composer-overlay="">
    {children}
  </div>
)

export const CollapsedCause = ({ summary, cause }: { readonly summary: string; readonly cause: string }) => (
  <details>
    <summary>{summary}</summary>
    <code>{cause}</code>
  </details>
)

/** A message that the host has only in English. The Chinese page collapses it under `summary`. */
export function HostMessage({ summary, message }: { readonly summary: string; readonly message: string }) {
  const isReadable = useText().language === 'en' || detectLanguage(message) === 'zh'
  return isReadable ? message : <CollapsedCause summary={summary} cause={message} />
}

export function RequestError({ failure: { error } }: { readonly failure: RequestFailure }) {
  const text = useText()
  return error === undefined ? text.noAnswer : <HostMessage summary={text.requestFailed} message={error} />
}

/** Runs one request at a time, and keeps the failure of the last one. */
export function useRequest() {
  const [state, setState] = useState<{ readonly isBusy: boolean; readonly failure?: RequestFailure }>({ isBusy: false })
  function runRequest(send: () => Promise<unknown>): void {
    if (state.isBusy) return
    setState({ isBusy: true })
    send().then(
      () => setState({ isBusy: false }),
      (error: unknown) => setState({ isBusy: false, failure: toRequestFailure(error) }),
    )
  }
  return { ...state, runRequest }
}
