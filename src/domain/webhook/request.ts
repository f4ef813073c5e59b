// What each service expects of a request, and how it reports a failure.
import * as Result from 'effect/Result'
import type { Language } from '../shared/session.ts'
import { formatEvents, needsAction, SENDER_NAME, type WebhookEvent } from './event.ts'

export const WEBHOOK_FORMATS = ['json', 'ntfy', 'slack', 'feishu', 'dingtalk', 'wecom'] as const
export type WebhookFormat = (typeof WEBHOOK_FORMATS)[number]

const FORMAT_BY_HOST = new Map<string, WebhookFormat>([
  ['ntfy.sh', 'ntfy'],
  ['hooks.slack.com', 'slack'],
  ['open.feishu.cn', 'feishu'],
  ['open.larksuite.com', 'feishu'],
  ['oapi.dingtalk.com', 'dingtalk'],
  ['qyapi.weixin.qq.com', 'wecom'],
])

/** The codes for "busy" and "too many requests" that come in a response with status 200. */
const TRANSIENT_CODES: Partial<Record<WebhookFormat, ReadonlyArray<number>>> = {
  feishu: [11_232],
  dingtalk: [-1, 130_101, 410_100],
  wecom: [-1, 45_009, 45_033],
}

export interface WebhookTarget {
  readonly url: URL
  readonly format: WebhookFormat
  /** The signing secret of a Feishu or DingTalk robot. For `json` and `ntfy` it is a bearer token. */
  readonly secret?: string | undefined
}

export interface WebhookRequest {
  readonly url: URL
  readonly headers: Readonly<Record<string, string>>
  readonly body: string
}

/** It holds no text from the response, which may repeat the URL. */
export interface WebhookFailure {
  readonly status?: number
  readonly code?: string
  readonly isTransient: boolean
  readonly retryAfterMs?: number
}

export const inferFormat = (url: URL): WebhookFormat => FORMAT_BY_HOST.get(url.hostname) ?? 'json'

/** `<` opens a mention in Feishu's and WeCom's text, and neither has an escape. The replacement is one byte too. */
const removeMentions = (text: string): string => text.replaceAll(/<(?=\/?at\b|@)/gi, '(')

const escapeForSlack = (text: string): string =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')

function getAuthorization({ url, format, secret }: WebhookTarget): string | undefined {
  if (secret && (format === 'json' || format === 'ntfy')) return `Bearer ${secret}`
  if (!url.username && !url.password) return undefined
  // The URL holds UTF-8 bytes as percent escapes, and `btoa` takes one character per byte.
  const bytes = `${url.username}:${url.password}`.replaceAll(/%([\da-f]{2})/gi, (_, hex: string) =>
    String.fromCharCode(Number.parseInt(hex, 16)),
  )
  return `Basic ${btoa(bytes)}`
}

export function createRequest(
  target: WebhookTarget,
  events: ReadonlyArray<WebhookEvent>,
  context: {
    readonly language: Language
    readonly now: number
    /** HMAC-SHA256, in Base64. */
    readonly computeHmac: (key: string, message: string) => string
  },
): WebhookRequest {
  const { format, secret } = target
  const { language, now, computeHmac } = context
  const text = formatEvents(events, language)
  // fetch rejects a URL with credentials.
  const url = Object.assign(new URL(target.url), { username: '', password: '' })
  const authorization = getAuthorization(target)
  const withBody = (body: string, headers: WebhookRequest['headers']): WebhookRequest => ({
    url,
    headers: { ...headers, ...(authorization && { authorization }) },
    body,
  })
  const withJson = (body: object) =>
    withBody(JSON.stringify(body), { 'content-type': 'application/json; charset=utf-8' })

  switch (format) {
    case 'json':
      return withJson({ text, events })
    case 'ntfy': {
      const priority = events.some(needsAction) ? 'high' : 'default'
      return withBody(text, { 'content-type': 'text/plain; charset=utf-8', title: SENDER_NAME, priority })
    }
    case 'slack':
      return withJson({ text: escapeForSlack(text), mrkdwn: false })
    case 'feishu': {
      const timestamp = String(Math.floor(now / 1000))
      const signature = secret ? { timestamp, sign: computeHmac(`${timestamp}\n${secret}`, '') } : {}
      return withJson({ ...signature, msg_type: 'text', content: { text: removeMentions(text) } })
    }
    case 'dingtalk':
      if (secret) {
        url.searchParams.set('timestamp', String(now))
        url.searchParams.set('sign', computeHmac(secret, `${now}\n${secret}`))
      }
      return withJson({ msgtype: 'text', text: { content: text } })
    case 'wecom':
      return withJson({ msgtype: 'text', text: { content: removeMentions(text) } })
  }
}

/** Undefined if the service accepted the message. */
export function parseFailure(
  format: WebhookFormat,
  response: { readonly status: number; readonly retryAfter: string | null; readonly body: string },
): WebhookFailure | undefined {
  const { status, retryAfter, body } = response
  const transientCodes = TRANSIENT_CODES[format]
  const json = Result.getOrUndefined(Result.try((): Record<string, unknown> | null => JSON.parse(body)))
  const field = json?.errcode ?? json?.code ?? json?.StatusCode
  const numericCode = typeof field === 'number' ? field : undefined
  // A proxy's login page has status 200 too, so a service that reports a code must report 0.
  if (status >= 200 && status < 300 && (!transientCodes || numericCode === 0)) return undefined
  const code = format === 'slack' ? /^[a-z_]{1,40}$/.exec(body)?.[0] : numericCode?.toString()
  return {
    status,
    ...(code && { code }),
    isTransient: status === 408 || status === 429 || status >= 500 || transientCodes?.includes(numericCode!) === true,
    ...(/^\d+$/.test(retryAfter ?? '') && { retryAfterMs: Number(retryAfter) * 1000 }),
  }
}
