import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { bootHost, callBackgroundBash, findJobId, listGenerations, waitUntil } from '../support/hosts.ts'
import { formatMs, getMedian } from './measure.ts'

export const needsHosts = true

const SAMPLE = JSON.parse(readFileSync(new URL('../fixtures/stored/history.v1.json', import.meta.url), 'utf8'))

function writeHistory(home, session, taskCount) {
  const directory = join(home, 'longrun/history')
  mkdirSync(directory, { recursive: true })
  const lines = Array.from({ length: 100 }, (_, index) => `step ${index} of a line with an ordinary length`)
  for (let index = 0; index < taskCount; index++) {
    const now = Date.now()
    const record = { ...SAMPLE.record, id: `bash-${1000 + index}`, session, startedAt: now, endedAt: now }
    writeFileSync(join(directory, `${index}.json`), JSON.stringify({ version: 1, savedAt: now, record, lines }))
  }
}

/** The median time from the model's call to its next request. */
async function measureStep(chat, tool, args) {
  const durations = []
  for (let round = 0; round < 9; round++) {
    await chat.callTool(tool, args)
    durations.push(chat.requests.at(-1).at - chat.requests.at(-2).at)
  }
  return formatMs(getMedian(durations))
}

async function measureTools(generation, taskCount, report) {
  const fixture = await bootHost(generation)
  const chat = await fixture.createSession()
  await chat.runTurn('Hello.')
  await fixture.restart(() => writeHistory(fixture.home, chat.id, taskCount))
  const bootedAt = performance.now()
  const countTasks = async () =>
    (await (await fixture.host.request('/dsh-longrun/api/feed')).text()).split('"kind":"job"').length - 1
  await waitUntil(async () => (await countTasks()) >= Math.min(taskCount, 100), 'the history')
  const loadMs = performance.now() - bootedAt
  const ids = Array.from({ length: Math.min(taskCount, 50) }, (_, index) => `bash-${1000 + index}`)
  const liveId = findJobId((await chat.runTurn('Run it.', callBackgroundBash('seq 1000000; sleep 600')))[0])
  const results = [
    `listed ${formatMs(loadMs)} after the boot`,
    `job_list ${await measureStep(chat, 'job_list', {})}`,
    `job_inspect list ${await measureStep(chat, 'job_inspect', { status: 'failed' })}`,
    `one stored task ${await measureStep(chat, 'job_inspect', { id: ids[0] })}`,
    `job_wait on ${ids.length} ${await measureStep(chat, 'job_wait', { ids })}`,
    `job_monitor on 7 MB ${await measureStep(chat, 'job_monitor', { job_id: liveId, description: 'd', pattern: 'x', timeout_ms: 1, wake: false })}`,
  ]
  report({ work: `DSH ${generation}: a model step with ${taskCount} tasks in the history`, result: results.join(', ') })
  await fixture.close()
}

export default async function (report) {
  for (const generation of listGenerations()) {
    for (const taskCount of [10, 990]) await measureTools(generation, taskCount, report)
  }
}
