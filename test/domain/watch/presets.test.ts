import { spawnSync } from 'node:child_process'
import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { joinShellWords } from '../../../src/domain/watch/lister.ts'
import { findProgram, lacksPrograms } from '../../support/programs.ts'
import { buildInvocation } from '../../../src/domain/watch/remote.ts'
import { applyTestPoll, createLedger, createProvider, runPoll } from '../../support/watch-model.ts'
import { formatQueueRow } from '../../support/watch-fixture.ts'

function getJobsAfter(preset, ids, ...polls) {
  const provider = createProvider({ preset })
  const ledger = polls.reduce(
    (before, results) => applyTestPoll(before, provider, results),
    createLedger(provider, ids),
  )
  return [...ledger.jobs.values()]
}

describe('slurm', () => {
  it.each([
    ['77', '/work/slurm-77.out', ['/work/slurm-77.out']],
    ['77', '/logs/%x-%u-%6j-100%%.log', ['/logs/fit-me-000077-100%.log']],
    ['77', 'out/%j.log', ['/work/out/77.log']],
    ['77_3', '/work/%A_%a.out', ['/work/77_3.out']],
    ['77_3', '/work/slurm-77.out', ['/work/slurm-77_3.out']],
    ['77', '/work/%N.out', undefined],
    ['77', '/dev/null', undefined],
  ])('finds the log of %s at %s', (id, log, logs) => {
    expect(getJobsAfter('slurm', ['77'], formatQueueRow(id, 'RUNNING', { log }))[0].logs).toEqual(logs)
  })

  it("keeps the user's own squeue filters from hiding a job", () => {
    const command = String(createProvider({ preset: 'slurm' }).lister.queue.command([], []))
    const env = { ...process.env, SQUEUE_PARTITION: 'gpu', SQUEUE_ACCOUNT: 'lab' }
    const script = `squeue() { echo "[$SQUEUE_PARTITION$SQUEUE_ACCOUNT]"; }; ${command}`
    expect(`${spawnSync('sh', ['-c', script], { env }).stdout}`).toBe('[]\n')
  })

  it('takes output that it cannot read for an outage, and quotes it', () => {
    const [job] = getJobsAfter('slurm', ['77'], formatQueueRow('77', 'RUNNING'), '77    RUNNING    0')
    expect(job).toMatchObject({ state: 'running', stale: { error: '77    RUNNING    0' } })
  })
})

describe('tmux', () => {
  it('ends a session with its last pane, and fails it if any pane failed', () => {
    expect(getJobsAfter('tmux', ['a', 'b'], '1|1||a\n0|||a\n1|0||b\n1||9|b')).toMatchObject([
      { state: 'running' },
      { outcome: 'failed', stat: 'signal 9' },
    ])
  })

  const formatShellPane = (screen, processes, { cursorColumn = 2, startCommand = '' } = {}) =>
    `0 10|||a\n@screen 10 ${cursorColumn} 0 ${startCommand}\n${screen.replace(/^/gm, ' ')}\n@processes\n${processes}\n`
  const IDLE_SHELL = '10 1 10 Ss+ -bash'

  it.each([
    ['a new shell', formatShellPane('Welcome\nme@box:~$', IDLE_SHELL), 'waiting'],
    ['a prompt after a command', formatShellPane('me@box:~$ make\nok\n(env) me@box:~/a$', IDLE_SHELL), 'ended'],
    ['an oh-my-zsh prompt', formatShellPane('➜  app make\n➜  app', '10 1 10 Ss+ -zsh\n11 10 10 S -zsh'), 'ended'],
    ['a script', formatShellPane('$ bash a.sh\n50%', '10 1 11 Ss -bash\n11 10 11 S+ bash a.sh'), 'running'],
    ['a background job', formatShellPane('$ make &\n$', `${IDLE_SHELL}\n11 10 10 S make`), 'running'],
    ['a loop of builtins', formatShellPane('$ while :; do :; done\n.', '10 1 10 Rs+ -bash'), 'running'],
    ['a shell that is starting', formatShellPane('', IDLE_SHELL, { cursorColumn: 0 }), 'running'],
    [
      'a shell after the start command',
      formatShellPane('$', '10 1 11 Ss sh -c make; bash\n11 10 11 S+ bash', { startCommand: '"make; bash"' }),
      'ended',
    ],
    ['the builtin read', formatShellPane('$ . setup.sh\nPassword:', IDLE_SHELL), 'running'],
    ['a host without ps', formatShellPane('$ make\n$', ''), 'running'],
    ['a new shell beside a failed pane', `1 9|2||a\n${formatShellPane('$', IDLE_SHELL)}`, 'failed'],
  ])('reads the phase of %s', (_title, listing, phase) => {
    expect(getJobsAfter('tmux', ['a'], listing)).toMatchObject([{ phase }])
  })

  it.each(['v1.2:run', 'v1_2_run'])('finds v1.2:run where tmux lists it as %s', (name) => {
    expect(getJobsAfter('tmux', ['v1.2:run'], `0 10|||${name}`)).toMatchObject([
      { jobId: 'v1_2_run', phase: 'running' },
    ])
  })

  it('takes a server that outlives its last session for an empty list', () => {
    const empty = { stderr: 'no current target', exitCode: 1 }
    expect(getJobsAfter('tmux', ['a'], '0|||a', empty)).toMatchObject([{ outcome: 'unknown' }])
  })

  it('does not take a socket that it may not open for an empty list', () => {
    const denied = { stderr: 'error connecting to /tmp/tmux-0/default (Permission denied)', exitCode: 1 }
    expect(getJobsAfter('tmux', ['a'], '0|||a', denied)).toMatchObject([{ state: 'running', stale: {} }])
  })
})

