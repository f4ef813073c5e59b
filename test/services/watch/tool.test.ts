import { describe, expect, it } from '@effect/vitest'
import * as Clock from 'effect/Clock'
import * as Effect from 'effect/Effect'
import { jobWatch } from '../../../src/plugin/rows/watch/tool.ts'
import { TaskRegistry } from '../../../src/services/task/task-registry.ts'
import { startWatching, createCommandProvider } from '../../support/watch-fixture.ts'

const MINUTE = 60_000
const startWithListing = (hpc, config = {}) =>
  startWatching({ providers: [createCommandProvider('hpc')], ...config }, { answers: { hpc } })
const startWithTwoListings = (east, west) =>
  startWatching(
    { providers: [createCommandProvider('east'), createCommandProvider('west')] },
    { answers: { east, west } },
  )
const listKeys = (fixture) => Object.keys(fixture.getJobs()).toSorted()

describe('register', () => {
  it.effect('claims the running jobs that nobody watches when it has no ids', () =>
    Effect.gen(function* () {
      const fixture = yield* startWithListing(
        'JOBID STATE NAME\n1 RUNNING a\n2 PENDING b\n3 FAILED c\n4_1 RUNNING d\n4_[2-9] PENDING d',
      )
      yield* fixture.callTool({ jobIds: ['1'] }, 's2')
      const { jobs } = yield* fixture.callTool({})
      expect(jobs).toMatchObject([
        { jobId: '2', stat: 'PENDING', name: 'b', sessionId: 's1' },
        { jobId: '4', members: '9 members: 1 running, 8 waiting' },
      ])
      expect(fixture.getJob('hpc:1').sessionId).toBe('s2')
    }),
  )

  it.effect('claims nothing when all its ids are invalid', () =>
    Effect.gen(function* () {
      const fixture = yield* startWithListing('1 RUNNING a')
      const { message } = yield* fixture.callTool({ jobIds: ['$(reboot)', '', '-rf', 'a b', ',', '7_[1,3]'] })
      expect(message).toBe(
        'Nothing was registered.\nRejected, as not job ids: "$(reboot)", "", "-rf", "a b", ",", "7_[1,3]".',
      )
      expect([listKeys(fixture), fixture.commands]).toEqual([[], []])
    }),
  )

  it.effect('reads ids and providers as people type them', () =>
    Effect.gen(function* () {
      const fixture = yield* startWithListing('881 RUNNING a\n训练 RUNNING b')
      const { jobs } = yield* fixture.callTool({ jobIds: ['\u3000８８１ ', '训练', '881'], provider: ' HPC' })
      expect(jobs.map(({ jobId, stat }) => [jobId, stat])).toEqual([
        ['881', 'RUNNING'],
        ['训练', 'RUNNING'],
      ])
    }),
  )

  it.effect.each(['1,2', '１，２', '1、2', '1 2', '1\n2', ' 1, 2, ', '[1, 2]', '["1","2"]', 'hpc:1, hpc:2'])(
    'reads %j as two ids, to register and to clear',
    (ids) =>
      Effect.gen(function* () {
        const fixture = yield* startWithListing('1 RUNNING a\n2 RUNNING b\n3 RUNNING c')
        yield* fixture.callTool({ jobIds: [ids] })
        expect(listKeys(fixture)).toEqual(['hpc:1', 'hpc:2'])
        expect((yield* fixture.callTool({ action: 'clear', jobIds: [ids] })).message).toBe('Cleared 2 jobs.')
      }),
  )

  it.effect('takes the provider from an id as the Tasks tab spells it', () =>
    Effect.gen(function* () {
      const fixture = yield* startWithTwoListings('lr=0.1 RUNNING a', 'lr=0.1 RUNNING b')
      yield* fixture.callTool({ jobIds: ['west:lr=0.1'] })
      expect(listKeys(fixture)).toEqual(['west:lr=0.1'])
    }),
  )

  it.effect('does not say that nothing runs when it could not ask', () =>
    Effect.gen(function* () {
      const fixture = yield* startWithListing({ stderr: 'down', exitCode: 1 })
      expect((yield* fixture.callTool({})).message).toBe('Nothing was claimed.\nWarning: "hpc: down"')
    }),
  )

  it.effect('names the providers when it is given an unknown one', () =>
    Effect.gen(function* () {
      const fixture = yield* startWithTwoListings('', '')
      const { message } = yield* fixture.callTool({ jobIds: ['1'], provider: 'north' })
      expect(message).toBe('Nothing was registered: there is no provider "north".\nProviders: east, west.')
    }),
  )

  it.effect('files an id once, where it is found, and refuses one that two providers list', () =>
    Effect.gen(function* () {
      const fixture = yield* startWithTwoListings('1 RUNNING a\n3 RUNNING c', '2 RUNNING b\n3 RUNNING d')
      const { message } = yield* fixture.callTool({ jobIds: ['1', '2', '3'] })
      expect(listKeys(fixture)).toEqual(['east:1', 'west:2'])
      expect(message).toContain('Refused 3: listed by east and west.')
      expect(fixture.listNotices()).toEqual([])
    }),
  )

  it.effect('keeps looking for an id that no provider lists yet', () =>
    Effect.gen(function* () {
      const fixture = yield* startWithTwoListings('', { stderr: 'down', exitCode: 1 })
      yield* fixture.callTool({ jobIds: ['1', '2'] })
      expect(yield* fixture.getRecord('1')).toMatchObject({ phase: 'unlisted', watch: { phase: 'unlisted' } })
      Object.assign(fixture.answers, { east: '2 RUNNING b', west: '1 RUNNING a\n2 RUNNING b' })
      yield* fixture.advanceTime(MINUTE)
      expect(listKeys(fixture)).toEqual(['west:1'])
      expect(fixture.listWakes()).toEqual([expect.stringContaining('east and west both list it')])
    }),
  )

  it.effect('does not take train-2 for train, and starts afresh when train is registered again', () =>
    Effect.gen(function* () {
      const fixture = yield* startWatching(
        { providers: [{ preset: 'tmux' }] },
        { answers: { tmux: '0|||train\n0|||train-2' } },
      )
      yield* fixture.callTool({ jobIds: ['train'], note: 'first try' })
      fixture.answers.tmux = '0|||train-2'
      expect((yield* fixture.pollAfterGap).jobs).toMatchObject([{ state: 'done' }])
      fixture.answers.tmux = '0|||train'
      yield* fixture.callTool({ jobIds: ['train'] })
      expect(fixture.getJob('tmux:train')).toMatchObject({ state: 'running', startedAt: 20_000, note: undefined })
      fixture.answers.tmux = '1|0||train'
      yield* fixture.pollAfterGap
      expect(fixture.listWakes()).toHaveLength(2)
    }),
  )

  it.effect('turns an id that is never listed unknown after its grace, and says so once', () =>
    Effect.gen(function* () {
      const fixture = yield* startWithListing('train-2 RUNNING')
      yield* fixture.callTool({ jobIds: ['train'] })
      yield* fixture.advanceTime(6 * MINUTE)
      const { message, jobs } = yield* fixture.callTool({ action: 'list' })
      expect(message).toContain('train [hpc] not listed yet')
      expect([jobs, fixture.listNotices()]).toMatchObject([[{ state: 'unknown', listed: false }], []])
      yield* fixture.advanceTime(2 * MINUTE)
      expect(fixture.getMark()).toBe('unknown')
      expect((yield* fixture.pollAfterGap).message).toContain('train [hpc] unknown; not found')
      expect(fixture.listWakes()).toEqual([expect.stringContaining('never been listed')])
    }),
  )

  it.effect(
    'moves a running job to the calling session with its start time and without its note, and tells the first',
    () =>
      Effect.gen(function* () {
        const fixture = yield* startWithTwoListings('1 RUNNING a', '')
        yield* fixture.callTool({ jobIds: ['1'], note: 'private' })
        yield* fixture.advanceTime(10 * MINUTE)
        const { message } = yield* fixture.callTool({ jobIds: ['1'], etaMinutes: 90 }, 's2')
        expect(fixture.getJob('east:1')).toMatchObject({ sessionId: 's2', startedAt: 0, note: undefined })
        expect(message).not.toContain('private')
        expect(fixture.notices.posted).toMatchObject([{ session: 's1', wake: true, remarks: ['Your note: private'] }])
        expect(fixture.listNotices()[0]).toContain('1 on east was registered by another session')
        expect(message).toMatch(
          /^1 \[east\] running \(RUNNING\) "a"; expected at \d{4}-\d\d-\d\d \d\d:\d\d, in 80 min/m,
        )
        yield* fixture.advanceTime(85 * MINUTE)
        expect((yield* fixture.callTool({ action: 'list' }, 's2')).message).toContain('overdue by 5m 00s')
      }),
  )

  it.effect('uses pid only when it is named, and never to claim', () =>
    Effect.gen(function* () {
      const answers = { squeue: { stderr: 'squeue: fatal: Could not establish a configuration source', exitCode: 1 } }
      const fixture = yield* startWatching({}, { answers })
      expect((yield* fixture.callTool({ jobIds: ['42'] })).message).not.toContain('Warning')
      expect((yield* fixture.callTool({ provider: 'pid' })).message).toBe('Nothing was claimed: pid needs jobIds.')
      expect(fixture.commands.join()).not.toContain('/proc')
      expect((yield* fixture.callTool({ action: 'list' })).message).toContain('Providers: tmux, pid, github.')
      expect(fixture.listAlerts()).toEqual([])
      expect((yield* fixture.callTool({ jobIds: ['pid:42'] })).jobs).toMatchObject([{ jobId: '42', provider: 'pid' }])
    }),
  )

  it.effect('answers a claim within the poll gap at once, and claims a newer job when the gap has passed', () =>
    Effect.gen(function* () {
      const fixture = yield* startWithListing('1 RUNNING a\n2 RUNNING b')
      yield* fixture.callTool({ jobIds: ['1'] })
      fixture.answers.hpc += '\n3 PENDING c'
      expect((yield* fixture.callTool({})).jobs).toMatchObject([{ jobId: '2' }])
      expect(yield* Clock.currentTimeMillis).toBe(0)
      yield* fixture.advanceTime(20_000, 5000)
      expect(fixture.listNotices()).toEqual([expect.stringContaining('Now watching 3 on hpc')])
    }),
  )

  it.effect.each([{ jobIds: ['typo'] }, { jobIds: ['42'], provider: 'pid' }])(
    'says at once that a local tmux session or pid does not exist: %j',
    (args) =>
      Effect.gen(function* () {
        const fixture = yield* startWatching({})
        const { message } = yield* fixture.callTool(args)
        expect(message).toMatch(/^Nothing was registered.\n.* does not exist/)
      }),
  )

  it.effect("refuses the id of one of DSH's own jobs, and names the right tools", () =>
    Effect.gen(function* () {
      const fixture = yield* startWithListing('1 RUNNING a')
      const record = Effect.succeed({ id: 'bash-1f', kind: 'job', session: 's1', label: 'make', startedAt: 0 })
      const provider = yield* fixture.runInRow(TaskRegistry.use((tasks) => tasks.openProvider()))
      yield* provider.put({ record, cachedRecord: record })
      const { message, jobs } = yield* fixture.callTool({ jobIds: ['BASH-1f', '1'] })
      expect(message).toMatch(/Refused BASH-1f: .*job_wait.*job_monitor/)
      expect(jobs).toMatchObject([{ jobId: '1' }])
    }),
  )

  it.effect.each([
    ['workspace-write', 3, 'run_in_background'],
    ['workspace-write', 812, 'run_in_background'],
    ['workspace-write', 900, 'run_in_background'],
    ['workspace-write', 48_213, 'Watching 1 job'],
    ['danger-full-access', 3, 'kernel thread'],
    ['danger-full-access', 812, 'Watching 1 job'],
  ])('under %s, answers pid %i with "%s"', ([sandboxMode, pid, expected]) =>
    Effect.gen(function* () {
      const formatStat = (flags) => `${pid} (a b) S 1 2 3 0 -1 ${flags} 5 0 0 0 6 7 0 0 20 0 1 0 5000 9 9\n`
      const files = pid === 900 ? {} : { [`/proc/${pid}/stat`]: formatStat(pid === 3 ? 69_238_880 : 4_194_304) }
      const fixture = yield* startWatching({ adoptSubmissions: false }, { files, answers: { proc: formatStat(0) } })
      fixture.sessions.sandboxMode = sandboxMode
      const call = { command: 'make; nohup ./fit & echo $!', output: '812\n', exitCode: 0 }
      yield* fixture.sessions.emit({ type: 'shellReturned', session: 's1', ...call })
      expect((yield* fixture.callTool({ jobIds: [`${pid}`], provider: 'pid' })).message).toContain(expected)
    }),
  )

  it.effect('is refused without a session, and past the limit', () =>
    Effect.gen(function* () {
      const fixture = yield* startWithListing('')
      const getRefusal = (args, session) => fixture.runInRow(Effect.flip(jobWatch.run(args, session)))
      const createIds = (count, prefix) => Array.from({ length: count }, (_, index) => `${prefix}${index}`)
      expect((yield* getRefusal({}, undefined)).message).toBe('job_watch needs a session.')
      yield* fixture.callTool({ jobIds: ['1'] })
      expect((yield* getRefusal({ jobIds: createIds(20_000, 'x') }, 's1')).message).toContain('the limit is 20000')
      expect(listKeys(fixture)).toEqual(['hpc:1'])
    }),
  )
})

