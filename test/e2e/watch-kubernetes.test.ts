import { afterAll, beforeAll, describe, it } from 'vitest'
import { CONDA_PATH, lacksCondaPrograms } from '../support/conda-programs.ts'
import { bootHost, listGenerations, waitUntil } from '../support/hosts.ts'
import { startKubernetes } from '../support/kubernetes.ts'
import { lacksPrograms } from '../support/programs.ts'
import { createWatchPatch } from '../support/watch-host.ts'

const SUITE = 'job_watch on Kubernetes'
const isSkipped =
  lacksPrograms(SUITE, ['etcd'], 'etcd-server') ||
  lacksCondaPrograms(SUITE, ['kube-apiserver', 'kube-controller-manager', 'kube-scheduler', 'kubectl'])

describe.skipIf(isSkipped).each(listGenerations().filter((generation) => generation === '0.2'))(
  'Kubernetes in DSH %s',
  (generation) => {
    let cluster, host

    beforeAll(async () => {
      cluster = await startKubernetes()
      const args = ['--kubeconfig', cluster.kubeconfigPath]
      const providers = [
        { preset: 'kubernetes', args },
        { id: 'restricted', preset: 'kubernetes', args: [...args, '--context', 'jobs'] },
      ]
      host = await bootHost(generation, {
        env: { PATH: CONDA_PATH },
        patch: createWatchPatch({ providers, minPollGapSeconds: 2 }),
      })
    })
    afterAll(async () => {
      await host?.close()
      await cluster?.stop()
    })

    async function watchJob(name, provider = 'kubernetes') {
      const chat = await host.createSession()
      await chat.callTool('job_watch', { jobIds: [`job.batch/${name}`], provider })
      return chat
    }
    const waitForListing = (chat, pattern) =>
      waitUntil(
        async () => pattern.test(await chat.callTool('job_watch', { action: 'list' })),
        `the list to match ${pattern}`,
      )

    it.concurrent('reports an unschedulable pod as blocked', async ({ expect }) => {
      await cluster.createJob('too-large', { isScheduled: false })
      const chat = await watchJob('too-large')
      expect((await chat.waitForMessage(/too-large.*Unschedulable/)).newMessages).toContain('0/1 nodes are available')
      expect(await chat.callTool('job_inspect', { id: 'too-large' })).not.toMatch(/\brunning\b/i)
    })

    it.concurrent('reports an image that cannot be pulled, and the success after it is fixed', async () => {
      const pod = await cluster.createJob('bad-image')
      await pod.setWaiting('ImagePullBackOff', 'Back-off pulling image "trainer"')
      const chat = await watchJob('bad-image')
      await chat.waitForMessage(/bad-image.*ImagePullBackOff/)
      await pod.terminate(0, 'Completed')
      await chat.waitForMessage(/bad-image on kubernetes succeeded/)
    })

    it.concurrent("follows the pod's log, and reports OOMKilled with the exit code", async ({ expect }) => {
      const pod = await cluster.createJob('train')
      await pod.setRunning()
      pod.print('Epoch 1/10')
      const chat = await watchJob('train')
      await waitForListing(chat, /Running/)
      await chat.callTool('job_monitor', {
        job_id: 'train',
        description: 'divergence',
        pattern: 'loss=nan',
        once: true,
      })
      const requestCount = chat.requests.length
      pod.print('loss=nan')
      await chat.waitForMessage(/divergence.*loss=nan/s, requestCount)
      pod.print('allocating 80 GB')
      await pod.terminate(137, 'OOMKilled')
      const { newMessages } = await chat.waitForMessage(/train on kubernetes failed/)
      expect(newMessages).toMatch(/OOMKilled, exit code 137.*Epoch 1\/10.*allocating 80 GB/s)
      expect(newMessages.match(/Epoch 1\/10/g)).toHaveLength(1)
    })

    it.concurrent.for([
      [0, 'succeeded'],
      [2, 'failed'],
    ])('keeps the outcome of a Job that is deleted as it exits with %i', async ([exitCode, outcome], { expect }) => {
      const name = `ttl-${exitCode}`
      const pod = await cluster.createJob(name, { ttlSecondsAfterFinished: 0 })
      await pod.terminate(exitCode, exitCode === 0 ? 'Completed' : 'Error')
      await waitUntil(
        async () => (await cluster.kubectl('get', 'job', name, '--ignore-not-found')) === '',
        'the deletion',
      )
      const chat = await watchJob(name)
      expect((await chat.waitForMessage(new RegExp(`${name} on kubernetes`))).newMessages).toContain(outcome)
    })

    it.concurrent('works for a role that may list only Jobs', async () => {
      const pod = await cluster.createJob('limited')
      const chat = await watchJob('limited', 'restricted')
      await pod.terminate(0, 'Completed')
      await chat.waitForMessage(/limited on restricted succeeded/)
    })
  },
)
