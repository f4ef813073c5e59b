import { describe, expect, it } from '@effect/vitest'
import * as Effect from 'effect/Effect'
import { createFloodLimiter, HISTORY_CHARS } from '../../../src/plugin/host/output-retention.ts'
import { createOutputBuffer } from '../../../src/services/output/output-buffer.ts'

const CHUNK = { text: 'x'.repeat(64 * 1024), channel: 'stdout' }

describe("a job's history", () => {
  it.effect('is shorter during a flood, and whole before and after it', () =>
    Effect.gen(function* () {
      const buffer = createOutputBuffer()
      const limitFlood = createFloodLimiter(buffer)
      function printAndMeasureHistory(megabyteCount, now) {
        for (let index = 0; index < 16 * megabyteCount; index++) {
          buffer.append(CHUNK)
          limitFlood(now)
        }
        const measure = ({ earlier }) => earlier.chunks.reduce((sum, { text }) => sum + text.length, 0)
        return Effect.scoped(Effect.map(buffer.source.open, measure))
      }
      expect(yield* printAndMeasureHistory(30, 0)).toBe(HISTORY_CHARS)
      expect(yield* printAndMeasureHistory(10, 1000)).toBe(256 * 1024)
      expect(yield* printAndMeasureHistory(3, 60_000)).toBe(HISTORY_CHARS)
    }),
  )
})