describe('list and clear', () => {
  it.effect("show and delete only this session's jobs, and count the others", () =>
    Effect.gen(function* () {
      const fixture = yield* startWithListing('1 RUNNING a\n2 DONE b\n3 RUNNING c\n4 RUNNING d')
      yield* fixture.callTool({ jobIds: ['1', '2', '3'] })
      yield* fixture.callTool({ jobIds: ['4'] }, 's2')
      yield* fixture.sessions.emit({ type: 'userSpoke', session: 's1' })
      const listed = yield* fixture.callTool({ action: 'list' })
      expect(listed.message).toContain('This session watches 3 jobs, and other sessions 1.')
      expect(listed.jobs.map(({ jobId }) => jobId)).toEqual(['1', '2', '3'])
      const cleared = yield* fixture.callTool({ action: 'clear', jobIds: ['1', '4'] })
      expect(cleared).toEqual({ action: 'clear', message: 'Cleared 1 job.', jobs: [] })
      yield* fixture.callTool({ action: 'clear' })
      expect(listKeys(fixture)).toEqual(['hpc:2', 'hpc:4'])
    }),
  )
})

describe("a session's mark", () => {
  it.effect('stays until a person speaks there, and the row is pruned a week later', () =>
    Effect.gen(function* () {
      const fixture = yield* startWithListing('1 CANCELLED a\n2 RUNNING b')
      yield* fixture.callTool({ jobIds: ['1', '2'] })
      yield* fixture.sessions.emit({ type: 'turnStarted', session: 's1', turn: 2 })
      yield* fixture.sessions.emit({ type: 'userSpoke', session: 's2' })
      expect(fixture.getMark()).toBe('failed')
      yield* fixture.sessions.emit({ type: 'userSpoke', session: 's1' })
      expect(fixture.getMark()).toBe('running')
      fixture.answers.hpc = '2 DONE b'
      yield* fixture.pollAfterGap
      fixture.jumpWallClock(7 * 24 * 60 * MINUTE)
      yield* fixture.advanceTime(MINUTE)
      expect([fixture.getMark(), listKeys(fixture)]).toEqual(['done', ['hpc:2']])
      yield* fixture.sessions.emit({ type: 'userSpoke', session: 's1' })
      expect(fixture.getMark()).toBeUndefined()
    }),
  )
})

