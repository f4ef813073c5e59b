import { appendFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { callBackgroundBash, findJobId } from './hosts.ts'

export const callMonitorOnLastJob = (args) => (request) => ({
  tool: 'job_monitor',
  args: { job_id: findJobId(request.results[0]), description: 'watch', ...args },
})

/**
 * Starts a job that waits for `go()` before it runs `command`, and a monitor on it.
 * `from` is the number of model requests made up to then.
 */
export async function startGatedJob(fixture, command, args) {
  const chat = await fixture.createSession()
  const gate = join(fixture.workspace, `go-${chat.id}`)
  const job = callBackgroundBash(`until [ -e ${gate} ]; do sleep 0.02; done; ${command}`)
  const [started, result] = await chat.runTurn('Run it and watch it.', job, callMonitorOnLastJob(args))
  return { chat, jobId: findJobId(started), result, from: chat.requests.length, go: () => writeFileSync(gate, '') }
}

/** A monitored job that prints whatever is passed to `print`. */
export async function startEchoJob(fixture, args) {
  const file = join(fixture.workspace, `feed-${crypto.randomUUID()}`)
  writeFileSync(file, '')
  const started = await startGatedJob(fixture, `tail -n +1 -f ${file}`, args)
  started.go()
  return { ...started, file, print: (text) => appendFileSync(file, text) }
}
