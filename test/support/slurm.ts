import { chmodSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { hostname } from 'node:os'
import { join } from 'node:path'
import { SANDBOX_VISIBLE_TMP, createDaemonFixture, findFreePorts } from './daemon-fixture.ts'
import { lacksPrograms, reportSkip } from './programs.ts'

/**
 * A real one-node Slurm on loopback, which needs root. Give `env` to whatever should use it.
 * `accounting` adds MariaDB and slurmdbd, and has the controller forget ended jobs within seconds.
 */
export async function startSlurm({ accounting = false } = {}) {
  // A sandboxed sbatch needs the config and munge's socket. Logs stay in /tmp, where a session may follow them.
  const configDirectory = mkdtempSync(join(SANDBOX_VISIBLE_TMP, 'slurm-'))
  const daemons = createDaemonFixture('slurm', () => ({ SLURM_CONF: join(configDirectory, 'slurm.conf') }))
  async function close() {
    await daemons.close()
    rmSync(configDirectory, { recursive: true, force: true })
  }
  const getPath = (name: string) => join(daemons.directory, name)
  const [controllerPort, nodePort, accountingPort, databasePort] = await findFreePorts(4)
  const host = hostname().split('.')[0]
  const munge = join(configDirectory, 'munge.sock')

  const writeConfig = (name: string, settings: Record<string, unknown>) =>
    writeFileSync(
      join(configDirectory, name),
      Object.entries(settings)
        .map(([key, value]) => `${key}=${String(value)}\n`)
        .join(''),
      { mode: 0o600 },
    )

  async function startAccounting() {
    const database = ['--no-defaults', '--user=root', `--datadir=${getPath('db')}`, '--innodb-log-file-size=8M']
    await daemons.run('mariadb-install-db', ...database, '--skip-test-db')
    const listen = ['--bind-address=127.0.0.1', `--port=${databasePort}`, `--socket=${getPath('db.sock')}`]
    daemons.startDaemon('mariadbd', ...database, ...listen, '--innodb-flush-log-at-trx-commit=0')
    const password = crypto.randomUUID()
    const grant = `grant all on *.* to slurm@'127.0.0.1' identified by '${password}'`
    await daemons.waitUntil('MariaDB', async () => [
      await daemons.run('mariadb', '--no-defaults', '-S', getPath('db.sock'), '-e', grant),
    ])
    writeConfig('slurmdbd.conf', {
      AuthInfo: `socket=${munge}`,
      CommunicationParameters: 'NoInAddrAny',
      DbdHost: host,
      DbdAddr: '127.0.0.1',
      DbdPort: accountingPort,
      PidFile: getPath('dbd.pid'),
      StorageType: 'accounting_storage/mysql',
      StorageHost: '127.0.0.1',
      StoragePort: databasePort,
      StorageUser: 'slurm',
      StoragePass: password,
    })
    daemons.startDaemon('slurmdbd', '-D')
    await daemons.waitUntil('slurmdbd', async () => [await daemons.run('sacctmgr', '-n', 'list', 'cluster')])
  }

  async function startController() {
    const daemon = daemons.startDaemon('slurmctld', '-D')
    await daemons.waitUntil('the node', async () =>
      /^(idle|mixed|allocated)$/.test(await daemons.run('sinfo', '-h', '-o', '%T')),
    )
    return daemon
  }

  try {
    // munged wants everyone to be able to reach its socket.
    chmodSync(configDirectory, 0o755)
    for (const name of ['state', 'spool']) mkdirSync(getPath(name))
    writeConfig('slurm.conf', {
      ClusterName: 'lab',
      SlurmctldHost: `${host}(127.0.0.1)`,
      SlurmctldPort: controllerPort,
      SlurmdPort: nodePort,
      CommunicationParameters: 'NoCtldInAddrAny,NoInAddrAny',
      AuthInfo: `socket=${munge}`,
      StateSaveLocation: getPath('state'),
      SlurmdSpoolDir: getPath('spool'),
      SlurmctldPidFile: getPath('controller.pid'),
      SlurmdPidFile: getPath('node.pid'),
      ProctrackType: 'proctrack/linuxproc',
      SelectType: 'select/cons_tres',
      SelectTypeParameters: 'CR_CPU',
      SlurmdParameters: 'config_overrides',
      SchedulerParameters: 'batch_sched_delay=0,sched_interval=1',
      MessageTimeout: 3,
      ReturnToService: 2,
      ...(accounting && {
        AccountingStorageType: 'accounting_storage/slurmdbd',
        AccountingStorageHost: '127.0.0.1',
        AccountingStoragePort: accountingPort,
        AccountingStoragePass: munge,
        MinJobAge: 2,
      }),
      NodeName: `n1 NodeHostname=${host} NodeAddr=127.0.0.1 CPUs=16`,
      PartitionName: 'main Nodes=n1 Default=YES',
    })
    await daemons.run('mungekey', '-c', '-k', getPath('key'))
    const files = [
      `--key-file=${getPath('key')}`,
      `--pid-file=${getPath('munge.pid')}`,
      `--seed-file=${getPath('seed')}`,
    ]
    daemons.startDaemon('munged', '-F', '-S', munge, ...files)
    await daemons.waitUntil('munged', () => daemons.run('munge', '-n', '-S', munge))
    if (accounting) await startAccounting()
    daemons.startDaemon('slurmd', '-D', '-N', 'n1')
    let controller = await startController()

    return {
      env: daemons.env,
      /** Where jobs run and leave their output, unless they are told otherwise. */
      directory: daemons.directory,
      run: daemons.run,
      waitUntil: daemons.waitUntil,
      /** Runs a shell script as a batch job, and gives its id. */
      submit: (script: string, ...options: Array<string>) =>
        daemons.run('sbatch', '--parsable', ...options, '--wrap', script),
      async stopController() {
        if (controller) await daemons.stopDaemon(controller)
        controller = undefined
      },
      async startController() {
        controller ??= await startController()
      },
      async stop() {
        try {
          controller ??= await startController()
          await daemons.run('scancel', '--user=root')
          await daemons.waitUntil('the jobs to end', async () => (await daemons.run('squeue', '-h')) === '')
        } finally {
          await close()
        }
      },
    }
  } catch (error) {
    await close()
    throw error
  }
}

/** For `describe.skipIf(lacksSlurm('my suite'))`. */
export function lacksSlurm(suite: string, { accounting = false } = {}): boolean {
  const programs = ['slurmctld', 'slurmd', 'sbatch', 'munged', ...(accounting ? ['slurmdbd', 'mariadbd'] : [])]
  const packages = `slurmctld slurmd slurm-client munge${accounting ? ' slurmdbd mariadb-server' : ''}`
  return (
    lacksPrograms(suite, programs, packages) || (process.getuid?.() !== 0 && reportSkip(suite, 'slurmd needs root.'))
  )
}
