import * as Clock from 'effect/Clock'
import * as Effect from 'effect/Effect'
import * as Stream from 'effect/Stream'
import { describeProbeResult, parseMonitorUrl, type ProbeResult } from '../../domain/monitor/url.ts'
import type { OutputRead } from '../../domain/shared/chunk.ts'
import { ValidationError } from '../../domain/shared/errors.ts'
import type { MonitorRecord } from './monitor-records.ts'
import type { MonitorTarget } from './monitor-target.ts'
import { BLOCKED_PORT, UrlProbe } from './url-probe.ts'

/** A server that is down is usually awaited, and one that is up logs every probe. */
const PROBE_INTERVAL_MS = { down: 1000, up: 5000 }

/** Each change between up and down is one line, so a flapping server gets the back-off of any repeated line. */
export const openUrlTarget = Effect.fnUntraced(function* (
  written: string,
  { spec, urlState }: MonitorRecord,
  allowedHosts: ReadonlyArray<string>,
) {
  const url = yield* Effect.fromResult(parseMonitorUrl(written, allowedHosts))
  const probe = (yield* UrlProbe)(url)
  // A stored monitor continues from the state that it last reported.
  let current: ProbeResult = urlState ? { state: urlState } : yield* probe
  let since = yield* Clock.currentTimeMillis
  let changeCount = 0
  if (current.errorCode === BLOCKED_PORT) {
    return yield* new ValidationError(`HTTP clients block port ${url.port}. Use tcp://${url.host} instead.`)
  }
  const toRead = (): OutputRead => ({
    chunks: [{ text: `${describeProbeResult(current)}\n`, channel: 'stdout' }],
    offset: changeCount,
  })

  const awaitChange = Effect.gen(function* () {
    const previous = current.state
    while (current.state === previous) {
      yield* Effect.sleep(PROBE_INTERVAL_MS[previous])
      const result = yield* probe
      // One failed request is no outage.
      current = previous === 'up' && result.state === 'down' ? yield* probe : result
    }
    since = yield* Clock.currentTimeMillis
    changeCount++
    return toRead()
  })

  return {
    kind: 'url',
    name: url.href,
    identity: url.href,
    output: { earlier: toRead(), reads: Stream.fromEffectRepeat(awaitChange) },
    pattern: spec.once ? '^up' : undefined,
    getFacts: Effect.succeed({}),
    measureFacts: Effect.succeed({}),
    isFinite: Effect.succeed(false),
    getUrlFacts: () => ({ state: current.state, status: current.status, since }),
    adaptReport(report) {
      const state = `it is ${describeProbeResult(current)}`
      if (report.cause !== 'match') return { ...report, summary: `${report.summary}; ${state}`, quoted: undefined }
      const ending = report.urgency === 'ending' ? ', and the monitor has ended' : ''
      const hasFlapped = report.quoted?.length !== 1
      return {
        ...report,
        cause: current.state,
        summary: state + ending,
        quoted: hasFlapped ? report.quoted : undefined,
      }
    },
  } satisfies MonitorTarget
})
