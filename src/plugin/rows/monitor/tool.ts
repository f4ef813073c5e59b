import * as Clock from 'effect/Clock'
import * as Effect from 'effect/Effect'
import * as Schema from 'effect/Schema'
import type { MonitorSpec } from '../../../domain/monitor/monitor.ts'
import { MAX_PATTERN_CHARS } from '../../../domain/monitor/pattern.ts'
import { describeStart } from '../../../domain/monitor/start-message.ts'
import { ValidationError } from '../../../domain/shared/errors.ts'
import { defineParameter } from '../../../domain/shared/parameter.ts'
import { Sessions } from '../../../services/host/sessions.ts'
import { Monitors, type TargetRequest } from '../../../services/monitor/monitors.ts'
import { NotificationQueue } from '../../../services/notice/notification-queue.ts'
import type { Tool } from '../../cordis/tool.ts'

const MAX_TEXT_CHARS = 4096
const MAX_CONTEXT_LINES = 100
const OUTPUT_PARAMETERS = ['pattern', 'progress', 'context', 'silence_ms'] as const

const Text = Schema.String.check(Schema.isMaxLength(MAX_TEXT_CHARS))
const PatternText = Schema.String.check(Schema.isMaxLength(MAX_PATTERN_CHARS))
const Milliseconds = Schema.Int.check(Schema.isGreaterThanOrEqualTo(1))

const Parameters = Schema.Struct({
  job_id: defineParameter(Text, 'A background, tmon or watched job.'),
  path: defineParameter(Text, 'Or a log file or glob, even a future one.'),
  url: defineParameter(Text, 'Or a loopback http(s):// or tcp:// URL: reports up/down.'),
  description: Text.annotate({ description: 'A short name. Reuse it to replace a monitor.' }),
  pattern: defineParameter(
    PatternText,
    'JS regex per line, ignoring case by default. Omit for every line, or none with silence_ms.',
  ),
  case_sensitive: Schema.optionalKey(Schema.Boolean),
  context: defineParameter(
    Schema.Int.check(Schema.isBetween({ minimum: 0, maximum: MAX_CONTEXT_LINES })),
    'Lines around a match. Default: its whole trace.',
  ),
  progress: defineParameter(PatternText, 'Regex with named groups current and total.'),
  once: defineParameter(Schema.Boolean, 'End at the first match or up.'),
  wake: defineParameter(Schema.Boolean, 'false: hold for your next turn.'),
  silence_ms: defineParameter(Milliseconds, 'Report a silence this long.'),
  timeout_ms: Schema.optionalKey(Milliseconds),
  encoding: defineParameter(Text, 'Of path, such as gbk.'),
})
type Parameters = typeof Parameters.Type

const Result = Schema.Struct({
  jobId: Schema.optionalKey(Schema.String),
  targetJobId: Schema.optionalKey(Schema.String),
  path: Schema.optionalKey(Schema.String),
  url: Schema.optionalKey(Schema.String),
  earlierMatches: Schema.Finite,
  message: Schema.String,
})

const trimToUndefined = (text: string | undefined) => text?.trim() || undefined

const parseTarget = Effect.fnUntraced(function* (args: Parameters): Effect.fn.Return<TargetRequest, ValidationError> {
  const [taskId, path, url, encoding] = [args.job_id, args.path, args.url, args.encoding].map(trimToUndefined)
  if (taskId && path) return yield* new ValidationError('Give job_id or path, not both.')
  if (url && (taskId || path)) return yield* new ValidationError('Give url without job_id or path.')
  if (encoding) {
    // A job's output is UTF-8, so saying so is no mistake.
    if (!path && !/^utf-?8$/i.test(encoding)) return yield* new ValidationError('encoding applies only to path.')
    yield* Effect.try({
      try: () => new TextDecoder(encoding),
      catch: () =>
        new ValidationError(`encoding ${JSON.stringify(encoding)} is not known. Examples: utf-8, gbk, big5, utf-16le.`),
    })
  }
  if (taskId) return { taskId }
  if (path) return { path, encoding }
  if (!url)
    return yield* new ValidationError(
      'job_id must not be blank. For a log file give path instead, and for a server url.',
    )
  const inapplicable = OUTPUT_PARAMETERS.find((name) => args[name] !== undefined && args[name] !== '')
  if (inapplicable)
    return yield* new ValidationError(`${inapplicable} does not apply to url, whose body is never read.`)
  return { url }
})

export const jobMonitor: Tool<Parameters, typeof Result.Type, Monitors | NotificationQueue | Sessions> = {
  name: 'job_monitor',
  description:
    'Get woken when a job or log prints a matching line, goes silent or ends. Returns earlier matches. End it with job_kill.',
  parameters: Parameters,
  result: Result,
  render: ({ message }) => message,
  getCallTitle: ({ description }) => `Monitor: ${description}`,
  run: Effect.fn('job_monitor')(function* (args, session) {
    const description = trimToUndefined(args.description)
    if (!session) return yield* new ValidationError('job_monitor needs a calling agent to notify.')
    if (!description) return yield* new ValidationError('description must not be blank.')
    if (args.pattern === '')
      return yield* new ValidationError('pattern must not be empty. Omit it to match every line.')
    const target = yield* parseTarget(args)
    const spec: MonitorSpec = {
      description,
      pattern: args.pattern,
      progress: args.progress || undefined,
      context: args.context,
      caseSensitive: args.case_sensitive ?? false,
      wake: args.wake ?? true,
      once: args.once ?? false,
      silenceMs: args.silence_ms,
      timeoutMs: args.timeout_ms,
      startedAt: yield* Clock.currentTimeMillis,
    }
    const isSubagent = (yield* (yield* Sessions).getParent(session)) !== undefined
    const headlessLimitMs = yield* (yield* NotificationQueue).getHeadlessLimitMs
    const started = yield* (yield* Monitors).start(session, target, spec)
    return {
      jobId: started.id,
      targetJobId: trimToUndefined(args.job_id),
      path: trimToUndefined(args.path),
      url: trimToUndefined(args.url),
      earlierMatches: started.targetKind === 'url' ? 0 : (started.earlierBatch?.matchCount ?? 0),
      message: describeStart(started, spec, { isSubagent, headlessLimitMs }),
    }
  }),
}
