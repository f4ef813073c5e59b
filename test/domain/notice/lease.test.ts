import { describe, expect, it } from 'vitest'
import { observeLease } from '../../../src/domain/notice/lease.ts'

const HOUR_MS = 3_600_000

describe('a lease', () => {
  it('has expired if it is old at the first observation', () => {
    expect(observeLease(undefined, 0, { now: 10, wallTime: HOUR_MS }).expiresAt).toBeLessThan(10)
  })

  it('outlasts a jump of the wall clock, and expires in steady time unless it is renewed', () => {
    const first = observeLease(undefined, 0, { now: 0, wallTime: 0 })
    expect(observeLease(first, 0, { now: 1000, wallTime: 17 * HOUR_MS }).expiresAt).toBe(300_000)
    expect(observeLease(first, -HOUR_MS, { now: 60_000, wallTime: 0 }).expiresAt).toBe(360_000)
  })
})
