import assert from 'node:assert/strict'
import * as fc from 'fast-check'
import { parseClock, parseSetTime } from '../../src/domain/timer/arguments.ts'
import { formatSpan } from '../../src/domain/timer/span.ts'
import { describeArgumentError } from '../../src/domain/timer/messages.ts'

const WORDS = [
  'h',
  'M',
  's',
  'min',
  '分钟',
  '秒',
  'ｍ',
  '１',
  '.',
  '-',
  '－',
  ' ',
  ' ',
  '\u3000',
  '\r\n',
  'off',
  '关闭',
  'e',
]

const duration = fc
  .tuple(fc.nat(400), fc.constantFrom('', 's', ' S', 'm', '.5m', 'h', 'm7s'))
  .map((parts) => parts.join(''))
const noise = fc.oneof(
  fc.constantFrom(...WORDS),
  fc.nat(100_000).map(String),
  fc.nat(400).map((length) => '9'.repeat(length)),
  fc.string({ unit: 'binary', maxLength: 3 }),
  duration,
)
const typed = fc.oneof(
  fc.array(noise, { maxLength: 8 }).map((parts) => parts.join('')),
  fc.array(fc.oneof(duration, duration, noise), { maxLength: 4 }).map((parts) => parts.join(' ')),
)

const assertWithin = (seconds: number, min: number, max: number) =>
  assert(Number.isInteger(seconds) && seconds >= min && seconds <= max, `${seconds} is not within ${min} to ${max}`)

/** Any text gives a short message with an example, or values in range that read the same when printed. */
export default fc.property(typed, (text) => {
  const setTime = parseSetTime(text)
  if (setTime.type === 'error')
    assert.match(describeArgumentError(setTime, 'setTime', 'en'), /^.{20,4000} Try \/set-time /s)
  if (setTime.type === 'set') {
    const { every, budget, overdueEvery } = setTime.plan
    assertWithin(every, 1, 86_400)
    assertWithin(budget, 1, 86_400)
    assertWithin(overdueEvery, 0, 86_400)
    const printed = [every, budget, overdueEvery].map(formatSpan).join(' ')
    assert.deepEqual(parseSetTime(printed), { ...setTime, intervalsChosen: false })
  }

  const clock = parseClock(text)
  if (clock.type === 'error') assert.match(describeArgumentError(clock, 'clock', 'zh'), /例如 \/clock 30s/)
  if (clock.type === 'set' && clock.intervalSeconds !== null) {
    assertWithin(clock.intervalSeconds, 1, 3600)
    assert.deepEqual(parseClock(formatSpan(clock.intervalSeconds)), clock)
  }
})
