import type { Readable } from 'node:stream'
import { StringDecoder } from 'node:string_decoder'
import * as Effect from 'effect/Effect'
import type { Channel } from '../../domain/shared/chunk.ts'
import type { OutputBuffer } from '../../services/output/output-buffer.ts'

const POLL_MS = 50
const MAX_PAUSE_MS = 500

/** What DSH keeps of one stream of a process. `push` is private to it, and may be gone in a patch release. */
export interface Collector {
  push?: (bytes: Uint8Array) => void
  readFrom(offset: number): { text: string; nextOffset: number; lossy: boolean }
}

/** Copies a stream into `buffer`, leaving the host's own copy as it is. The returned function reads once more and stops. */
export function tapStream(
  collector: Collector,
  channel: Channel,
  buffer: OutputBuffer,
  pipe?: Readable | null,
): () => void {
  const { push } = collector
  if (!push) return pollCollector(collector, channel, buffer)
  const decoder = new StringDecoder()
  let isAtStart = true
  collector.push = (bytes) => {
    push.call(collector, bytes)
    const text = decoder.write(bytes)
    buffer.append({ text: isAtStart ? text.replace(/^\ufeff/, '') : text, channel })
    isAtStart &&= text === ''
    if (pipe) applyBackpressure(pipe, buffer)
  }
  return () => {
    collector.push = push
    buffer.append({ text: decoder.end(), channel })
  }
}

function pollCollector(collector: Collector, channel: Channel, buffer: OutputBuffer): () => void {
  let offset = 0
  const read = () => {
    const { text, nextOffset, lossy } = collector.readFrom(offset)
    offset = nextOffset
    buffer.append({ text, channel, gapBefore: lossy })
  }
  const timer = setInterval(read, POLL_MS)
  return () => {
    clearInterval(timer)
    read()
  }
}

/**
 * A burst can arrive faster than it is matched. Pausing the pipe briefly, as a slow terminal would, loses no line and
 * never blocks the event loop. While a reader is stalled, the job runs unpaused and that reader loses output instead.
 */
function applyBackpressure(pipe: Readable, buffer: OutputBuffer): void {
  if (pipe.isPaused() || !buffer.isFull()) return
  pipe.pause()
  Effect.runFork(buffer.awaitCapacity(MAX_PAUSE_MS)).addObserver(() => pipe.resume())
}
