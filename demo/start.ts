// `npm start`: real DSH with the bundle, in a home inside the project.
import { execFileSync } from 'node:child_process'
import { readdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { type LaunchOptions, NPM_BUILD, ROOT, runDsh } from './driver/dsh-process.ts'
import { startHostFixture } from './driver/host-fixture.ts'
import { startWebHost } from './driver/web-host.ts'
import { type Scene, TOUR_HANG_SECONDS } from './scene.ts'

const { DSH_BIN, DEEPSEEK_API_KEY } = process.env
const launch: LaunchOptions = {
  executable: DSH_BIN ? [DSH_BIN] : NPM_BUILD,
  home: join(ROOT, '.cache', DEEPSEEK_API_KEY ? 'home' : 'tour-home'),
}

function stopOnSignal(stop: () => Promise<void>): void {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => void stop().then(() => process.exit()))
}

async function playTour(): Promise<void> {
  const patch = [{ id: 'longrun-supervisor', config: { hangSeconds: TOUR_HANG_SECONDS } }]
  writeFileSync(join(launch.home, 'profiles/web/cordis.patch.yml'), JSON.stringify(patch))
  // The scripted model runs only the tour's own commands, and not every machine has a sandbox that DSH can use.
  const fixture = await startHostFixture({ ...launch, env: { DSH_PERMISSION_MODE: 'danger-full-access' } })
  let isStopping = false
  stopOnSignal(() => {
    isStopping = true
    return fixture.close()
  })
  console.log(`DSH is at ${fixture.host.address}\nThe model is scripted. Set DEEPSEEK_API_KEY to use the real one.`)
  for (const file of readdirSync(join(import.meta.dirname, 'scenes')).toSorted()) {
    const scene: Scene = (await import(`./scenes/${file}`)).default
    console.log(`\n== ${scene.title}`)
    await scene
      .play(fixture, (text) => console.log(text.replace(/^/gm, '   ')))
      .catch((error: unknown) => {
        if (!isStopping) console.error(`   This scene failed: ${String(error)}`)
      })
  }
  console.log(`\nThe tour is over. Look around at ${fixture.host.address}, and press Ctrl-C to stop.`)
}

console.log('Building the bundle and adding it to DSH…')
if (!DEEPSEEK_API_KEY) rmSync(launch.home, { recursive: true, force: true })
execFileSync(process.execPath, [join(ROOT, 'node_modules/tsdown/dist/run.mjs'), '--logLevel=warn'], {
  cwd: ROOT,
  stdio: 'inherit',
})
await runDsh(launch, ['plugin', '--profile', 'web', 'add', ROOT])
if (DEEPSEEK_API_KEY) {
  const host = await startWebHost(launch)
  stopOnSignal(() => host.stop())
  console.log(`DSH is at ${host.address}, with the real model. Press Ctrl-C to stop.`)
} else await playTour()
