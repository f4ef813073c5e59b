import { expect, it } from 'vitest'
import { isExpectedToEnd } from '../../../src/domain/monitor/monitor.ts'

const HOUR = 3_600_000
const waitOn = (kind) => ({ state: 'idle', wait: { kind, process: 'node' } })

it.each([
  ['a listening server', waitOn('listen'), {}, 0, false],
  ['a file watcher', waitOn('fileEvents'), {}, 0, false],
  ['a shell that has run no command', undefined, { phase: 'pending' }, 0, false],
  ['a sleeping process', waitOn('timer'), {}, HOUR / 2, true],
  ['an old idle process', { state: 'idle' }, {}, 2 * HOUR, false],
  ['an old idle process before its ETA', { state: 'idle' }, { expectedEndAt: 3 * HOUR }, 2 * HOUR, true],
  ['an old working process', { state: 'working' }, {}, 2 * HOUR, true],
  ["a scheduler's pending job", undefined, { phase: 'pending', isProcess: undefined }, 2 * HOUR, true],
])('decides whether %s is expected to end', (_name, activity, facts, now, expected) => {
  const record = { kind: 'watch', startedAt: 0, activity, watch: { isProcess: true, phase: 'running', ...facts } }
  expect(isExpectedToEnd(record, now)).toBe(expected)
})
