import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { INITIAL_CONTENT_STATE, getUsualGapMs, observeContent } from '../../../src/domain/supervisor/content.ts'

/** Observes each screen one second after the previous one. */
const observeScreens = (screens) =>
  screens.reduce(
    (state, lines, index) => observeContent(state, lines.slice(-24), lines.length, index * 1000),
    INITIAL_CONTENT_STATE,
  )
const redrawLine = (frames) => observeScreens(frames.map((frame) => ['Starting', frame]))
const appendLines = (lines) => observeScreens(lines.map((_, index) => lines.slice(0, index + 1)))

describe('new content', () => {
  it.each([
    ['a Braille spinner', ['⠋ Loading', '⠙ Loading', '⠹ Loading']],
    ['an ASCII spinner', ['Loading |', 'Loading /', 'Loading -', 'Loading \\']],
    ['a clock', ['Building (58s)', 'Building (59s)', 'Building (1m 0s)']],
    ['a Chinese clock', ['已用时 58秒', '已用时 59秒', '已用时 1分0秒']],
    ['a stalled tqdm bar', ['37%|### | 37/100 [00:10<00:17, 3.70it/s]', '37%|### | 37/100 [00:11<00:18, 3.36it/s]']],
    ["curl's meter", ['0 0 0 0 0 0 0 0 --:--:-- 0:00:01 --:--:-- 0', '0 0 0 0 0 0 0 0 --:--:-- 0:00:02 --:--:-- 0']],
  ])('is not %s', (_, frames) => expect(redrawLine(frames).lastContentAt).toBe(0))

  it('is not any animation after its first cycle', () =>
    fc.assert(
      fc.property(fc.array(fc.string(), { minLength: 1, maxLength: 30 }), (frames) => {
        expect(redrawLine([...frames, ...frames, ...frames]).lastContentAt).toBeLessThan(frames.length * 1000)
      }),
    ))

  it.each([
    ['a percentage', ['37%', '38%', '39%']],
    ['a counter beside a clock', ['1/9 [00:01]', '2/9 [00:02]', '3/9 [00:03]']],
    ['the dots of a test runner', ['.', '..', '...']],
    ['a size', ['120M', '121M', '122M']],
    ['the time to the next run', ['Next run: 04:59', 'Next run: 04:58', 'Next run: 04:57']],
    ['a countdown', ['retry in 30s', 'retry in 29s', 'retry in 28s']],
  ])('is %s', (_, frames) => expect(redrawLine(frames).lastContentAt).toBe(2000))

  it.each([
    [['Still creating... [10s elapsed]', 'Still creating... [20s elapsed]'], 0],
    [['12:00:01', '12:00:02'], 0],
    [['Thu Jan  7 18:08:59 UTC 2027', 'Thu Jan  7 18:09:00 UTC 2027'], 0],
    [['tick', 'tick'], 1000],
    [['12:00:01 heartbeat', '12:00:02 heartbeat'], 1000],
    [['request took 35ms', 'request took 31ms'], 1000],
    [['1', '2'], 1000],
  ])('in the appended lines %j was last seen at %i', (lines, expected) =>
    expect(appendLines(lines).lastContentAt).toBe(expected),
  )

  it('has a usual gap that counts a regular pause, and not a single slow start', () => {
    const getGap = (times) =>
      getUsualGapMs(
        times.reduce(
          (state, at, index) => observeContent(state, [`line ${index}`], index + 1, at),
          INITIAL_CONTENT_STATE,
        ),
      )
    expect(getGap([0, 1000])).toBeUndefined()
    expect(getGap([0, 60_000, 61_000, 62_000])).toBe(1000)
    expect(getGap([0, 1000, 61_000, 62_000, 122_000])).toBe(60_000)
  })
})
