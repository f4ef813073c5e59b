import { execFileSync } from 'node:child_process'
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest'
import { ROOT } from '../../demo/driver/dsh-process.ts'
import { startScriptedModel } from '../../demo/driver/scripted-model.ts'
import { startHostFixture } from '../../demo/driver/host-fixture.ts'
import {
  callBackgroundBash,
  bootHost,
  createEmptyLaunch,
  listGenerations,
  findJobId,
  getPreparedHosts,
  runDsh,
} from '../support/hosts.ts'

const OUR_TOOLS = ['clock_elapsed', 'job_inspect', 'job_monitor', 'job_wait', 'job_watch']
const addPlugin = (launch, source, profile = 'web') => runDsh(launch, ['plugin', '--profile', profile, 'add', source])

const MAX_INSTALLED_BYTES = 2 * 1024 * 1024

/** The package as git and `npm pack` give it: our code alone, with dependencies to install. */
let sourcePackage
beforeAll(() => {
  sourcePackage = mkdtempSync(join(getPreparedHosts().directory, 'source-'))
  const { files } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'))
  for (const name of [...files.filter((name) => name !== 'lib'), 'package.json']) {
    cpSync(join(ROOT, name), join(sourcePackage, name), { recursive: true })
  }
  execFileSync(join(ROOT, 'node_modules/.bin/tsdown'), ['--out-dir', join(sourcePackage, 'lib')], { cwd: ROOT })
})

function copySourcePackage() {
  const directory = mkdtempSync(join(getPreparedHosts().directory, 'copy-'))
  cpSync(sourcePackage, directory, { recursive: true })
  return directory
}

async function listToolNames(launch) {
  const fixture = await startHostFixture(launch)
  onTestFinished(() => fixture.close())
  const chat = await fixture.createSession()
  await chat.runTurn('Hello.')
  return { names: chat.requests[0].tools.map(({ name }) => name), printed: fixture.host.output() }
}

it('has a lib/ that is what the source builds to (else run "npm run build")', () => {
  const readFiles = (directory) =>
    Object.fromEntries(readdirSync(directory).map((name) => [name, readFileSync(join(directory, name), 'utf8')]))
  const [committed, fresh] = [readFiles(join(ROOT, 'lib')), readFiles(join(sourcePackage, 'lib'))]
  expect(Object.keys({ ...committed, ...fresh }).filter((name) => committed[name] !== fresh[name])).toEqual([])
})

it('has a release tarball under 2 MiB, with nothing to install and the licences of what it inlines', () => {
  const { tarball } = getPreparedHosts()
  const readEntry = (...names) => execFileSync('tar', ['-xzOf', tarball, ...names], { maxBuffer: Infinity })
  expect(readEntry().length).toBeLessThan(MAX_INSTALLED_BYTES)
  const manifest = JSON.parse(readEntry('package/package.json'))
  expect(Object.keys(manifest).filter((key) => /dependencies|scripts/i.test(key))).toEqual([])
  const licences = String(readEntry('package/THIRD-PARTY-LICENSES.md'))
  const { dependencies } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'))
  for (const name of Object.keys(dependencies)) expect(licences).toContain(`## ${name} `)
})

