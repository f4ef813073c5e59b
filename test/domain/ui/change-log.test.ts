import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { applyChanges, EMPTY_SNAPSHOT } from '../../../src/domain/ui/snapshot.ts'
import {
  getChangesSince,
  createChangeLog,
  MAX_TRACKED_REMOVALS,
  recordEntries,
} from '../../../src/domain/ui/change-log.ts'
import type { Entry } from '../../../src/domain/ui/protocol.ts'
import { createJobRecord } from '../../support/task-records.ts'

const createEntries = (lineCounts: Record<string, number>): Array<Entry> =>
  Object.entries(lineCounts).map(([id, lineCount]) => ({ type: 'task', value: createJobRecord(id, { lineCount }) }))

describe('the change log', () => {
  it('brings each reader up to date, however many changes it skipped', async () => {
    const moment = fc.record({
      state: fc.dictionary(fc.constantFrom(...'abcde'.split('')), fc.nat(2)),
      reader: fc.nat(2),
    })
    await fc.assert(
      fc.property(fc.array(moment, { maxLength: 40, size: 'max' }), (moments) => {
        const log = createChangeLog('run')
        const readers = [0, 1, 2].map(() => ({ snapshot: EMPTY_SNAPSHOT, cursor: undefined }))
        for (const { state, reader } of moments) {
          recordEntries(log, createEntries(state))
          const changes = getChangesSince(log, readers[reader].cursor)
          const snapshot = applyChanges(readers[reader].snapshot, changes)
          readers[reader] = { snapshot, cursor: changes.cursor }
          expect(Object.fromEntries(snapshot.tasks.map(({ id, lineCount }) => [id, lineCount]))).toEqual(state)
        }
      }),
    )
  })

  it('sends only what changed', () => {
    const log = createChangeLog('run')
    recordEntries(log, createEntries({ a: 1, b: 1, c: 1 }))
    const { cursor } = getChangesSince(log, undefined)
    recordEntries(log, createEntries({ a: 1, b: 1, c: 1 }))
    expect(getChangesSince(log, cursor)).toEqual({ cursor, reset: false, changed: [], removed: [] })
    recordEntries(log, createEntries({ a: 1, b: 2 }))
    expect(getChangesSince(log, cursor)).toMatchObject({ changed: createEntries({ b: 2 }), removed: ['task:c'] })
  })

  it.each(['earlier.1', 'run.99', 'run.x', ''])('sends everything for the cursor %j', (cursor) => {
    const log = createChangeLog('run')
    recordEntries(log, createEntries({ a: 1 }))
    expect(getChangesSince(log, cursor)).toMatchObject({ reset: true, changed: createEntries({ a: 1 }) })
  })

  it('forgets old removals, and starts a reader that missed them afresh', () => {
    const log = createChangeLog('run')
    recordEntries(log, createEntries({ first: 1 }))
    const { cursor } = getChangesSince(log, undefined)
    for (let index = 0; index <= MAX_TRACKED_REMOVALS; index++) recordEntries(log, createEntries({ [index]: 1 }))
    expect(log.removals.size).toBe(MAX_TRACKED_REMOVALS)
    expect(getChangesSince(log, cursor).reset).toBe(true)
  })
})
