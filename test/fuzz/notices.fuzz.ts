import assert from 'node:assert/strict'
import * as fc from 'fast-check'
import { composeMessage, MIN_MESSAGE_BYTES } from '../../src/domain/notice/message.ts'
import { StoredNotice } from '../../src/domain/notice/schema.ts'
import { parseStored } from '../../src/domain/shared/stored.ts'
import { addLines } from '../../src/domain/webhook/event.ts'
import { createRequest, parseFailure, WEBHOOK_FORMATS } from '../../src/domain/webhook/request.ts'
import { coerceValue } from '../../src/plugin/cordis/coerce.ts'
import { toInputSchema } from '../../src/plugin/cordis/json-schema.ts'
import { MonitorConfig } from '../../src/plugin/rows/monitor/config.ts'
import { WebhookConfig } from '../../src/plugin/rows/webhook/config.ts'

const text = fc.string({
  unit: fc.oneof(
    fc.string({ unit: 'binary', maxLength: 2 }),
    fc.constantFrom('<at ', '<@', '<!', '\n', '错'.repeat(40)),
  ),
})
const json = fc.jsonValue({ maxDepth: 2 })
const format = fc.constantFrom(...WEBHOOK_FORMATS)

const responseCheck = fc
  .tuple(
    format,
    fc.integer({ min: 200, max: 599 }),
    fc.option(text),
    fc.oneof(text, fc.oneof(json, fc.record({ errcode: json }), fc.record({ code: json })).map(JSON.stringify)),
  )
  .map(([name, status, retryAfter, body]) => () => {
    const failure = parseFailure(name, { status, retryAfter, body })
    assert.ok(failure || status < 300)
    assert.match(failure?.code ?? '', /^([a-z_]{0,40}|[-+\d.e]+)$/)
  })

const requestCheck = fc
  .tuple(format, fc.array(fc.tuple(text, fc.array(text)), { minLength: 1, maxLength: 30 }), fc.constantFrom('en', 'zh'))
  .map(([name, tasks, language]) => () => {
    const events = tasks.map(([task, lines]) => addLines({ type: 'failed', at: 0, name: task.slice(0, 100) }, lines))
    const target = { url: new URL('http://127.0.0.1/'), format: name }
    const { body } = createRequest(target, events, { language, now: 0, computeHmac: () => '' })
    if (name === 'slack') assert.doesNotMatch(body, /[<>]/)
    if (name === 'wecom') assert.ok(Buffer.byteLength(JSON.parse(body).text.content) <= 2048 && !body.includes('<@'))
  })

const typedValue = fc.oneof(json, fc.stringMatching(/^ ?[-+]?[\d０-９,_.e]{0,8}$/), fc.constantFrom('Yes', 'NTFY'))
const fields = fc.dictionary(
  fc.constantFrom('batchWindowMs', 'followRoots', 'url', 'format', 'includeOutput', '__proto__', 'constructor'),
  typedValue,
)
const configCheck = fc
  .tuple(
    fc.constantFrom(...[MonitorConfig, WebhookConfig].map(toInputSchema)),
    fc.oneof(json, fields, fc.record({ webhook: fields })),
  )
  .map(([schema, config]) => () => {
    const coerced = coerceValue(config, schema)
    assert.deepEqual(coerceValue(coerced, schema), coerced)
  })

const quoted = fc.array(
  fc.oneof(text, fc.record({ leftOut: fc.nat() }), fc.record({ repeats: fc.nat(), latest: text })),
)
const storedCheck = fc
  .tuple(
    text,
    quoted,
    fc.dictionary(fc.constantFrom('quoted', 'tasks', 'cause', 'remarks', 'wake'), json, { maxKeys: 1 }),
  )
  .map(([headline, lines, edits]) => () => {
    const notice = { session: 's', urgency: 'alert', wake: true, headline, quoted: lines, ...edits }
    const { value } = parseStored(JSON.stringify({ version: 1, at: 0, notice }), { version: 1, schema: StoredNotice })
    if (!value) return
    const options = { maxBytes: MIN_MESSAGE_BYTES, now: 0, droppedCount: 0 }
    const message = composeMessage([{ id: 'a', notice: value.notice, postedAt: 0 }], options)
    assert.ok(Buffer.byteLength(message.text) <= MIN_MESSAGE_BYTES)
  })

export default fc.property(fc.oneof(responseCheck, requestCheck, configCheck, storedCheck), (runCheck) => runCheck())
