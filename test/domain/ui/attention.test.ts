import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import {
  compareByPriority,
  findNewEvents,
  findNewestWithOutput,
  getPriority,
  needsAttention,
} from '../../../src/domain/ui/attention.ts'
import {
  createEndedTasks,
  MAX_ENDED_IN_FEED,
  MAX_ENDED_PER_SESSION,
  selectEndedTasks,
  updateEndedTask,
} from '../../../src/domain/ui/ended-tasks.ts'
import { computeMarks } from '../../../src/domain/ui/marks.ts'
import { createEndedRecord, createJobRecord, createSnapshot, createWatchRecord } from '../../support/task-records.ts'

const NOW = 10_000_000
const listIds = (tasks) => tasks.map(({ id }) => id)
const createUnseen = (cause: string, at = 1000) => ({ attention: { cause, at } })
const createUnseenEnding = (outcome: string, at = 1000) => ({
  ...createEndedRecord(outcome, at),
  ...createUnseen(outcome, at),
})

describe('the order of tasks', () => {
  const tasks = [
    createJobRecord('seen failure', createEndedRecord('failed')),
    createJobRecord('success', { ...createEndedRecord('succeeded', NOW), startedAt: 9 }),
    createJobRecord('printing', { lineCount: 5, lastOutputAt: NOW, startedAt: 5 }),
    createJobRecord('just started', { lineCount: 0, startedAt: NOW }),
    createJobRecord('idle server', { lineCount: 5, lastOutputAt: 1 }),
    createWatchRecord('stale', { stale: { since: 0, error: 'ssh' } }),
    createWatchRecord('unseen failure', createEndedRecord('failed')),
    createJobRecord('unseen failure of hours ago', { ...createUnseenEnding('failed'), startedAt: -1 }),
    createJobRecord('unseen success', createUnseenEnding('succeeded')),
    createJobRecord('prompt', { activity: { state: 'prompt' } }),
  ]

  it('puts those that need the user first, however old an unseen failure is', () => {
    expect(listIds(tasks.toSorted(compareByPriority((task) => getPriority(task, NOW))))).toEqual([
      'prompt',
      'unseen failure',
      'unseen failure of hours ago',
      'stale',
      'idle server',
      'just started',
      'printing',
      'unseen success',
      'success',
      'seen failure',
    ])
  })

  it('asks no attention for an idle server', () => {
    expect(listIds(tasks.filter((task) => needsAttention(task, NOW)))).toEqual([
      'stale',
      'unseen failure',
      'unseen failure of hours ago',
      'prompt',
    ])
  })

  it('first shows the newest running task that has output', () => {
    expect(findNewestWithOutput(tasks)?.id).toBe('printing')
  })
})

describe("a session's mark", () => {
  const getMark = (tasks, others = []) => computeMarks(createSnapshot(tasks, others)).get('s1')
  const getState = (tasks, others = []) => getMark(tasks, others)?.state
  const held = { type: 'wakes', value: { session: 's1', wakes: 20, held: [{ headline: 'x', postedAt: 0 }] } }
  const createAlert = (sessions) => ({ type: 'alert', value: { key: 'k', message: 'm', sessions } })

  it('is the first present of failed, running, unknown and done', () => {
    const tasks = [
      createWatchRecord('1', createEndedRecord('succeeded')),
      createWatchRecord('2', { state: 'unknown' }),
      createWatchRecord('3'),
      createWatchRecord('4', createEndedRecord('cancelled')),
    ]
    expect([1, 2, 3, 4].map((count) => getState(tasks.slice(0, count)))).toEqual([
      'done',
      'unknown',
      'running',
      'failed',
    ])
  })

  it('leaves out what the user has seen, and a running job of DSH', () => {
    const tasks = [
      createWatchRecord('1', { ...createEndedRecord('failed'), acknowledged: true }),
      createJobRecord('bash-1'),
      createJobRecord('bash-2', createEndedRecord('failed')),
    ]
    expect(getMark(tasks)).toBeUndefined()
  })

  it.each([
    ['failed', 'failed', 'failed'],
    ['matched', 'unknown', 'warning'],
    ['hang', 'unknown', 'warning'],
    ['prompt', 'unknown', 'warning'],
  ])('shows an unseen "%s" of any task, also beside a running watched job', (cause, state, icon) => {
    expect(getMark([createWatchRecord('1'), createJobRecord('a', createUnseen(cause))])).toMatchObject({ state, icon })
  })

  it('has the tick only when every unseen ending is a known success', () => {
    const success = createJobRecord('a', createUnseenEnding('succeeded'))
    expect(getMark([success])).toMatchObject({ state: 'done', icon: 'succeeded' })
    expect(getMark([success, createWatchRecord('1', createEndedRecord('unknown'))])).toMatchObject({
      state: 'done',
      icon: 'unknown',
    })
  })

  it('is amber for held notices, an alert or a prompt, and keeps the state of its watched jobs', () => {
    const prompt = createJobRecord('a1', { activity: { state: 'prompt' } })
    expect([getState([], [held]), getState([], [createAlert(['s1'])]), getState([prompt])]).toEqual(
      Array(3).fill('unknown'),
    )
    expect(getMark([createWatchRecord('1', createEndedRecord('succeeded'))], [held])).toMatchObject({
      state: 'done',
      icon: 'warning',
    })
    expect(getMark([createWatchRecord('1', { stale: { since: 0 } })])).toMatchObject({
      state: 'running',
      icon: 'warning',
    })
    expect(getState([], [createAlert(undefined), createAlert(['s2'])])).toBeUndefined()
  })
})