describe('the config', () => {
  it.effect('names each invalid provider with its cause, and the others go on', () =>
    Effect.gen(function* () {
      const providers = [
        { id: 'a', command: 'a', linePattern: '(' },
        { id: 'b', command: 'b' },
        { preset: 'condor' },
        { id: 'd', preset: 'tmux', ssh: '-oProxyCommand=x' },
        { id: 'e', command: 'e', linePattern: '^\\d+$' },
        'slurm',
        createCommandProvider('hpc', { lable: 'Cluster' }),
        createCommandProvider('hpc'),
      ]
      const fixture = yield* startWatching({ providers }, { answers: { hpc: '1 RUNNING a' } })
      expect(fixture.listAlerts()).toEqual(
        [
          'a is not used: linePattern is invalid',
          'b is not used: it needs a preset, or both command and linePattern',
          'condor is not used: the preset must be one of slurm',
          'd is not used: ssh must be one host',
          'e is not used: linePattern needs a group',
          'number 6 is not used: Expected object',
          'hpc has a mistake: unknown key lable',
          'hpc is not used: an earlier provider has the same id',
        ].map((part) => expect.stringContaining(part)),
      )
      expect((yield* fixture.callTool({})).jobs).toMatchObject([{ jobId: '1', provider: 'hpc' }])
    }),
  )

  it.effect('replaces the state words, and takes the id from the first group', () =>
    Effect.gen(function* () {
      const providers = [
        createCommandProvider('hpc', { runningStates: ['r'], doneStates: ['z', 'failed'], succeededStates: ['ok'] }),
        { id: 4090, command: 'box', linePattern: '^(\\w+):' },
      ]
      const answers = { hpc: '1 R\n2 Z\n3 FAILED\n4 RUNNING\n5 OK\n6 DONE', box: 'train: 1 windows' }
      const fixture = yield* startWatching({ providers }, { answers })
      const { jobs } = yield* fixture.callTool({ jobIds: ['1', '2', '3', '4', '5', '6', 'train'] })
      expect(jobs.map(({ provider, state, outcome }) => `${provider} ${outcome ? `ended ${outcome}` : state}`)).toEqual(
        [
          ...['running', 'ended unknown', 'ended failed', 'unknown', 'ended succeeded', 'unknown'].map(
            (it) => `hpc ${it}`,
          ),
          '4090 running',
        ],
      )
    }),
  )
})