describe('pid', () => {
  it("reads macOS's ps, where a zombie and a reused pid have ended", () => {
    const formatRow = (pid, state, time) => `  ${pid} ${state}   Mon Jan  4 ${time} 2027     /usr/bin/python3\n`
    const before = formatRow(7, 'S+', '09:00:00') + formatRow(8, 'R', '09:00:00') + formatRow(9, 'Ss', '09:00:00')
    const after = formatRow(7, 'R+', '09:00:00') + formatRow(8, 'Z', '09:00:00') + formatRow(9, 'S', '11:30:00')
    expect(getJobsAfter('pid', ['7', '8', '9', '10'], before, after).map(({ state }) => state)).toEqual([
      'running',
      'done',
      'done',
      'unknown',
    ])
  })

  it('lists the other pids when ps rejects one above 99999', () => {
    const script = String(createProvider({ preset: 'pid' }).lister.queue.command(['7', '123456'], []))
    const programs = `ps() { case "$*" in *123456*) echo 'ps: process id too large: 123456' >&2; return 1;; esac
      echo '7 S Mon Jan  4 09:00:00 2027 python3'; }
      lsof() { printf 'p7\\nf1\\ntREG\\nn/work/train.log\\nf2\\ntCHR\\nn/dev/null\\n'; }\n`
    const { stdout, stderr, status } = spawnSync('sh', ['-c', programs + script.replaceAll('/proc', '/no-proc')], {
      encoding: 'utf8',
    })
    expect(getJobsAfter('pid', ['7', '123456'], { stdout, stderr, exitCode: status })).toMatchObject([
      { state: 'running', logs: ['/work/train.log'] },
      { state: 'unknown' },
    ])
  })
})

