// A stand-in on loopback for each service's webhook endpoint. It checks what the service documents.
import { createHmac } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { text as readText } from 'node:stream/consumers'

export const WEBHOOK_SECRET = 'SEC0123abc'
const HOUR_MS = 3_600_000

const sign = (key, message) => createHmac('sha256', key).update(message).digest('base64')
const isJson = (headers) => headers['content-type']?.startsWith('application/json')

/** Each returns `{ text }` for a message that it accepts, and the `status` and `reply` of its response. */
const SERVICES = {
  json: ({ body }) => ({ text: JSON.parse(body).text, status: 204 }),
  ntfy: ({ headers, body }) =>
    headers.authorization !== `Bearer ${WEBHOOK_SECRET}`
      ? { status: 403, reply: { code: 40_301, http: 403, error: 'forbidden' } }
      : { text: Buffer.byteLength(body) <= 4096 ? body : undefined, reply: { id: 'x', event: 'message' } },
  slack({ headers, body }) {
    const { text } = JSON.parse(body)
    return isJson(headers) && text ? { text, reply: 'ok' } : { status: 400, reply: 'no_text' }
  },
  feishu({ headers, body }) {
    const { timestamp, sign: signature, msg_type: type, content } = JSON.parse(body)
    if (signature !== sign(`${timestamp}\n${WEBHOOK_SECRET}`, '') || Math.abs(timestamp * 1000 - Date.now()) > HOUR_MS)
      return { reply: { code: 19_021, msg: 'sign match fail' } }
    return isJson(headers) && type === 'text' && content?.text
      ? { text: content.text, reply: { code: 0, msg: 'success', data: {} } }
      : { status: 400, reply: { code: 9499, msg: 'Bad Request' } }
  },
  dingtalk({ headers, body, query }) {
    const { msgtype, text } = JSON.parse(body)
    const timestamp = query.get('timestamp')
    if (query.get('access_token') !== 'token') return { reply: { errcode: 300_001, errmsg: 'token is not exist' } }
    if (
      query.get('sign') !== sign(WEBHOOK_SECRET, `${timestamp}\n${WEBHOOK_SECRET}`) ||
      Math.abs(timestamp - Date.now()) > HOUR_MS
    )
      return { reply: { errcode: 310_000, errmsg: 'sign not match' } }
    return isJson(headers) && msgtype === 'text' && text?.content
      ? { text: text.content, reply: { errcode: 0, errmsg: 'ok' } }
      : { reply: { errcode: 40_035, errmsg: 'missing parameter' } }
  },
  wecom({ body }) {
    const { msgtype, text } = JSON.parse(body)
    return msgtype === 'text' && Buffer.byteLength(text.content) <= 2048
      ? { text: text.content, reply: { errcode: 0, errmsg: 'ok' } }
      : { reply: { errcode: 40_058, errmsg: 'invalid parameter' } }
  },
}

/** The first part of a request's path names the service. Each of `failures` is the status of one coming response. */
export async function startWebhookServer() {
  const messages = []
  const failures = []
  const server = createServer(async (request, response) => {
    const { pathname, searchParams: query } = new URL(request.url, 'http://127.0.0.1')
    const { headers } = request
    const body = await readText(request)
    const {
      text,
      status = 200,
      reply = '',
    } = failures.length > 0
      ? { status: failures.shift(), reply: `Cannot POST ${request.url}` }
      : SERVICES[pathname.split('/')[1]]({ headers, body, query })
    if (text) messages.push({ text, headers, body })
    response.writeHead(status, { location: '/json' }).end(typeof reply === 'string' ? reply : JSON.stringify(reply))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return {
    messages,
    failures,
    getUrl: (format) => `http://127.0.0.1:${server.address().port}/${format}/private-path?access_token=token`,
    close: () => server[Symbol.asyncDispose](),
  }
}
