import { generateKeyPairSync } from 'node:crypto'
import { once } from 'node:events'
import { readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:https'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { CONDA_PATH } from './conda-programs.ts'
import { createDaemonFixture, findFreePorts } from './daemon-fixture.ts'

const NODE_NAME = 'node-1'

/**
 * A real etcd, API server, scheduler and Job controller on loopback. There is no kubelet: a test sets each pod's
 * status, and a stand-in serves the kubelet's log endpoint.
 */
export async function startKubernetes() {
  const fixture = createDaemonFixture('kubernetes', (directory) => ({
    PATH: CONDA_PATH,
    HOME: directory,
    KUBECONFIG: join(directory, 'kubeconfig'),
  }))
  const resolvePath = (name: string) => join(fixture.directory, name)
  const writeJson = (name: string, value: object) => {
    writeFileSync(resolvePath(name), JSON.stringify(value))
    return resolvePath(name)
  }
  const kubectl = (...args: Array<string>) => fixture.run('kubectl', ...args)
  const logsByPod = new Map<string, Array<{ readonly at: Date; readonly text: string }>>()
  const kubelet = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url!, 'https://127.0.0.1')
    const since = new Date(searchParams.get('sinceTime') ?? 0)
    const lines = (logsByPod.get(pathname.split('/')[3]!) ?? []).filter(({ at }) => at >= since)
    response.end(lines.map(({ at, text }) => `${at.toISOString().replace('Z', '000000Z')} ${text}\n`).join(''))
  })
  let resourceCount = 0
  const createResource = (resource: object) =>
    kubectl('create', '-f', writeJson(`resource-${resourceCount++}.json`, resource))
  const patchStatus = (resource: string, status: object) =>
    kubectl('patch', resource, '--subresource=status', '--type=merge', '-p', JSON.stringify({ status }))

  async function startDaemons() {
    const [clientUrl, peerUrl, apiUrl] = (await findFreePorts(3)).map((port) => `127.0.0.1:${port}`)
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' })
    writeFileSync(resolvePath('account.key'), privateKey.export({ type: 'sec1', format: 'pem' }))
    writeFileSync(resolvePath('tokens.csv'), 'admin-token,admin,1,system:masters\njobs-token,jobs-reader,2\n')
    writeJson('kubeconfig', {
      apiVersion: 'v1',
      kind: 'Config',
      'current-context': 'admin',
      clusters: [{ name: 'test', cluster: { server: `https://${apiUrl}`, 'insecure-skip-tls-verify': true } }],
      users: ['admin', 'jobs'].map((name) => ({ name, user: { token: `${name}-token` } })),
      contexts: ['admin', 'jobs'].map((name) => ({ name, context: { cluster: 'test', user: name } })),
    })
    const startDaemon = (program: string, options: Record<string, unknown>) =>
      fixture.startDaemon(program, ...Object.entries(options).map(([name, value]) => `--${name}=${String(value)}`))
    startDaemon('etcd', {
      'data-dir': resolvePath('etcd'),
      'listen-client-urls': `http://${clientUrl}`,
      'advertise-client-urls': `http://${clientUrl}`,
      'listen-peer-urls': `http://${peerUrl}`,
      'initial-advertise-peer-urls': `http://${peerUrl}`,
      'initial-cluster': `default=http://${peerUrl}`,
    })
    startDaemon('kube-apiserver', {
      'etcd-servers': `http://${clientUrl}`,
      'bind-address': '127.0.0.1',
      'advertise-address': '127.0.0.1',
      'secure-port': apiUrl!.split(':')[1],
      'endpoint-reconciler-type': 'none',
      'cert-dir': fixture.directory,
      'token-auth-file': resolvePath('tokens.csv'),
      'authorization-mode': 'RBAC',
      'service-account-issuer': `https://${apiUrl}`,
      'service-account-key-file': resolvePath('account.key'),
      'service-account-signing-key-file': resolvePath('account.key'),
      'disable-admission-plugins': 'ServiceAccount',
      'kubelet-preferred-address-types': 'InternalIP',
    })
    await fixture.waitUntil('the API server', async () => (await kubectl('get', '--raw', '/readyz')) === 'ok')
    const common = { kubeconfig: fixture.env.KUBECONFIG, 'secure-port': 0, 'leader-elect': false }
    startDaemon('kube-controller-manager', { ...common, controllers: 'job,ttl-after-finished,garbagecollector' })
    startDaemon('kube-scheduler', common)

    kubelet.setSecureContext({
      cert: readFileSync(resolvePath('apiserver.crt')),
      key: readFileSync(resolvePath('apiserver.key')),
    })
    await once(kubelet.listen(0, '127.0.0.1'), 'listening')
    await createResource({ apiVersion: 'v1', kind: 'Node', metadata: { name: NODE_NAME } })
    await patchStatus(`node/${NODE_NAME}`, {
      addresses: [{ type: 'InternalIP', address: '127.0.0.1' }],
      daemonEndpoints: { kubeletEndpoint: { Port: (kubelet.address() as AddressInfo).port } },
    })
    await kubectl('create', 'role', 'jobs-reader', '--verb=list', '--resource=jobs')
    await kubectl('create', 'rolebinding', 'jobs-reader', '--role=jobs-reader', '--user=jobs-reader')
  }
  const stop = () => {
    kubelet.close().closeAllConnections()
    return fixture.close()
  }
  await startDaemons().catch((error: unknown) => stop().then(() => Promise.reject(error)))

  /** Creates a Job and waits for its pod. Without `isScheduled` no node accepts the pod. */
  async function createJob(name: string, { isScheduled = true, ...spec }: Record<string, unknown> = {}) {
    const podSpec = {
      restartPolicy: 'Never',
      nodeName: isScheduled ? NODE_NAME : undefined,
      containers: [{ name: 'main', image: 'trainer' }],
    }
    await createResource({
      apiVersion: 'batch/v1',
      kind: 'Job',
      metadata: { name },
      spec: { backoffLimit: 0, ...spec, template: { spec: podSpec } },
    })
    let podName = ''
    await fixture.waitUntil(`the pod of ${name}`, async () => {
      podName = await kubectl('get', 'pods', '-l', `job-name=${name}`, '-o', 'jsonpath={.items[*].metadata.name}')
      return podName
    })
    logsByPod.set(podName, [])
    const setState = (phase: string, state: object) =>
      patchStatus(`pod/${podName}`, {
        phase,
        containerStatuses: [
          { name: 'main', image: 'trainer', imageID: '', ready: phase === 'Running', restartCount: 0, state },
        ],
      })
    return {
      print: (text: string) => void logsByPod.get(podName)!.push({ at: new Date(), text }),
      setWaiting: (reason: string, message: string) => setState('Pending', { waiting: { reason, message } }),
      setRunning: () => setState('Running', { running: {} }),
      terminate: (exitCode: number, reason: string) =>
        setState(exitCode === 0 ? 'Succeeded' : 'Failed', { terminated: { exitCode, reason } }),
    }
  }

  return { kubeconfigPath: fixture.env.KUBECONFIG!, kubectl, createJob, stop }
}
