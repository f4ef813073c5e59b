// The watch state machine without its services: providers, polls and ledgers as plain values.
import * as Effect from 'effect/Effect'
import { groupJobsByProvider } from '../../src/domain/watch/apply-poll.ts'
import { EMPTY_LEDGER, getProviderState } from '../../src/domain/watch/ledger.ts'
import { pollProvider } from '../../src/domain/watch/poll-provider.ts'
import { readProviders } from '../../src/domain/watch/provider.ts'
import { reportJobs } from '../../src/domain/watch/report.ts'
import { toTaskRecord } from '../../src/domain/watch/views.ts'
import { resolveSettings } from '../../src/domain/watch/settings.ts'
import { runWatchEvent } from '../../src/domain/watch/state-machine.ts'

export function createProvider(config) {
  const { providers, faults } = readProviders([{ id: 'p', ...config }])
  if (faults.length > 0) throw new Error(faults[0].cause)
  return providers[0]
}

const toResult = (answer) => ({
  stdout: '',
  stderr: '',
  exitCode: 0,
  ...(typeof answer === 'string' ? { stdout: answer } : answer),
})

/** One poll. `results` answer its commands in order, each as a result or as stdout. */
export function runPoll(provider, results, ids = [], banner = []) {
  const pending = [results].flat()
  return Effect.runSync(
    pollProvider(provider, ids, { banner, hasHistory: true }, () => Effect.succeed(toResult(pending.shift()))),
  )
}

export function applyEvent(ledger, event, now = 0) {
  const context = { now, idPrefix: `${now}`, settings: resolveSettings({}), listArchivedJobs: () => [] }
  return Effect.runSync(runWatchEvent(event, context, (change) => Effect.sync(() => change(ledger)))).ledger
}

export function createLedger(provider, ids) {
  const requests = ids.map((jobId) => ({ jobId, providers: [provider] }))
  const registration = { sessionId: 's1', batch: 'b', host: 1, wake: true }
  return applyEvent(EMPTY_LEDGER, { type: 'registered', requests, registration })
}

export function applyTestPoll(ledger, provider, results, at = 1000) {
  const polledJobs = groupJobsByProvider(ledger).get(provider.id) ?? new Map()
  const ids = [...polledJobs.values()].map(({ jobId }) => jobId)
  const result = runPoll(provider, results, ids, getProviderState(ledger, provider.id).banner)
  const poll = { provider, polledJobs, result, at, durationMs: 0 }
  return applyEvent(applyEvent(ledger, { type: 'polled', poll }, at), { type: 'settled', polls: [poll] }, at)
}

/** The lines that `job_watch` gives for `jobs`. */
export const describeJobs = (jobs) => reportJobs(new Map(jobs.map((job) => [job, toTaskRecord(job)])), [], 0, String)
