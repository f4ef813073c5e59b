import * as Effect from 'effect/Effect'
import * as Stream from 'effect/Stream'
import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { describeEnding } from '../../../src/domain/shared/ending.ts'
import {
  createTranscript,
  getLineCount,
  getTranscriptLines,
  writeOutput,
} from '../../../src/domain/output/transcript.ts'
import { groupEvents, parseEvents } from '../../../src/domain/tmon/events.ts'
import { addCheckpoint, createCheckpointIndex, replayLines } from '../../../src/domain/tmon/checkpoints.ts'
import { scanStarted } from '../../../src/domain/tmon/started-line.ts'
import { TMON_SCREEN, type TmonTask, toEnding } from '../../../src/domain/tmon/task.ts'
import { readRecording } from '../../support/tmon.ts'

const getRecordedEnding = (name: string) =>
  toEnding(readRecording<{ task: { body: { task: TmonTask } } }>(name).task.body.task)

describe("a tmon task's ending", () => {
  it('has the exit code of a success or a failure', () => {
    expect(getRecordedEnding('task-success')).toEqual({ outcome: 'succeeded', exitCode: 0 })
    expect(getRecordedEnding('task-failed')).toEqual({ outcome: 'failed', exitCode: 3 })
  })

  it.each(['task-killed', 'task-segfault'])('drops the exit code 0 that tmon records for %s', (name) => {
    expect(getRecordedEnding(name)).toEqual({
      outcome: 'cancelled',
      reason: 'tmonKilled',
      detail: expect.stringContaining('signal'),
    })
  })

  it('is unknown for an error without an exit code', () => {
    expect(describeEnding(getRecordedEnding('task-wrapper-terminated')!)).toMatch(/unknown outcome \(tmon lost contact/)
  })
})

describe('stored events', () => {
  it('are marked as damaged when output may be lost, and skipped when of a new kind', () => {
    const lines = ['{"type":"output","ts":1,"da', '{"type":"output","ts":1}', '{"type":"resize","ts":1}', 'null', '']
    expect(parseEvents(lines.join('\r\n')).map(({ type }) => type)).toEqual(['damaged', 'damaged', 'damaged'])
  })

  it('are grouped with all of their output, whatever their fields hold', () => {
    const anyEvent = fc.record({
      type: fc.constantFrom('output', 'progress', 'stage', 'status'),
      ts: fc.oneof(fc.nat(), fc.jsonValue()),
      data: fc.oneof(fc.string({ unit: 'binary' }), fc.jsonValue()),
      pct: fc.jsonValue(),
      name: fc.jsonValue(),
    })
    return fc.assert(
      fc.property(fc.array(anyEvent), (stored) => {
        const events = parseEvents(stored.map((event) => JSON.stringify(event)).join('\n'))
        const texts = groupEvents(events, 1e9, (ts) => ts).flatMap(({ chunks }) => chunks.map(({ text }) => text))
        expect(texts.join('')).toBe(events.map((event) => (event.type === 'output' ? event.data : '')).join(''))
      }),
    )
  })

  it('of a whole day make a few hundred groups, and the newest keep their times', () => {
    const events = Array.from({ length: 86_400 }, (_, second) => ({ type: 'output', ts: second * 1000, data: 'x' }))
    const groups = groupEvents(events, 86_400_000, (ts) => ts)
    expect(groups.length).toBeLessThan(400)
    expect(groups.slice(-2).map(({ at }) => at)).toEqual([86_398_000, 86_399_000])
  })
})

describe('a log', () => {
  const piece = fc.oneof(
    { weight: 30, arbitrary: fc.nat().map((n) => `a${n}\r\nb${n}\r\nc${n}\r\n`.repeat(3)) },
    { weight: 10, arbitrary: fc.constantFrom('x'.repeat(150), '\r50%', '\x1b[2A', '\x1b[', '32m', '完成') },
    { weight: 1, arbitrary: fc.constantFrom('\x1b[H\x1b[2J\x1b[3J', '\x1b[?1049h', '\x1b[?1049l') },
  )

  it('renders the same lines again from any checkpoint, also across a clear', () =>
    fc.assert(
      fc.property(fc.array(piece, { minLength: 30, maxLength: 150 }), fc.nat(), fc.nat(), (pieces, a, b) => {
        const BYTES_PER_EVENT = 30_000
        const chunks = pieces.map((text) => ({ text, channel: 'stdout' as const }))
        const transcript = createTranscript(0, TMON_SCREEN)
        const index = createCheckpointIndex(transcript)
        for (const [position, chunk] of chunks.entries()) {
          writeOutput(transcript, chunk, 0)
          addCheckpoint(index, transcript, (position + 1) * BYTES_PER_EVENT)
        }
        const total = getLineCount(transcript)
        const [from = 0, to = 0] = [a % (total + 1), b % (total + 1)].sort((x, y) => x - y)
        const readChunks = (offset: number) => Stream.fromArray(chunks.slice(offset / BYTES_PER_EVENT))
        const replayed = Effect.runSync(replayLines(index, transcript, readChunks, { from, to }))
        expect(replayed).toEqual(getTranscriptLines(transcript, from, to).lines)
      }),
    ))

  it('keeps at most 128 checkpoints, the start among them, however long the file is', () => {
    const transcript = createTranscript(0, TMON_SCREEN)
    const index = createCheckpointIndex(transcript)
    for (let offset = 0; offset < 2e9; offset += 100_000) addCheckpoint(index, transcript, offset)
    expect(index.checkpoints.length).toBeLessThanOrEqual(128)
    expect(index.checkpoints[0]?.offset).toBe(0)
  })
})

describe('started lines', () => {
  it('are each found once, however the output is cut', () =>
    fc.assert(
      fc.property(fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 }), (sizes) => {
        let text = 'tmon: task 0a1b2c3d started: make\r\nok\ntmon: task 0a1b2c3d 失败\ntmon: task 99999999 started: x\n'
        const found: Array<string> = []
        for (let carry = '', n = 0; text !== ''; n++) {
          const size = sizes[n % sizes.length]
          const step = scanStarted(carry, text.slice(0, size))
          found.push(...step.ids)
          carry = step.carry
          text = text.slice(size)
        }
        expect(found).toEqual(['0a1b2c3d', '99999999'])
      }),
    ))
})
