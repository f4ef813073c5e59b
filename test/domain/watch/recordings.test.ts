import { readFileSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { expandIndexes } from '../../../src/domain/watch/indexes.ts'
import { mapJobs } from '../../../src/domain/watch/ledger.ts'
import { findSubmissions } from '../../../src/domain/watch/submission.ts'
import { applyTestPoll, createLedger, createProvider, runPoll } from '../../support/watch-model.ts'

const DIRECTORY = join(import.meta.dirname, '../../fixtures/listings')
const readRecording = (name) => JSON.parse(readFileSync(join(DIRECTORY, `${name}.json`), 'utf8'))
const NAMES = readdirSync(DIRECTORY).map((file) => file.replace('.json', ''))

/** What a user would write for each recorded command. */
const PATTERNS: Array<[RegExp, string]> = [
  [/^sacct-default/, String.raw`^(?<id>\S+) .* (?<stat>\S+) +(?<exit>\d+):\d+$`],
  [/^sacct|^squeue-(exit-code|reasons)/, String.raw`^(?<id>[^|]+)\|(?<stat>[^|]+)\|`],
  [/^scontrol/, String.raw`^JobId=(?<id>\d+) .*JobState=(?<stat>\w+)`],
  [/^tmux-default/, String.raw`^(?<id>.+?): \d+ windows`],
  [/^tmux/, String.raw`^(?<id>.+)$`],
  [/./, String.raw`^(?<id>\S+) (?<stat>\S+) (?<name>.*)$`],
]

function createRecordedProvider(name) {
  if (name === 'tmux-panes-dead') return createProvider({ preset: 'tmux' })
  return createProvider({
    command: readRecording(name).command,
    linePattern: PATTERNS.find(([names]) => names.test(name))![1],
  })
}

/** The jobs after the recording, all having been seen to run before it. */
function getJobsAfter(name, ids, change = (result) => result) {
  const provider = createRecordedProvider(name)
  const before = mapJobs(createLedger(provider, ids), (job) => ({ ...job, seenAt: 0 }))
  const { stdout, stderr, exitCode } = readRecording(name)
  return [...applyTestPoll(before, provider, change({ stdout, stderr, exitCode })).jobs.values()]
}

const TRUTH_OF_PHASE = { running: 'running', waiting: 'waiting', blocked: 'waiting', cancelled: 'failed' }
const listings = NAMES.filter((name) => /^(squeue|sacct|tmux-panes|scontrol-oneline)/.test(name))

describe.each(NAMES)('%s', (name) => {
  const { truth } = readRecording(name)
  const ids = [...new Set([...Object.keys(truth.jobs), 'absent'])]

  if (truth.source === 'up') {
    it('gives no job an outcome that it did not have', () => {
      const stated = getJobsAfter(name, ids).filter(({ outcome }) => outcome && outcome !== 'unknown')
      // This recording shows one member under its array's id, so it is true of that member only.
      const truths = name === 'scontrol-array' ? { 10: 'succeeded' } : truth.jobs
      expect(stated.filter(({ jobId, phase }) => (TRUTH_OF_PHASE[phase] ?? phase) !== truths[jobId])).toEqual([])
    })
  } else {
    it('ends no job', () => {
      expect(getJobsAfter(name, ids).filter(({ outcome }) => outcome)).toEqual([])
    })
  }

  it('reads the same with CRLF, a BOM, colour, blank rows and padding', () => {
    const untidy = (text) => `\uFEFF${text.replace(/^(.+)$/gm, '  \x1b[32m$1\x1b[0m  \r\n\r')}`
    const messy = (result) => ({
      ...result,
      stdout: untidy(result.stdout),
      stderr: result.stderr && untidy(result.stderr),
    })
    expect(getJobsAfter(name, ids, messy)).toEqual(getJobsAfter(name, ids))
  })
})

describe.each(listings.filter((name) => readRecording(name).stdout !== ''))('the rows of %s', (name) => {
  const { truth } = readRecording(name)
  const ids = [...new Set(Object.keys(truth.jobs).map((id) => id.replace(/^(\d+)_\d+$/, '$1')))]

  it('give each job and array member its true state', () => {
    const listed = getJobsAfter(name, ids).filter(({ seenAt }) => seenAt > 0)
    const states = listed.flatMap(({ jobId, phase, members }) =>
      (members ?? [{ phase }]).flatMap(({ phase, indexes }) =>
        (indexes === undefined ? [jobId] : expandIndexes(indexes).map((index) => `${jobId}_${index}`)).map((id) => [
          id,
          TRUTH_OF_PHASE[phase] ?? phase,
        ]),
      ),
    )
    expect(states.length).toBeGreaterThan(0)
    // No listing shows that the command typed into a shell has failed.
    expect({ ...truth.jobs, 'idle-shell': 'running', v1_2_run: truth.jobs['v1.2:run'] }).toMatchObject(
      Object.fromEntries(states),
    )
  })

  it('read the same under a banner and a header', () => {
    const framed = (result) => ({
      ...result,
      stdout: `Welcome to login1\n=======\nJOBID STATE NAME\n${result.stdout}`,
      stderr: 'Your quota is 90% full.\n',
    })
    expect(getJobsAfter(name, ids, framed)).toEqual(getJobsAfter(name, ids))
  })
})

it('counts an array alike, however it is spelt', () => {
  const members = (name) => getJobsAfter(name, ['9', '10', '12']).map((job) => job.members)
  expect(members('squeue-all')).toEqual(members('squeue-all-expanded'))
  expect(getJobsAfter('squeue-id-array', ['10'])).toMatchObject([{ outcome: 'failed' }])
})

it("reads accounting's own recording through the Slurm preset", () => {
  const { history } = runPoll(
    createProvider({ preset: 'slurm' }),
    ['', readRecording('sacct-timeout')],
    ['1', '4', '14'],
  )
  expect([...history.values()].flat()).toMatchObject([
    { phase: 'failed', stat: 'TIMEOUT', exitCode: undefined, runMs: 83_000 },
    { phase: 'cancelled', stat: 'CANCELLED by 0', exitCode: undefined },
    { phase: 'failed', stat: 'FAILED by signal 9' },
  ])
})

it.each([
  [['squeue-controller-down'], 'unproven'],
  [['squeue-not-installed'], 'unproven'],
  [['squeue-empty', 'sacct-dbd-down'], 'unproven'],
  [['squeue-empty', 'sacct-never-existed'], 'lagging'],
  [['squeue-empty', 'sacct-accounting-disabled'], 'gone'],
])('takes absence from %j as %s in the Slurm preset', (names, absence) => {
  expect(runPoll(createProvider({ preset: 'slurm' }), names.map(readRecording), ['6']).absence).toBe(absence)
})

it('finds the job in a recorded submission', () => {
  const { command, stdout } = readRecording('sbatch-plain')
  expect(findSubmissions(command, stdout, [createProvider({ preset: 'slurm' })])).toMatchObject([{ jobId: '23' }])
})
