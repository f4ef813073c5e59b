import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { CONDA_PATH, lacksCondaPrograms } from '../support/conda-programs.ts'
import { startGitHub } from '../support/github.ts'
import { bootHost, listGenerations, waitUntil } from '../support/hosts.ts'
import { createWatchPatch } from '../support/watch-host.ts'

const formatRunUrl = (id) => `http://github.localhost/acme/app/actions/runs/${id}`

describe
  .skipIf(lacksCondaPrograms('job_watch on GitHub Actions', ['gh']))
  .each(listGenerations().filter((generation) => generation === '0.2'))('GitHub Actions in DSH %s', (generation) => {
  let github, host

  beforeAll(async () => {
    github = await startGitHub()
    // No provider is configured: gh on PATH is enough.
    host = await bootHost(generation, { env: { ...github.env, PATH: CONDA_PATH }, patch: createWatchPatch() })
  })
  afterAll(async () => {
    await host?.close()
    github?.stop()
  })

  it("watches a run by its URL, and wakes with the failed step's last lines", async () => {
    const chat = await host.createSession()
    github.runs.set(1, { status: 'in_progress' })
    expect(await chat.callTool('job_watch', { jobIds: [formatRunUrl(1)] })).toContain('acme/app/1 [github] running')
    const log = [
      '##[group]Run pytest',
      '##[endgroup]',
      'FAILED test_app.py::test_登录',
      '##[error]Process completed with exit code 1.',
    ]
    github.runs.set(1, { status: 'completed', conclusion: 'failure', log })
    const { newMessages } = await chat.waitForMessage(/acme\/app\/1.* on github failed/)
    expect(newMessages).toContain('test / Run pytest')
    expect(newMessages).toMatch(/FAILED test_app.py::test_登录.*Process completed with exit code 1/s)
  })

  it('takes a server error for an outage of that run only', async () => {
    const chat = await host.createSession()
    for (const id of [2, 3]) github.runs.set(id, { status: 'queued' })
    await chat.callTool('job_watch', { jobIds: [2, 3].map(formatRunUrl) })
    github.runs.set(2, { status: 'queued', errorStatus: 500 })
    github.runs.set(3, { status: 'completed', conclusion: 'success' })
    const listJobs = () => chat.callTool('job_watch', { action: 'list' })
    await waitUntil(async () => /^(?=.*HTTP 500)(?=.*app\/3[^\n]*succeeded)/s.test(await listJobs()), 'the outage')
    github.runs.set(2, { status: 'completed', conclusion: 'success' })
    await chat.waitForMessage(/acme\/app\/2.* on github succeeded/)
  })

  it('reports a run that waits for approval', async () => {
    const chat = await host.createSession()
    github.runs.set(4, { status: 'waiting' })
    await chat.callTool('job_watch', { jobIds: [formatRunUrl(4)] })
    await chat.waitForMessage(/acme\/app\/4.*approval/i)
  })
})
