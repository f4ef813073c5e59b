import { expect, it } from '@effect/vitest'
import * as Effect from 'effect/Effect'
import { startWatching, createCommandProvider, createEndedLedger } from '../../support/watch-fixture.ts'

const CONFIG = { providers: [createCommandProvider('hpc')] }
const DAY = 86_400_000

const createDisk = (jobCount) => ({ text: createEndedLedger(jobCount) })
const listIds = (fixture) =>
  Effect.map(fixture.callTool({ action: 'list' }), ({ jobs }) => jobs.map(({ jobId }) => jobId))

it.effect('keeps 20,000 ended jobs of a version 2 ledger out of each poll, and out of the way of a registration', () =>
  Effect.gen(function* () {
    const fixture = yield* startWatching(CONFIG, { disk: createDisk(20_000), answers: { hpc: 'new RUNNING' } })
    expect((yield* fixture.callTool({ jobIds: ['new'] })).jobs).toMatchObject([{ state: 'running' }])
    expect(Object.keys(fixture.getJobs())).toHaveLength(151)
    expect(Object.values(fixture.getJobs()).filter(({ outcome }) => outcome === 'failed')).toHaveLength(20)
    const shards = structuredClone(fixture.disk.shards)
    yield* fixture.pollAfterGap
    expect(Object.entries(shards).every(([path, { text }]) => fixture.disk.shards[path].text === text)).toBe(true)
    expect(new Set(yield* listIds(fixture)).size).toBe(20_001)
    expect(yield* fixture.getRecord('19999')).toMatchObject({ id: 'hpc:19999', ending: { outcome: 'succeeded' } })
    expect(fixture.listNotices()).toEqual([])
  }),
)

it.effect('clears, replaces, acknowledges and prunes archived jobs, for another host too', () =>
  Effect.gen(function* () {
    const answers = { hpc: '298 RUNNING' }
    const fixture = yield* startWatching(CONFIG, { disk: createDisk(300), answers })
    const other = yield* startWatching(CONFIG, { disk: fixture.disk, answers })
    expect((yield* fixture.callTool({ action: 'clear', jobIds: ['299'] })).message).toBe('Cleared 1 job.')
    yield* fixture.advanceTime(1000)
    yield* fixture.callTool({ jobIds: ['298'] })
    yield* fixture.callTool({ action: 'clear', jobIds: ['298'] })
    expect(yield* listIds(other)).toHaveLength(298)
    yield* fixture.sessions.emit({ type: 'userSpoke', session: 's1' })
    fixture.jumpWallClock(7 * DAY)
    yield* fixture.advanceTime(60_000, 60_000)
    expect(yield* listIds(other)).toEqual([])
  }),
)

it.effect('counts the archived jobs of a batch in its last notice', () =>
  Effect.gen(function* () {
    const jobIds = Array.from({ length: 400 }, (_, index) => `${index}`)
    const formatListing = (last) => jobIds.map((id) => `${id} ${id === '0' ? last : 'DONE'}`).join('\n')
    const fixture = yield* startWatching(CONFIG, { answers: { hpc: formatListing('RUNNING') } })
    expect((yield* fixture.callTool({ jobIds })).jobs).toHaveLength(400)
    fixture.answers.hpc = formatListing('DONE')
    yield* fixture.pollAfterGap
    expect(fixture.listWakes()).toEqual([expect.stringContaining('All the jobs registered together: 400 succeeded.')])
  }),
)

it.effect('reports an ending that is archived while another provider is still being polled', () =>
  Effect.gen(function* () {
    const providers = ['hpc', 'slow'].map((id) => createCommandProvider(id))
    const jobs = Object.entries(JSON.parse(createEndedLedger(200)).jobs)
    const failures = Object.fromEntries(jobs.map(([key, job]) => [key, { ...job, outcome: 'failed' }]))
    const disk = { text: JSON.stringify({ version: 2, jobs: failures, outbox: [], providers: [] }) }
    const fixture = yield* startWatching({ providers }, { disk, answers: { hpc: 'a RUNNING', slow: 'b RUNNING' } })
    yield* fixture.callTool({ jobIds: ['a'], provider: 'hpc' })
    yield* fixture.callTool({ jobIds: ['b'], provider: 'slow' })
    Object.assign(fixture.answers, { hpc: 'a DONE', slow: { stdout: 'b RUNNING', takesMs: 5000 } })
    yield* fixture.pollAfterGap
    expect(fixture.getJob('hpc:a')).toBeUndefined()
    expect(fixture.listWakes()).toEqual([expect.stringContaining('Watched job a on hpc succeeded')])
  }),
)