describe('lsf', () => {
  const listing = `101|RUN|-|62 second(s)|-|fit
102|DONE|-|5 second(s)|-|fit
103|EXIT|140|3600 second(s)|TERM_RUNLIMIT: job killed after reaching LSF run time limit|fit
104|EXIT|130|9 second(s)|TERM_OWNER: job killed by owner|a|b
105|DONE|-|5 second(s)|-|sweep[1]
105|EXIT|2|5 second(s)|-|sweep[2]
106|UNKWN|-|5 second(s)|-|fit`

  it('reads states, causes and arrays', () => {
    expect(getJobsAfter('lsf', ['101', '102', '103', '104', '105', '106', '105[1]'], listing)).toMatchObject([
      { state: 'running' },
      { outcome: 'succeeded', runMs: 5000 },
      { outcome: 'failed', stat: 'EXIT TERM_RUNLIMIT', exitCode: 140 },
      { outcome: 'cancelled', name: 'a|b' },
      { outcome: 'failed', name: 'sweep', members: [{ indexes: '2' }, { indexes: '1' }] },
      { state: 'unknown' },
      { outcome: 'succeeded' },
    ])
  })

  it('accepts exit code 255 beside valid rows', () => {
    const provider = createProvider({ preset: 'lsf', ssh: 'login1' })
    const result = { stdout: 'dsh-longrun-begins\n102|DONE|-|5 second(s)|-|fit', exitCode: 255 }
    expect(runPoll(provider, result)).toMatchObject({ absence: 'gone', queue: { size: 1 } })
  })

  it('asks bhist for the jobs that bjobs no longer lists', () => {
    const formatRecord = (id, ...events) =>
      `Job <${id}>, Job Name <fit>, User <me>, Project <default>, Command <echo Done succ\n${' '.repeat(21)}essfully>\n` +
      ['Submitted from host <login1>, to Queue <normal>;', 'Starting (Pid 87);', ...events]
        .map((event) => `Mon Jan  4 10:00:00: ${event}\n`)
        .join('') +
      '\nSummary of time in seconds spent in various states by  Mon Jan  4 10:00:00\n' +
      '  PEND     PSUSP    RUN      USUSP    SSUSP    UNKWN    TOTAL\n  3        0        62       0        0        0        65\n' +
      `${'-'.repeat(78)}\n\n`
    const history =
      formatRecord(1, 'Done successfully. The CPU time used is 1.0 seconds;', 'Post job process done successfully;') +
      formatRecord(
        2,
        'Exited with exit code 140. The CPU time used is 0.1 seconds;',
        `Completed <exit>; TERM_RUN\n${' '.repeat(21)}LIMIT: job killed;`,
      ) +
      formatRecord(3, 'Exited by signal 2.', 'Completed <exit>; TERM_OWNER: job killed by owner;') +
      formatRecord(4, 'Exited with exit code 99.', 'Pending: Job has been requeued;') +
      formatRecord('5[2]', 'Exited with exit code 2.')
    const empty = { stderr: 'No job found', exitCode: 255 }
    const running = ['1', '2', '3', '4'].map((id) => `${id}|RUN|-|1 second(s)|-|fit\n`).join('')
    expect(getJobsAfter('lsf', ['1', '2', '3', '4', '5'], running, [empty, history])).toMatchObject([
      { outcome: 'succeeded', runMs: 62_000 },
      { outcome: 'failed', stat: 'EXIT TERM_RUNLIMIT', exitCode: 140 },
      { outcome: 'cancelled' },
      { state: 'running' },
      { outcome: 'failed', members: [{ indexes: '2', exitCode: 2 }] },
    ])
  })

  it.each([
    ['No job found', 'gone'],
    ['LSF is down. Please wait ...', 'unproven'],
  ])('takes absence with "%s" as %s', (stderr, absence) => {
    expect(runPoll(createProvider({ preset: 'lsf' }), { stderr, exitCode: 255 }).absence).toBe(absence)
  })
})

