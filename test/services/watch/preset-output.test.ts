import { expect, it } from '@effect/vitest'
import * as Effect from 'effect/Effect'
import { DEAD_HOST, startWatching } from '../../support/watch-fixture.ts'

const SECOND = 1000
const MINUTE = 60 * SECOND

const formatCapture = (pid, text) => `@${pid} 0 2000 24 0 0 0 python\n ${text}\n`

const watchSessions = Effect.fnUntraced(function* (provider = {}) {
  const answers = { 'depth=': formatCapture(7, 'loading') + formatCapture(8, 'ready'), tmux: '0 7|||a\n0 8|||b' }
  const fixture = yield* startWatching({ providers: [{ preset: 'tmux', ...provider }] }, { answers })
  yield* fixture.callTool({ jobIds: ['a'] })
  yield* fixture.callTool({ jobIds: ['b'] })
  const countCaptures = Effect.fnUntraced(function* (durationMs) {
    fixture.commands.length = 0
    yield* fixture.advanceTime(durationMs)
    return fixture.commands.filter((command) => command.includes('depth=')).length
  })
  return { ...fixture, countCaptures }
})

it.effect('captures all local sessions with one command, less often after a minute, and not after their end', () =>
  Effect.gen(function* () {
    const fixture = yield* watchSessions()
    expect(yield* fixture.countCaptures(10 * SECOND)).toBe(10)
    yield* fixture.advanceTime(MINUTE)
    expect(yield* fixture.countCaptures(MINUTE)).toBe(20)
    Object.assign(fixture.answers, { 'depth=': '', tmux: '' })
    yield* fixture.advanceTime(10 * SECOND)
    expect(yield* fixture.countCaptures(MINUTE)).toBe(0)
  }),
)

it.effect('reports the end of an hour-old local session within seconds, with its last lines', () =>
  Effect.gen(function* () {
    const fixture = yield* watchSessions()
    yield* fixture.advanceTime(60 * MINUTE)
    Object.assign(fixture.answers, { 'depth=': formatCapture(8, 'ready'), tmux: '0 8|||b' })
    yield* fixture.advanceTime(6 * SECOND)
    expect(fixture.listWakes()).toEqual([expect.stringMatching(/a on tmux ended with an unknown outcome.*loading/s)])
  }),
)

it.effect('stops logging in after a capture is refused, and notifies the agent and the user', () =>
  Effect.gen(function* () {
    const fixture = yield* watchSessions({ ssh: 'lab' })
    fixture.answers['depth='] = { stderr: 'me@lab: Permission denied (publickey).', exitCode: 255 }
    expect(yield* fixture.countCaptures(30 * MINUTE)).toBe(1)
    expect(fixture.listWakes()).toEqual([expect.stringContaining('Polling has stopped')])
    expect(fixture.listAlerts()).toEqual([expect.stringContaining('was refused')])
  }),
)

it.effect('polls as soon as a local process has exited', () =>
  Effect.gen(function* () {
    const answers = { boot_id: `${DEAD_HOST} S Mon Jan  4 09:00:00 2027 python` }
    const fixture = yield* startWatching({ providers: [{ preset: 'pid' }] }, { answers })
    yield* fixture.callTool({ jobIds: [`${DEAD_HOST}`], provider: 'pid' })
    yield* fixture.advanceTime(2.5 * SECOND)
    answers.boot_id = ''
    yield* fixture.advanceTime(SECOND)
    expect(fixture.listWakes()).toEqual([expect.stringContaining('on pid ended with an unknown outcome')])
  }),
)
