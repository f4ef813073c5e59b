import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { parseClock, parseSetTime } from '../../../src/domain/timer/arguments.ts'
import { formatSpan, parseSpan } from '../../../src/domain/timer/span.ts'
import { describeArgumentError } from '../../../src/domain/timer/messages.ts'

const fullWidth = (text: string): string =>
  text.replaceAll(/[!-~]/g, (letter) => String.fromCharCode(letter.charCodeAt(0) + 0xfee0)).replaceAll(' ', '\u3000')

describe('durations', () => {
  it('print and parse back, in any letter case and width', async () => {
    await fc.assert(
      fc.property(fc.nat(1_000_000), (seconds) => {
        const text = formatSpan(seconds)
        for (const typed of [text, text.toUpperCase(), fullWidth(text), ` ${text}\r\n`]) {
          expect(parseSpan(typed)).toBe(seconds)
        }
      }),
    )
  })

  it('print with no zero parts', () => {
    expect([0, 120, 3605, 59.6].map(formatSpan)).toEqual(['0s', '2m', '1h5s', '1m'])
  })

  it.each([
    ['90', 90],
    ['1.5m', 90],
    ['0.4', 0],
    ['1h20m', 4800],
    ['1m 30s', 90],
    ['20 min', 1200],
    ['1小时30分钟', 5400],
  ])('read %j as %i seconds', (typed, seconds) => {
    expect(parseSpan(typed)).toBe(seconds)
  })

  it.each(['', '.5', '5.', '1s1m', '1m1m', '1m30', '500ms', '1d', '1e3', '0x10', '1,5m', 'm', '1 2'])(
    'refuse %j',
    (typed) => {
      expect(parseSpan(typed)).toBeUndefined()
    },
  )
})

describe('the arguments of /set-time', () => {
  it.each([' 30s 2m 1m', '30 120 60', '30S\t2M  1M', fullWidth('30s 2m 1m'), '30 s 2 m 1 m', '30秒 2分钟 1分'])(
    'read %j as the three parts of a plan',
    (typed) => {
      expect(parseSetTime(typed)).toMatchObject({ plan: { every: 30, budget: 120, overdueEvery: 60 } })
    },
  )

  it.each(['0', '0s', '-1', '-5m', '－１', '\u22121', 'OFF'])('take a t3 of %j as off', (t3) => {
    expect(parseSetTime(`30s 2m ${t3}`)).toMatchObject({ plan: { overdueEvery: 0 } })
  })

  it('choose intervals for a budget alone', () => {
    expect(parseSetTime('20m')).toEqual({
      type: 'set',
      plan: { every: 300, budget: 1200, overdueEvery: 120 },
      intervalsChosen: true,
    })
  })

  it('report when blank and cancel on off', () => {
    expect([' \u3000', 'Off', '关闭'].map((typed) => parseSetTime(typed).type)).toEqual(['report', 'cancel', 'cancel'])
  })

  it.each([
    ['soon 2m 1m', /^The reminder interval .*not "soon"/],
    ['0 2m 1m', /^The reminder interval .*from 1s to 24h/],
    ['30s -2m 1m', /^The budget .*from 1s to 24h, not "-2m"/],
    ['25h', /^The budget .*from 1s to 24h/],
    ['30s 2m 86401', /^The overdue interval .*from 1s to 24h/],
    ['30s 2m -x', /^The overdue interval .*not "-x"/],
    ['1h 30m', /not 2\..*Write a duration as one word/s],
    ['9'.repeat(1_000_000), /longer than 200 characters/],
  ])('name the error in case %#, and show an example', (typed, expected) => {
    const request = parseSetTime(typed)
    if (request.type !== 'error') return expect.unreachable()
    expect(describeArgumentError(request, 'setTime', 'en')).toMatch(expected)
    expect(describeArgumentError(request, 'setTime', 'zh')).toContain('/set-time 5m 20m 2m')
  })
})

describe('the argument of /clock', () => {
  it.each([
    ['45', 45],
    ['1.5 M', 90],
    ['1m30s', 90],
    ['1h', 3600],
    [fullWidth('30 s'), 30],
    ['off', null],
    ['关闭', null],
    ['0.4s', null],
  ])('reads %j as %j', (typed, intervalSeconds) => {
    expect(parseClock(typed)).toEqual({ type: 'set', intervalSeconds })
  })

  it.each(['3601', '-5', 'often'])('refuses %j', (typed) => {
    expect(parseClock(typed)).toMatchObject({ type: 'error', argument: 'interval', input: typed })
  })
})