describe('pbs', () => {
  const formatJob = (id, state, exit?: number) =>
    `Job Id: ${id}.head.example\n    Job_Name = fit\n    resources_used.walltime = 100:00:09\n    job_state = ${state}\n` +
    `    Variable_List = A=1,\n\tjob_state = Q,B=2\n${exit === undefined ? '' : `    Exit_status = ${exit}\n`}\n`

  it('reads the queue, then the history', () => {
    const queue = formatJob('1', 'R') + formatJob('5[]', 'B') + formatJob('5[1]', 'X', 1) + formatJob('5[2]', 'Q')
    const history = {
      stdout: formatJob('2', 'F', 0) + formatJob('3', 'F', 271) + formatJob('4', 'F'),
      stderr: 'qstat: Unknown Job Id 2[].head.example\n',
      exitCode: 153,
    }
    expect(getJobsAfter('pbs', ['1.head', '2', '3', '4', '5[].head'], [queue, history])).toMatchObject([
      { jobId: '1', state: 'running' },
      { outcome: 'succeeded', runMs: 360_009_000 },
      { outcome: 'failed', exitCode: 271 },
      { outcome: 'unknown' },
      { jobId: '5', state: 'running', members: [{ phase: 'waiting' }, { phase: 'failed' }] },
    ])
  })

  it('fails an array whose members have no exit status, by their comment or by its own status', () => {
    const formatMember = (id, comment) => formatJob(id, 'X') + `    comment = Subjob ${comment}\n`
    const queue =
      formatJob('5[]', 'B') +
      formatMember('5[1]', 'failed') +
      formatMember('5[2]', 'terminated') +
      formatMember('5[3]', 'finished')
    expect(getJobsAfter('pbs', ['5'], queue)[0].members.map(({ phase }) => phase)).toEqual([
      'failed',
      'cancelled',
      'succeeded',
    ])
    const history = formatJob('5[]', 'F', 1) + formatJob('5[1]', 'X')
    expect(getJobsAfter('pbs', ['5'], formatJob('5[1]', 'R'), ['', history])).toMatchObject([{ outcome: 'failed' }])
  })

  it('cancels a deleted job, and names an exceeded limit', () => {
    const deletedSubjob = 'Job Id: 5[1].head\n    job_state = F\n    Exit_status = 0\n    comment = Subjob finished\n'
    const history = `${formatJob('1', 'F', 271)}    substate = 91\n${formatJob('2', 'F', -29)}${formatJob('3', 'F', -27)}${deletedSubjob}`
    expect(getJobsAfter('pbs', ['1', '2', '3', '5[1]'], ['', history])).toMatchObject([
      { outcome: 'cancelled' },
      { outcome: 'failed', stat: 'walltime limit exceeded' },
      { outcome: 'failed', stat: 'memory limit exceeded' },
      { outcome: 'cancelled' },
    ])
  })

  it('gives no job the state of the next, whose id it cannot read', () => {
    expect(getJobsAfter('pbs', ['1'], formatJob('1', 'R') + formatJob('2-1', 'C', 0))).toMatchObject([
      { state: 'running' },
    ])
  })

  it('ends a job with an unknown outcome where no history is kept', () => {
    const history = { stderr: 'qstat: PBS is not configured to maintain job history', exitCode: 1 }
    expect(getJobsAfter('pbs', ['1'], formatJob('1', 'R'), ['', history])).toMatchObject([{ outcome: 'unknown' }])
  })

  it('asks qstat about nothing when the user has no job, and passes on a failure of qselect', () => {
    const command = String(createProvider({ preset: 'pbs' }).lister.queue.command([], []))
    const run = (qselect) => spawnSync('sh', ['-c', `qselect() { ${qselect}; }; qstat() { echo "$@"; }; ${command}`])
    expect(
      ['true', 'echo 1.a; echo "2[].a"', 'return 1'].map(run).map((result) => [`${result.stdout}`, result.status]),
    ).toEqual([
      ['', 0],
      ['-f -t 1.a 2[].a\n', 0],
      ['', 1],
    ])
  })
})

describe('kubernetes', () => {
  const formatJob = (name, ...types) => ({
    metadata: { name, uid: `uid-${name}` },
    status: {
      startTime: '2027-01-04T10:00:00Z',
      conditions: types.map((type) => ({
        type: type.replace('!', ''),
        status: type.startsWith('!') ? 'False' : 'True',
        reason: 'BackoffLimitExceeded',
        lastTransitionTime: '2027-01-04T10:02:00Z',
      })),
    },
  })
  const formatList = (...items) => JSON.stringify({ kind: 'List', items })

  it('ends a job only by a true Complete or Failed', () => {
    const jobs = [
      formatJob('a', 'FailureTarget'),
      formatJob('b', '!Failed'),
      formatJob('c', 'Complete'),
      formatJob('d', 'FailureTarget', 'Failed'),
    ]
    expect(getJobsAfter('kubernetes', ['a', 'b', 'job.batch/c', 'd'], `Welcome\n${formatList(...jobs)}`)).toMatchObject(
      [
        { state: 'running' },
        { state: 'running' },
        { outcome: 'succeeded', runMs: 120_000 },
        { outcome: 'failed', stat: 'Failed BackoffLimitExceeded' },
      ],
    )
  })

  it('keeps the outcome that a condition announced, when the Job is then deleted', () => {
    const before = formatList(formatJob('a', 'FailureTarget'), formatJob('b', 'SuccessCriteriaMet'), formatJob('c'))
    expect(getJobsAfter('kubernetes', ['a', 'b', 'c'], before, formatList()).map(({ outcome }) => outcome)).toEqual([
      'failed',
      'succeeded',
      'unknown',
    ])
  })

  it("does not give a Job the outcome in an earlier Job's event", () => {
    const event = {
      kind: 'Event',
      metadata: { name: 'e' },
      reason: 'Completed',
      involvedObject: { name: 'a', uid: 'earlier' },
    }
    const formatOutput = (...jobs) => [formatList(...jobs), formatList(), formatList(event)].join('\n')
    expect(getJobsAfter('kubernetes', ['a'], formatOutput(formatJob('a')))).toMatchObject([{ state: 'running' }])
    expect(getJobsAfter('kubernetes', ['a'], formatOutput(formatJob('a')), formatOutput())).toMatchObject([
      { outcome: 'unknown' },
    ])
  })

  it('applies a label selector to Jobs only', () => {
    const { queue, output } = createProvider({ preset: 'kubernetes' }).lister
    const args = ['-n', 'lab', '-l', 'owner=me']
    const commands = [
      ...String(queue.command(['a'], args)).split(' && '),
      output.buildCommand([{ jobId: 'a' }], args).join(' '),
    ]
    expect(commands.map((command) => [command.includes('-n lab'), command.includes('owner=me')])).toEqual([
      [true, true],
      [true, false],
      [true, false],
      [true, false],
    ])
  })

  it.each([
    [{ stdout: formatList(), stderr: 'Warning: the client is old' }, 'gone'],
    [{ stdout: formatList(), stderr: 'Error from server (Forbidden)', exitCode: 1 }, 'unproven'],
    [{ stdout: formatList(formatJob('a')).slice(0, 40) }, 'unproven'],
    [{ stdout: '' }, 'unproven'],
  ])('takes absence from %j as %s', (result, absence) => {
    expect(runPoll(createProvider({ preset: 'kubernetes' }), result).absence).toBe(absence)
  })
})

