import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useEffect, useState } from 'react'
import type { TmonStatus } from '../../domain/tmon/status.ts'
import { Command, View } from './controls.tsx'
import { OpenIcon, RefreshIcon } from './host.tsx'
import { requestJson } from './http.ts'
import { combineDisposers, startIsolated, registerSlot, type Page, useText } from './page.tsx'
import { en } from './text/en.ts'
import { zh } from './text/zh.ts'

const STATUS_POLL_MS = 10_000

/** `noHost`: DSH itself did not answer. */
type Status = TmonStatus | { readonly reachable: false; readonly port: null; readonly reasonCode: 'noHost' }
type FailedStatus = Extract<Status, { reachable: false }>

/** With these causes tmon may be running, and only slow. */
const isUnresponsive = ({ reasonCode }: FailedStatus): boolean => reasonCode === 'timeout' || reasonCode === 'noHost'

/** `port` is that of the frame. It outlasts a check that timed out, so that the frame keeps its state. */
function useTmonStatus(reloadCount: number) {
  const [state, setState] = useState<{ readonly status?: Status; readonly port?: number }>({})
  useEffect(() => {
    let isCurrent = true
    async function checkStatus(): Promise<void> {
      const status = await requestJson<TmonStatus>('/tmon/status').catch((): Status => ({
        port: null,
        reachable: false,
        reasonCode: 'noHost',
      }))
      if (!isCurrent) return
      setState(({ port }) => ({
        status,
        port: status.reachable ? Number(status.port) : isUnresponsive(status) ? port : undefined,
      }))
    }
    void checkStatus()
    const timer = setInterval(() => document.hidden || void checkStatus(), STATUS_POLL_MS)
    return () => {
      isCurrent = false
      clearInterval(timer)
    }
  }, [reloadCount])
  return state
}

function TmonDown({ status }: { readonly status: FailedStatus }) {
  const text = useText().tmon
  return (
    <div className="lr-empty">
      <h3>{isUnresponsive(status) ? text.unresponsive : text.down}</h3>
      <p>{text.about}</p>
      <dl className="lr-pairs">
        <dt>{text.port}</dt>
        <dd>{status.port || text.noPort}</dd>
        <dt>{text.reason}</dt>
        <dd>{text.reasons[status.reasonCode]}</dd>
      </dl>
      {!isUnresponsive(status) && (
        <>
          <p>{text.install}</p>
          <Command>npm install -g @qiu745/tmon</Command>
          <p>{text.start}</p>
          <Command>tmon ls</Command>
        </>
      )}
    </div>
  )
}

function TmonTab() {
  const text = useText().tmon
  const [reloadCount, setReloadCount] = useState(0)
  const { status, port } = useTmonStatus(reloadCount)
  const address = port === undefined ? undefined : `http://127.0.0.1:${port}/`
  const isFailing = status?.reachable === false && isUnresponsive(status)
  return (
    <View name="tmon">
      <div className="lr-toolbar">
        <span className="lr-state" data-status={isFailing ? 'failed' : address ? 'succeeded' : 'cancelled'} />
        <span className="lr-grow">
          {isFailing ? (
            <span role="alert" className="lr-error">
              {text.unresponsive}
            </span>
          ) : address ? (
            <code>{address}</code>
          ) : status ? (
            'tmon'
          ) : (
            text.checking
          )}
          {status?.reachable && <span className="lr-muted"> · tmon {status.version}</span>}
        </span>
        <Button size="sm" icon={<RefreshIcon size={14} />} onClick={() => setReloadCount(reloadCount + 1)}>
          {text.reload}
        </Button>
        {address && (
          <Button size="sm" icon={<OpenIcon size={14} />} onClick={() => window.open(address, '_blank', 'noopener')}>
            {text.open}
          </Button>
        )}
      </div>
      {address ? (
        <iframe
          key={reloadCount}
          className="lr-frame"
          title="tmon"
          src={address}
          sandbox="allow-scripts allow-same-origin allow-forms allow-modals"
        />
      ) : (
        status?.reachable === false && <TmonDown status={status} />
      )}
    </View>
  )
}

function showTmonTab(page: Page): () => void {
  const { locale } = page.ctx
  return combineDisposers([
    locale.register('tmon', { en: { tab: en.tmon.tab }, zh: { tab: zh.tmon.tab } }),
    registerSlot(
      page,
      { name: 'conversation.view', id: 'tmon', order: 40, label: () => locale.bind('tmon')('tab') },
      TmonTab,
    ),
    registerSlot(page, { name: 'main', key: 'tmon' }, TmonTab),
  ])
}

/** The tab exists while the tmon row is loaded. */
export function syncTmonTab(page: Page): () => void {
  let hide: (() => void) | undefined
  const unsubscribe = page.feed.subscribe(() => {
    if (page.feed.getState().snapshot.features.tmon) hide ??= startIsolated('the tmon tab', () => showTmonTab(page))
    else {
      hide?.()
      hide = undefined
    }
  })
  return () => {
    unsubscribe()
    hide?.()
  }
}
