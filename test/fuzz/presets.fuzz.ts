import assert from 'node:assert/strict'
import * as fc from 'fast-check'
import { findDetachedLaunches, selectDetachedPids } from '../../src/domain/watch/detached-processes.ts'
import { parseActivity } from '../../src/domain/watch/remote-activity.ts'
import { findSubmissions } from '../../src/domain/watch/submission.ts'
import { createProvider } from '../support/watch-model.ts'

const providers = ['tmux', 'pid', 'lsf', 'kubernetes', 'github', 'slurm'].map((preset) =>
  createProvider({ id: preset, preset }),
)

const fragment = fc.oneof(
  fc.constantFrom(
    '\n',
    '\n ',
    '\r\n',
    ' ',
    '\t',
    '@',
    '7',
    '-1',
    '1e99',
    'NaN',
    '$ ',
    '\x1b[31m',
    '\x1b]8;;',
    '__proto__',
  ),
  fc.constantFrom(
    '\n@7 0 2000 3 0 0 1 bash\n',
    '\n@7 500 500 24 2 1 1 sh\n',
    '\n@7 ',
    '0 7|||a\n',
    '\n@screen 7 2 0 ',
    '\n@processes\n',
    '7 1 7 S+ -bash\n',
  ),
  fc.constantFrom(
    '\n@stat\n',
    '\n@io\n/proc/7/io:rchar: 1',
    '\n@next\n',
    '\n@ps\n7 1 7 0:01\n',
    `7 (a) S${' 1'.repeat(30)}\n`,
    '\nfile 7 /a',
    '7 1 00:01 a\n',
  ),
  fc.constantFrom('\nJob <7>', '\nMon Jan  4 10:00:00: ', 'Exited with exit code ', 'Done successfully', 'TERM_OWNER'),
  fc.constantFrom(
    '\n[pod/a/b] 2027-01-04T10:00:00.1Z ',
    '\n[pod/a/c] 2027-99Z ',
    '\n{"items":[{"kind":"Event","metadata":{"name":"7"}',
    ',"status":null',
    '}]}\n',
  ),
  fc.constantFrom(
    'runs\n@o/r/7\n',
    '{"status":"completed","conclusion":"","workflowName":"","startedAt":"","updatedAt":"","jobs":[]}',
    'a\tb\t',
    '##[error]',
  ),
  fc.constantFrom(
    'nohup ',
    'setsid ',
    'env -u ',
    'conda run -n ',
    'sbatch --parsable ',
    'tmux send -t',
    'ssh a ',
    'sh -c ',
    '&',
    '"',
    "'",
    '`',
    '$(',
    '${',
    ')',
    '<<E\n',
    '\\',
  ),
  fc.string({ unit: 'binary', maxLength: 6 }),
)
const text = fc.array(fragment, { maxLength: 60, size: 'max' }).map((fragments) => fragments.join(''))

export default fc.property(
  fc.constantFrom(...providers),
  fc.array(text, { minLength: 2, maxLength: 4 }),
  ({ lister }, outputs) => {
    let cursor
    for (const stdout of outputs) {
      for (const query of [lister.queue, lister.history])
        for (const { id } of query?.parse(stdout).rows ?? []) assert.equal(typeof id, 'string')
      assert.ok(parseActivity(stdout, 7).state)
      if (!lister.output) continue
      const request = { jobId: '7', pid: 7, cursor }
      lister.output.buildCommand([request], [])
      const update = lister.output.parse(stdout, request)
      cursor = update.cursor
      assert.ok(!update.needsReread || !lister.output.parse(stdout, { ...request, cursor }).needsReread)
    }
    const [command, output] = outputs
    findSubmissions(command, output, providers)
    for (const { calls } of findDetachedLaunches(command, providers)) {
      for (const pid of selectDetachedPids(output, calls, 5000, output)) assert.match(pid, /^\d+$/)
    }
  },
)
