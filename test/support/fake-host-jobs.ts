import * as Deferred from 'effect/Deferred'
import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import * as PubSub from 'effect/PubSub'
import * as Stream from 'effect/Stream'
import { subscribeScoped } from '../../src/services/platform/subscription.ts'
import { HostJobs } from '../../src/services/host/jobs.ts'
import { createOutputBuffer } from '../../src/services/output/output-buffer.ts'

export function createFakeHostJobs() {
  const events = Effect.runSync(PubSub.unbounded())
  const publish = (event) => PubSub.publishUnsafe(events, event)
  const jobs = []
  const own = []
  return {
    jobs,
    /** Jobs started through the service, each with `written`, `status`, `detail` and `cancel(cause)`. */
    own,
    /** Starts a shell job, which has `print(text, options)`, `end(ending, at)`, `promote()`, `readByModel(text)` and `remove()`. */
    run(fields = {}) {
      const buffer = createOutputBuffer()
      const modelReads = Effect.runSync(PubSub.unbounded())
      const job = { id: `bash-${jobs.length + 1}`, kind: 'bash', session: 's1', label: 'make', startedAt: 0 }
      Object.assign(job, { buffer, output: { ...buffer.source, modelReads: Stream.fromPubSub(modelReads) }, ...fields })
      job.print = (text, options = {}) => buffer.append({ text, channel: 'stdout', ...options })
      job.end = (ending, endedAt = 0) => {
        Object.assign(job, { ending, endedAt })
        buffer.end(ending)
        publish({ type: 'ended', job })
      }
      job.promote = () => {
        job.isForeground = false
        publish({ type: 'promoted', job })
      }
      job.readByModel = (text) => PubSub.publishUnsafe(modelReads, { offset: buffer.getLength(), text })
      job.remove = () => {
        jobs.splice(jobs.indexOf(job), 1)
        publish({ type: 'removed', job })
      }
      jobs.push(job)
      publish({ type: 'started', job })
      return job
    },
    layer: Layer.succeed(HostJobs, {
      all: Effect.sync(() => [...jobs]),
      subscribe: (handle) => subscribeScoped(events, handle),
      hasPrivateTemp: Effect.succeed(false),
      suppressCompletionNotice: () => Effect.void,
      reserveIds: () => Effect.void,
      kill: (id) =>
        Effect.sync(() => {
          own.find((job) => job.id === id)?.cancel('kill')
          jobs.find((job) => job.id === id)?.end({ outcome: 'cancelled' })
        }),
      start: (session, { kind, label, id }) =>
        Effect.sync(() => {
          const cancelled = Deferred.makeUnsafe()
          const job = { id: id ?? `${kind}-${own.length + 1}`, session, label, written: '', status: 'running' }
          job.cancel = (cause) => Deferred.doneUnsafe(cancelled, Effect.succeed(cause))
          const modelReads = Effect.runSync(PubSub.unbounded())
          job.readByModel = (text) => PubSub.publishUnsafe(modelReads, { offset: 0, text })
          own.push(job)
          return {
            id: job.id,
            modelReads: Stream.fromPubSub(modelReads),
            write: (text) => Effect.sync(() => void (job.written += text)),
            finish: (status, detail) =>
              Effect.sync(() => job.status === 'running' && Object.assign(job, { status, detail })),
            cancelled: Deferred.await(cancelled),
          }
        }),
    }),
  }
}
