import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useState } from 'react'
import { RequestError, useRequest } from '../controls.tsx'
import { requestJson } from '../http.ts'
import { useFeed, useText } from '../page.tsx'
import { describeWebhookFailure, formatTime } from '../text/describe.ts'

const TEST_PATH = '/dsh-longrun/api/webhook/test'
const TEST_TIMEOUT_MS = 30_000

interface TestResult {
  readonly ok: boolean
  readonly status?: number
  readonly code?: string
}

/** The webhook's state, and a test. Its URL is a secret, and never reaches the page. */
export function WebhookSetting() {
  const text = useText()
  const webhook = useFeed(({ snapshot }) => snapshot.features.webhook)
  const [result, setResult] = useState<TestResult>()
  const { isBusy, failure, runRequest } = useRequest()
  const { webhook: label, webhookOff, webhookOn, webhookSent, webhookDropped, sendTest, testSent } = text.settings
  const deliveryFailure = result ? !result.ok && result : webhook?.failure
  async function sendTestMessage(): Promise<void> {
    setResult(undefined)
    setResult(await requestJson(TEST_PATH, { method: 'POST', body: {}, timeoutMs: TEST_TIMEOUT_MS }))
  }
  return (
    <div className="lr-setting" data-setting="webhook">
      <div>
        <div>{label}</div>
        <small>
          {webhook ? webhookOn(webhook.format) : webhookOff}{' '}
          {webhook?.lastSuccessAt && webhookSent(formatTime(webhook.lastSuccessAt, new Date().toDateString(), text))}{' '}
          {!!webhook?.droppedCount && webhookDropped(webhook.droppedCount)}
        </small>
        {result?.ok && <small role="status">{testSent}</small>}
        {(failure || deliveryFailure) && (
          <div role="alert" className="lr-error">
            {failure ? (
              <RequestError failure={failure} />
            ) : (
              deliveryFailure && describeWebhookFailure(deliveryFailure, text)
            )}
          </div>
        )}
      </div>
      {webhook && (
        <Button size="sm" variant="outline" aria-busy={isBusy} onClick={() => runRequest(sendTestMessage)}>
          {sendTest}
        </Button>
      )}
    </div>
  )
}
