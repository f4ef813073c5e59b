import { once } from 'node:events'
import { PassThrough } from 'node:stream'
import { expect, it } from '@effect/vitest'
import * as Effect from 'effect/Effect'
import * as Stream from 'effect/Stream'
import * as fc from 'fast-check'
import { onTestFinished, vi } from 'vitest'
import { StorageError } from '../../../src/domain/shared/errors.ts'
import { tapStream } from '../../../src/plugin/host/stream-tap.ts'
import { createMergedSource } from '../../../src/services/output/combine-sources.ts'
import { createOutputBuffer } from '../../../src/services/output/output-buffer.ts'
import { advanceClock, waitForIdle } from '../../support/wait-for-idle.ts'

const getText = ({ chunks }) => chunks.map(({ text }) => text).join('')
const open = Effect.fnUntraced(function* ({ source }) {
  const { earlier, reads } = yield* source.open
  return { earlier, take: Effect.map(yield* Stream.toPull(reads), ([read]) => read) }
})

it.effect('gives each reader everything, and the ending last', () =>
  Effect.gen(function* () {
    const buffer = createOutputBuffer()
    buffer.append({ text: 'a', channel: 'stdout' })
    const subscriptions = [yield* buffer.source.open, yield* buffer.source.open]
    buffer.append({ text: 'b', channel: 'stderr' })
    buffer.end({ outcome: 'failed' })
    for (const { earlier, reads } of subscriptions) {
      expect([getText(earlier), earlier.ending]).toEqual(['a', undefined])
      expect(yield* Stream.runCollect(reads)).toMatchObject([
        { chunks: [{ text: 'b', channel: 'stderr' }], ending: { outcome: 'failed' } },
      ])
    }
  }),
)

it('delivers the same text and history through append as through publish, in bursts and pauses', () => {
  const step = fc.record({ length: fc.constantFrom(1, 4096, 40_000, 70_000), isFollowedByPause: fc.boolean() })
  const runSteps = Effect.fnUntraced(function* (steps, write) {
    const buffer = createOutputBuffer(Effect.void)
    const { reads, catchUp } = yield* buffer.source.open
    let [expected, received] = ['', '']
    yield* Effect.forkChild(Stream.runForEach(reads, (read) => Effect.sync(() => void (received += getText(read)))))
    for (const [index, { length, isFollowedByPause }] of steps.entries()) {
      const text = String(index % 10).repeat(length)
      expected += text
      write(buffer, { text, channel: 'stdout' })
      yield* isFollowedByPause ? catchUp : Effect.yieldNow
      if (isFollowedByPause) expect(received.length).toBe(expected.length)
    }
    yield* waitForIdle
    expect(received === expected).toBe(true)
    const { earlier } = yield* buffer.source.open
    expect([expected.endsWith(getText(earlier)), earlier.offset]).toEqual([true, expected.length])
    return earlier
  }, Effect.scoped)
  return fc.assert(
    fc.asyncProperty(fc.array(step, { maxLength: 40, size: 'max' }), async (steps) => {
      const appended = await Effect.runPromise(runSteps(steps, (buffer, chunk) => buffer.append(chunk)))
      const published = await Effect.runPromise(runSteps(steps, (buffer, chunk) => buffer.publish({ chunks: [chunk] })))
      expect(appended).toEqual(published)
    }),
    { numRuns: 20 },
  )
})

it.effect('marks a gap for a reader that lags too far, and for a late one', () =>
  Effect.gen(function* () {
    const buffer = createOutputBuffer()
    const slow = yield* open(buffer)
    for (let index = 0; index < 200; index++) buffer.append({ text: 'x'.repeat(65_536), channel: 'stdout' })
    expect((yield* slow.take).chunks).toMatchObject([{ gapBefore: true }])
    const { earlier } = yield* buffer.source.open
    expect(earlier.chunks[0].gapBefore).toBe(true)
    expect(getText(earlier).length).toBeLessThanOrEqual(320 * 1024)
  }),
)