describe('github', () => {
  it.each([
    ['https://github.com/acme/app.js/actions/runs/12/job/5', [], 'acme/app.js/12'],
    ['acme/app/12', [], 'acme/app/12'],
    ['12', [], undefined],
    ['12', ['-R', 'acme/app'], '12'],
    ['other.test/acme/app/12', [], undefined],
  ])('reads the id %s with args %j as %s', (id, args, expected) => {
    expect(createProvider({ preset: 'github', args }).lister.canonicalizeId(id)).toBe(expected)
  })

  it('drops the cleanup steps from a log that gh could not split into steps', () => {
    const lines = [
      '\uFEFF2027-01-04T10:00:00.1Z FAILED',
      '2027-01-04T10:00:01.1Z ##[error]exit code 1.',
      '2027-01-04T10:00:02.1Z Post job cleanup.',
    ]
    const stdout = lines.map((line) => `test\tUNKNOWN STEP\t${line}\r\n`).join('')
    expect(createProvider({ preset: 'github' }).lister.output.parse(stdout, {}).text).toBe(
      'FAILED\nError: exit code 1.\n',
    )
  })
})

describe('over ssh', () => {
  it.skipIf(lacksPrograms('quoting for tcsh', ['tcsh'], 'tcsh'))('quotes for a login shell that is tcsh', () => {
    const path = "/work/it's done!/a\\b $x.log"
    const { command } = buildInvocation(
      createProvider({ preset: 'slurm', ssh: 'login1' }),
      joinShellWords(['printf', '%s', path]),
    )
    expect(`${spawnSync(findProgram('tcsh'), ['-f', '-c', command.at(-1)]).stdout}`).toBe(`dsh-longrun-begins\n${path}`)
  })

  it('gives the remote shell every argument as it is', () => {
    const provider = createProvider({ preset: 'tmux', ssh: 'me@login1' })
    return fc.assert(
      fc.property(fc.string({ unit: fc.constantFrom(...'a 训\'"\\$`!*;|&(){}#~\n'.split('')) }), (word) => {
        const { command } = buildInvocation(provider, ['printf', '[%s]', word])
        expect(command.slice(-3, -1)).toEqual(['--', 'me@login1'])
        expect(`${spawnSync('sh', ['-c', command.at(-1)]).stdout}`).toBe(`dsh-longrun-begins\n[${word}]`)
      }),
      { numRuns: 40 },
    )
  })

  it('takes nothing that the login printed for an answer or a complaint', () => {
    const begins = 'dsh-longrun-begins\n'
    const login = { stdout: `0|||motd\n${begins}`, stderr: `Quota exceeded\n${begins}` }
    const pollResult = runPoll(createProvider({ preset: 'tmux', ssh: 'login1' }), login)
    expect([pollResult.absence, pollResult.queue.size]).toEqual(['gone', 0])
  })
})
