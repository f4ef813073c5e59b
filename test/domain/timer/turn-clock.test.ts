import * as Effect from 'effect/Effect'
import * as Stream from 'effect/Stream'
import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { followTurns } from '../../../src/domain/timer/follow-turns.ts'
import { foldTurn, NO_TURN, readTurn, type TurnClock, type TurnEvent } from '../../../src/domain/timer/turn-clock.ts'

const at = fc.integer({ min: 0, max: 100_000 })
const turn = fc.integer({ min: 1, max: 3 })
const anyEvents = fc.array(
  fc.oneof(
    fc.record({ type: fc.constant('started' as const), turn, at }),
    fc.record({ type: fc.constant('ended' as const), turn, at }),
    fc.record({ type: fc.constant('reminded' as const), text: fc.string(), at }),
  ),
  { maxLength: 30 },
)

/** Searches the whole log for each answer. */
function computeReading(events: ReadonlyArray<TurnEvent>, now: number) {
  const startIndex = events.findLastIndex(({ type }) => type === 'started')
  const start = events[startIndex]
  if (start?.type !== 'started') return { turn: 0, running: false, elapsedMs: 0 }
  const end = events.slice(startIndex).find((event) => event.type === 'ended' && event.turn === start.turn)
  return { turn: start.turn, running: !end, elapsedMs: Math.max(0, (end?.at ?? now) - start.at) }
}

describe('the turn fold', () => {
  it('agrees with a search of the whole log, on any order of events and times', async () => {
    await fc.assert(
      fc.property(anyEvents, at, (events, now) => {
        const clock = events.reduce(foldTurn, NO_TURN)
        const reminders = events.filter((event) => event.type === 'reminded')
        expect(readTurn(clock, now)).toMatchObject(computeReading(events, now))
        expect(clock).toMatchObject({
          injectSeq: reminders.length,
          lastInjectionAt: reminders.at(-1)?.at ?? null,
          lastNoticeText: reminders.at(-1)?.text ?? null,
        })
      }),
      { numRuns: 500 },
    )
  })

  it('goes on from a state saved as JSON at any point', async () => {
    await fc.assert(
      fc.property(anyEvents, anyEvents, (before, after) => {
        const restored = JSON.parse(JSON.stringify(before.reduce(foldTurn, NO_TURN))) as TurnClock
        expect(after.reduce(foldTurn, restored)).toEqual([...before, ...after].reduce(foldTurn, NO_TURN))
      }),
    )
  })

  it('emits the clock of each running turn as a stream, separately for each session', async () => {
    await fc.assert(
      fc.property(anyEvents, anyEvents, at, (events, otherEvents, now) => {
        const input = [...otherEvents.map((event) => ['other', event]), ...events.map((event) => ['s1', event])]
        const states = Effect.runSync(Stream.runCollect(followTurns(Stream.fromIterable(input))))
        const readings = states
          .slice(otherEvents.length)
          .map((turns) => turns.get('s1') && readTurn(turns.get('s1'), now))
        const expected = events.map((_, index) => readTurn(events.slice(0, index + 1).reduce(foldTurn, NO_TURN), now))
        expect(readings).toEqual(expected.map((reading) => (reading.running ? reading : undefined)))
      }),
    )
  })

  it.each([
    [9999, 9, '9s'],
    [245_000, 245, '4m 05s'],
    [7_231_500, 7231, '2h 00m 31s'],
  ])('floors %i ms to %i seconds, shown as %s', (elapsedMs, elapsedSeconds, elapsedText) => {
    const clock = foldTurn(NO_TURN, { type: 'started', turn: 4, at: 1000 })
    expect(readTurn(clock, 1000 + elapsedMs)).toEqual({
      turn: 4,
      running: true,
      elapsedMs,
      elapsedSeconds,
      elapsedText,
    })
  })
})
