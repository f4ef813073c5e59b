import { createHmac } from 'node:crypto'
import * as Clock from 'effect/Clock'
import * as Effect from 'effect/Effect'
import type { Language } from '../../domain/shared/session.ts'
import type { WebhookEvent } from '../../domain/webhook/event.ts'
import { createRequest, parseFailure, type WebhookFailure, type WebhookTarget } from '../../domain/webhook/request.ts'
import { Fetch } from '../platform/fetch.ts'

const REQUEST_TIMEOUT_MS = 10_000
const MAX_RESPONSE_CHARS = 4096

const computeHmac = (key: string, message: string) => createHmac('sha256', key).update(message).digest('base64')

async function readBody({ body }: Response): Promise<string> {
  let text = ''
  for await (const part of body?.pipeThrough(new TextDecoderStream()) ?? []) {
    text += part
    if (text.length >= MAX_RESPONSE_CHARS) break
  }
  return text
}

/** Keeps only the code of `error`, because its message may hold the URL. */
function toNetworkFailure(error: unknown): WebhookFailure {
  const code = (error as { cause?: { code?: unknown } }).cause?.code
  return { code: typeof code === 'string' ? code : 'network', isTransient: true }
}

/** One request, with no retry. A redirect is a failure. */
export const sendEvents = Effect.fnUntraced(
  function* (target: WebhookTarget, events: ReadonlyArray<WebhookEvent>, language: Language) {
    const sendRequest = yield* Fetch
    const now = yield* Clock.currentTimeMillis
    const { url, headers, body } = createRequest(target, events, { language, now, computeHmac })
    const failure = yield* Effect.tryPromise({
      async try(signal) {
        const response = await sendRequest(url, { method: 'POST', headers, body, redirect: 'manual', signal })
        const retryAfter = response.headers.get('retry-after')
        return parseFailure(target.format, { status: response.status, retryAfter, body: await readBody(response) })
      },
      catch: toNetworkFailure,
    })
    if (failure) return yield* Effect.fail(failure)
  },
  Effect.timeoutOrElse({
    duration: REQUEST_TIMEOUT_MS,
    orElse: () => Effect.fail<WebhookFailure>({ code: 'timeout', isTransient: true }),
  }),
)