describe('new events', () => {
  it('are the unseen ones that the last snapshot lacked, each once', () => {
    const before = createSnapshot([
      createWatchRecord('881'),
      createJobRecord('succeeds quickly'),
      createJobRecord('hangs and fails', createUnseen('hang')),
      createJobRecord('known', createUnseenEnding('failed')),
    ])
    const after = createSnapshot([
      createWatchRecord('881', createEndedRecord('succeeded')),
      createJobRecord('succeeds quickly', createEndedRecord('succeeded')),
      createJobRecord('hangs and fails', createUnseenEnding('failed')),
      createJobRecord('known', createUnseenEnding('failed')),
      createJobRecord('quick', createUnseenEnding('failed', NOW + 1)),
      createWatchRecord('from a row that was just loaded', createEndedRecord('failed')),
    ])
    expect(listIds(findNewEvents(before, NOW, after))).toEqual(['881', 'hangs and fails', 'quick'])
    expect(findNewEvents(after, NOW, after)).toEqual([])
  })
})

describe('the ended tasks in the feed', () => {
  it('equal a full sort of the latest records after any updates and removals', async () => {
    const fields = fc.constantFrom(
      {},
      createEndedRecord('failed'),
      createUnseenEnding('failed'),
      createUnseenEnding('succeeded'),
    )
    const update = fc.tuple(fc.nat(8).map(String), fc.option(fields), fc.nat(3))
    await fc.assert(
      fc.property(fc.array(update, { maxLength: 60, size: 'max' }), (updates) => {
        const endedTasks = createEndedTasks()
        const latest = new Map()
        for (const [id, fields, startedAt] of updates) {
          latest.set(id, fields ? createJobRecord(id, { ...fields, startedAt }) : undefined)
          updateEndedTask(endedTasks, id, latest.get(id))
        }
        const expected = [...latest.values()].filter((task) => task?.ending)
        expect(selectEndedTasks(endedTasks).tasks).toEqual(
          expected.sort(compareByPriority((task) => getPriority(task, 0))),
        )
      }),
    )
  })

  it('are capped and counted, and every session keeps its oldest unseen failure', async () => {
    await fc.assert(
      fc.property(fc.array(fc.integer({ min: 1, max: 400 }), { maxLength: 30, size: 'max' }), (taskCounts) => {
        const ended = taskCounts.flatMap((count, session) =>
          Array.from({ length: count }, (_, index) =>
            createJobRecord(`${session}.${index}`, {
              ...createUnseenEnding(index === 0 ? 'failed' : 'succeeded'),
              session: `s${session}`,
              startedAt: index,
            }),
          ),
        )
        const endedTasks = createEndedTasks()
        for (const task of ended) updateEndedTask(endedTasks, task.id, task)
        const { tasks, omittedCounts } = selectEndedTasks(endedTasks)
        expect(tasks.length).toBeLessThanOrEqual(MAX_ENDED_IN_FEED)
        for (const [session, count] of taskCounts.entries()) {
          const listed = tasks.filter((task) => task.session === `s${session}`)
          expect(listed.length).toBeLessThanOrEqual(MAX_ENDED_PER_SESSION)
          expect(listed.length + (omittedCounts[`s${session}`] ?? 0)).toBe(count)
          expect(listed[0].id).toBe(`${session}.0`)
        }
      }),
      { numRuns: 25 },
    )
  })
})
