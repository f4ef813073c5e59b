import { type Plan, createPlan } from './plan.ts'
import { MAX_CARD_INTERVAL_SECONDS } from './settings.ts'
import { normalizeTyped, parseSpan } from './span.ts'

export const MAX_ARGUMENT_CHARS = 200
const MAX_PLAN_SECONDS = 86_400
const OFF = new Set(['off', '关闭'])

export type ArgumentName = 't1' | 't2' | 't3' | 'interval'

export type ArgumentError = { readonly type: 'error' } & (
  | { readonly problem: 'tooLong' }
  | { readonly problem: 'count'; readonly count: number }
  | { readonly problem: 'invalid'; readonly argument: ArgumentName; readonly input: string }
  | { readonly problem: 'range'; readonly argument: ArgumentName; readonly input: string; readonly max: number }
)

export type SetTimeRequest =
  | { readonly type: 'report' }
  | { readonly type: 'cancel' }
  | { readonly type: 'set'; readonly plan: Plan; readonly intervalsChosen: boolean }
  | ArgumentError

export type ClockRequest =
  | { readonly type: 'report' }
  | { readonly type: 'set'; readonly intervalSeconds: number | null }
  | ArgumentError

export function parseSetTime(input: string): SetTimeRequest {
  if (input.length > MAX_ARGUMENT_CHARS) return { type: 'error', problem: 'tooLong' }
  const text = normalizeTyped(input)
  if (text === '') return { type: 'report' }
  if (OFF.has(text)) return { type: 'cancel' }
  const words = text.split(' ')
  if (words.length === 1) {
    const budget = readSeconds('t2', text, MAX_PLAN_SECONDS)
    return typeof budget === 'number' ? { type: 'set', plan: createPlan(budget), intervalsChosen: true } : budget
  }
  if (words.length !== 3) return { type: 'error', problem: 'count', count: words.length }
  const [t1 = '', t2 = '', t3 = ''] = words
  const every = readSeconds('t1', t1, MAX_PLAN_SECONDS)
  if (typeof every !== 'number') return every
  const budget = readSeconds('t2', t2, MAX_PLAN_SECONDS)
  if (typeof budget !== 'number') return budget
  const overdueEvery = isOff(t3) || parseSignedSpan(t3) < 0 ? 0 : readSeconds('t3', t3, MAX_PLAN_SECONDS)
  if (typeof overdueEvery !== 'number') return overdueEvery
  return { type: 'set', plan: { every, budget, overdueEvery }, intervalsChosen: false }
}

export function parseClock(input: string): ClockRequest {
  if (input.length > MAX_ARGUMENT_CHARS) return { type: 'error', problem: 'tooLong' }
  const text = normalizeTyped(input)
  if (text === '') return { type: 'report' }
  if (isOff(text)) return { type: 'set', intervalSeconds: null }
  const intervalSeconds = readSeconds('interval', text, MAX_CARD_INTERVAL_SECONDS)
  return typeof intervalSeconds === 'number' ? { type: 'set', intervalSeconds } : intervalSeconds
}

const parseSignedSpan = (text: string): number =>
  text.startsWith('-') ? -(parseSpan(text.slice(1)) ?? Number.NaN) : (parseSpan(text) ?? Number.NaN)

const isOff = (text: string): boolean => OFF.has(text) || parseSignedSpan(text) === 0

function readSeconds(argument: ArgumentName, input: string, max: number): number | ArgumentError {
  const seconds = parseSignedSpan(input)
  if (Number.isNaN(seconds)) return { type: 'error', problem: 'invalid', argument, input }
  return seconds >= 1 && seconds <= max ? seconds : { type: 'error', problem: 'range', argument, input, max }
}
