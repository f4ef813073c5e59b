import { expect, it } from 'vitest'
import { isExpectedToEnd } from '../../../src/domain/monitor/monitor.ts'

const NOW = 7_200_000
const printing = { startedAt: NOW - 300_000, lastContentAt: NOW - 1000 }

it.each([
  ['a watched job', true, { kind: 'watch' }],
  ['a job that computes', true, { activity: { state: 'working' } }],
  ['a job with an ETA', true, { progress: { etaMs: 60_000 } }],
  ['a job that prints', true, printing],
  ['a job that has only printed for two hours', false, { ...printing, startedAt: 0 }],
  ['a server that prints', false, { ...printing, activity: { state: 'idle', wait: { kind: 'listen' } } }],
  ['an idle, silent job', false, { activity: { state: 'idle' } }],
])('%s is expected to end: %s', (_, expected, fields) => {
  expect(isExpectedToEnd({ kind: 'job', startedAt: 0, ...fields }, NOW)).toBe(expected)
})