describe.each(listGenerations())('installing into DSH %s', (generation) => {
  it('works in one step from a git URL', async () => {
    const repository = copySourcePackage()
    const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com']
    for (const args of [['init'], ['add', '.'], [...identity, 'commit', '-m', 'Release']]) {
      execFileSync('git', args, { cwd: repository, stdio: 'pipe' })
    }
    const launch = createEmptyLaunch(generation)
    await addPlugin(launch, `git+${pathToFileURL(repository).href}`)
    expect((await listToolNames(launch)).names).toEqual(expect.arrayContaining(OUR_TOOLS))
  })

  it('works from the tarball of npm pack', async () => {
    const directory = copySourcePackage()
    const tarball = execFileSync('npm', ['pack', '--silent'], { cwd: directory, encoding: 'utf8' }).trim()
    const launch = createEmptyLaunch(generation)
    await addPlugin(launch, join(directory, tarball))
    expect((await listToolNames(launch)).names).toEqual(expect.arrayContaining(OUR_TOOLS))
  })

  it('works from a directory that has its dependencies', async () => {
    const directory = copySourcePackage()
    symlinkSync(join(ROOT, 'node_modules'), join(directory, 'node_modules'))
    const launch = createEmptyLaunch(generation)
    await addPlugin(launch, directory)
    expect((await listToolNames(launch)).names).toEqual(expect.arrayContaining(OUR_TOOLS))
  })

  it('works in the headless profile', async () => {
    const requests = []
    const model = await startScriptedModel(async (_, request) => {
      if (requests.push(request) === 1) return callBackgroundBash('echo an error')
      const args = requests.length === 2 && {
        job_id: findJobId(request.results[0]),
        description: 'd',
        pattern: 'err.*r',
      }
      return args ? { tool: 'job_monitor', args } : { text: 'Done.' }
    })
    onTestFinished(() => model.close())
    const env = {
      DEEPSEEK_BASE_URL: model.url,
      DEEPSEEK_API_KEY: 'scripted',
    }
    const launch = createEmptyLaunch(generation, env)
    await addPlugin(launch, getPreparedHosts().tarball, 'headless')
    expect(await runDsh(launch, ['--profile', 'headless', 'Go.'])).not.toContain('dsh-longrun:')
    expect(requests[0].tools.map(({ name }) => name)).toEqual(expect.arrayContaining(OUR_TOOLS))
    expect(requests[2].results[0]).toMatch(/^(Started monitor-|No monitor was started.*already ended)/)
  })

  it('boots beside the plugins that it replaces, and names them', async () => {
    const launch = createEmptyLaunch(generation)
    await addPlugin(launch, getPreparedHosts().tarball)
    // Stand-ins with the originals' package names, row ids and tool names.
    const originals = [
      ['dsh-tmon', 'tmon', 'tmon_tasks'],
      ['dsh-tool-monitor', 'tool-monitor', 'job_monitor'],
      ['dsh-time-watchdog', 'dsh-time-watchdog', 'clock_elapsed'],
    ]
    for (const [name, id, tool] of originals) {
      const directory = join(launch.home, name)
      const definition = `{ name: '${tool}', description: 'old', parameters: { type: 'object', properties: {} }, output: { schema: {}, render: () => [] }, execute: () => ({}) }`
      mkdirSync(directory)
      writeFileSync(
        join(directory, 'package.json'),
        JSON.stringify({
          name,
          version: '1.0.0',
          type: 'module',
          main: 'index.js',
          dsh: { bundle: { patch: './patch.yml' } },
        }),
      )
      writeFileSync(join(directory, 'patch.yml'), JSON.stringify([{ insert: [{ id, name }] }]))
      writeFileSync(
        join(directory, 'index.js'),
        `export const inject = ['tools']\nexport function apply(ctx) { ctx.tools.register(${definition}) }`,
      )
      await addPlugin(launch, directory)
    }
    const { names, printed } = await listToolNames(launch)
    expect(names).toEqual(expect.arrayContaining([...OUR_TOOLS, 'tmon_tasks']))
    for (const [name] of originals) expect(printed).toContain(`remove ${name}"`)
  })

  it('leaves a session that opens after an uninstall, and on the newest host', async () => {
    const fixture = await bootHost(generation, { fullAccess: true })
    onTestFinished(() => fixture.close())
    const chat = await fixture.createSession()
    await fixture.host.command(chat.id, '/set-time 10m')
    await chat.callTool('job_monitor', { path: 'a.log', description: 'log' })
    await chat.callTool('job_watch', { provider: 'pid', jobIds: [String(process.pid)] })
    await chat.callTool('job_inspect')
    writeFileSync(join(fixture.workspace, 'a.log'), 'a logged line\n')
    await chat.waitForMessage(/a logged line/)
    await chat.waitForIdle()
    const uninstall = () =>
      runDsh({ ...fixture.launch, env: {} }, ['plugin', '--profile', 'web', 'remove', 'dsh-longrun'])
    const upgrade = () =>
      (fixture.launch = { ...fixture.launch, executable: getPreparedHosts().executables[listGenerations().at(-1)] })
    for (const change of [uninstall, upgrade]) {
      await fixture.restart(change)
      await chat.runTurn('Are you still there?')
      const { inputs, tools } = chat.requests.at(-1)
      expect(inputs.join('\n')).toContain('| a logged line')
      expect(tools.map(({ name }) => name)).not.toContain('job_monitor')
    }
  })
})
