import { expect, it } from 'vitest'
import { describeStart } from '../../../src/domain/monitor/start-message.ts'

it.each([
  ['python train.py', [], true],
  ['python train.py', [{ channel: 'stderr', text: '  0%|          | 0/50' }], true],
  ['python train.py', [{ channel: 'stdout', text: 'epoch 1\n' }], false],
  ['python -u train.py', [], false],
])('a monitor on %j after %j mentions the buffer of print(): %s', (command, chunks, expected) => {
  const result = { id: 'monitor-1', targetKind: 'task', command, replacedIds: [], earlier: { chunks }, lastLines: [] }
  expect(describeStart(result, { pattern: 'nan', wake: true }, {}).includes('python -u')).toBe(expected)
})
