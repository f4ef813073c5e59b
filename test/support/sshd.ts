import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { userInfo } from 'node:os'
import { join } from 'node:path'
import { SANDBOX_VISIBLE_TMP, createDaemonFixture, findFreePorts } from './daemon-fixture.ts'
import { findProgram } from './programs.ts'

/**
 * A real sshd on loopback with a banner, and a client config of its own. The host `cluster` goes straight there, and
 * `inner` through it as a jump host. `remoteEnv` is set in every login.
 */
export async function startSshd(remoteEnv: Record<string, string> = {}) {
  const daemons = createDaemonFixture('sshd', undefined, SANDBOX_VISIBLE_TMP)
  const getPath = (name: string) => join(daemons.directory, name)
  const [port] = await findFreePorts(1)
  for (const key of ['host-key', 'user-key'])
    await daemons.run('ssh-keygen', '-q', '-t', 'ed25519', '-N', '', '-f', getPath(key))
  const authorizeKey = () => copyFileSync(getPath('user-key.pub'), getPath('authorized'))
  authorizeKey()
  writeFileSync(
    getPath('banner'),
    'Authorised users only.\nIf you see "Permission denied, please try again", write to us.\n',
  )
  writeFileSync(getPath('known-hosts'), `[127.0.0.1]:${port} ${readFileSync(getPath('host-key.pub'), 'utf8')}`)
  const variables = Object.entries({ HOME: daemons.directory, ...remoteEnv }).map(([name, value]) => `${name}=${value}`)
  writeFileSync(
    getPath('sshd_config'),
    `ListenAddress 127.0.0.1:${port}
HostKey ${getPath('host-key')}
AuthorizedKeysFile ${getPath('authorized')}
Banner ${getPath('banner')}
PidFile none
StrictModes no
UsePAM no
PasswordAuthentication yes
KbdInteractiveAuthentication no
PermitUserRC no
SetEnv ${variables.join(' ')}
`,
  )
  writeFileSync(
    getPath('ssh_config'),
    `Host inner
  ProxyJump cluster
Host *
  HostName 127.0.0.1
  Port ${port}
  User ${userInfo().username}
  IdentityFile ${getPath('user-key')}
  IdentitiesOnly yes
  IdentityAgent none
  UserKnownHostsFile ${getPath('known-hosts')}
  ControlPersist 5
  ControlPath ${getPath('master-%n')}
`,
  )
  // Debian's sshd needs this directory when root starts it, and only its service makes it.
  if (process.getuid?.() === 0) mkdirSync('/run/sshd', { recursive: true })
  const sshArgs = ['-F', getPath('ssh_config')]
  const ssh = (...args: Array<string>) => daemons.run('ssh', ...sshArgs, '-o', 'BatchMode=yes', ...args)
  const countInLog = (pattern: RegExp) => readFileSync(getPath('sshd.daemon-log'), 'utf8').match(pattern)?.length ?? 0
  let server
  const startServer = async () => {
    server = daemons.startDaemon(findProgram('sshd')!, '-D', '-e', '-f', getPath('sshd_config'))
    await daemons.waitUntil('sshd', () => ssh('cluster', 'echo up'))
  }
  await startServer().catch((error: unknown) => daemons.close().then(() => Promise.reject(error)))

  return {
    sshArgs,
    ssh,
    startServer,
    authorizeKey,
    stopServer: () => daemons.stopDaemon(server),
    revokeKey: () => writeFileSync(getPath('authorized'), ''),
    countFailedLogins: () => countInLog(/by authenticating user/g),
    countWrongPasswords: () => countInLog(/Failed password/g),
    /** Opens a master connection to `cluster`, and gives the function that closes it. */
    async openMaster() {
      const master = daemons.startDaemon('ssh', ...sshArgs, '-M', '-N', '-o', 'ControlPersist=no', 'cluster')
      await daemons.waitUntil('the master connection', async () => [await ssh('-O', 'check', 'cluster')])
      return () => daemons.stopDaemon(master)
    },
    stop: daemons.close,
  }
}
