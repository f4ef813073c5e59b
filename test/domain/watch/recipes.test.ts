import { readFileSync } from 'node:fs'
import { expect, it } from 'vitest'
import { parse } from 'yaml'
import { COMMON_STATES } from '../../../src/domain/watch/status.ts'
import { createProvider, runPoll } from '../../support/watch-model.ts'

const page = readFileSync(new URL('../../../docs/providers.md', import.meta.url), 'utf8')
const configs = [...page.matchAll(/```yaml\n(.*?)```/gs)].flatMap(([, yaml]) => parse(yaml)[0].config.providers)

const SAMPLES = {
  docker: [
    'a running Up 2 hours\nb exited Exited (0) 1 minute ago\nc exited Exited (137) 3 days ago\nd dead Dead',
    { a: 'running', b: 'succeeded', c: 'failed', d: 'failed' },
  ],
  systemd: [
    'job-a.service loaded active running /bin/a\njob-b.service loaded active   exited  /bin/b\n' +
      'job-c.service loaded failed failed /bin/c\njob-d.service loaded inactive dead /bin/d',
    { 'job-a': 'running', 'job-b': 'succeeded', 'job-c': 'failed', 'job-d': 'ended' },
  ],
  sge: [
    'job-ID  prior   name  user  state submit/start at  queue\n-------------\n' +
      '     71 0.55500 fit   me    r     01/04/2027 10:00:00 all.q@n1\n     72 0.00000 fit   me    Eqw   01/04/2027',
    { 71: 'running', 72: 'odd' },
  ],
}

it.each(Object.entries(SAMPLES))("the manual's recipe for %s reads its listing", (id, [listing, phases]) => {
  const { queue } = runPoll(createProvider({ ...configs.find((config) => config.id === id), ssh: null }), listing)
  expect(Object.fromEntries([...queue].map(([job, [row]]) => [job, row.phase]))).toEqual(phases)
})

it('the manual has only valid providers, and every state word', () => {
  expect(configs.map(createProvider)).toHaveLength(8)
  expect([...COMMON_STATES.keys()].filter((word) => !new RegExp(`[|,] ${word}[, ]`).test(page))).toEqual([])
})