it.effect('taps a stream split at every byte, and polls a collector that has no push', () =>
  Effect.gen(function* () {
    const [pushed, polled] = [createOutputBuffer(), createOutputBuffer()]
    const hostCopy = []
    const collector = { push: (bytes) => hostCopy.push(...bytes) }
    tapStream(collector, 'stdout', pushed)
    for (const byte of Buffer.from('\ufeff错误 ERROR')) collector.push(Uint8Array.of(byte))
    expect([getText((yield* pushed.source.open).earlier), Buffer.from(hostCopy).toString()]).toEqual([
      '错误 ERROR',
      '\ufeff错误 ERROR',
    ])
    tapStream({ readFrom: () => ({ text: 'end', nextOffset: 99, lossy: true }) }, 'stdout', polled)()
    expect((yield* polled.source.open).earlier.chunks).toMatchObject([{ text: 'end', gapBefore: true }])
  }),
)

it.effect('pauses a flood for its readers, not for a stalled one, and again once that one moves', () =>
  Effect.gen(function* () {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
    onTestFinished(() => void vi.useRealTimers())
    const [buffer, collector, pipe] = [createOutputBuffer(), { push() {} }, new PassThrough()]
    const reader = yield* open(buffer)
    tapStream(collector, 'stdout', buffer, pipe)
    const isPausedByBurst = () => {
      collector.push(Buffer.alloc(600_000, 'x'))
      return pipe.isPaused()
    }
    expect(isPausedByBurst()).toBe(true)
    vi.advanceTimersByTime(501)
    expect(isPausedByBurst()).toBe(false)
    yield* reader.take
    expect(isPausedByBurst()).toBe(true)
    yield* Effect.andThen(reader.take, reader.take)
    if (pipe.isPaused()) yield* Effect.promise(() => once(pipe, 'resume'))
    expect(pipe.isPaused()).toBe(false)
  }),
)

it.effect('keeps a producer waiting for a reader that is slow and not stalled', () =>
  Effect.gen(function* () {
    const buffer = createOutputBuffer()
    const reader = yield* open(buffer)
    for (let index = 0; index < 32; index++) buffer.append({ text: 'x'.repeat(65_536), channel: 'stdout' })
    const producer = yield* Effect.forkChild(buffer.awaitCapacity(500))
    yield* Effect.all([reader.take, reader.take, advanceClock(500)])
    expect([producer.pollUnsafe(), buffer.isFull()]).toEqual([undefined, true])
    yield* advanceClock(500)
    expect([producer.pollUnsafe()?._tag, buffer.isFull()]).toEqual(['Success', false])
  }),
)

it.effect('delivers an ending that is published by the waiter of a catch-up', () =>
  Effect.gen(function* () {
    const buffer = createOutputBuffer(Effect.void)
    const { reads, catchUp } = yield* buffer.source.open
    buffer.append({ text: 'a', channel: 'stdout' })
    const end = Effect.map(catchUp, () => buffer.end({ outcome: 'failed' }))
    const [, all] = yield* Effect.all([end, Stream.runCollect(reads)], { concurrency: 2 })
    expect(all.at(-1).ending).toEqual({ outcome: 'failed' })
  }),
)

it.effect('merges sources under their member names, and outlives one that fails', () =>
  Effect.gen(function* () {
    const [first, second, merged] = [
      createOutputBuffer(Effect.void),
      createOutputBuffer(Effect.void),
      createMergedSource(),
    ]
    first.append({ text: 'a', channel: 'stdout' })
    yield* merged.add({ source: first.source, member: '1' })
    yield* merged.add({ source: second.source, member: '2', channel: 'stderr' })
    const { earlier, reads } = yield* merged.source.open
    first.fail(new StorageError('the disk failed'))
    second.append({ text: 'b', channel: 'stdout' })
    const [all] = yield* Effect.all([Stream.runCollect(reads), merged.end({ outcome: 'failed' })], { concurrency: 2 })
    expect([earlier, ...all].flatMap(({ chunks }) => chunks)).toEqual([
      { text: 'a', channel: 'stdout', member: '1' },
      { text: 'b', channel: 'stderr', member: '2' },
    ])
    expect(all.flatMap(({ readError }) => readError ?? [])).toEqual(['1: the disk failed'])
  }),
)

it.live('gives the event loop back between the reads of two readers', () =>
  Effect.gen(function* () {
    const buffer = createOutputBuffer()
    const readers = yield* Effect.all([open(buffer), open(buffer)])
    const events = []
    const readOnce = ({ take }) =>
      Effect.map(take, () => {
        events.push('read')
        setImmediate(() => events.push('host'))
      })
    buffer.append({ text: 'a\n', channel: 'stdout' })
    yield* Effect.all(readers.map(readOnce), { concurrency: 2 })
    expect(events).toEqual(['read', 'host', 'read'])
  }),
)
