import { cpSync, mkdtempSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { startHostFixture } from '../../demo/driver/host-fixture.ts'
import { reportSkip } from './programs.ts'

export { callBackgroundBash, callBash, findJobId } from '../../demo/driver/conversation.ts'
export { runDsh } from '../../demo/driver/dsh-process.ts'
export { waitUntil } from '../../demo/driver/wait-until.ts'

export const getPreparedHosts = () => JSON.parse(process.env.LONGRUN_HOSTS)

/** For `describe.each(generations())`. `HOST_GENERATION=0.2` in the environment picks one. */
export const listGenerations = () =>
  ['0.1', '0.2'].filter(
    (generation) =>
      (process.env.HOST_GENERATION ?? generation) === generation &&
      (getPreparedHosts().executables[generation] ||
        !reportSkip(`DSH ${generation}`, 'pip not found. Install with: sudo apt-get install python3-pip')),
  )

/** Replaces the user's patch of the web profile, as in `[{ id: 'job-watch', config: { pollMinutes: 1 } }]`. */
export function writePatch(home, rows) {
  // In one step: a running host that sees the file half written misses the rest.
  writeFileSync(join(home, 'patch.tmp'), JSON.stringify(rows))
  renameSync(join(home, 'patch.tmp'), join(home, 'profiles/web/cordis.patch.yml'))
}

/** A home with no bundle in it, cut off from the user's own files. */
export function createEmptyLaunch(generation, env = {}) {
  const { directory, executables } = getPreparedHosts()
  const home = mkdtempSync(join(directory, 'home-'))
  const isolated = {
    TMON_DATA_DIR: join(home, 'tmon'),
    TMUX_TMPDIR: home,
    TMUX: undefined,
    SLURM_CONF: join(home, 'no-slurm.conf'),
    LANG: 'C.UTF-8',
  }
  return { executable: executables[generation], home, env: { ...isolated, ...env } }
}

/**
 * Boots real DSH with the release tarball, in a home of its own. `before(home)` can put files there first.
 * Shell calls run under DSH's default sandbox unless `fullAccess` is set.
 */
export async function bootHost(generation, { patch, env = {}, before, fullAccess = false } = {}) {
  const launch = createEmptyLaunch(generation, {
    DSH_PERMISSION_MODE: fullAccess ? 'danger-full-access' : undefined,
    ...env,
  })
  cpSync(join(getPreparedHosts().directory, `installed-${generation}`), launch.home, {
    recursive: true,
    verbatimSymlinks: true,
  })
  if (patch) writePatch(launch.home, patch)
  await before?.(launch.home)
  return startHostFixture({ ...launch, env: { HOME: launch.home, ...launch.env } })
}
