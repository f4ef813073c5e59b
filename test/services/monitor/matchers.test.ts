import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, it } from '@effect/vitest'
import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import * as Result from 'effect/Result'
import { compilePattern } from '../../../src/domain/monitor/pattern.ts'
import { Matchers } from '../../../src/services/monitor/matchers.ts'
import { Environment } from '../../../src/services/platform/environment.ts'
import { createMonitorFixture, matchersLayer } from '../../support/monitor-fixture.ts'

const openMatcher = (source) => Matchers.use(({ open }) => open(Result.getOrThrow(compilePattern(source, false))))
const openLineMatcher = (source) =>
  Effect.map(
    openMatcher(source),
    (match) => (text) =>
      Effect.map(match(text), ({ matches }) => matches.map(({ start, end }) => text.slice(start, end))),
  )
const countChildren = () => process.getActiveResourcesInfo().filter((kind) => kind === 'ProcessWrap').length
const waitForNoChild = Effect.promise(async () => {
  for (let tries = 0; countChildren() > 0 && tries < 200; tries++) await sleep(25)
  expect(countChildren()).toBe(0)
})

describe('patterns in a real child process', () => {
  it.live('gives the matching lines, in any script', () =>
    Effect.gen(function* () {
      const long = `error ${'x'.repeat(4000)} timeout`
      expect(
        yield* (yield* openLineMatcher('.*error.*timeout.*'))(`😀 错误\ntimeout\n${long}\n错误 ERROR timeout\n`),
      ).toEqual([long, '错误 ERROR timeout'])
      expect(yield* (yield* openLineMatcher('\\d+\\s*\\S$'))('😀😀\n12 个\n\n')).toEqual(['12 个'])
    }).pipe(Effect.provide(matchersLayer)),
  )

  it.live('gives the last value of each named group', () =>
    Effect.gen(function* () {
      const match = yield* openMatcher('step (?<current>\\d+)|total (?<total>\\d+)')
      expect((yield* match('total 50\nstep 1\rstep 22\r\n')).groups).toEqual({ current: '22', total: '50' })
    }).pipe(Effect.provide(matchersLayer)),
  )

  it.live.each([
    ['^(\\w+\\s?)+:$', 'an ordinary sentence that goes on for a while and has no colon at its end'],
    ['(a+)+$', `${'a'.repeat(60)}!`],
    ['a?'.repeat(50) + 'a'.repeat(8), 'a'.repeat(8)],
    [`${'(?:\\b|\\B|)'.repeat(50)}x`, 'a b'],
  ])('ends %s, and serves the next pattern', ([source, line]) =>
    Effect.gen(function* () {
      const other = yield* openLineMatcher('a.*b')
      const slow = yield* Effect.flip(Effect.flatMap(openLineMatcher(source), (match) => match(`${line}\n`)))
      expect(slow.message).toContain('too slow')
      expect(yield* other('a to b\n')).toEqual(['a to b'])
    }).pipe(Effect.provide(matchersLayer)),
  )

  it.live('refuses, with the cause, where no child can start', () =>
    Effect.gen(function* () {
      expect((yield* Effect.flip(openLineMatcher('a.*b'))).message).toMatch(/could not start.*(ENOENT|NotFound)/)
      expect(yield* (yield* openLineMatcher('a|b'))('a\n')).toEqual(['a'])
    }).pipe(
      Effect.provide(matchersLayer),
      Effect.provideService(Environment, { executablePath: '/no/such/node', variables: {} }),
    ),
  )

  it.live('leaves no child or timer after 50 monitors, cancelled or unloaded', () => {
    const { host, row, core, start } = createMonitorFixture()
    const countTimers = () => process.getActiveResourcesInfo().filter((kind) => kind === 'Timeout').length
    return Effect.gen(function* () {
      yield* waitForNoChild
      const before = countTimers()
      yield* Effect.gen(function* () {
        const job = host.run()
        for (let index = 0; index < 50; index++)
          yield* start(job, { description: `${index}`, pattern: 'a.*b', timeoutMs: 60_000, startedAt: Date.now() })
        expect(countChildren()).toBe(1)
        for (const own of host.own.slice(0, 25)) own.cancel('kill')
      }).pipe(Effect.provide(Layer.provideMerge(row, core)))
      yield* waitForNoChild
      expect(countTimers()).toBeLessThanOrEqual(before)
      expect(host.own.map(({ status }) => status)).toEqual(Array(50).fill('killed'))
    })
  })
})
